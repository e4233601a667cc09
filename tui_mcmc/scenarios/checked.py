"""The checked answer: many tuned walkers, run until they agree and are worth enough independent draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.core.seed import MADE_UP
from tui_mcmc.sampling.driver import Run, sample
from tui_mcmc.scenarios.scenario import DICE, Checkable, Quantities

WALKERS, WORTH = 128, 20_000


@dataclass(frozen=True, eq=False)
class Checked:
    scenario: Checkable
    footprints: Quantities
    run: Run
    seed: int

    @property
    def converged(self) -> bool:
        return self.run.converged

    @property
    def notes(self) -> list[str]:
        doubt = ["The walkers did not converge, so do not trust these figures.", *self.run.notes]
        return [*[MADE_UP] * self.scenario.made_up, *self.scenario.notes, *([] if self.converged else doubt)]

    @property
    def method(self) -> str:
        judged = self.run.diagnostics
        assert judged
        agreement = (
            f"{WALKERS} walkers {'agree' if self.converged else 'ran'} (R-hat {judged.worst_rhat:.3f})"
        )
        return f"{agreement} and are worth {judged.worst_ess:,.0f} independent draws · seed {self.seed}"

    def to_dict(self) -> dict[str, Any]:
        checks = {"converged": self.converged, "seed": self.seed, "notes": self.notes}
        return (
            self.scenario.fields(self.footprints)
            | checks
            | {"made_up": self.scenario.made_up, **self.scenario.reading}
        )

    def __str__(self) -> str:
        return "\n".join([*self.scenario.conclusion(self.footprints), *self.notes])


def check(scenario: Checkable, seed: int) -> Checked:
    rng = np.random.default_rng(seed)
    run = sample(scenario.target, scenario.starts(WALKERS, rng), rng, "adaptive", ess=WORTH)
    positions = run.draws.reshape(-1, run.draws.shape[-1])
    return Checked(scenario, scenario.quantities(positions, rng.spawn(DICE)), run, seed)
