"""Mistakes in a model that would otherwise run, and answer a different question."""

from contextlib import suppress

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.models.checks.groups import check_codes, check_numbering
from tui_mcmc.models.checks.returned import alike, check_returned
from tui_mcmc.models.checks.watching import watch
from tui_mcmc.models.checks.yields import check_yields, is_table
from tui_mcmc.models.language.posterior import Posterior, Term, summed
from tui_mcmc.models.language.running import AXIS, scores_alone, terms_at

WALKERS = 7  # enough to tell rows apart, and seldom the length of anything else
ROUNDING, SOLVING = 1e-4, 0.1  # how far scores may differ: as a rule, and through a shared solver


def check_terms(posterior: Posterior, guesses: Array) -> None:
    """Each term has a row for each walker, is the same twice, and is what was meant."""
    runs = (terms_at(posterior, each) for each in (guesses, guesses, guesses[-1:]))
    terms = list(zip(*runs, strict=False))
    seen = None if posterior.log_prob else watch(posterior, guesses)
    shapes = {dial.shape for dial in posterior.dials.values()}
    for term, again, alone in terms:
        if not alike(term.value, again.value, ROUNDING):
            sentence = "the same guess scores differently each time. Take chance out of the score."
            raise posterior.mistake(sentence, term.line)
        shape = term.value.shape
        if term.value.size > 1 and np.array_equal(term.value, alone.value):
            raise posterior.mistake("this term uses no dial. Leave it out, or give it one.", term.line)
        if len(shape) > 2 and not (shape[1:] in shapes or (seen and is_table(seen, term.line, shape))):
            sentence = "A term is (walkers, values): look for a stray axis, or sum the extra one yourself."
            raise posterior.mistake(
                f"with {len(guesses)} walkers this has shape {shape}. {sentence}", term.line
            )
        if shape and shape[0] != len(guesses):
            sentence = f"with {len(guesses)} walkers this has shape {shape}, so it has no walker axis. {AXIS}"
            raise posterior.mistake(sentence, term.line)
    if seen:
        check_yields(seen)
        if posterior.data is not None:
            check_codes(seen, posterior.data)


def check_groups(posterior: Posterior) -> None:
    if posterior.data is not None:
        check_numbering(posterior, posterior.data)


def check_walker_axis(posterior: Posterior, guesses: Array, tolerance: float = ROUNDING) -> None:
    """A guess must score, and return, the same alone as in company."""
    if not posterior.log_prob:
        _compare_alone(posterior, guesses, terms_at(posterior, guesses), tolerance)
        check_returned(posterior, guesses, tolerance)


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
            raise posterior.mistake(f"one walker's score here depends on the other walkers. {AXIS}", line)


def check_constrained(posterior: Posterior, guess: Array, suspects: Rows) -> None:
    """Every dial with an open end must change the score. `suspects` are the places of those that may not."""
    bounded = posterior.each(lambda dial: dial.transform.span.bounded)
    idle = [int(place) for place in suspects if not bounded[place]]
    for nudge in (1.0, -1.0, 30.0, -30.0, 1e15, -1e15):
        batches = [idle[first : first + 256] for first in range(0, len(idle), 256)]
        idle = [place for batch in batches for place in _unmoved(posterior, guess, batch, nudge)]
    if idle:
        name = printable(posterior.free_names[idle[0]])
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
