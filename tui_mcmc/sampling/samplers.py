"""The samplers that tune themselves. Each joins a kernel, which takes one step, to a warm-up."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.covariance import CovarianceWarmup
from tui_mcmc.sampling.adaptation.shortcuts import steered
from tui_mcmc.sampling.adaptation.stan import StanWarmup
from tui_mcmc.sampling.adaptation.team import TeamWarmup
from tui_mcmc.sampling.adaptation.windows import WindowWarmup
from tui_mcmc.sampling.kernels.gibbs import gibbs_step
from tui_mcmc.sampling.kernels.hmc import hmc_step, kick_share, mirrored_momentum
from tui_mcmc.sampling.kernels.leapfrog import at_rest
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.kernels.nuts import nuts_step
from tui_mcmc.sampling.kernels.random_walk import random_walk_step
from tui_mcmc.sampling.kernels.tempering import Copies, cold_rung, nudge, rung_temperatures, swap
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient


def adaptive(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    team: int | None = None,
    show: bool = False,
    learn_shape: bool = True,
) -> Iterator[Step]:
    """Nudge the dials together, along the ellipse that the footprints have drawn."""
    tuning = CovarianceWarmup(start, warmup, team or len(start), learn_shape)
    here, score = start, target.score(start)
    while True:
        step = random_walk_step(target, here, score, tuning.stride, rng, show)
        yield step
        here, score = step.position, step.score
        tuning.observe(step)


def tuned_metropolis(
    target: Target, start: Array, rng: np.random.Generator, step_size: float | None = None, **told: Any
) -> Iterator[Step]:
    """The 1953 walker, with its one step size tuned during warm-up unless it is given."""
    if step_size is not None:
        return metropolis(target, start, rng, step_size)
    return adaptive(target, start, rng, learn_shape=False, **told)


def gibbs(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 100,
    team: int | None = None,
    show: bool = False,
) -> Iterator[Step]:
    """Redraw one dial at a time, with the others held still."""
    tuning = WindowWarmup(start, warmup, team or len(start))
    here, score = start, target.score(start)
    while True:
        step = gibbs_step(target, here, score, tuning.windows, rng, show)
        yield step
        here, score = step.position, step.score
        tuning.observe(step)


def tempering(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    team: int | None = None,
    show: bool = False,
    rungs: int | None = None,
    hottest: float = 200.0,
) -> Iterator[Step]:
    """Nudge every rung of a ladder, then swap neighbours, by turns. Each rung learns its own ellipse."""
    temperatures = rung_temperatures(start.shape[1], hottest, rungs)
    rungs = len(temperatures)
    copies = Copies(np.stack([start] * rungs), np.stack([target.score(start)] * rungs))
    tuning = CovarianceWarmup(np.concatenate(copies.position), warmup // 2, team or len(start))
    while True:
        step, copies = nudge(target, copies, temperatures, tuning.stride, rng)
        yield cold_rung(step, temperatures, tuning.stride, show)
        tuning.observe(step)
        step, copies = swap(copies, temperatures, rng, show)
        yield step


def hmc(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 200,
    team: int | None = None,
    show: bool = False,
    steps: int | None = None,
    accept: float = 0.9,
) -> Iterator[Step]:
    """Trajectories whose length a team of walkers learns together, unless it is given in `steps`.

    The metric comes from footprints and gradients both. On normal ground that is exact from a few points, so
    a short warm-up copes with a correlation of −0.99999.
    """
    target, share = with_gradient(target), kick_share(start.shape[1]) if steps is None else 0.5
    state = at_rest(target, start)
    tuning = TeamWarmup(state, warmup, team or len(start), accept, paired=share != 0.5)
    metric = None
    while True:
        if tuning.metric is not metric:
            metric = tuning.metric
            ground, state = steered(target, state, metric)
        lengths = tuning.leapfrog_steps(rng) if steps is None else np.full(len(start), steps)
        stride = tuning.stride(rng)
        momentum = mirrored_momentum(state, rng) if tuning.arrived else rng.standard_normal(start.shape)
        state, farthest = state._replace(momentum=momentum), target.farthest if tuning.learning else None
        step, state = hmc_step(ground, state, stride, lengths, rng, share, show, farthest)
        yield step._replace(strained=steps is None and tuning.strained)
        tuning.observe(step, state)


def nuts(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    show: bool = False,
    depth: int = 10,
    accept: float = 0.8,
) -> Iterator[Step]:
    """Trajectories that run until they turn back, with each walker tuned by itself as Stan tunes a chain."""
    target = with_gradient(target)
    state = at_rest(target, start)
    tuning = StanWarmup(target, state, warmup, accept, rng)
    while True:
        state = state._replace(momentum=rng.standard_normal(start.shape))
        step, state, acceptance = nuts_step(target, state, tuning.stride, rng, depth, show)
        yield step
        tuning.observe(acceptance, state)
