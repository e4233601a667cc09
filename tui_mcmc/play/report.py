"""A race's result, without the app."""

from dataclasses import dataclass
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from tui_mcmc.play.race import Race


@dataclass(frozen=True)
class RaceResult:
    race: Race

    def to_dict(self) -> dict[str, Any]:
        walk = self.race.player.walk
        ground = getattr(walk.scenario, "text", walk.scenario.about)
        return {
            "ground": ground,
            "seed": walk.settings.seed,
            "samplers": [r.to_dict() for r in self.race.runners],
        }

    def report(self, width: int) -> Group:
        told, table = self.to_dict(), Table(box=None, header_style="muted", pad_edge=False)
        table.add_column("sampler")
        for heading in ("scores", "steps", "alike", "ESS", "divergences"):
            table.add_column(heading, justify="right")
        for runner, row in zip(self.race.runners, told["samplers"], strict=True):
            counts = [f"{row[name]:,}" for name in ("scores", "steps")]
            worth = f"{row['alike']:.0%}", f"{row['ess']:,.0f}"
            table.add_row(
                runner.title + " (still warming up)" * row["warming"],
                *counts,
                *worth,
                f"{row['divergences']:,}",
            )
        caveat = "One run each, so luck plays a part. For a verdict over many runs, use mcmc-tui arena."
        return Group(Text(f"{told['ground']}, seed {told['seed']}", "strong"), table, Text(caveat, "muted"))
