"""A model that looks at the budget whenever it is called, so that no check, step or scout outlasts it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tui_mcmc.models.language.posterior import Posterior

_SLOW = 0.002  # seconds a guess; a hundred times the cost of handing it over by itself


def preceded(function: Callable[..., Any], check: Callable[[], None]) -> Callable[..., Any]:
    def checked(*args: Any) -> Any:
        check()
        return function(*args)

    return checked


def timed(posterior: Posterior, check: Callable[[], None]) -> Posterior:
    """The same scores. `check` is called before each batch of guesses, and may raise."""
    run, slow = preceded(posterior.run, check), False

    def run_each(values: dict[str, Any], rng: Any) -> Iterator[Any]:
        """A `log_prob` takes one guess at a time, so a slow one can be stopped in the middle of a batch."""
        nonlocal slow
        rows = len(next(iter(values.values())))
        if slow and rows > 1:
            alone = ({name: value[[row]] for name, value in values.items()} for row in range(rows))
            yield np.concatenate([next(run(guess, rng)) for guess in alone])
            return
        began = time.perf_counter()
        scores = next(run(values, rng))
        slow = slow or time.perf_counter() - began > _SLOW * rows
        yield scores

    return replace(posterior, run=run_each if posterior.log_prob else run)
