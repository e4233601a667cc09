"""Where the walkers begin."""

from collections.abc import Callable

import numpy as np

from tui_mcmc.models.checks import no_start
from tui_mcmc.models.posterior import Posterior
from tui_mcmc.sampling.target import Array

SCATTER, JITTER = 2.0, 0.2  # either way, without and with a start from the user

# The first tries keep the full width. Later ones draw in, for overflow, or reach out, for a far support.
_WIDTHS = [1, 1, 1, 0.3, 1, 0.1, 3, 0.01, 10, 1e-3, 1, 1e-4, 30, 1e-6, 1, 1e-9, 0]
_STEEP = 20.0  # a fall in score that shows a nudge has left the hill
_MOST_PROBED = 500


def home(posterior: Posterior) -> tuple[Array, Array]:
    """The middle of the starts, and how far they spread either way."""
    middles, widths = [], []
    for quantity, dial in posterior.dials.items():
        size = len(quantity.names)
        given = dial.start is not None
        middles.append(np.broadcast_to(dial.release(np.asarray(dial.start, float)) if given else 0.0, size))
        widths.append(np.full(size, JITTER if given else SCATTER))
    return np.concatenate(middles) / posterior.units, np.concatenate(widths)


def scatter(posterior: Posterior, walkers: int, rng: np.random.Generator, width: float = 1.0) -> Array:
    middle, spread = home(posterior)
    return middle + width * spread * rng.uniform(-1, 1, (walkers, len(middle)))


def find_starts(
    posterior: Posterior, score: Callable[[Array], Array], walkers: int, rng: np.random.Generator
) -> Array:
    """Scattered guesses with finite scores. One without is redrawn, a bounded number of times."""
    starts = np.empty((0, len(posterior.names)))
    for width in _WIDTHS:
        guesses = scatter(posterior, walkers - len(starts), rng, width)
        starts = np.concatenate([starts, guesses[np.isfinite(score(guesses))]])
        if len(starts) == walkers:
            return starts
    if not len(starts):
        raise no_start(posterior, guesses[0], walkers * len(_WIDTHS))
    return np.resize(starts, (walkers, starts.shape[1]))


def find_units(posterior: Posterior, score: Callable[[Array], Array], guess: Array) -> Array:
    """For a dial given a start, such as 6.5e-7 metres, a step that stays on the hill. Otherwise 1."""
    units = np.ones(len(guess))
    given = np.flatnonzero(home(posterior)[1] == JITTER)[:_MOST_PROBED]
    here = score(guess[None])
    while len(given) and units.min() > 1e-40:
        nudges = np.zeros((len(given), len(guess)))
        nudges[np.arange(len(given)), given] = JITTER * units[given]
        up, down = np.split(score(np.concatenate([guess + nudges, guess - nudges])), 2)
        given = given[~(np.fmax(up, down) > here - _STEEP)]
        units[given] /= 4
    return units
