"""Whether the walkers agree, and how many independent draws their footprints are worth.

The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Draws are
(draws, walkers, dials). R-hat compares every walker with every other, as ArviZ does when each is a chain.
The walkers of an ensemble lean on each other, so for the ESS each ensemble counts as one chain.
"""

import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.core.figures import figure
from tui_mcmc.core.normal import normal_quantile
from tui_mcmc.draws.summary import plain, quantiles

RHAT_LIMIT = 1.01
FEWEST_DRAWS = 8
_BLOCK = 2**16  # values worked on at a time, so that they stay in the cache
# From this many values the blocks are shared among threads. The interpreter's part limits how many help.
_SHARED, _MOST_THREADS = 2**20, 4
_QUICK_FACTORS = (1, 3, 5, 9, 15, 25, 27, 45, 125)  # times a power of two, lengths that an FFT is quick on


@dataclass(frozen=True)
class Diagnostics:
    """A figure for each dial. It is NaN where the dial is stuck or the draws are too few."""

    rhat: Array
    ess_bulk: Array
    ess_tail: Array
    mcse: Array  # the Monte Carlo standard error of the mean
    stuck: Mask  # no walker moved, or all moved as one, or a draw is not finite

    @property
    def worst_rhat(self) -> float:
        return float(self.rhat.max())

    @property
    def worst_ess(self) -> float:
        return float(self.ess_bulk.min())

    def passes(self, ess: float) -> Mask:
        return (self.rhat < RHAT_LIMIT) & (self.ess_bulk >= ess)

    def shortfall(self, ess: float) -> Array:
        """How many times longer the run must be: ESS grows with it, and R-hat's excess over 1 shrinks."""
        return np.maximum(ess / self.ess_bulk, (self.rhat - 1) / (RHAT_LIMIT - 1))

    def of(self, dial: int) -> dict[str, float | None]:
        return {name: plain(getattr(self, name)[dial]) for name in ("ess_bulk", "ess_tail", "rhat", "mcse")}

    def without(self, exempt: Mask) -> "Diagnostics":
        rhat, bulk, tail, mcse = np.where(
            exempt, np.nan, [self.rhat, self.ess_bulk, self.ess_tail, self.mcse]
        )
        return Diagnostics(rhat, bulk, tail, mcse, self.stuck & ~exempt)


def rhat_text(rhat: float) -> str:
    """Rounded down, so that a figure that passes never reads as 1.010."""
    if not rhat < 10:
        return figure(rhat, 100)
    return f"{np.floor(rhat * 1000) / 1000:.3f}"


def ess_text(ess: float) -> str:
    return figure(np.floor(ess), 10)


@np.errstate(all="ignore")
def beyond_judging(values: Array, dials: int) -> Mask:
    """Derived quantities that are constant, or sometimes not finite. A dial like that is stuck."""
    exempt = np.zeros(values.shape[2], bool)
    if len(values):
        derived = values[..., dials:]
        alike = np.flatnonzero((derived[0] == derived[0, 0]).all(axis=0))
        exempt[dials + alike] = (derived[..., alike] == derived[0, 0, alike]).all(axis=(0, 1))
        exempt[dials:] |= ~np.isfinite(derived.sum(axis=(0, 1)))
    return exempt


