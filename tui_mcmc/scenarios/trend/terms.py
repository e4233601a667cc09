"""What a series holds besides its line: seasons, steps and bends. Each must earn its place."""

from collections.abc import Iterable, Sequence
from itertools import compress
from math import log
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.scenarios.scenario import summed
from tui_mcmc.scenarios.trend.noises import Noises

HARMONICS = 12  # enough for any shape of a day in hours
KNOTS = np.linspace(0.1, 0.9, 9)  # where a bend may be, as shares of the points
BEND_NEEDS = 12  # points
SEARCHED = 3.0  # in log score, for each step, bend and cycle. At 0, a fifth of plain lines showed a cycle
DISTINCT = 1e-3  # of a term's squares: the least that the other terms may leave of it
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
        return (t >= self.at).astype(float)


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
    knots = np.unique(t[(KNOTS * len(t)).astype(int)])
    return [Bend(at, t[-1]) for at in knots if 0 < at < t[-1] and len(t) >= BEND_NEEDS]


def choose(t: Array, y: Array, offered: Sequence[Term]) -> tuple[list[Term], float]:
    """The terms that pay their way by Schwarz's criterion, and the log evidence with them.

    Long memory can hide each of several steps or bends, taken singly. So one search starts with every step,
    and another with every bend as well.
    """
    search = TermSearch(t, y, offered)
    return max(
        (search.best_from(start) for start in (LevelStep, LevelStep | Bend)), key=lambda found: found[1]
    )


class TermSearch:
    """One term at a time goes in or out, whichever gains most.

    Sweeping the columns' products (Goodnight, 1979) gives each term's gain under all kinds of noise at once.
    """

    def __init__(self, t: Array, y: Array, offered: Sequence[Term]) -> None:
        self._offered, self._points = offered, len(t)
        n, line = len(t), np.column_stack([t / t[-1], np.ones_like(t)])
        residuals = y - y.mean() - line @ np.linalg.lstsq(line, y - y.mean())[0]
        scale = max(residuals.std(), 1e-13 * abs(y).max(), 1e-120)
        gram, base, *_ = Noises(t).weigh(np.column_stack([columns(offered, t), line, residuals / scale]))
        self._base = base - np.linalg.slogdet(gram[:, -3:-1, -3:-1])[1] / 2 - (n - 2) * log(scale)
        self._whole, self._floor = gram[0].diagonal()[:-3].clip(1), 1e-10 * (gram[:, -1:, -1] + n)
        for column in (-3, -2):
            _sweep(gram, column, 1)
        self._gram = gram

        places = {Wave: 1, Bend: n, LevelStep: n**2}  # Schwarz's charge for a term's place, beside its size
        self._costs = np.array([log(n * places[type(term)]) / 2 for term in offered])
        self._families = [term.cycle if isinstance(term, Wave) else term for term in offered]
        kin = [[one == other for other in self._families] for one in self._families]
        self._kin = np.array(kin, int).reshape(len(offered), len(offered))

    def best_from(self, start: Any) -> tuple[list[Term], float]:
        """`start` is the kinds of term to begin with."""
        gram, used = self._gram.copy(), np.zeros(len(self._offered), bool)
        for term, each in enumerate(self._offered):
            if isinstance(each, start) and self._movable(gram, used)[term]:
                _sweep(gram, term, 1)
                used[term] = True
        while len(movable := np.flatnonzero(self._movable(gram, used))):
            misfit = gram[:, -1:, -1]
            after = self._evidence(misfit - gram[:, movable, -1] ** 2 / gram[:, movable, movable])
            charges = self._costs + SEARCHED * (self._kin @ used == used)  # a family's first in, or last out
            gains = after - self._evidence(misfit) + np.where(used, charges, -charges)[movable]
            if not gains.max() > 1e-3:
                break
            term = int(movable[gains.argmax()])
            _sweep(gram, term, -1 if used[term] else 1)
            used[term] = not used[term]
        charged = self._costs @ used + SEARCHED * len({*compress(self._families, used)})
        return [*compress(self._offered, used)], float(self._evidence(gram[:, -1:, -1])[0] - charged)

    def _movable(self, gram: Array, used: Mask) -> Mask:
        """What can be taken out; or added, since the other terms do not already make it."""
        new = gram[0].diagonal()[:-3] > DISTINCT * self._whole
        return used | (new & (used.sum() + 2 + SPARE < self._points))

    def _evidence(self, misfits: Array) -> Array:
        """For each column of (kinds of noise, choices)."""
        logs = np.log(np.maximum(misfits, self._floor))
        return summed((self._base[:, None] - (self._points - 2) / 2 * logs).T)


def _sweep(gram: Array, column: int, way: int) -> None:
    """Regress the other columns on this one, in place; or with a `way` of −1, undo that."""
    pivot, row = gram[:, column, column, None].copy(), gram[:, column].copy()
    gram -= row[:, :, None] * (row / pivot)[:, None]
    gram[:, column] = gram[:, :, column] = way * row / pivot
    gram[:, column, column] = -1 / pivot[:, 0]
