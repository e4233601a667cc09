"""Where the walkers begin."""

from collections.abc import Callable

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.checks.groups import takes_categories
from tui_mcmc.models.language.posterior import Posterior, Term
from tui_mcmc.models.language.running import mend_blanks, terms_at
from tui_mcmc.models.stan.checks import no_start
from tui_mcmc.models.stan.posterior import StanPosterior

SCATTER, JITTER = 2.0, 0.2  # either way, without and with a start from the user

# The first tries keep the full width. Later ones draw in, for overflow, or reach out, for a far support.
_WIDTHS = [1, 1, 1, 0.3, 1, 0.1, 3, 0.01, 10, 1e-3, 1, 1e-4, 30, 1e-6, 1, 1e-9, 0]
_STEEP = 20.0  # a fall in score that shows a nudge has left the hill
_MOST_PROBED = 500
_FINEST = 1e-6  # of a large start, so that a step is not lost in its rounding


def home(posterior: Posterior) -> tuple[Array, Array]:
    """The middle of the starts, and how far they spread either way."""
    middle = posterior.each(lambda dial: dial.free_start())
    return middle / posterior.units, posterior.each(lambda d: SCATTER if d.start is None else JITTER)


def scatter(posterior: Posterior, walkers: int, rng: np.random.Generator, width: float = 1.0) -> Array:
    middle, spread = home(posterior)
    return middle + width * spread * rng.uniform(-1, 1, (walkers, len(middle)))


def find_starts(
    posterior: Posterior, score: Callable[[Array], Array], walkers: int, rng: np.random.Generator
) -> Array:
    """Scattered guesses with finite scores. One without is redrawn, a bounded number of times."""
    starts = np.empty((0, len(posterior.free_names)))
    for width in _WIDTHS:
        guesses = scatter(posterior, walkers - len(starts), rng, width)
        starts = np.concatenate([starts, guesses[np.isfinite(score(guesses))]])
        if len(starts) == walkers:
            return starts
    if not len(starts):
        raise _no_start(posterior, guesses[0], walkers * len(_WIDTHS))
    return np.resize(starts, (walkers, starts.shape[1]))


def _no_start(posterior: Posterior, guess: Array, tries: int) -> InputError:
    """Why no guess could be scored, shown on one of them."""
    if isinstance(posterior, StanPosterior):
        return no_start(posterior, guess, tries)
    terms = [term for term in terms_at(posterior, guess[None]) if not np.isfinite(term.value).all()]
    line, value = terms[0] if terms else Term(posterior.line, np.array(np.nan))
    place = int(np.flatnonzero(~np.isfinite(value))[0])
    score = value.flat[place]
    which = f" for value {place + 1:,} of {value.size:,}" if value.size > 1 else ""
    if posterior.log_prob:
        mend = "Set start to a guess that the model allows."
    elif np.isnan(score):
        mend = "Look for a blank in the data, or a spread or rate that can go below zero."
    elif takes_categories(posterior, guess, line):
        mend = "Categories count from 0, so take 1 from those that count from 1. k of them need k − 1 cuts."
    else:
        mend = "Check that the data can come from this density, or give the dials a start=."
    return posterior.mistake(
        f"this scores {'NaN' if np.isnan(score) else score}{which} at {posterior.show(guess)}, "
        f"and none of {tries} other starts did better. {mend_blanks(posterior) or mend}",
        line,
    )


def find_units(posterior: Posterior, score: Callable[[Array], Array], guess: Array) -> Array:
    """For a dial given a start, such as 6.5e-7 metres, a step that stays on the hill. Otherwise 1."""
    middle, spread = home(posterior)
    units = np.maximum(1, _FINEST * np.abs(middle))
    # From the start itself, since a guess scattered in the wrong units is far off the hill.
    if np.isfinite(score((start := np.where(spread == JITTER, middle, guess))[None])):
        guess = start
    given, here = np.flatnonzero(spread == JITTER)[:_MOST_PROBED], score(guess[None])
    while len(given) and units.min() > 1e-100:
        nudges = np.zeros((len(given), len(guess)))
        nudges[np.arange(len(given)), given] = JITTER * units[given]
        up, down = np.split(score(np.concatenate([guess + nudges, guess - nudges])), 2)
        given = given[~(np.fmax(up, down) > here - _STEEP)]
        units[given] /= 4
    return units