def diagnose(draws: Array, ensemble: int = 1) -> Diagnostics:
    """Rank-normalised split R-hat, bulk and tail ESS, and the error of the mean."""
    rhat, bulk, tail, mcse = np.full((4, draws.shape[2]), np.nan)
    stuck, fft = _stuck(draws), _fft_for(draws)
    size = len(draws) // 2 * 2 * draws.shape[1]
    normal = normal_quantile((np.arange(1, size + 0.5, 0.5) - 3 / 8) / (size + 1 / 4)).astype(np.float32)

    def fill(dials: Rows) -> None:
        halves = _halves(draws, dials)
        values = halves.reshape(len(dials), -1)
        order = values.argsort()
        order += size * np.arange(len(dials))[:, None]
        ordered = values.take(order)
        low, median, high = quantiles(ordered, [0.05, 0.5, 0.95]).T[..., None]
        ranked = _normal_scores(ordered, order, normal).reshape(halves.shape)

        distance = np.abs(ordered - median)
        outwards = distance.argsort(kind="stable")  # two sorted runs, which this merges in one pass
        outwards += size * np.arange(len(dials))[:, None]
        folded = _normal_scores(distance.take(outwards), order.take(outwards), normal).reshape(halves.shape)

        rhat[dials] = np.fmax(_rhat(ranked), _rhat(folded))
        bulk[dials] = _ess(ranked, ensemble, fft)
        tail[dials] = np.fmin(
            *(_ess(np.float32(1) * (halves <= q[..., None]), ensemble, fft) for q in (low, high))
        )
        standard, sd = _standardise(halves)
        mcse[dials] = sd / np.sqrt(_ess(standard, ensemble, fft))

    if draws.size < _SHARED:
        deque(map(fill, _blocks(draws, stuck)), maxlen=0)
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            deque(threads.map(fill, _blocks(draws, stuck)), maxlen=0)
    return Diagnostics(rhat, bulk, tail, mcse, stuck)


def ess_mean(draws: Array, ensemble: int = 1) -> Array:
    """The ESS that the chains claim for each dial's mean. It needs no ranks, so it is quick."""
    ess = np.full(draws.shape[2], np.nan)
    for dials in _blocks(draws, _stuck(draws)):
        ess[dials] = _ess(_standardise(_halves(draws, dials))[0], ensemble, _fft_for(draws))
    return ess


@np.errstate(all="ignore")
def sd_error(draws: Array, ensemble: int = 1) -> Array:
    """The Monte Carlo error of each dial's sd, as a share of it.

    Ranks hide a far tail that the walkers seldom reach, such as a funnel's mouth. This shows it.
    """
    squares = (draws - draws.mean(axis=(0, 1))) ** 2
    return squares.std(axis=(0, 1)) / squares.mean(axis=(0, 1)) / (2 * np.sqrt(ess_mean(squares, ensemble)))


