"""The score of a straight line. The noise's size and kind, and any other terms, are integrated out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.scenarios.scenario import Dice, normalised, pick, summed
from tui_mcmc.scenarios.trend.noises import Noises
from tui_mcmc.scenarios.trend.terms import Term, columns

NEGLIGIBLE = 1e-7  # of the answer: such a kind of noise is not worth scoring at every step
SDS_A_MAD = 1.4826  # a normal's sd over its median absolute deviation
BATCH = 512  # lines whose scores stay in the cache
WILD = 10  # robust standard deviations from a robust line
CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99_999, 999_999, 32_768)  # for "no reading"


def wild(t: Array, y: Array) -> Mask:
    """A few points so far out that they would drag the line. Many such are just the data, but for codes."""
    half = len(y) // 2
    rise, run = y[-half:] - y[:half], t[-half:] - t[:half]
    residuals = y - np.median(rise[run > 0] / run[run > 0]) * t
    distances = abs(residuals - np.median(residuals))
    far = distances > WILD * SDS_A_MAD * np.median(distances) + 1e-9 * abs(y)
    coded = np.isin(abs(y), CODES)
    return far & (len(y) >= 20) & (coded | ((far & ~coded).sum() <= 1 + len(y) // 100))


class Fits(NamedTuple):
    """Exact draws of everything, a row each."""

    slope: Array
    level: Array
    sizes: Array  # (draws, terms)
    spread: Array
    phi: Array
    white: Array
    carried: Array  # the part of the last point's noise that lingers


class NoisyLine:
    """Lines are (slope, level at t = 0), beside the `terms`. Every coefficient has a flat prior."""

    def __init__(self, t: Array, y: Array, terms: Sequence[Term] = ()) -> None:
        self.terms, self._power = terms, (len(y) - len(terms)) / 2
        design = np.column_stack([t / t[-1], np.ones_like(t), columns(terms, t)])
        plain = np.linalg.lstsq(design, y - y.mean())[0]
        residuals = y - y.mean() - design @ plain
        plain[1] += y.mean()
        floor = max(1e-13 * np.abs(y).max(), 1e-120)  # data on a line still has the noise of its last digit
        self.noiseless, self._noise = residuals.std() <= floor, max(residuals.std(), floor)
        units = np.append(1 / t[-1], np.ones(1 + len(terms)))
        self._plain, self._scale = plain * units, self._noise * units  # by least squares

        noises = Noises(t, memory=not self.noiseless)
        gram, base, carried, doubt = noises.weigh(np.column_stack([design, residuals / self._noise]))
        covariance, pull = np.linalg.inv(gram[:, :-1, :-1]), gram[:, :-1, -1]
        best = np.einsum("mij,mj->mi", covariance, pull)
        least = np.maximum(gram[:, -1, -1] - (best * pull).sum(1), len(y) * (floor / self._noise) ** 2)
        weights = normalised(base - (self._power - 1) * np.log(least) + np.linalg.slogdet(covariance)[1] / 2)

        kept = weights > NEGLIGIBLE
        self._weights, self._best, self._least = weights[kept] / weights[kept].sum(), best[kept], least[kept]
        self._phi, self._white, self._covariance = noises.phi[kept], noises.white[kept], covariance[kept]
        self._carried, self._carried_doubt = carried[kept], doubt[kept]
        self._base = base[kept] - np.linalg.slogdet(gram[kept, 2:-1, 2:-1])[1] / 2

        # The misfit as a sum of two squares, so that one matrix product scores every kind of noise.
        precision = np.linalg.inv(self._covariance[:, :2, :2])
        roots = np.linalg.cholesky(precision)
        self._roots = (roots / self._scale[:2, None]).transpose(1, 2, 0).reshape(2, -1)
        self._centres = np.einsum("md,mdk->km", self._best[:, :2], roots).ravel()

        doubts = np.sqrt(self._least[:, None] / (2 * self._power - 2) * self._covariance.diagonal(0, 1, 2))
        means = self._plain + self._weights @ self._best * self._scale
        self.centre, self.sizes = means[:2], means[2:]
        self.doubt = (np.exp(self._weights @ np.log(doubts)) * self._scale)[:2]
        ties = np.einsum("m,mtd,mde->et", self._weights, self._covariance[:, 2:, :2], precision)
        self._ties = ties * self._scale[2:] / self._scale[:2, None]

    def _by_kind(self, lines: Array) -> tuple[Array, Array]:
        squares = np.square((lines - self._plain[:2]) @ self._roots - self._centres)
        misfit = self._least + squares[:, : len(self._least)] + squares[:, len(self._least) :]
        return self._base - self._power * np.log(misfit), misfit

    def score(self, lines: Array) -> Array:
        return summed(self._by_kind(lines)[0])

    def draw_noise(self, lines: Array, dice: Dice) -> tuple[Array, Array]:
        """For each line, a spread, and the correlation of one point's noise with the next one's."""
        kind, misfit = np.empty(len(lines), int), np.empty(len(lines))
        for start in range(0, len(lines), BATCH):
            rows = slice(start, start + BATCH)
            scores, misfits = self._by_kind(lines[rows])
            kind[rows] = pick(scores, dice[0])
            misfit[rows] = misfits[np.arange(len(misfits)), kind[rows]]
        variance = misfit / 2 / dice[1].standard_gamma(self._power, len(lines))
        return self._noise * np.sqrt(variance), (self._phi * (1 - self._white))[kind]

    def sizes_given(self, lines: Array) -> Array:
        """The terms' sizes that best go with each line, as (lines, terms)."""
        return self.sizes + (lines - self.centre) @ self._ties

    def fitted(self, t: Array) -> Array:
        return self.centre[0] * t + self.centre[1] + columns(self.terms, t) @ self.sizes

    def draw(self, count: int, rng: np.random.Generator) -> Fits:
        kind = rng.choice(len(self._weights), count, p=self._weights)
        spread = np.sqrt(self._least[kind] / 2 / rng.standard_gamma(self._power - 1, count))
        drawn = rng.standard_normal((count, len(self._plain))) * spread[:, None]
        for each in np.unique(kind):
            root = np.linalg.cholesky(self._covariance[each])
            drawn[kind == each] = self._best[each] + drawn[kind == each] @ root.T
        carried = self._carried[kind, -1] - (self._carried[kind, :-1] * drawn).sum(1)
        carried += spread * self._carried_doubt[kind] * rng.standard_normal(count)
        drawn, spread, carried = (
            self._plain + drawn * self._scale,
            self._noise * spread,
            self._noise * carried,
        )
        return Fits(
            drawn[:, 0], drawn[:, 1], drawn[:, 2:], spread, self._phi[kind], self._white[kind], carried
        )
