"""The kernel of the No-U-Turn Sampler (Hoffman and Gelman, 2014), multinomial and with Stan's checks."""

from collections import deque

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.leapfrog import State, Trajectory
from tui_mcmc.sampling.kernels.subtree import Span, Subtree, join
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target


@np.errstate(all="ignore")
def nuts_step(
    target: Target, here: State, stride: Metric, rng: np.random.Generator, depth: int, show: bool = False
) -> tuple[Step, State, Array]:
    """Double the trajectory, forwards or backwards, until it turns back; then pick a point along it.

    Also gives the mean acceptance along the way, by which the step size is tuned.
    """
    walkers, first_weight = len(here.score), here.log_weight()
    ends = State._make(np.concatenate([part, part]) for part in here)  # backward ends, then forward ends
    pick = State._make(part.copy() for part in here)
    total, diverged = here.momentum.copy(), np.zeros(walkers, bool)
    weight, chance, acceptance, length = np.zeros((4, walkers))
    trails = [deque([point]) for point in _points(here, 0)] if show else []
    rows = np.arange(walkers)
    for doubling in range(depth):
        forward = rng.random(len(rows)) < 0.5
        near, far = rows + walkers * forward, rows + walkers * ~forward
        trajectory = Trajectory(
            target.among(rows), stride.among(rows).times(2.0 * forward - 1), ends.among(near)
        )
        path = Span(ends.momentum[far], trajectory.state.momentum, total[rows])
        subtree = Subtree(trajectory, first_weight[rows], rng, show)
        path, onwards = join(path, subtree.grow(doubling))

        # Each new half takes over with chance `gain`. So that the step is one decision, like any other,
        # `chance` gathers the chance that any half has, and `pick` is the winner given that one has.
        gain = np.where(subtree.sound, np.exp(np.minimum(subtree.weight - weight[rows], 0)), 0)
        chance[rows] += (1 - chance[rows]) * gain
        won = np.flatnonzero(rng.random(len(rows)) * chance[rows] < gain)
        pick.put(rows[won], subtree.pick.among(won))
        weight[rows] = np.logaddexp(weight[rows], subtree.weight)
        acceptance[rows] += subtree.acceptance
        length[rows] += subtree.length
        diverged[rows] = subtree.diverged
        for state, moving in subtree.trail:
            points = _points(state, doubling + 1)
            for row, point, ahead in zip(rows[moving], points[moving], forward[moving], strict=True):
                (trails[row].append if ahead else trails[row].appendleft)(point)

        onwards &= subtree.sound
        if not onwards.any():
            break
        ends.put(near, trajectory.state)
        total[rows] = path.total
        rows = rows[onwards]
    correction = np.log(chance) - (pick.score - here.score)
    step = decide(here.position, here.score, pick.position, pick.score, rng, correction)
    after = here.after(step, pick)
    if show:
        positions, kinetic, doublings = np.split(_padded(trails), [-2, -1], axis=2)
        step = step._replace(path=positions, kinetic=kinetic[..., 0], doubling=doublings[..., 0])
    return step._replace(diverged=diverged, energy=-after.log_weight()), after, acceptance / length


def _points(state: State, doubling: int) -> Array:
    """A row for each walker: its position, its kinetic energy and the doubling."""
    return np.column_stack([state.position, state.kinetic(), np.full(len(state.score), doubling)])


def _padded(trails: list[deque[Array]]) -> Array:
    path = np.full((len(trails), max(map(len, trails)), len(trails[0][0])), np.nan)
    for row, trail in zip(path, trails, strict=True):
        row[: len(trail)] = trail
    return path
