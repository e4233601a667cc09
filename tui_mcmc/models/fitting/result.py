"""A fit, finished or so far."""

from dataclasses import dataclass
from typing import Any

from tui_mcmc.core.figures import count
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.summary import Estimate
from tui_mcmc.models.criticism.checks import Check
from tui_mcmc.models.criticism.criticism import Criticism
from tui_mcmc.models.criticism.loo import Loo
from tui_mcmc.models.fitting.hills.shares import Share


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Assessment):
    """The draws of one of our own samplers, in the user's units."""

    sampler: str
    seed: int
    hills: tuple[Share, ...] = ()  # if the answer has several, the largest first
    criticism: Criticism | None = None  # once the walk is over

    @property
    def checks(self) -> dict[str, Check]:
        """For each observation, how it stands beside its replicates."""
        return {each.name: each for each in (self.criticism.checks if self.criticism else ())}

    @property
    def loo(self) -> Loo | None:
        return self.criticism.loo if self.criticism else None

    @property
    def predictions(self) -> dict[str, list[Estimate]]:
        """For each observation, an estimate for each new row."""
        return {each.name: each.estimates for each in (self.criticism.predictions if self.criticism else ())}

    @property
    def findings(self) -> list[str]:
        return self.criticism.findings if self.criticism else []

    def _for_arviz(self) -> Draws:
        return self.criticism.with_groups(self.sample, self.seed) if self.criticism else self.sample

    @property
    def account(self) -> str:
        return (
            f"{self.method} · {count(self.sample.walkers, 'walker')} × {count(len(self.sample), 'draw')} "
            f"after {self.progress.warmup:,} of warm-up · {self.progress.seconds:.2f} s · seed {self.seed}"
        )

    @property
    def attributes(self) -> dict[str, str]:
        return {"seed": str(self.seed), **super().attributes}

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.title,
            "dials": self.dials_to_dict(),
            "sampler": self.sampler,
            "method": self.method,
            "converged": self.converged,
            "verdict": " ".join(self.verdict),
            "conclusion": self.conclusion,
            "walkers": self.sample.walkers,
            "draws": len(self.sample),
            "warmup": self.progress.warmup,
            "divergences": self.divergences,
            "hills": [hill.to_dict() for hill in self.hills],
            "seconds": self.progress.seconds,
            "seed": self.seed,
            "notes": list(self.notes if self.converged else (*self.verdict, *self.notes)),
        } | (self.criticism.to_dict() if self.criticism else {})
