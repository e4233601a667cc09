"""From a posterior to ground that a walker can be trusted on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.checks import mistakes as checks
from tui_mcmc.models.fitting.guard import Guard
from tui_mcmc.models.fitting.starts import find_starts, find_units, scatter
from tui_mcmc.models.fitting.timing import preceded, timed
from tui_mcmc.models.gradients.choice import Gradient, find_gradient
from tui_mcmc.models.gradients.effort import Effort, find_effort, leashed_differences
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import scores_alone, terms_at
from tui_mcmc.models.stan.checks import check_held
from tui_mcmc.models.stan.guard import StanGuard
from tui_mcmc.models.stan.posterior import StanPosterior
from tui_mcmc.sampling.target import Target

# An unstable trajectory can fling a dial on a log scale so far that it swallows the numbers added to it.
# The score there is all rounding, and is often the highest of all.
_FARTHEST_LOG_MOVE = 12.0
# A rate e^10 times too large makes an equation stiff, and one gradient then takes as long as 30,000 do.
_FARTHEST_FOR_A_SOLVER = 3.0


@dataclass(frozen=True)
class Prepared:
    posterior: Posterior
    target: Target
    guard: Guard
    gradient: Gradient
    effort: Effort

    def starts(self, walkers: int, rng: np.random.Generator) -> Array:
        return find_starts(self.posterior, self.target.score, walkers, rng)


def prepare(
    posterior: Posterior, rng: np.random.Generator, check_time: Callable[[], None] | None = None
) -> Prepared:
    """Check the model for mistakes, and find its gradient. `check_time` comes before every call of either."""
    _keep_freed_memory()
    if isinstance(posterior, StanPosterior):
        return _prepare_stan(StanGuard(posterior, check_time=check_time or (lambda: None)), rng)
    if check_time:
        posterior = timed(posterior, check_time)
    guess = find_starts(posterior, partial(scores_alone, posterior), checks.WALKERS, rng)
    checks.check_terms(posterior, guess)
    checks.check_groups(posterior)
    effort = find_effort(partial(terms_at, posterior), guess)
    if not effort.adapts:  # a solver's error at such rough guesses would pass for a slip
        checks.check_walker_axis(posterior, guess)
        checks.check_strays(posterior, scatter(posterior, checks.WALKERS, rng, width=2))

    posterior = replace(posterior, units=find_units(posterior, Guard(posterior).score, guess[0]))
    guard = Guard(posterior)
    guesses = find_starts(posterior, guard.score, 16, rng)
    guesses = guesses[np.argsort(-guard.score(guesses))[:4]]
    target, suspects = Target(posterior.free_names, guard.score), np.arange(guesses.shape[1])
    if effort.adapts:
        gradient = Gradient("no gradients, as the model chooses its own steps", None)
        target = replace(target, score_and_gradient=leashed_differences(guard.score, effort))
    else:  # with a guard of its own, since a nudge that fails is no refused proposal
        gradient = find_gradient(posterior, Guard(posterior).score, guesses, rng)
    if gradient.at is not None:
        slope = preceded(gradient.at, check_time) if check_time else gradient.at
        shortcuts = tuple(preceded(each, check_time) if check_time else each for each in gradient.shortcuts)
        farthest = _farthest(posterior)
        target = Target(
            target.names, guard.score, lambda x: (guard.score(x), slope(x)), slope, shortcuts, farthest
        )
        suspects = np.flatnonzero(np.ptp(slope(guesses), axis=0) < 0.1)
    checks.check_constrained(posterior, guesses[0], suspects)
    guard.forget()
    return Prepared(posterior, target, guard, gradient, effort)


def _prepare_stan(guard: StanGuard, rng: np.random.Generator) -> Prepared:
    """Stan's compiler has made most of the checks, and its gradient is exact."""
    posterior, solves = guard.posterior, guard.posterior.program.solves
    check_held(posterior, find_starts(posterior, guard.score, 4, rng))
    guard.forget()
    target = Target(
        posterior.free_names,
        guard.score,
        guard.score_and_gradient,
        guard.gradient,
        farthest=_farthest(posterior, _FARTHEST_FOR_A_SOLVER if solves else _FARTHEST_LOG_MOVE),
        fenced=solves,
    )
    gradient = Gradient("gradients by Stan", guard.gradient, recorded=True)
    return Prepared(posterior, target, guard, gradient, Effort(solves, True, 0))


def _farthest(posterior: Posterior, log_move: float = _FARTHEST_LOG_MOVE) -> Array:
    return posterior.each(lambda dial: np.inf if dial.free else log_move) / posterior.units


def _keep_freed_memory() -> None:
    """glibc hands large arrays back to the system, and each score then pays to map its pages afresh.

    It takes "large" to mean the largest that has been freed, up to 32 MB. This one is never touched.
    """
    np.empty(31 * 2**20, np.uint8)