def suspects(draws: Array, count: int) -> Rows:
    """The dials whose middle or width the walkers dispute most: a quick screen for R-hat."""
    half = len(draws) // 2
    halves = draws[: 2 * half].reshape(2, half, *draws.shape[1:])
    with np.errstate(all="ignore"):
        means = halves.mean(axis=1)
        middle, parts = means.mean(axis=(0, 1)), min(half, halves.size // _BLOCK + 1)
        blocks = np.array_split(halves, parts, axis=1)
        distances = np.sum([np.abs(block - middle).sum(axis=1) for block in blocks], axis=0) / half
        # For a normal dial, the distance from the middle has 0.36 of the dial's own variance.
        between = np.maximum(means.var(axis=(0, 1)), distances.var(axis=(0, 1)) / 0.36)
        return np.argsort(between / distances.mean(axis=(0, 1)) ** 2)[-count:]


def autocorrelation(draws: Array, lags: int) -> Array:
    """(lags + 1, dials), averaged over the walkers. NaN for a dial that never moved."""
    with np.errstate(all="ignore"):
        covariance = _autocovariance((draws - draws[0]).T, np.fft)
        return (covariance[:, : lags + 1] / covariance[:, :1]).T


def _stuck(draws: Array) -> Mask:
    if len(draws) < 2:
        return np.zeros(draws.shape[2], bool)
    lowest, highest = draws.min(axis=0), draws.max(axis=0)
    stuck = (lowest == highest).all(axis=0) | ~(np.isfinite(lowest) & np.isfinite(highest)).all(axis=0)
    if draws.shape[1] > 1:
        alike = np.flatnonzero((highest == highest[0]).all(axis=0))
        stuck[alike] |= (draws[:, :, alike] == draws[:, :1, alike]).all(axis=(0, 1))
    return stuck


def _blocks(draws: Array, stuck: Mask) -> list[Rows]:
    """The moving dials, a few at a time."""
    if len(draws) < FEWEST_DRAWS:
        return []
    moving, width = np.flatnonzero(~stuck), max(1, _BLOCK // (len(draws) * draws.shape[1]))
    return [moving[first : first + width] for first in range(0, len(moving), width)]


def _halves(draws: Array, dials: Rows) -> Array:
    """Each walker cut in two: (dials, 2 × walkers, draws / 2)."""
    half, block = len(draws) // 2, draws.T[dials]
    halves = np.empty((len(dials), 2, draws.shape[1], half))
    halves[:, 0], halves[:, 1] = block[..., :half], block[..., -half:]
    return halves.reshape(len(dials), -1, half)


def _standardise(halves: Array) -> tuple[np.ndarray, Array]:
    """Centred and scaled, after which single precision is ample; and the sd."""
    with np.errstate(all="ignore"):
        centred = halves - halves.mean(axis=(1, 2), keepdims=True)
        sd = np.sqrt(np.einsum("dcn,dcn->d", centred, centred) / (centred[0].size - 1))
        return (centred / sd[:, None, None]).astype(np.float32), sd


def _normal_scores(ordered: Array, order: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Each value replaced by the normal quantile of its rank. `normal` has one for every half rank."""
    size, repeated = ordered.shape[1], np.zeros(ordered.shape, bool)
    repeated[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    in_order, tied = np.tile(normal[::2], len(ordered)), np.flatnonzero(repeated)
    firsts, lasts = tied[np.diff(tied, prepend=-2) > 1] - 1, tied[np.diff(tied, append=2 * repeated.size) > 1]
    in_order[firsts] = shared = normal[firsts % size + lasts % size]
    in_order[tied] = np.repeat(shared, lasts - firsts)
    scores = np.empty_like(in_order)
    scores[order.ravel()] = in_order
    return scores


def _chains(halves: np.ndarray, ensemble: int) -> np.ndarray:
    """An ensemble's walkers lean on each other, so its chain is their average."""
    return (
        halves if ensemble == 1 else halves.reshape(len(halves), -1, ensemble, halves.shape[2]).mean(axis=2)
    )


def _rhat(chains: np.ndarray) -> Array:
    within, between = chains.var(axis=2, ddof=1).mean(axis=1), chains.mean(axis=2).var(axis=1, ddof=1)
    with np.errstate(all="ignore"):
        return np.sqrt(1 - 1 / chains.shape[2] + between / within)


def _fft_for(draws: Array) -> ModuleType:
    """SciPy's is twice as fast as NumPy's, but only many draws repay its import."""
    return np.fft if draws.size < _SHARED else import_module("scipy.fft")


def _autocovariance(chains: np.ndarray, fft: ModuleType) -> Array:
    """(dials, chains, draws) to (dials, lags), averaged over the chains."""
    length = chains.shape[-1]
    padded = min(odd << (2 * length // odd).bit_length() for odd in _QUICK_FACTORS)
    spectrum = fft.rfft(chains - chains.mean(axis=2, keepdims=True), padded, norm="ortho")
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1, dtype=float)
    return fft.irfft(power, padded, norm="forward")[:, :length] / length


def _ess(halves: np.ndarray, ensemble: int, fft: ModuleType) -> Array:
    """Geyer's (1992) initial monotone sequence: add up pairs of lags while they stay positive."""
    chains = _chains(halves, ensemble)
    length, size = chains.shape[2], chains[0].size
    covariance = _autocovariance(chains, fft)
    variance = covariance[:, :1] + chains.mean(axis=2).var(axis=1, ddof=1, keepdims=True)
    with np.errstate(all="ignore"):
        rho = 1 - (covariance[:, :1] * length / (length - 1) - covariance) / variance
        gain = 1 if ensemble == 1 else halves.var(axis=(1, 2)) / variance[:, 0]
    rho[:, 0] = 1
    even = rho[:, : length - 2 : 2]
    pairs = even + rho[:, 1 : length - 1 : 2]
    counted = np.logical_and.accumulate(pairs > 0, axis=1)
    counted[:, -1] = False
    next_lag = np.maximum(even[np.arange(len(even)), counted.sum(axis=1)], 0)
    time = 2 * np.minimum.accumulate(pairs, axis=1).sum(axis=1, where=counted) - 1 + next_lag
    return np.where(variance[:, 0] > 0, gain * size / np.maximum(time, 1 / np.log10(size)), np.nan)
