"""How much work a model does for a guess, counted in calls: a clock would make a seed's answer vary."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array

_SOLVER = 40  # calls; a branch or two differs by fewer


class Effort(NamedTuple):
    adapts: bool  # some guesses take far more steps, as in an ODE solver, which a wild guess could hang
    loops: bool  # it takes the walkers one at a time, so more of them do not come cheap


def find_effort(score: Callable[[Array], object], guesses: Array) -> Effort:
    def calls(guesses: Array) -> int:
        events: list[str] = []
        sys.setprofile(lambda frame, event, _: events.append(event))
        score(guesses)
        sys.setprofile(None)
        return events.count("call") + events.count("c_call")

    with ThreadPoolExecutor(1) as apart:  # a profile belongs to its thread, so the user's own is left alone
        *alone, many = apart.map(calls, [*guesses[:, None], np.tile(guesses[0], (16, 1))])
    return Effort(adapts=max(alone) - min(alone) > _SOLVER, loops=many > alone[0] + 15)
