"""HMC with delayed rejection (Modi, Barnett and Carpenter, 2024), for ground that narrows.

A trajectory that loses too much energy is followed again with shorter leapfrog steps, until one is calm. The
move is only fair if the same search, made backwards from its end, would settle on the same step size.
"""

from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.leapfrog import State, Trajectory
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target

_SHORTER = 3  # each retry's steps; at 2 the backward search more often settles elsewhere
_CALM = 3.0  # the change in energy beyond which a trajectory would be refused 19 times in 20


class Attempt(NamedTuple):
    last: State
    calm: Mask
    path: Array | None


@np.errstate(all="ignore")
def delayed_step(
    target: Target,
    first: State,
    stride: Metric,
    length: int,
    retries: int,
    rng: np.random.Generator,
    show: bool = False,
) -> tuple[Step, State, Step]:
    """The walkers must be one team. Also gives the step as plain HMC would have had it, to tune by."""

    def attempt(state: State, rows: Rows, retry: int, show: bool = False) -> Attempt:
        theirs = target.among(rows), stride.among(rows), state.among(rows)
        return _attempt(*theirs, length, _SHORTER**retry, show)

    rows = np.arange(len(first.score))
    last, calm, path = attempt(first, rows, 0, show)
    usual = _decided(first, last, True, rng)._replace(diverged=~calm)
    last, needed = last.among(rows), np.zeros(len(rows), int)
    for retry in range(1, retries + 1):
        if not len(rows := np.flatnonzero(~calm)):
            break
        again = attempt(first, rows, retry, show)
        last.put(rows, again.last)
        calm[rows], needed[rows] = again.calm, retry
        if path is not None:
            path[rows] = again.path

    fair, backwards = calm.copy(), last._replace(momentum=-last.momentum)
    for retry in range(retries):
        if len(rows := np.flatnonzero(fair & (needed > retry))):
            fair[rows] = ~attempt(backwards, rows, retry).calm
    step = _decided(first, last, fair, rng)
    after = first.after(step, last)
    return step._replace(diverged=~calm, path=path, energy=-after.log_weight()), after, usual


def _attempt(target: Target, stride: Metric, first: State, length: int, split: int, show: bool) -> Attempt:
    """`length` leapfrog steps, each split into shorter ones. To end outside the support is no divergence."""
    trajectory = Trajectory(target, stride.times(np.full(len(first.score), 1 / split)), first)
    path = [first.position]
    for number in range(1, length * split + 1):
        last = trajectory.leapfrog(scored=number == length * split)
        if show and number % split == 0:
            path.append(last.position.copy())
    lost = first.log_weight() - last.log_weight()
    walled = ~np.isfinite(last.score) & (last.kinetic() < _CALM * (first.kinetic() + _CALM))
    return Attempt(last, (np.abs(lost) < _CALM) | walled, np.stack(path, axis=1) if show else None)


def _decided(first: State, last: State, fair: Mask | bool, rng: np.random.Generator) -> Step:
    correction = np.where(fair, first.kinetic() - last.kinetic(), -np.inf)
    return decide(first.position, first.score, last.position, last.score, rng, correction)
