"""The answer found the slow way: score every possibility."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.scenarios.scenario import DICE, Quantities, Scenario, Shown, normalised

POINTS = 30_000
LIKENESS_BINS = 50


def _grid(columns: list[Array]) -> Array:
    return np.stack(np.meshgrid(*columns, indexing="ij"), -1).reshape(-1, len(columns))


def _parts(positions: Array) -> list[Array]:
    """Few enough at a time to stay in the cache, since a key press is waiting."""
    return np.array_split(positions, len(positions) // 2048 + 1)


def _score_cells(scenario: Scenario) -> tuple[Array, Array, Array, Array]:
    edges = scenario.cells()
    centres = scenario.positions(_grid([(e[1:] + e[:-1]) / 2 for e in edges]))
    widths = _grid([np.diff(e) for e in edges]) / scenario.unit
    scores = np.concatenate([scenario.target.score(part) for part in _parts(centres)])
    return centres, widths, scores, normalised(scores + np.log(widths).sum(1))


def survey(scenario: Scenario) -> tuple[Array, Array]:
    """The position of every cell of a fine grid, and its share of the answer."""
    centres, _, _, weights = _score_cells(scenario)
    return centres, weights


@dataclass(frozen=True, eq=False)
class Exact:
    """Points laid on the grid in exact proportion, so that they can be counted just as footprints are."""

    quantities: Quantities
    axes: dict[str, Axis]  # a fixed axis for each histogram
    summit: float  # the highest score
    cells: int

    def likeness(self, name: str, values: Array) -> float:
        """The overlap of the footprints' histogram with the exact one, from 0 to 1."""
        both = (self.axes[name].histogram(v, LIKENESS_BINS) for v in (values, self.quantities[name]))
        return float(np.minimum(*both).sum())


@lru_cache(maxsize=8)
def exact(scenario: Scenario) -> Exact:
    centres, widths, scores, weights = _score_cells(scenario)
    rng = np.random.default_rng(0)
    chosen = np.searchsorted(weights.cumsum(), (np.arange(POINTS) + 0.5) / POINTS)
    # Multiples of irrational numbers spread the points inside a cell far more evenly than dice would.
    inside = np.arange(1, POINTS + 1)[:, None] * [0.6180339887, 0.4142135624][: centres.shape[1]] % 1
    points, dice = centres[chosen] + widths[chosen] * (inside - 0.5), rng.spawn(DICE)
    parts = [scenario.quantities(part, dice) for part in _parts(points)]
    quantities = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    axes = {shown.name: axis_for(scenario, shown, quantities[shown.name]) for shown in scenario.shown}
    return Exact(quantities, axes, float(scores.max()), len(scores))


def axis_for(scenario: Scenario, shown: Shown, values: Array) -> Axis:
    if shown.name == scenario.axes[0].name:
        return scenario.axes[0]
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    reach = 2.6 * max(scenario.size, 1) ** 0.5  # keep the scale as data grows, so that the answer shrinks
    ends = [middle - reach * (middle - low), middle + reach * (high - middle)]
    if shown.split is not None and abs(shown.split - middle) < 2 * (ends[1] - ends[0]):
        ends.append(shown.split)
    return Axis.around(ends, shown.name, 0.02, kind="percent" if shown.percent else "number")
