"""What a series holds besides its line: seasons, steps and bends. Each must earn its place."""

from collections.abc import Iterable, Sequence
from itertools import compress
from math import log
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.scenarios.noises import Noises
from tui_mcmc.scenarios.scenario import summed

HARMONICS = 10
KNOTS = np.linspace(0.1, 0.9, 9)  # where a bend may be, as shares of the points
BEND_NEEDS = 12  # points
SEARCHED = 3.0  # in log score, for each step, bend and cycle. At 0, a fifth of plain lines showed a cycle
SPARE = 5  # points that the terms must leave to measure the noise


class Wave(NamedTuple):
    cycle: str
    frequency: float
    phase: float

    def __call__(self, t: Array) -> Array:
        return np.cos(2 * np.pi * (self.frequency * t + self.phase))


class LevelStep(NamedTuple):
    at: float

    def __call__(self, t: Array) -> Array:
        return 1.0 * (t >= self.at)


class Bend(NamedTuple):
    at: float
    span: float

    def __call__(self, t: Array) -> Array:
        return np.maximum(t - self.at, 0) / self.span


Term = Wave | LevelStep | Bend


def columns(terms: Sequence[Term], t: Array) -> Array:
    return np.array([term(t) for term in terms]).reshape(len(terms), len(t)).T


def waves(periods: Iterable[tuple[str, float]], t: Array) -> list[Term]:
    """Each cycle's harmonics, as far as the points resolve them. The earlier cycle keeps a shared one."""
    fastest, found = 0.51 / np.median(np.diff(np.unique(t))), list[Wave]()
    for name, period in periods:
        for frequency in np.arange(1, HARMONICS + 1) / period:
            if frequency < fastest and all(abs(frequency - wave.frequency) > 0.5 / t[-1] for wave in found):
                found += [Wave(name, frequency, phase) for phase in (0, 0.25)]
    return [*found]


def bends(t: Array) -> list[Term]:
    knots = np.unique(t[(KNOTS * len(t)).astype(int)]) if len(t) >= BEND_NEEDS else []
    return [Bend(at, t[-1]) for at in knots if 0 < at < t[-1]]


def choose(t: Array, y: Array, offered: Sequence[Term]) -> tuple[list[Term], float]:
    """The terms that pay their way by Schwarz's criterion, and the log evidence with them.

    One term at a time goes in or out, whichever gains most. Sweeping the products of the columns (Goodnight,
    1979) gives every term's gain under every kind of noise at once.
    """
    n, line = len(t), np.column_stack([t / t[-1], np.ones_like(t)])
    residuals = y - line @ np.linalg.lstsq(line, y - y.mean())[0] - y.mean()
    scale = max(residuals.std(), 1e-13 * abs(y).max(), 1e-120)
    gram, base, *_ = Noises(t).weigh(np.column_stack([columns(offered, t), line, residuals / scale]))
    base = base - np.linalg.slogdet(gram[:, -3:-1, -3:-1])[1] / 2 - (n - 2) * log(scale)
    whole, floor = gram[0].diagonal()[:-3].copy(), 1e-10 * (gram[:, -1:, -1] + n)
    for column in (-3, -2):
        _sweep(gram, column, 1)
    places = {Wave: 1, Bend: n, LevelStep: n**2}  # Schwarz's charge for a term's place, beside its size
    costs = np.array([log(n * places[type(term)]) / 2 for term in offered])
    families = [term.cycle if isinstance(term, Wave) else term for term in offered]
    kin = np.array([[one == other for other in families] for one in families], int).reshape(costs.shape * 2)

    def evidence(misfits: Array) -> Array:
        return summed((base[:, None] - (n - 2) / 2 * np.log(np.maximum(misfits, floor))).T)

    def toggle(term: int) -> None:
        _sweep(gram, term, -1 if used[term] else 1)
        used[term] = not used[term]

    def possible() -> Array:
        """To take out, or to add if it is not already there in other terms."""
        new = gram[0].diagonal()[:-3] > 1e-3 * np.maximum(whole, 1)
        return used | (new & (used.sum() + 2 + SPARE < n))

    used = np.zeros(len(offered), bool)
    for term, each in enumerate(offered):  # long memory would hide each of several steps, taken singly
        if isinstance(each, LevelStep) and possible()[term]:
            toggle(term)
    while len(open_ := np.flatnonzero(possible())):
        misfits = gram[:, -1:, -1] - gram[:, open_, -1] ** 2 / gram[:, open_, open_]
        charges = costs + SEARCHED * (kin @ used == used)  # the first of a family in, or the last out
        gains = evidence(misfits) - evidence(gram[:, -1:, -1]) + (np.where(used, 1, -1) * charges)[open_]
        if not gains.max() > 1e-3:
            break
        toggle(int(open_[gains.argmax()]))
    return [*compress(offered, used)], float(
        evidence(gram[:, -1:, -1])[0] - costs @ used - SEARCHED * len({*compress(families, used)})
    )


def _sweep(gram: Array, column: int, way: int) -> None:
    """Regress the other columns on this one, in place; or with a `way` of −1, undo that."""
    pivot, row = gram[:, column, column, None].copy(), gram[:, column].copy()
    gram -= row[:, :, None] * (row / pivot)[:, None]
    gram[:, column] = gram[:, :, column] = way * row / pivot
    gram[:, column, column] = -1 / pivot[:, 0]
