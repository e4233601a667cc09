"""Mistakes in what a model returns, and in how it rolls the dice for it."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import AXIS, explained, terms_at

_CLONES = 64
_ONE_ROLL = "uses one roll of the dice for every walker. Draw with the dials, as in rng.normal(mu, sd)."


def check_returned(posterior: Posterior, guesses: Array, tolerance: float) -> None:
    """Returned quantities keep the walker axis too, and each walker rolls its own dice."""
    scored, every = terms_at(posterior, guesses), terms_at(posterior, guesses, np.random.default_rng(0))
    if len(every) > len(scored):
        sentence = "this term comes after a use of rng. Yield every term first, then draw the predictions."
        raise posterior.mistake(sentence, every[len(scored)].line)

    def derived(guesses: Array, seed: int) -> dict[str, Array]:
        with explained(posterior):
            return {q.name: v for q, v in posterior.derive(guesses, np.random.default_rng(seed)).items()}

    clones = np.repeat(guesses[:1], _CLONES, axis=0)
    together, alone, cloned = (
        [derived(each, seed) for seed in (1, 2)] for each in (guesses, guesses[-1:], clones)
    )
    for name, values in together[0].items():
        first, second = (rolled[name] for rolled in cloned)
        if name in {dial.name for dial in posterior.dials}:
            cause = "is already a dial. Return it under another name, or not at all."
        elif first.shape[1] != values.shape[1]:
            cause = f"changes size with the number of walkers. {AXIS}"
        elif (
            not alike(first, second, tolerance) and alike(first, first[0], 0) and alike(second, second[0], 0)
        ):
            cause = _ONE_ROLL
        elif not alike(alone[0][name][0], values[-1], tolerance) and all(
            alike(one[name], other[name], 0) for one, other in (together, alone, cloned)
        ):
            cause = f"depends on the other walkers. {AXIS}"
        else:
            continue
        raise posterior.mistake(f'"{printable(name)}" {cause}', posterior.last_line)
    _check_rolls(posterior, guesses[0])


def _check_rolls(posterior: Posterior, guess: Array) -> None:
    """More walkers must draw more numbers: in a sum with other rolls, a shared one does not show."""
    one, many = _CountedDice(), _CountedDice()
    with explained(posterior):
        posterior.derive(guess[None], one)
        posterior.derive(np.tile(guess, (_CLONES, 1)), many)
        for method, sizes in one.drawn.items():
            if len(sizes) == len(many.drawn[method]):  # or else it rolls for the walkers one at a time
                for call, (few, more) in enumerate(zip(sizes, many.drawn[method], strict=True)):
                    if 0 < few == more:
                        posterior.derive(guess[None], _CountedDice(refused=(method, call)))


class _CountedDice(np.random.Generator):
    """Counts the numbers that each call draws. The `refused` call raises, to give the mistake a line."""

    def __init__(self, refused: tuple[str, int] | None = None) -> None:
        super().__init__(np.random.PCG64(0))
        self.drawn: dict[str, list[int]] = defaultdict(list)
        self._refused, self._plain = refused, np.random.Generator(self.bit_generator)
        for method in dir(self._plain):
            if not method.startswith("_") and callable(getattr(self._plain, method)) and method != "spawn":
                setattr(self, method, partial(self._roll, method))

    def _roll(self, method: str, *args: Any, **named: Any) -> Any:
        if (method, len(self.drawn[method])) == self._refused:
            raise InputError(f"this {_ONE_ROLL}")
        numbers = getattr(self._plain, method)(*args, **named)
        self.drawn[method].append(0 if numbers is None else np.size(numbers))
        return numbers


def alike(first: Any, second: Any, tolerance: float) -> bool:
    try:
        return np.allclose(first, second, rtol=tolerance, atol=tolerance, equal_nan=True)
    except ValueError:
        return False
