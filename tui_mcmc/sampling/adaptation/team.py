"""A short warm-up in which a team of walkers learns a metric, a step size and a trajectory's length.

It has three phases. On the way up each walker has a step size of its own, as the ground differs from one to
the next. Once they have arrived the team shares one. Lastly the metric is fixed, and the step size settles.
The numbers were set on the models in benchmarks/, by effective draws a second.
"""

import math

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.adaptation.metric import Metric, enough_points, from_gradients
from tui_mcmc.sampling.adaptation.warmup import LEARNING, Warmup, quick_windows
from tui_mcmc.sampling.kernels.leapfrog import State
from tui_mcmc.sampling.step import Step

_CLIMBING, _LONGEST_CLIMB = 0.45, 100  # the first phase: as a share of the warm-up, and in steps
_FEWEST_STEPS, _FEWEST_FOOTPRINTS = 3, 24  # in a window
_LARGE_TEAM = 8  # walkers whose starts alone give a useful metric

# A trajectory's duration, in the slowest dial's sds.
_REACH = 1.75  # a little over a quarter of that dial's swing, after which it has forgotten its start
# Longer ones raise the bulk ESS, but mirror the walker and so keep its distance: R-hat then passes later.
_VARIETY = 0.4  # either way, so that no dial swings back to its start every time
# Leapfrog steps in each phase. Long trajectories are wasted until the metric is nearly right.
_MOST_CLIMBING, _MOST_LEARNING, _MOST_SETTLED = 5, 32, 256
_STRAINED = 64

# A dial that lags has its steps lengthened by this power of the lag, which counts only up to the second.
_CATCH_UP, _MOST_LAG = 0.7, 3
_TIED = 1 / 4  # the share of its sd that a dial keeps when the others are fixed

_JITTER = 0.2  # of a step size, either way
_RARELY, _SHORT = 0.03, 0.3  # a rare short step lets a walker out of a corner too tight for the usual one
_AT_A_WALL = 0.8  # of the acceptance aimed at; shorter steps would hit a wall just as often

# A walker's own step size, as a multiple of the team's.
_CLIMBING_AIM, _CLIMBING_GAIN = 0.6, 1.5
_HOPELESS, _AFTER_HOPELESS = 0.01, 0.3  # a chance, and the cut that follows it
_AFTER_DIVERGING, _RECOVERY = 0.4, 1.5


class TeamWarmup:
    """Ask for `leapfrog_steps` and `stride` before each step, and `observe` it afterwards."""

    def __init__(self, state: State, length: int, team: int, accept: float, paired: bool = False) -> None:
        walkers, dials = state.position.shape
        self._length, self._team, self._accept, self._multiple = length, team, accept, 2 if paired else 1
        self._usual = dials**-0.25  # the best step size on round normal ground goes as this
        self._arrival, self._steps = min(int(_CLIMBING * length), _LONGEST_CLIMB), 0
        full = enough_points(dials) / team  # steps; windows wait for a full metric if several would fit
        shortest = max(
            _FEWEST_STEPS, _FEWEST_FOOTPRINTS // team, math.ceil(full) if full <= length / 4 else 0
        )
        windows = quick_windows(length, shortest)
        self._tuning = Warmup(
            state.position,
            length,
            team,
            aim=accept,
            step_size=self._usual,
            learn=from_gradients,
            windows=windows,
        )
        self._duration = np.full(walkers // team, np.inf if windows else _REACH)
        self._own = np.ones(walkers)
        if windows and team >= _LARGE_TEAM:
            self._tuning.learn(state.position, state.gradient)

    @property
    def metric(self) -> Metric:
        return self._tuning.metric

    @property
    def arrived(self) -> bool:
        return self._steps > self._arrival

    @property
    def learning(self) -> bool:
        return self._steps < LEARNING * self._length

    @property
    def strained(self) -> bool:
        """Whether trajectories need so many leapfrog steps that a longer warm-up may pay."""
        return bool((self._duration > _STRAINED * self._step_size[:: self._team]).any())

    @property
    def _climbing(self) -> bool:
        return self._steps < self._arrival

    @property
    def _step_size(self) -> Array:
        return np.full(len(self._own), self._usual) if self._climbing else self._tuning.step_size

    def leapfrog_steps(self, rng: np.random.Generator) -> Rows:
        """For each walker; alike within a team, and even if they are paired."""
        multiple = self._multiple
        most = _MOST_CLIMBING if self._climbing else _MOST_LEARNING if self.learning else _MOST_SETTLED
        about = np.minimum(self._duration / self._step_size[:: self._team], most) / multiple
        about *= 1 + rng.uniform(-_VARIETY, _VARIETY, len(about)) / multiple  # rounding varies pairs more
        return (multiple * np.maximum(about + rng.random(len(about)), 1).astype(int)).repeat(self._team)

    def stride(self, rng: np.random.Generator) -> Metric:
        walkers = len(self._own)
        jitter = rng.uniform(1 - _JITTER, 1 + _JITTER, walkers)
        jitter *= np.where(rng.random(walkers) < _RARELY, _SHORT, 1)
        return self._tuning.metric.times(self._step_size * (self._own if self._tuning.left else 1) * jitter)

    def observe(self, step: Step, state: State) -> None:
        if self._tuning.left:
            self._learn(step, state)
        self._steps += 1

    def _learn(self, step: Step, state: State) -> None:
        tuning, team = self._tuning, self._team
        chance = np.where(step.walled, _AT_A_WALL * self._accept, step.chance)
        if tuning.observe(chance, state.position, state.gradient.astype(float)):
            if not self._climbing:
                tuning.metric = _caught_up(tuning.metric, tuning.spread)
            slowest = (tuning.spread / tuning.metric.widths()).max(axis=1)[::team]
            self._duration, self._own = _REACH * np.fmax(slowest, 1), np.sqrt(self._own)
        if not self._climbing:
            change = np.where(np.asarray(step.diverged), _AFTER_DIVERGING, _RECOVERY)
            self._own = np.minimum(self._own * change, 1)
            return
        change = np.exp(_CLIMBING_GAIN * (step.chance - _CLIMBING_AIM))
        self._own *= np.where(step.chance < _HOPELESS, _AFTER_HOPELESS, change)
        if self._steps + 1 == self._arrival:  # the team's step size starts from what suited most of them
            tuning.restart(self._usual * np.median(self._own.reshape(-1, team), axis=1).repeat(team))
            self._own[:] = 1


def _caught_up(metric: Metric, spread: Array) -> Metric:
    """Off normal ground, a dial such as a group's spread roams wider than its gradients suggest.

    With longer steps for it, the other dials need not swing too far while they wait. But a dial that is tied
    closely to others is left nearly alone, since stretching it would turn the metric off their ridge.
    """
    widths = metric.widths()
    lag = np.fmin(np.fmax(spread / widths, 1), _MOST_LAG)
    loose = np.square(metric.scale / widths)  # its sd with the others fixed, over its whole sd
    return metric._replace(scale=metric.scale * lag ** (_CATCH_UP * np.fmin(loose / _TIED, 1)))
