"""The No-U-Turn Sampler (Hoffman and Gelman, 2014), multinomial and with Stan's warm-up and checks."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from tui_mcmc.sampling.branch import Branch, Span, join
from tui_mcmc.sampling.gradient import with_gradient
from tui_mcmc.sampling.leapfrog import Flight, Puck, at_rest
from tui_mcmc.sampling.metric import Metric, from_variances
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Array, Target
from tui_mcmc.sampling.warmup import Warmup, stan_windows


def nuts(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    show: bool = False,
    depth: int = 10,
    accept: float = 0.8,
) -> Iterator[Step]:
    """Double the puck's path, forwards or backwards, until it turns back; then pick a point along it."""
    target, windows = with_gradient(target), stan_windows(warmup)
    tuning = Warmup(
        start,
        warmup,
        1,
        aim=accept,
        step_size=1,
        learn=from_variances,
        windows=windows,
        damping=0.05,
        boldness=10,
    )
    puck = at_rest(target, start)
    while True:
        puck = puck._replace(momentum=rng.standard_normal(start.shape))
        step, gradient, ease = _explore(target, tuning.metric.times(tuning.step_size), puck, rng, depth, show)
        yield step
        puck = Puck(step.position, puck.momentum, step.score, gradient)
        tuning.observe(ease, step.position)


@np.errstate(all="ignore")
def _explore(
    target: Target, stride: Metric, here: Puck, rng: np.random.Generator, depth: int, show: bool
) -> tuple[Step, Array, Array]:
    """The step, the gradient where it ends, and the mean acceptance along the path, which tunes the leaps."""
    walkers, energy = len(here.score), here.energy()
    ends = Puck._make(np.concatenate([part, part]) for part in here)  # backward ends, then forward ends
    pick = Puck._make(part.copy() for part in here)
    total, diverged = here.momentum.copy(), np.zeros(walkers, bool)
    weight, chance, ease, leaps = np.zeros((4, walkers))
    trails = [deque([position]) for position in here.position] if show else []
    rows = np.arange(walkers)
    for doubling in range(depth):
        forward = rng.random(len(rows)) < 0.5
        near, far = rows + walkers * forward, rows + walkers * ~forward
        flight = Flight(target.among(rows), stride.among(rows).times(2.0 * forward - 1), ends.among(near))
        path = Span(ends.momentum[far], flight.puck.momentum, total[rows])
        branch = Branch(flight, energy[rows], rng, show)
        path, onwards = join(path, branch.grow(doubling))

        # Each new half takes over with chance `gain`. So that the step is one decision, like any other,
        # `chance` gathers the chance that any half has, and `pick` is the winner given that one has.
        gain = np.where(branch.sound, np.exp(np.minimum(branch.weight - weight[rows], 0)), 0)
        chance[rows] += (1 - chance[rows]) * gain
        won = np.flatnonzero(rng.random(len(rows)) * chance[rows] < gain)
        pick.put(rows[won], branch.pick.among(won))
        weight[rows] = np.logaddexp(weight[rows], branch.weight)
        ease[rows] += branch.ease
        leaps[rows] += branch.leaps
        diverged[rows] = branch.diverged
        for positions, flying in branch.trail:
            for row, position, ahead in zip(rows[flying], positions[flying], forward[flying], strict=True):
                (trails[row].append if ahead else trails[row].appendleft)(position)

        onwards &= branch.sound
        if not onwards.any():
            break
        ends.put(near, flight.puck)
        total[rows] = path.total
        rows = rows[onwards]
    correction = np.log(chance) - (pick.score - here.score)
    step = decide(here.position, here.score, pick.position, pick.score, rng, correction)
    step = step._replace(diverged=diverged, path=_padded(trails) if show else None)
    return step, np.where(step.moved[:, None], pick.gradient, here.gradient), ease / leaps


def _padded(trails: list[deque[Array]]) -> Array:
    path = np.full((len(trails), max(map(len, trails)), len(trails[0][0])), np.nan)
    for row, trail in zip(path, trails, strict=True):
        row[: len(trail)] = trail
    return path
