"""Mistakes in a model that would otherwise run, and answer a different question."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count, printable
from tui_mcmc.models.posterior import Posterior, Term, summed
from tui_mcmc.models.source import describe
from tui_mcmc.sampling.target import Array, Rows

WALKERS = 7  # enough to tell rows apart, and seldom the length of anything else
ROUNDING, SOLVING = 1e-4, 0.1  # how far scores may differ: as a rule, and through a shared solver

_AXIS = "A dial has shape (walkers, size): index it as z[:, [0]], and sum or average it with axis=-1."
_HINTS = {
    "broadcast": "Each dial has shape (walkers, size), and the last axes must match or be 1.",
    "truth value": "A dial holds a value for every walker, so choose with np.where rather than `if`.",
    "matmul": "A dial has shape (walkers, size), so write beta @ X.T.",
    "not aligned": "A dial has shape (walkers, size), so write beta @ X.T.",
    "for axis 0": _AXIS,
    "unpack": _AXIS,
    "scalar": "A dial holds a value for every walker, so use NumPy's functions rather than math's.",
    "read-only": "The data cannot be changed in place, so write x = x - 1 rather than x -= 1.",
}


@contextmanager
def explained(posterior: Posterior) -> Iterator[None]:
    """Run the model quietly; an exception gets its line and, for the usual slips of shape, the mend."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (Exception, SystemExit) as error:
        hints = [hint for sign, hint in _HINTS.items() if sign in str(error)]
        plain = isinstance(error, InputError) or posterior.log_prob
        sentences = [describe(error, posterior.path, posterior.line), *([] if plain else hints[:1])]
        raise InputError(" ".join(sentences)) from error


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


def check_terms(posterior: Posterior, guesses: Array) -> None:
    """Each term has a row for each walker, and is the same twice."""
    together = terms_at(posterior, guesses)
    for term, again in zip(together, terms_at(posterior, guesses), strict=False):
        if not _alike(term.value, again.value):
            sentence = "the same guess scores differently each time. Take chance out of the score."
            raise posterior.mistake(sentence, term.line)
        shape = term.value.shape
        if len(shape) > 2:
            sentence = "A term is (walkers, values): look for a stray axis, or sum the extra one yourself."
            raise posterior.mistake(
                f"with {len(guesses)} walkers this has shape {shape}. {sentence}", term.line
            )
        if shape and shape[0] != len(guesses):
            sentence = (
                f"with {len(guesses)} walkers this has shape {shape}, so it has no walker axis. {_AXIS}"
            )
            raise posterior.mistake(sentence, term.line)


def check_walker_axis(posterior: Posterior, guesses: Array, tolerance: float = ROUNDING) -> None:
    """A guess must score, and return, the same alone as in company."""
    if not posterior.log_prob:
        _compare_alone(posterior, guesses, terms_at(posterior, guesses), tolerance)
        _check_returned(posterior, guesses, tolerance)


def check_strays(posterior: Posterior, guesses: Array) -> None:
    """A walker outside the support must not change the others' scores. The model may raise there."""
    try:
        together = terms_at(posterior, guesses)
    except InputError:
        return
    _compare_alone(posterior, guesses, together, ROUNDING)


def check_refusal(posterior: Posterior, guesses: Array) -> None:
    """When every guess is refused at once, it must not be for the fault of some, as by `if (x < 0).any()`."""
    for line, value in terms_at(posterior, guesses):
        if not value.ndim and value == -np.inf and np.isfinite(scores_alone(posterior, guesses)).any():
            sentence = "one walker's score here depends on the other walkers. Refuse with np.where, not `if`."
            raise posterior.mistake(sentence, line)


def _compare_alone(posterior: Posterior, guesses: Array, together: list[Term], tolerance: float) -> None:
    for row, guess in enumerate(guesses):
        alone = terms_at(posterior, guess[None])
        if not np.isfinite(sum(np.sum(term.value) for term in alone)):
            continue
        for place in range(max(len(alone), len(together))):
            if place < min(len(alone), len(together)):
                among = np.broadcast_to(summed(together[place].value), len(guesses))[row]
                if np.isclose(np.sum(alone[place].value), among, ROUNDING, tolerance):
                    continue
            line = (together if place < len(together) else alone)[place].line
            raise posterior.mistake(f"one walker's score here depends on the other walkers. {_AXIS}", line)


