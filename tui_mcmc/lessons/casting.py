"""Choosing a real walk that shows a beat's point."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.walk.rolling import Roll
from tui_mcmc.walk.walk import Settings, Walk


def walk_from(scenario: Scenario, settings: Settings, start: ArrayLike) -> Walk:
    """With every walker at one guess, and no warm-up."""
    return Walk(scenario, settings, scenario.positions(np.asarray(start)))


def first_roll(
    scenario: Scenario, settings: Settings, start: ArrayLike, suits: Callable[[Roll], bool]
) -> Walk:
    """The first walk from this seed whose opening trajectory `suits`. Only the dice are chosen."""
    walks = (walk_from(scenario, replace(settings, attempt=attempt), start) for attempt in count())
    return next(walk for walk in walks if suits(Roll(walk.peek(), scenario.target)))
