"""How a contest is run."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

from tui_mcmc.arena.running.meter import GRADIENT_COST
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS

DRAWS = WARMUP = 500
RUNS, RUNS_ON_THE_CLOCK = 40, 10
_LIMITS = {
    "runs": (1, 10_000),
    "chains": (1, 1024),
    "dials": (1, 10_000),
    "draws": (FEWEST_DRAWS, 10**7),
    "evals": (1, 10**12),
    "warmup": (0, 10**7),
    "batch": (1, 10_000),
    "seed": (0, 2**128),
}


class RunBudget(NamedTuple):
    amount: float
    unit: str  # the metric that it limits: evals or seconds


@dataclass(frozen=True)
class ArenaSettings:
    """The budget is one of `draws` (kept, a chain), `evals` and `seconds` (a run, warm-up included)."""

    runs: int = RUNS
    chains: int = 4
    dials: int | None = None
    draws: int | None = DRAWS
    evals: int | None = None
    seconds: float | None = None
    warmup: int | None = WARMUP  # None: a share of the budget
    batch: int | None = None  # runs of a built-in sampler that share one array
    gradient_cost: float = GRADIENT_COST
    seed: int = DEFAULT_SEED

    @classmethod
    def given(cls, **options: float | None) -> "ArenaSettings":
        """From a user's options, in which None means the default."""
        chosen: dict = {name: value for name, value in options.items() if value is not None}
        if "evals" in chosen or "seconds" in chosen:
            chosen = {"draws": None, "warmup": None, **chosen}
        if "seconds" in chosen:
            chosen = {"runs": RUNS_ON_THE_CLOCK, **chosen}
        return cls(**chosen)

    def __post_init__(self) -> None:
        if sum(budget is not None for budget in (self.draws, self.evals, self.seconds)) != 1:
            raise InputError("--draws, --evals and --seconds each set a run's budget. Give one of them.")
        for name, (low, high) in _LIMITS.items():
            if (value := getattr(self, name)) is not None:
                if not (isinstance(value, Integral) and low <= int(value) <= high):
                    raise InputError(f"--{name} is {value}. Give a whole number from {low} to {high:,}.")
                object.__setattr__(self, name, int(value))
        for name in ("seconds", "gradient_cost"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
                raise InputError(f"--{name.replace('_', '-')} is {value}. Give a number above zero.")
        if self.seconds and (self.batch or 1) > 1:
            raise InputError("--batch: with --seconds each run needs the clock to itself. Leave --batch out.")

    @property
    def allowance(self) -> RunBudget | None:
        """What a run may spend, unless its draws are counted instead."""
        if self.evals:
            return RunBudget(self.evals, "evals")
        return RunBudget(self.seconds, "seconds") if self.seconds else None

    @property
    def budget(self) -> str:
        chains = count(self.chains, "chain")
        if self.draws:
            return f"{chains} × {self.draws:,} draws"
        return (
            f"{chains}, {self.evals:,} evals in all" if self.evals else f"{chains}, {self.seconds:g} s in all"
        )

    def __str__(self) -> str:
        warmup = "" if self.warmup is None else f", with {self.warmup:,} steps of warm-up"
        return (
            f"{count(self.runs, 'run')} of {self.budget}{warmup} · "
            f"a score is 1 eval, a gradient {self.gradient_cost:g} · seed {self.seed}"
        )
