"""Hamiltonian Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987), tuned across a team of walkers."""

from collections.abc import Iterator

import numpy as np

from tui_mcmc.sampling.gradient import with_gradient
from tui_mcmc.sampling.leapfrog import DIVERGENCE, Flight, Puck, at_rest
from tui_mcmc.sampling.metric import from_gradients
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Array, Rows, Target
from tui_mcmc.sampling.warmup import Warmup, quick_windows

_REACH = 1.8  # a little over a quarter of the slowest dial's swing, after which it has forgotten its start
_MOST_LEAPS = 256


def hmc(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 200,
    team: int | None = None,
    show: bool = False,
    steps: int | None = None,
    accept: float = 0.8,
) -> Iterator[Step]:
    """Flick the puck, let it slide for some leaps, and move to where it ends unless energy was lost."""
    target, team = with_gradient(target), team or len(start)
    walkers, dials = start.shape
    windows = quick_windows(warmup, shortest=max(3, 24 // team))
    tuning = Warmup(
        start, warmup, team, aim=accept, step_size=dials**-0.25, learn=from_gradients, windows=windows
    )
    puck, duration = at_rest(target, start), np.full(walkers // team, _REACH)
    caution = np.ones(walkers)  # in warm-up, a walker on steep ground takes shorter leaps than its team
    while True:
        if steps is None:
            most = 4 + (warmup - tuning.left) // 2 if tuning.left else _MOST_LEAPS
            usual = np.minimum(duration / tuning.step_size[::team], min(most, _MOST_LEAPS))
            # Varied lengths keep any dial from swinging back to its start every time.
            leaps = np.maximum(usual * rng.uniform(0.6, 1.4, len(usual)) + rng.random(len(usual)), 1).astype(
                int
            )
        else:
            leaps = np.full(len(duration), steps)
        stride = tuning.metric.times(tuning.step_size * caution * rng.uniform(0.7, 1.3, walkers))
        flight = Flight(target, stride, puck._replace(momentum=rng.standard_normal(start.shape)))
        step = _slide(flight, np.repeat(leaps, team), rng, show)
        yield step
        gradient = np.where(step.moved[:, None], flight.puck.gradient, puck.gradient)
        puck = Puck(step.position, puck.momentum, step.score, gradient)
        if tuning.left:
            if tuning.observe(step.chance, puck.position, gradient):
                slowest = (tuning.spread / tuning.metric.widths()).max(axis=1)
                duration = _REACH * np.fmax(slowest[::team], 1)
            caution = np.minimum(caution * np.where(step.chance < 0.01, 0.25, 2), 1)
            if not tuning.left:
                caution[:] = 1


@np.errstate(all="ignore")
def _slide(flight: Flight, leaps: Rows, rng: np.random.Generator, show: bool) -> Step:
    first, fewest = flight.puck, leaps.min()
    path = [first.position]
    for leap in range(leaps.max()):
        last = flight.leap(None if leap < fewest else leap < leaps, scored=leap + 1 >= fewest)
        if show:
            path.append(last.position)
    gained = last.energy() - first.energy()
    correction = gained - (last.score - first.score)
    step = decide(first.position, first.score, last.position, last.score, rng, correction)
    return step._replace(diverged=~(gained > -DIVERGENCE), path=np.stack(path, axis=1) if show else None)
