"""Scouts that look for a far hill which no walker found. Walkers can all agree and still have missed one.

On one hill the score only falls along any ray from its middle, so scouts are put down wherever a ray has
a bump. Among more dials no ray comes near anything, so lone probes are scattered too, and a few scouts
are dropped at random. A score that is written as a mixture also gets one for each component. All climb.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows, thinned
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.fitting.hills.components import components
from tui_mcmc.models.fitting.hills.survey import hill_of_each
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.stan.posterior import StanPosterior
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient

_REACHES = 3.0 ** np.arange(1, 9)  # how far pairs of scouts are dropped, on opposite sides
_NEAREST, _FARTHEST = 3.0, 3.0**8  # the ends of a ray, in sds
_PROBES_A_RAY = 24  # each about 1.4 times as far out as the last
_FEWEST_ON_AN_AXIS = 64  # probes; a period's aliases are narrow, and lie along its axis
# Probes cost a score each, and the walk's steps several. Their number follows the walk's, within limits.
_PROBES_A_STEP, _FEWEST_PROBES, _MOST_PROBES = 0.5, 1536, 8192
_FEW_DIALS = 2  # with more, rays in random directions pass near too little, and lone probes do better
_MANY_DIALS = 16  # with more, they too find nothing
_SCATTER = 2.0, 40.0  # the least and most sds, in each dial, by which lone probes are scattered
_RISE = 0.5  # in score, from one probe to the next, so that rounding on level ground is no rise
_EASING = 0.05  # likewise, as a share of the fall
_MOST_PEAKS = 24  # scouts put down on rays
_CLIMB = 24  # steps
_MOST_TOPS = 6  # that are weighed
_BATCH = 128  # probes in a call
NEGLIGIBLE = 9.0  # a hill with e^-9 of the weight is not worth a word
_LEVEL = 0.1  # a slope, over one of the home hill's sds, at which a scout has come to rest
_MOST_WEIGHED = 64  # dials
# Past e^20 times its usual size, a dial swallows the numbers added to it, and rounding makes false hills.
_FARTHEST_LOG = 20.0


@dataclass(frozen=True)
class _Home:
    """The hill that the walkers are on. Each figure is for each dial."""

    middle: Array
    sd: Array
    low: Array  # the ends of the draws
    high: Array
    reach: Array  # how far away a guess can still be believed

    def outside(self, guesses: Array) -> Mask:
        return np.asarray(((guesses < self.low - self.sd) | (guesses > self.high + self.sd)).any(axis=1))

    def within_reach(self, guesses: Array) -> Mask:
        return np.asarray((np.abs(guesses - self.middle) < self.reach).all(axis=1))


class Sightings(NamedTuple):
    """The tops that scouts reached, well outside the draws. Each is (tops, dials)."""

    weighty: Array  # those that may hold part of the answer
    slight: Array  # those that cannot, but show that the ground is rugged


@np.errstate(all="ignore")
def scout(
    prepared: Prepared, draws: Array, effort: int, leads: Sequence[Array], rng: np.random.Generator
) -> Sightings:
    """Look round from one hill's `draws`, which took `effort` steps. Scouts also climb from any `leads`."""
    posterior, target = prepared.posterior, prepared.target
    reach = posterior.each(lambda dial: np.inf if dial.free else _FARTHEST_LOG) / posterior.units
    home = _Home(draws.mean(axis=0), draws.std(axis=0), draws.min(axis=0), draws.max(axis=0), reach)
    probes = int(np.clip(_PROBES_A_STEP * effort, _FEWEST_PROBES, _MOST_PROBES))
    dropped = np.vstack([_dropped(home, rng), *leads[-_MOST_PEAKS:]])
    # A model may raise at guesses that it was never meant for, and where no walker went.
    with suppress(InputError):
        rays = _rays(home, posterior.columns, probes, rng)
        dropped = np.concatenate([dropped, _peaks(target, home, rays)])
        if _FEW_DIALS < len(home.sd) <= _MANY_DIALS:
            dropped = np.concatenate([dropped, _scattered(target, home, draws, probes // 2, rng)])
    if len(home.sd) <= _MOST_WEIGHED and not isinstance(posterior, StanPosterior):
        with suppress(InputError):
            for score in components(posterior, draws[0]):
                top = _climb(Target(target.names, score), draws[[0]], home.middle, home.sd)[0]
                dropped = np.concatenate([dropped, top[home.outside(top)]])
    with suppress(InputError):
        return _weighed(target, home, draws, dropped, rng)
    return Sightings(draws[:0], draws[:0])


def _dropped(home: _Home, rng: np.random.Generator) -> Array:
    offsets = _REACHES[:, None] * rng.standard_normal((len(_REACHES), len(home.sd)))
    offsets[::2] *= np.maximum(home.sd, 1)
    offsets[1::2] *= home.sd
    offsets = offsets.clip(-home.reach / 2, home.reach / 2)
    return home.middle + np.concatenate([offsets, -offsets])


def _rays(home: _Home, vectors: list[slice], probes: int, rng: np.random.Generator) -> Iterator[Array]:
    """Rows of probes leading outwards. Half are spent on the axes, and half on other directions."""
    dials = len(home.sd)
    places = np.arange(dials)
    axes = rng.permutation(dials)[: probes // (4 * _FEWEST_ON_AN_AXIS), None] == places
    # Models are often symmetric: in sign, or in a shift of all the values of one dial, or of every dial.
    shifts = [(places >= span.start) & (places < span.stop) for span in [*vectors, slice(0, dials)]]
    mirror = home.middle / np.abs(home.middle / home.sd).max()
    usual = [mirror, *(shift * home.sd[shift].min() for shift in shifts if shift.sum() > 1)]
    pairs = probes // (4 * _PROBES_A_RAY)
    if dials > _FEW_DIALS:
        pairs = min(pairs, len(usual))
    random = rng.standard_normal((pairs, dials)) * home.sd
    others = np.concatenate([usual, random])[: pairs * (dials > 1)]
    for directions, length in ((axes * home.sd, probes // (4 * len(axes))), (others, _PROBES_A_RAY)):
        for direction in directions:
            # A narrow hill's neighbours may be thousands of its sds away, yet close by on the dial's scale.
            farthest = max(_FARTHEST, _REACHES[2] / np.abs(direction).max())
            for sign in (1, -1):
                distances = np.geomspace(_NEAREST, farthest, length) * rng.uniform(0.85, 1.15)
                ray = home.middle + sign * distances[:, None] * direction
                yield ray[home.within_reach(ray)]


def _peaks(target: Target, home: _Home, rays: Iterable[Array]) -> Array:
    """The highest of the probes that stand on a bump in their ray."""
    rays = [ray for ray in rays if len(ray)]
    if not rays:
        return np.empty((0, len(home.sd)))
    probes = np.concatenate([home.middle[None], *rays])
    scores = _scores(target, probes)
    top, probes, scores = scores[0], probes[1:], np.fmax(scores[1:], -np.inf)
    first = np.concatenate([np.arange(len(ray)) == 0 for ray in rays])

    def bumps(heights: Array, least: float) -> Mask:
        rising = (np.diff(heights, prepend=np.inf) > least) & ~first
        return rising & ~np.roll(rising | first, -1)

    # A ray that only grazes a hill does not rise, but for a while falls more gently than a parabola.
    gentleness = np.log(np.square((probes - home.middle) / home.sd).sum(axis=1) / (top - scores))
    peaks = np.flatnonzero((bumps(scores, _RISE) | bumps(gentleness, _EASING)) & home.outside(probes))
    return probes[peaks[np.argsort(-scores[peaks])[:_MOST_PEAKS]]]


def _scattered(target: Target, home: _Home, draws: Array, count: int, rng: np.random.Generator) -> Array:
    """Of many lone probes, those where the score has fallen least for their distance from home."""
    sizes, axes = np.linalg.eigh(np.corrcoef(draws.T))
    steps = np.geomspace(*_SCATTER, count)[:, None] * rng.standard_normal((count, len(sizes)))
    probes = home.middle + (steps * np.sqrt(np.abs(sizes))) @ axes.T * home.sd
    steps, probes = (rows[home.within_reach(probes) & home.outside(probes)] for rows in (steps, probes))
    scores = _scores(target, np.concatenate([home.middle[None], probes]))
    steepness = (scores[0] - scores[1:]) / np.vecdot(steps, steps)
    return probes[np.argsort(steepness)[:_MOST_PEAKS]]


def _scores(target: Target, probes: Array) -> Array:
    return np.concatenate([target.score(probes[at : at + _BATCH]) for at in range(0, len(probes), _BATCH)])


def _weighed(target: Target, home: _Home, draws: Array, scouts: Array, rng: np.random.Generator) -> Sightings:
    scouts, scores, resting = _climb(target, scouts, home.middle, home.sd)
    some = thinned(draws, 8)
    typical = target.score(some)
    away = home.outside(scouts) & home.within_reach(scouts)
    hopeful = np.flatnonzero(away & (scores > typical.min() - 3 * (NEGLIGIBLE + len(home.sd))))
    tops = scouts[:0]
    if len(hopeful):
        best = some[[typical.argmax()]]
        numbers, tops = hill_of_each(target, np.concatenate([best, scouts[hopeful]]))
        tops = np.delete(tops, numbers[0], axis=0)[:_MOST_TOPS] if numbers[0] >= 0 else tops[:_MOST_TOPS]
    if len(tops):
        dials = rng.permutation(len(home.sd))[:_MOST_WEIGHED]
        weight = typical[0] + len(home.sd) / 2 + _log_volume(target, draws[0], home.sd, dials)
        weights = target.score(tops) + [_log_volume(target, top, home.sd, dials) for top in tops]
        tops = tops[weights > weight - NEGLIGIBLE]
    return Sightings(tops, scouts[away & resting])


def _climb(target: Target, scouts: Array, middle: Array, sd: Array) -> tuple[Array, Array, Mask]:
    """Steepest ascent, with each step's length from the curvature met by the last (Barzilai and Borwein)."""
    both = with_gradient(target).score_and_gradient
    assert both is not None
    for _ in range(4):
        lost = ~np.isfinite(target.score(scouts))
        scouts[lost] = middle + (scouts[lost] - middle) / 4
    scores, slopes = both(scouts)
    lengths = np.ones(len(scouts))
    for _ in range(_CLIMB):
        moves = lengths[:, None] * sd**2 * slopes
        active = np.flatnonzero((np.vecdot(moves, slopes) > 1e-3) & np.isfinite(scores))
        if not len(active):
            break
        moves = moves[active]
        new_scores, new_slopes = both(scouts[active] + moves)
        better = new_scores > scores[active]
        secant = np.vecdot(moves, slopes[active]) / np.vecdot(moves, slopes[active] - new_slopes)
        secant = np.where(secant > 0, secant, np.where(better, 4, 0))
        lengths[active] *= np.where(better, np.minimum(secant, 30), np.clip(secant, 0.03, 0.5))
        moved = active[better]
        scouts[moved] += moves[better]
        scores[moved], slopes[moved] = new_scores[better], new_slopes[better]
    return scouts, scores, np.isfinite(scores) & (np.abs(slopes * sd).max(axis=1) < _LEVEL)


def _log_volume(target: Target, guess: Array, sd: Array, dials: Rows) -> float:
    """Roughly the log of a hill's breadth: along each dial, how far it takes for the score to bend by 1."""
    here, log_widths = target.score(guess[None]), np.zeros(len(dials))
    for change in 8 / 2 ** np.arange(8):
        nudges = (dials[:, None] == np.arange(len(sd))) * sd * np.exp(log_widths)[:, None]
        up, down = np.split(target.score(np.concatenate([guess + nudges, guess - nudges])), 2)
        log_widths += np.where(np.abs(2 * here - up - down) < 1, change, -change)
    return float(log_widths.mean() * len(sd))
