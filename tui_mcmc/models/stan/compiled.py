"""A Stan program joined to its data, and called for many guesses at once."""

import ctypes
import io
import re
import threading
from contextlib import redirect_stdout
from itertools import starmap
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.quantities import stan_name

_SEEDS = 2**32
_ROOM = 2**16  # values in each of a batch's arrays, so that they stay in the cache
_MOST_ROWS = 256
_LOST_OUTPUTS = re.compile(r"failed at every probe point \((.*)\), so transformed parameters", re.DOTALL)


class StanError(Exception):
    """In stanli's own words."""


class Compiled:
    """Guesses are (walkers, dials), in Stan's order. One that Stan rejects gives NaN."""

    def __init__(self, text: str, data: str, seed: int) -> None:
        import stanli

        with redirect_stdout(io.StringIO()) as said:
            try:
                self._model = stanli.bridgestan_model(stan_code=text, data=data, seed=seed % _SEEDS)
            except RuntimeError as error:
                raise StanError(str(error)) from None
        if lost := _LOST_OUTPUTS.search(said.getvalue()):  # stanli would carry on without them
            raise StanError(lost[1])
        self.printed = [line for line in said.getvalue().splitlines() if not line.startswith("stanli: ")]
        self.dials: int = self._model.param_unc_num()
        self.free_names = list(map(stan_name, self._model.param_unc_names()))
        self.names = list(map(stan_name, self._model.param_names(include_tp=True, include_gq=True)))
        self._library, self._batches = ctypes.CDLL(self._model.lib_path), threading.local()

    def score(self, guesses: Array) -> Array:
        batch = self._batch
        if len(guesses) > batch.rows:
            return np.concatenate(list(map(self.score, batch.split(guesses))))
        failed = batch.call(self._library.bs_log_density, batch.for_score, guesses)
        return _without(failed, batch.scores[: len(guesses)], np.nan)

    def score_and_gradient(self, guesses: Array) -> tuple[Array, Array]:
        """Where there is no score the gradient is 0, so that a trajectory coasts."""
        batch = self._batch
        if len(guesses) > batch.rows:
            scores, slopes = zip(*map(self.score_and_gradient, batch.split(guesses)), strict=True)
            return np.concatenate(scores), np.concatenate(slopes)
        failed = batch.call(self._library.bs_log_density_gradient, batch.for_gradient, guesses)
        rows = len(guesses)
        return _without(failed, batch.scores[:rows], np.nan), _without(failed, batch.slopes[:rows], 0)

    def values(self, guesses: Array, seed: int = 0) -> Array:
        """A column for each of `names`. `seed` is for the generated quantities."""
        batch, values = self._batch, np.empty((len(guesses), len(self.names)))
        dice = self._model.new_rng(seed % _SEEDS)
        batch.dice.value = dice.ptr
        for first in range(0, len(guesses), batch.rows):
            some = guesses[first : first + batch.rows]
            failed = batch.call(self._library.bs_param_constrain, batch.for_values, some)
            values[first : first + batch.rows] = _without(failed, batch.values[: len(some)], np.nan)
        return values

    def complaint(self, guess: Array, seed: int = 0) -> str:
        """Why this guess has no score or no values, if it has none."""
        guess, dice = np.ascontiguousarray(guess), self._model.new_rng(seed % _SEEDS)
        try:
            score = self._model.log_density(guess)
            self._model.param_constrain(guess, include_tp=True, include_gq=True, rng=dice)
        except RuntimeError as error:
            return str(error) or "rejected"
        return "" if np.isfinite(score) else f"this scores {'NaN' if np.isnan(score) else score}"

    @property
    def _batch(self) -> "_Batch":
        if not hasattr(self._batches, "own"):
            self._batches.own = _Batch(self._model.model, self.dials, len(self.names))
        return self._batches.own


class _Batch:
    """One thread's arrays, and ready-made arguments of BridgeStan's C functions for each of their rows.

    A call then costs 0.3 µs. Through the Python wrapper it costs 9, which is more than most gradients do.
    """

    def __init__(self, model: int, dials: int, names: int) -> None:
        self.rows = int(np.clip(_ROOM // max(dials, names, 1), 1, _MOST_ROWS))
        self.guesses, self.slopes = np.zeros((2, self.rows, dials))
        self.scores, self.values = np.zeros(self.rows), np.zeros((self.rows, names))
        self.dice = ctypes.c_void_p()
        guesses, scores, slopes, values = map(_rows, (self.guesses, self.scores, self.slopes, self.values))
        # The two flags ask for no constants and the Jacobian, or for both kinds of derived quantity.
        head, no_message = (ctypes.c_void_p.from_param(model), True, True), None
        self.for_score = [(*head, *row, no_message) for row in zip(guesses, scores, strict=True)]
        self.for_gradient = [(*head, *row, no_message) for row in zip(guesses, scores, slopes, strict=True)]
        self.for_values = [(*head, *row, self.dice, no_message) for row in zip(guesses, values, strict=True)]

    def split(self, guesses: Array) -> list[Array]:
        return [guesses[first : first + self.rows] for first in range(0, len(guesses), self.rows)]

    def call(self, function: Any, arguments: list[Any], guesses: Array) -> list[int]:
        """For each guess, 0 unless it failed."""
        self.guesses[: len(guesses)] = guesses
        return list(starmap(function, arguments[: len(guesses)]))


def _rows(array: Array) -> list[Any]:
    first, stride = array.ctypes.data, array.strides[0]
    return [ctypes.c_void_p.from_param(first + row * stride) for row in range(len(array))]


def _without(failed: list[int], results: Array, blank: float) -> Array:
    results = results.copy()
    if any(failed):
        results[np.flatnonzero(failed)] = blank
    return results
