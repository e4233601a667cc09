"""Another sampler's chains: how far each has come, and how long until it is enough."""

import math

import numpy as np
from rich.console import Group
from rich.text import Text

from tui_mcmc.core.figures import count, figure, printable
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS
from tui_mcmc.draws.findings import LOW_BFMI, bfmi
from tui_mcmc.draws.formats.source import Chain
from tui_mcmc.draws.reading import Reading
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit.plots import walker_role
from tui_mcmc.views.fit.verdict import progress_line
from tui_mcmc.views.glyphs import meter

_IDLE = 20  # seconds without a write that are worth a word


def chains_card(reading: Reading, width: int, height: int) -> Card:
    """A row a chain. If they do not all fit, those with the most divergences come first."""
    chains = list(reading.chains)
    if len(chains) >= height:
        chains = sorted(chains, key=lambda chain: -chain.divergences())[: max(height - 1, 1)]
    roles = [walker_role(reading.chains.index(chain), len(reading.chains)) for chain in chains]
    rows = [_cells(chain) for chain in chains]
    names = [Text(f"● {printable(chain.label)}", role) for chain, role in zip(chains, roles, strict=True)]
    named = max(len("chain"), *(name.cell_len for name in names))
    widths: dict[str, int] = {}
    for heading in dict.fromkeys(heading for row in rows for heading in row):
        needed = 2 + max(len(heading), *(row[heading].cell_len for row in rows if heading in row))
        if named + sum(widths.values()) + needed + 8 <= width:
            widths[heading] = needed
    bar = width - named - sum(widths.values()) - 1
    lines = [Text("chain".ljust(named + bar + 1) + "".join(h.rjust(w) for h, w in widths.items()), "muted")]
    for chain, role, name, row in zip(chains, roles, names, rows, strict=True):
        whole = chain.warmup + (chain.planned or max(len(each.values) for each in reading.chains))
        done = meter((chain.warmed + len(chain.values)) / (whole or 1), bar, role)
        done.stylize("warmup", 0, round(bar * chain.warmed / (whole or 1)))
        line = Text.assemble(name, " " * (named + 1 - name.cell_len), done)
        for heading, room in widths.items():
            cell = row.get(heading, Text("–", "faint"))
            line += Text.assemble(" " * (room - cell.cell_len), cell)
        lines.append(line)
    shown = f"{len(chains)} of {len(reading.chains):,}" if len(chains) < len(reading.chains) else ""
    return Card("Chains", Group(*lines), shown)


def _cells(chain: Chain) -> dict[str, Text]:
    """In order of need."""
    draws, stats = len(chain.values), chain.stats
    if not draws:
        return {"draws": Text(f"warm-up {chain.warmed:,}" if chain.warmed else "none yet", "warmup")}
    cells = {"draws": Text.assemble(f"{draws:,}", (f"/{chain.planned:,}" if chain.planned else "", "faint"))}
    if "diverging" in stats:
        cells["diverged"] = Text(f"{chain.divergences():,}", "refused" if chain.divergences() else "muted")
    if "tree_depth" in stats:
        cut_off = np.any(stats.get("reached_max_treedepth", False))
        depth = f"{stats['tree_depth'].mean():.1f} ≤{stats['tree_depth'].max():.0f}"
        cells["depth"] = Text(depth, "caution" if cut_off else "muted")
    if "energy" in stats and draws >= FEWEST_DRAWS:
        fraction = float(bfmi(stats["energy"]))
        cells["E-BFMI"] = Text(figure(fraction, 0.1), "caution" if fraction < LOW_BFMI else "muted")
    if "step_size" in stats:
        cells["step"] = Text(figure(stats["step_size"][-1], stats["step_size"][-1]), "muted")
    elif "lp" in stats and draws > 1:
        cells["moved"] = Text(f"{np.mean(stats['lp'][1:] != stats['lp'][:-1]):.0%}", "muted")
    return cells


def following_lines(reading: Reading | None, width: int) -> list[Text]:
    """The verdict's place, while the files are being read or watched."""
    if reading is None:
        return [progress_line("Reading", 0, width), Text("Waiting for the first lines.", "muted")]
    stage, share = reading.progress.stage, reading.progress.share
    if stage in ("Reading", "Judging"):
        return [
            progress_line(stage, share, width),
            Text("These figures are from the first draws alone.", "muted"),
        ]
    outlook = _outlook(reading)
    if reading.idle > _IDLE:
        outlook.append(f" Nothing new for {_duration(reading.idle)}.", "caution")
    faults = [Text.assemble(("! ", "caution"), (printable(note), "muted")) for note in reading.notes]
    if not any(chain.planned for chain in reading.chains):  # then the bar runs to the point of being enough
        share = len(reading.sample) / (reading.draws_needed or 1)
    return [
        progress_line(stage, share, width, "footprint" if len(reading.sample) else "warmup"),
        outlook,
        *faults,
    ]


def _outlook(reading: Reading) -> Text:
    draws, needed = len(reading.sample), reading.draws_needed
    if not draws:
        hidden = (
            ""
            if any(chain.warmed for chain in reading.chains)
            else " A warm-up that is not saved shows nothing."
        )
        return Text(f"There are no draws yet.{hidden}", "muted")
    if reading.passes.all() and len(reading.used) < len(reading.chains):
        return Text(
            f"Only {len(reading.used)} of the {len(reading.chains)} chains can be judged yet.", "muted"
        )
    if reading.passes.all():
        role = "muted" if reading.too_divergent else "taken"
        return Text(f"Every dial passes, after {count(draws, 'draw')} a chain.", role)
    if draws < FEWEST_DRAWS:
        return Text("There are too few draws to judge.", "muted")
    line = Text(f"Waiting for {printable(reading.standing(reading.worst_first[0]))}.", "muted")
    if math.isfinite(needed):
        wait = f", in about {_duration((needed - draws) / reading.pace)}" if reading.pace else ""
        line.append(f" Enough at {needed:,.0f} draws a chain{wait}.", "text")
        planned = min(chain.planned or math.inf for chain in reading.chains)
        line.append(f" Only {planned:,} are planned." if planned < needed else "", "caution")
    return line


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
