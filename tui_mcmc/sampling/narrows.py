"""The samplers for ground that narrows, where one step size cannot suit the whole."""

from collections.abc import Iterator, Sequence

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.funnels import find_funnels
from tui_mcmc.sampling.adaptation.team import TeamWarmup
from tui_mcmc.sampling.kernels.delayed import delayed_step
from tui_mcmc.sampling.kernels.leapfrog import at_rest
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient
from tui_mcmc.sampling.warps.funnel import Funnel

_PILOT = 0.5  # of the warm-up, whose later half shows where the funnels are
_FEWEST_PILOT_STEPS = 20
_PILOT_RETRIES = 1  # a pilot need not reach the neck
_MOST_FOOTPRINTS = 2048


def delayed(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 200,
    show: bool = False,
    accept: float = 0.85,
    retries: int = 4,
) -> Iterator[Step]:
    """HMC that follows a rough trajectory again with shorter steps. The walkers tune as one team."""
    target = with_gradient(target)
    state = at_rest(target, start)
    tuning, number = TeamWarmup(state, warmup, len(start), accept), 0
    while True:
        state = state._replace(momentum=rng.standard_normal(start.shape))
        length, stride = int(tuning.leapfrog_steps(rng)[0]), tuning.stride(rng)
        allowed = retries if number >= warmup else min(retries, _PILOT_RETRIES)
        step, state, usual = delayed_step(target, state, stride, length, allowed, rng, show)
        yield step
        tuning.observe(usual, state)
        number += 1


def uncentred(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 200,
    show: bool = False,
    accept: float = 0.85,
    retries: int = 4,
) -> Iterator[Step]:
    """Delayed rejection, on ground whose funnels were found and straightened in warm-up."""
    target, pilot = with_gradient(target), int(_PILOT * warmup)
    funnels: list[Funnel] = []
    if pilot >= _FEWEST_PILOT_STEPS:
        walk, seen = delayed(target, start, rng, pilot, show, accept, retries), []
        for _ in range(pilot):
            yield (step := next(walk))
            seen.append(start := step.position)
        footprints, warmup = np.concatenate(seen[pilot // 2 :]), warmup - pilot
        funnels = find_funnels(target, rng.permutation(footprints)[:_MOST_FOOTPRINTS])
    ground, position = target, start
    for funnel in funnels:
        ground, position = funnel.over(ground), funnel.warped(position)
    here, score = start, target.score(start)
    for step in delayed(ground, position, rng, warmup, show, accept, retries):
        yield (step := _unwarped(step, here, score, funnels))
        here, score = step.position, step.score


@np.errstate(all="ignore")
def _unwarped(step: Step, here: Array, here_score: Array, funnels: Sequence[Funnel]) -> Step:
    """The step as it looks on the target's own ground. The Jacobian becomes part of the correction."""
    proposal, proposal_score, path = step.proposal, step.proposal_score, step.path
    for funnel in reversed(funnels):
        proposal, log_jacobian = funnel.real(proposal)
        proposal_score = proposal_score - log_jacobian
        path = None if path is None else funnel.real(np.concatenate(path))[0].reshape(path.shape)
    if path is not None:
        path[:, 0], path[:, -1] = here, proposal
    odds = step.proposal_score - step.here_score + step.correction
    return step._replace(
        here=here,
        here_score=here_score,
        proposal=proposal,
        proposal_score=proposal_score,
        correction=odds - (proposal_score - here_score),
        position=np.where(step.moved[:, None], proposal, here),
        score=np.where(step.moved, proposal_score, here_score),
        path=path,
    )
