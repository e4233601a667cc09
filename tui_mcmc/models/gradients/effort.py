"""How much work a model does for a guess, counted in calls: a clock would make a seed's answer vary.

Only the interpreter's hooks can count a solver's steps, or stop one midway. They are set for single calls.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.targets.gradient import finite_differences

_SOLVER = 40  # calls; a branch or two differs by fewer
_LEASH = 10  # times the usual work


class Effort(NamedTuple):
    adapts: bool  # some guesses take far more steps, as in an ODE solver, which a wild guess could hang
    loops: bool  # it takes the walkers one at a time, so more of them do not come cheap
    calls: int  # the most that one of the starts took


class _Overrun(BaseException):
    """Not an Exception, so that it passes through the model's own handlers."""


def find_effort(score: Callable[[Array], object], guesses: Array) -> Effort:
    def calls(guesses: Array) -> int:
        events: list[str] = []
        sys.setprofile(lambda frame, event, _: events.append(event))
        try:
            score(guesses)
        finally:
            sys.setprofile(None)
        return events.count("call") + events.count("c_call")

    with ThreadPoolExecutor(1) as apart:  # a profile belongs to its thread, so the user's own is left alone
        *alone, many = apart.map(calls, [*guesses[:, None], np.tile(guesses[0], (16, 1))])
    return Effort(adapts=max(alone) - min(alone) > _SOLVER, loops=many > alone[0] + 15, calls=max(alone))


def leashed_differences(
    score: Callable[[Array], Array], effort: Effort
) -> Callable[[Array], tuple[Array, Array]]:
    """Scores and slopes for a solver. A guess that takes it far more work than usual gets NaN."""

    def leashed(guesses: Array) -> Array:
        left, before = _LEASH * effort.calls * (len(guesses) if effort.loops else 1), sys.gettrace()

        def spend(*_: Any) -> None:
            nonlocal left
            if (left := left - 1) < 0:
                raise _Overrun

        sys.settrace(spend)
        try:
            return score(guesses)
        finally:
            sys.settrace(before)

    def score_and_gradient(guesses: Array) -> tuple[Array, Array]:
        with suppress(_Overrun):
            return finite_differences(leashed)(guesses)
        if len(guesses) == 1:
            return np.full(1, np.nan), np.full(guesses.shape, np.nan)
        scores, slopes = zip(*map(score_and_gradient, guesses[:, None]), strict=True)
        return np.concatenate(scores), np.concatenate(slopes)

    return score_and_gradient
