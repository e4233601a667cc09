"""What the samplers run on: a target, where its chains start, and its true answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.sampling.targets.gradient import with_gradient
from tui_mcmc.sampling.targets.grounds import Ground, Truth
from tui_mcmc.scenarios import catalogue
from tui_mcmc.scenarios.exact import survey
from tui_mcmc.scenarios.shapes import Shapes

UNEVEN_COST = "toll"
GROUNDS: dict[str, Callable[..., Ground]] = {
    "normal": grounds.normal,
    "ill-conditioned": grounds.stretched,
    "correlated": grounds.correlated,
    "banana": grounds.banana,
    "funnel": grounds.funnel,
    "student": grounds.student,
    "hills": grounds.hills,
    "ring": grounds.ring,
    UNEVEN_COST: lambda dials=1: replace(grounds.normal(dials), title="Toll road"),
}
# The shapes are among the grounds already, where their truth is exact.
SCENARIOS = {name: kind for name, kind in catalogue.SCENARIOS.items() if kind is not Shapes}
_ALIASES = {"two-hills": "hills", "student-t": "student", "illconditioned": "ill-conditioned"}
_NEED_TWO_DIALS = ("banana", "funnel")


@dataclass(frozen=True, eq=False)
class Problem:
    """A user's model has no `truth` of its own, and is judged in the units that `constrain` gives."""

    name: str
    title: str
    target: Target
    starts: Callable[[int, np.random.Generator], Array]
    truth: Truth | None
    basis: str = "exact"
    constrain: Callable[[Array], Array] = lambda draws: draws
    cost: Callable[[Array], Array] | None = None  # what each guess costs, where that is not 1
    posterior: Any = None

    @property
    def names(self) -> tuple[str, ...]:
        """What is judged: the dials in their own units, bar any value that never varies."""
        if self.posterior is None:
            return self.target.names
        return tuple(compress(self.posterior.names, ~self.posterior.fixed))


@dataclass(frozen=True)
class ProblemSpec:
    """All that a worker needs to build a problem: a name, a file, a `@model` function or a `Ground`."""

    source: Any
    dials: int | None
    seed: int
    data: str | None = None

    def problem(self) -> Problem:
        if isinstance(self.source, Ground):
            return _on_ground(self.source.title, self.source)
        if not isinstance(self.source, str):
            return _on_model(self)
        name = self.source.lower().replace("_", "-").replace(" ", "-")
        name = _ALIASES.get(name, name)
        if name in GROUNDS:
            if self.dials == 1 and name in _NEED_TWO_DIALS:
                raise InputError(f"--dials 1: the {name} needs at least 2. Give more, or another target.")
            problem = _on_ground(name, GROUNDS[name](*[self.dials] * bool(self.dials)))
            return replace(problem, cost=_uneven_cost) if name == UNEVEN_COST else problem
        return _on_scenario(name, self.seed) if name in SCENARIOS else _on_model(self)


def _uneven_cost(guesses: Array) -> Array:
    """Ten times as much where the first dial is positive."""
    return np.where(guesses[:, 0] > 0, 10.0, 1.0)


def _on_ground(name: str, ground: Ground) -> Problem:
    def starts(walkers: int, rng: np.random.Generator) -> Array:
        return rng.uniform(-2, 2, (walkers, len(ground.target.names)))

    return Problem(name, ground.title, with_gradient(ground.target), starts, ground.truth)


@lru_cache(maxsize=8)
def _on_scenario(name: str, seed: int) -> Problem:
    scenario = SCENARIOS[name].invent(seed)
    target = with_gradient(scenario.target) if scenario.smooth else scenario.target
    truth = Truth.of_points(*survey(scenario))

    def starts(walkers: int, rng: np.random.Generator) -> Array:
        return rng.permutation(scenario.starts(walkers + 1, rng)[1:])  # the first is placed for show

    return Problem(name, scenario.title, target, starts, truth, "summed on a fine grid")


def _on_model(spec: ProblemSpec) -> Problem:
    from tui_mcmc.models.examples import EXAMPLES
    from tui_mcmc.models.fitting.preparing import prepare
    from tui_mcmc.models.language.loading import load
    from tui_mcmc.models.stan.posterior import is_stan, load_stan

    source, data = spec.source, None
    if isinstance(source, str) and source not in EXAMPLES and not (source.endswith(".py") or is_stan(source)):
        raise InputError(
            f"{printable(source)}: there is no such target. "
            "Give a model's .py or .stan file, "
            f"a saved .json, or one of {', '.join([*GROUNDS, *SCENARIOS])}."
        )
    if spec.data is not None and not is_stan(source):
        from tui_mcmc.tables.layouts.columns import read_columns

        data = read_columns(spec.data)
    loaded = load_stan(source, spec.data, spec.seed) if is_stan(source) else load(source, data)
    prepared = prepare(loaded, np.random.default_rng(spec.seed))
    posterior = prepared.posterior
    name = Path(source).stem if isinstance(source, str) else posterior.title

    def judged(draws: Array) -> Array:
        return posterior.constrain(draws).compress(~posterior.fixed, axis=-1)

    return Problem(name, name, prepared.target, prepared.starts, None, constrain=judged, posterior=posterior)