def _check_returned(posterior: Posterior, guesses: Array, tolerance: float) -> None:
    """Returned quantities keep the walker axis too, and each walker rolls its own dice."""
    scored, every = terms_at(posterior, guesses), terms_at(posterior, guesses, np.random.default_rng(0))
    if len(every) > len(scored):
        sentence = "this term comes after a use of rng. Yield every term first, then draw the predictions."
        raise posterior.mistake(sentence, every[len(scored)].line)

    def derived(guesses: Array, seed: int) -> dict[str, Array]:
        with explained(posterior):
            return {q.name: v for q, v in posterior.derive(guesses, np.random.default_rng(seed)).items()}

    clones = np.repeat(guesses[:1], 64, axis=0)
    together, alone, cloned = (
        [derived(each, seed) for seed in (1, 2)] for each in (guesses, guesses[-1:], clones)
    )
    for name, values in together[0].items():
        first, second = (rolled[name] for rolled in cloned)
        if name in {dial.name for dial in posterior.dials}:
            cause = "is already a dial. Return it under another name, or not at all."
        elif first.shape[1] != values.shape[1]:
            cause = f"changes size with the number of walkers. {_AXIS}"
        elif not _alike(first, second) and _alike(first, first[0], 0) and _alike(second, second[0], 0):
            cause = (
                "uses one roll of the dice for every walker. Draw with the dials, as in rng.normal(mu, sd)."
            )
        elif not _alike(alone[0][name][0], values[-1], tolerance) and all(
            _alike(one[name], other[name], 0) for one, other in (together, alone, cloned)
        ):
            cause = f"depends on the other walkers. {_AXIS}"
        else:
            continue
        raise posterior.mistake(f'"{printable(name)}" {cause}', posterior.last_line)


def check_constrained(posterior: Posterior, guess: Array, suspects: Rows) -> None:
    """Every dial with an open end must change the score. `suspects` are the places of those that may not."""
    bounded = np.concatenate([[dial.bounded] * len(q.names) for q, dial in posterior.dials.items()])
    idle = [int(place) for place in suspects if not bounded[place]]
    for nudge in (1.0, -1.0, 30.0, -30.0, 1e15, -1e15):
        batches = [idle[first : first + 256] for first in range(0, len(idle), 256)]
        idle = [place for batch in batches for place in _unmoved(posterior, guess, batch, nudge)]
    if idle:
        name = printable(posterior.names[idle[0]])
        others = f" or {count(len(idle) - 1, 'other dial')}" if idle[1:] else ""
        raise posterior.mistake(
            f"nothing constrains {name}{others}: the score is the same whatever its value. "
            "Give it a prior, or remove it."
        )


def _unmoved(posterior: Posterior, guess: Array, places: list[int], nudge: float) -> list[int]:
    guesses = np.tile(guess, (len(places) + 1, 1))
    guesses[np.arange(1, len(guesses)), places] += nudge
    with suppress(InputError):
        # Value by value, since a huge term would swallow a small one in the sum.
        values = [
            term.value.reshape(len(guesses), -1) for term in terms_at(posterior, guesses) if term.value.ndim
        ]
        same = np.all([np.ones(len(places), bool), *((v[1:] == v[0]).all(axis=1) for v in values)], axis=0)
        return [place for place, unmoved in zip(places, same, strict=True) if unmoved]
    return []


def no_start(posterior: Posterior, guess: Array, tries: int) -> InputError:
    """Why no guess could be scored, shown on one of them."""
    terms = [term for term in terms_at(posterior, guess[None]) if not np.isfinite(term.value).all()]
    line, value = terms[0] if terms else Term(posterior.line, np.array(np.nan))
    place = int(np.flatnonzero(~np.isfinite(value))[0])
    score = value.flat[place]
    which = f" for value {place + 1:,} of {value.size:,}" if value.size > 1 else ""
    if blanks := posterior.data.blanks() if posterior.data is not None else None:
        name, number = next(iter(blanks.items()))
        mend = f'The column "{printable(name)}" has {count(number, "blank")}: leave those rows out.'
    elif posterior.log_prob:
        mend = "Set start to a guess that the model allows."
    elif np.isnan(score):
        mend = "Look for a blank in the data, or a spread or rate that can go below zero."
    else:
        mend = "Check that the data can come from this density, or give the dials a start=."
    return posterior.mistake(
        f"this scores {'NaN' if np.isnan(score) else score}{which} at {posterior.show(guess)}, "
        f"and none of {tries} other starts did better. {mend}",
        line,
    )


def _alike(first: Any, second: Any, tolerance: float = ROUNDING) -> bool:
    try:
        return np.allclose(first, second, rtol=tolerance, atol=tolerance, equal_nan=True)
    except ValueError:
        return False
