"""What Stan's compiler lets pass: a parameter that nothing holds, and a program with no possible start."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.stan.declarations import declarations
from tui_mcmc.models.stan.errors import is_mistake
from tui_mcmc.models.stan.posterior import StanPosterior

_NUDGES = np.array([1, -1, 30, -30, 300, -300, 1e15, -1e15])
_FARTHEST_LOG = 300
_MOST_SUSPECTS = 32


def check_held(posterior: StanPosterior, guesses: Array) -> None:
    """An unused parameter has a slope of 0 however far it goes, or with one bound the Jacobian's 1."""
    free = posterior.each(lambda dial: dial.free)
    idle = (posterior.score_and_gradient(guesses)[1] == ~free).all(axis=0)
    idle &= ~posterior.each(lambda dial: dial.transform.span.bounded)
    for place in np.flatnonzero(idle)[:_MOST_SUSPECTS]:
        nudges = _NUDGES if free[place] else _NUDGES[np.abs(_NUDGES) <= _FARTHEST_LOG]
        nudged = np.tile(guesses[0], (len(nudges), 1))
        nudged[:, place] += nudges
        scores, slopes = posterior.score_and_gradient(nudged)
        if np.isfinite(scores).all() and (slopes[:, place] == ~free[place]).all():
            name, source = posterior.free_names[place].removeprefix("free "), posterior.program.source
            start = next(d.start for d in declarations(source, "parameters") if d.name == name.split("[")[0])
            raise InputError(
                f"{source.place(start)}: nothing constrains {name}: the score is the same whatever its "
                "value. Give it a prior, or remove it."
            )


def no_start(posterior: StanPosterior, guess: Array, tries: int) -> InputError:
    cause = posterior.why_refused(guess)
    if is_mistake(cause):
        return InputError(cause)
    return InputError(
        f"{cause} That was at {posterior.show(guess)}, and none of {tries} other starts did better. "
        "Check the data, and the bounds of the parameters."
    )
