"""Run a model term by term, and turn what goes wrong into its line and the likely mend."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.posterior import Posterior, Term
from tui_mcmc.models.language.source import describe

AXIS = "A dial has shape (walkers, size): index it as z[:, [0]], and sum or average it with axis=-1."
_MATRIX = "A dial has shape (walkers, size), so write beta @ X.T."
_NOT_AN_INDEX = "used as indices"
_HINTS = {
    "broadcast": "Each dial has shape (walkers, size), and the last axes must match or be 1.",
    "truth value": "A dial holds a value for every walker, so choose with np.where rather than `if`.",
    "matmul": _MATRIX,
    "not aligned": _MATRIX,
    "for axis 0": AXIS,
    "for axis 1": "A dial's values are counted from 0, and it needs one for every group.",
    "unpack": AXIS,
    _NOT_AN_INDEX: 'Pick each row\'s group with whole numbers, as in z[:, data.codes("shop")].',
    "convert string": 'A density takes numbers, so number the labels with data.codes("kind").',
    "scalar": "A dial holds a value for every walker, so use NumPy's functions rather than math's.",
    "read-only": "The data cannot be changed in place, so write x = x - 1 rather than x -= 1.",
    "length of index": "A pandas column does not broadcast against a dial, so use its .to_numpy().",
}


@contextmanager
def explained(posterior: Posterior) -> Iterator[None]:
    """Run the model quietly; an exception gets its line and, for the usual slips, the mend."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (Exception, SystemExit) as error:
        sentence = describe(error, posterior.path, posterior.line)
        hint = "" if isinstance(error, InputError) else _hint(posterior, str(error))
        raise InputError(f"{sentence} {hint}".rstrip()) from error


def _hint(posterior: Posterior, message: str) -> str:
    if _NOT_AN_INDEX in message and (mend := mend_blanks(posterior)):
        return mend  # one blank turns a column of whole numbers into floats
    hints = (hint for sign, hint in _HINTS.items() if sign in message)
    return "" if posterior.log_prob else next(hints, "")


def mend_blanks(posterior: Posterior) -> str:
    blanks = "" if posterior.data is None else posterior.data.blanks()
    return blanks and f"{blanks}. Fill in or leave out each row with one."


def terms_at(posterior: Posterior, guesses: Array, rng: Any = None) -> list[Term]:
    """The model's terms as arrays, each checked to be numbers in a shape that can be summed."""
    terms = []
    with explained(posterior):
        for line, value in posterior.terms(posterior.values(posterior.split(guesses))[0], rng):
            array = np.array(value if isinstance(value, np.ndarray | np.number | float | int) else None)
            if array.dtype.kind not in "fiu":
                kind = "true or false" if array.dtype.kind == "b" else f"a {type(value).__name__}"
                raise posterior.mistake(f"this yields {kind}. Yield one log density at a time.", line)
            terms.append(Term(line, array))
    return terms


def scores_alone(posterior: Posterior, guesses: Array) -> Array:
    """Each guess scored by itself, which needs no walker axis. NaN where the model raises."""
    scores = np.full(len(guesses), np.nan)
    for row, guess in enumerate(guesses):
        with suppress(InputError), np.errstate(all="ignore"):
            scores[row] = sum(term.value.sum() for term in terms_at(posterior, guess[None]))
    return scores
