"""The score of a straight line through noise with AR(1) memory, whose size and memory are integrated out."""

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.scenarios.scenario import Dice, normalised, pick, summed

MEMORY_STEPS = 19
WILD = 10  # robust standard deviations from a robust line
CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99_999, 999_999, 32_768)  # for "no reading"


def wild(t: Array, y: Array) -> Mask:
    """A few points so far out that they would drag the line. Many such are just the data, but for codes."""
    half = len(y) // 2
    rise, run = y[-half:] - y[:half], t[-half:] - t[:half]
    residuals = y - np.median(rise[run > 0] / run[run > 0]) * t
    distances = abs(residuals - np.median(residuals))
    far = distances > WILD * 1.4826 * np.median(distances) + 1e-9 * abs(y)
    coded = np.isin(abs(y), CODES)
    return far & (len(y) >= 20) & (coded | ((far & ~coded).sum() <= 1 + len(y) // 100))


class NoisyLine:
    """Lines are (slope, level at t = 0). Points at one time have no order, so ties switch the memory off."""

    def __init__(self, t: Array, y: Array) -> None:
        u = t / t[-1]
        slope = (u - u.mean()) @ (y - y.mean()) / ((u - u.mean()) ** 2).sum()
        residuals = y - y.mean() - slope * (u - u.mean())
        floor = max(1e-13 * np.abs(y).max(), 1e-120)  # data on a line still has the noise of its last digit
        self.noiseless, self._noise = residuals.std() <= floor, max(residuals.std(), floor)
        self._line = np.array([slope / t[-1], y.mean() - slope * u.mean()])  # by least squares
        scale, self._power = self._noise * np.array([1 / t[-1], 1]), len(y) / 2

        # Half the prior is on no memory. The rest is even in φ, up to a memory as long as the series.
        phi = np.exp(-1 / np.geomspace(0.5, len(y), MEMORY_STEPS))
        kept = 1 if self.noiseless or not np.diff(t).all() else None
        self.memories = np.append(0.0, phi)[:kept]
        prior = np.append(1.0, np.gradient(phi) / np.gradient(phi).sum())[:kept]
        gram, volume = self._weigh(np.column_stack([u, np.ones_like(u), residuals / self._noise]), np.diff(t))
        self._base = np.log(prior) - volume

        precision, pull = gram[:, :2, :2], gram[:, :2, 2]
        best = np.linalg.solve(precision, pull[..., None])[..., 0]
        self._least = np.maximum(gram[:, 2, 2] - (best * pull).sum(1), len(y) * (floor / self._noise) ** 2)
        # The misfit as a sum of two squares, so that one matrix product scores every memory.
        roots = np.linalg.cholesky(precision)
        self._roots = (roots / scale[:, None]).transpose(1, 2, 0).reshape(2, -1)
        self._centres = np.einsum("md,mdk->km", best, roots).ravel()

        widths = np.linalg.slogdet(precision)[1] / 2
        weights = normalised(self._base - (self._power - 1) * np.log(self._least) - widths)
        doubts = np.sqrt(self._least[:, None] / (len(y) - 2) * np.linalg.inv(precision).diagonal(0, 1, 2))
        self.centre, self.doubt = (
            self._line + weights @ best * scale,
            np.exp(weights @ np.log(doubts)) * scale,
        )

    def _weigh(self, columns: Array, spacing: Array) -> tuple[Array, Array]:
        """For each memory, the columns' products with the memory taken out, and the noise's log volume."""
        gaps = np.clip(np.rint(spacing / np.median(spacing[spacing > 0])), 1, None)
        gaps = np.where(gaps > 16, 2 ** np.rint(np.log2(gaps)), gaps)
        gram = np.tile(np.outer(columns[0], columns[0]), (len(self.memories), 1, 1))
        volume, changes = np.zeros(len(self.memories)), np.diff(columns, axis=0)
        for gap in np.unique(gaps):  # memory fades across a gap
            here, change = columns[:-1][gaps == gap], changes[gaps == gap]
            lost, cross = 1 - self.memories[:, None, None] ** gap, change.T @ here
            fresh = lost * (2 - lost)
            gram += (change.T @ change + lost * (cross + cross.T) + lost**2 * (here.T @ here)) / fresh
            volume += len(here) / 2 * np.log(fresh[:, 0, 0])
        return gram, volume

    def _by_memory(self, lines: Array) -> tuple[Array, Array]:
        squares = np.square((lines - self._line) @ self._roots - self._centres)
        misfit = self._least + squares[:, : len(self._least)] + squares[:, len(self._least) :]
        return self._base - self._power * np.log(misfit), misfit

    def score(self, lines: Array) -> Array:
        return summed(self._by_memory(lines)[0])

    def draw_noise(self, lines: Array, dice: Dice) -> tuple[Array, Array]:
        """A spread and a memory for each line."""
        scores, misfit = self._by_memory(lines)
        memory = pick(scores, dice[0])
        variance = misfit[np.arange(len(lines)), memory] / 2 / dice[1].standard_gamma(self._power, len(lines))
        return self._noise * np.sqrt(variance), self.memories[memory]
