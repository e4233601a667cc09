"""From guesses that may lie on different hills, to the hills: how many, where, and of what shape."""

from itertools import islice

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.catalogue import SAMPLERS, Method
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.warps.hills import Hills

MOST_HILLS = 16
_VALLEY = 1.5  # a dip in score below the lower top; walkers soon cross a shallower one
_WAYPOINTS = np.array([0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97])  # a narrow hill's valley is close by it
_TEAM, _FEWEST = 16, 4  # walkers sent to each guess; and that must stay on a hill to measure it
_TEMPERED_WALKERS, _TEMPERED_STEPS = 8, 800
# Heated, a heavy tail has no finite mass, so the hot walkers are fenced in: on their own scale, and as a
# multiple of how far the known hills lie from their middle.
_NEAREST_FENCE, _FENCE = 30.0, 4.0
_MOST_FOOTPRINTS = 256


@np.errstate(all="ignore")
def hill_of_each(target: Target, guesses: Array) -> tuple[Rows, Array]:
    """A number for each guess, shared by those with no valley between them; and each hill's best guess.

    The highest hills come first. Guesses beyond the first `MOST_HILLS` have -1.
    """
    scores, numbers = target.score(guesses), np.full(len(guesses), -1)
    left = np.argsort(-scores)[: np.isfinite(scores).sum()]
    tops: list[int] = []
    while len(left) and len(tops) < MOST_HILLS:
        way = guesses[left] + _WAYPOINTS[:, None, None] * (guesses[left[0]] - guesses[left])
        together = np.min([target.score(points) for points in way], axis=0) > scores[left] - _VALLEY
        together[0] = True
        numbers[left[together]] = len(tops)
        tops.append(left[0])
        left = left[~together]
    return numbers, guesses[tops]


@np.errstate(all="ignore")
def survey(target: Target, method: Method, tops: Array, rng: np.random.Generator) -> Hills | None:
    """Send a team to each top, and see where they stay. None if that is all one place."""
    warmup = method.warmup(tops.shape[1])
    walk = method.walk(target, tops.repeat(_TEAM, axis=0), rng, warmup=warmup, team=_TEAM)
    steps = [(step.position, step.score) for step in islice(walk, warmup, 2 * warmup)]
    footprints, scores = map(np.array, zip(*steps, strict=True))
    numbers, tops = hill_of_each(target, footprints.mean(axis=0))
    moving = (footprints.std(axis=0) > 0).all(axis=1)
    teams = [team for top in range(len(tops)) if (team := (numbers == top) & moving).sum() >= _FEWEST]
    if len(teams) < 2:
        return None
    return Hills.of_footprints(
        [np.concatenate(footprints[:, team]) for team in teams], [scores[:, team] for team in teams]
    )


@np.errstate(all="ignore")
def tempered(target: Target, guesses: Array, rng: np.random.Generator) -> Array:
    """Footprints of parallel tempering from these guesses. Its hot walkers find hills that no scout did."""
    start = np.resize(guesses, (_TEMPERED_WALKERS, guesses.shape[1]))
    middle = guesses.mean(axis=0)
    reach = max(_NEAREST_FENCE, _FENCE * np.abs(guesses - middle).max())

    def fenced(guesses: Array) -> Array:
        return np.where(np.abs(guesses - middle).max(axis=1) < reach, target.score(guesses), -np.inf)

    walk = SAMPLERS["tempering"].walk(Target(target.names, fenced), start, rng, warmup=_TEMPERED_STEPS // 2)
    every = _TEMPERED_STEPS * _TEMPERED_WALKERS // (2 * _MOST_FOOTPRINTS)
    return np.concatenate([s.position for s in islice(walk, _TEMPERED_STEPS // 2, _TEMPERED_STEPS, every)])
