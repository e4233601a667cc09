"""Hamiltonian Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987), tuned across a team of walkers."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from tui_mcmc.sampling.gradient import with_gradient
from tui_mcmc.sampling.leapfrog import DIVERGENCE, Flight, Puck, at_rest
from tui_mcmc.sampling.metric import enough_points, from_gradients
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Array, Rows, Target
from tui_mcmc.sampling.warmup import Warmup, quick_windows

_REACH = 1.7  # a little over a quarter of the slowest dial's swing, after which it has forgotten its start
_REACH_FOR_MANY = 1.55  # a quarter exactly forgets widths best, and the worst of many widths decides R-hat
_MANY = 20  # dials; with more, the energy lost by all of them together is what keeps leaps short
# Leaps in pairs with uneven kicks lose far less of it (Blanes, Casas and Sanz-Serna, 2014).
_PAIRED_SHARE = 0.42
_LONG = 64  # leaps in a slide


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
    """Flick the puck, let it slide for some leaps, and move to where it ends unless energy was lost."""
    target, team = with_gradient(target), team or len(start)
    walkers, dials = start.shape
    usual, arrival = dials**-0.25, min(int(0.45 * warmup), 100)
    full = enough_points(dials) / team  # steps; windows wait for a full metric if several would fit
    windows = quick_windows(warmup, max(3, 24 // team, math.ceil(full) if full <= warmup / 4 else 0))
    tuning = Warmup(start, warmup, team, aim=accept, step_size=usual, learn=from_gradients, windows=windows)
    reach = _REACH if dials <= 100 else _REACH_FOR_MANY
    pair, share = (2, _PAIRED_SHARE) if dials > _MANY and steps is None else (1, 0.5)
    puck, duration = at_rest(target, start), np.full(walkers // team, np.inf if windows else reach)
    if windows and team >= 8:
        tuning.learn(puck.position, puck.gradient)
    own = np.ones(walkers)  # on the way up the ground differs from walker to walker, and so do their leaps
    for number in count():
        # Long slides are wasted until the metric is nearly right.
        most = 5 if number < arrival else 32 if number < 0.85 * warmup else 256
        size = np.full(walkers, usual) if number < arrival else tuning.step_size
        leaps = _varied(np.minimum(duration / size[::team], most), pair, rng) if steps is None else steps
        # A rare short stride lets a walker out of a corner that is too tight for the usual one.
        jitter = rng.uniform(0.8, 1.2, walkers) * np.where(rng.random(walkers) < 0.03, 0.3, 1)
        stride = tuning.metric.times(size * (own if tuning.left else 1) * jitter)
        flick = _flick(puck, rng) if number > arrival else rng.standard_normal(start.shape)
        flight = Flight(target, stride, puck._replace(momentum=flick), share)
        step = _slide(flight, np.broadcast_to(leaps, duration.shape).repeat(team), rng, show)
        yield step._replace(strained=steps is None and bool((duration > _LONG * size[::team]).any()))
        gradient = np.where(step.moved[:, None], flight.puck.gradient, puck.gradient)
        momentum = np.where(step.moved[:, None], flight.puck.momentum, flick)
        puck = Puck(step.position, momentum, step.score, gradient)
        if not tuning.left:
            continue
        # Shorter leaps would hit a wall just as often, so a wall counts for little against them.
        if tuning.observe(np.where(step.walled, 0.8 * accept, step.chance), puck.position, gradient):
            duration = reach * np.fmax((tuning.spread / tuning.metric.widths()).max(axis=1)[::team], 1)
            own = np.sqrt(own)
        if number >= arrival:
            own = np.minimum(own * np.where(np.asarray(step.diverged), 0.4, 1.5), 1)
            continue
        own *= np.where(step.chance < 0.01, 0.3, np.exp(1.5 * (step.chance - 0.6)))
        if number + 1 == arrival:  # the team's step size starts from what suited most of them
            tuning.restart(usual * np.median(own.reshape(-1, team), axis=1).repeat(team))
            own[:] = 1


def _flick(puck: Puck, rng: np.random.Generator) -> Array:
    """Momentum in a fresh direction, and mostly as far above the usual speed as the last was below it.

    A dial that sets the spread of many others can change only as fast as the energy does. Mirroring the
    speed moves the energy twice as far, in mean square, as drawing it afresh. It is a Metropolis move on
    the speed's own density, so the ground is sampled as before.
    """
    fresh = rng.standard_normal(puck.momentum.shape)
    freedom = fresh.shape[1] - 1
    if freedom < _MANY:
        return fresh
    speed = np.sqrt(2 * puck.kinetic())
    mirrored = np.maximum(2 * np.sqrt(freedom) - speed, 1e-9)
    gain = freedom * np.log(mirrored / speed) - (mirrored**2 - speed**2) / 2
    dice, afresh = rng.random((2, len(speed)))
    speed = np.where(dice < np.exp(np.minimum(gain, 0)), mirrored, speed)
    fresh *= np.where(afresh < 0.05, 1, speed / np.sqrt(np.vecdot(fresh, fresh)))[:, None]
    return fresh


def _varied(leaps: Array, pair: int, rng: np.random.Generator) -> Rows:
    """Multiples of `pair` around `leaps`, so that no dial swings back to its start every time."""
    about = leaps / pair * (1 + rng.uniform(-0.4, 0.4, len(leaps)) / pair)  # rounding varies pairs more
    return pair * np.maximum(about + rng.random(len(leaps)), 1).astype(int)


@np.errstate(all="ignore")
def _slide(flight: Flight, leaps: Rows, rng: np.random.Generator, show: bool) -> Step:
    first, fewest = flight.puck, leaps.min()
    path = [first.position]
    for leap in range(leaps.max()):
        last = flight.leap(None if leap < fewest else leap < leaps, scored=leap + 1 >= fewest)
        if show:
            path.append(last.position)
    spent = first.kinetic() - last.kinetic()
    step = decide(first.position, first.score, last.position, last.score, rng, spent)
    # A puck that ends calmly outside the support has met a wall: it is refused, but has not diverged.
    climbed = np.where(np.isfinite(last.score), last.score - first.score, 0)
    return step._replace(
        diverged=~(climbed + spent > -DIVERGENCE), path=np.stack(path, axis=1) if show else None
    )
