"""Whether a fit can be trusted, in words."""

import numpy as np

from tui_mcmc.core.arrays import Array, thinned
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, sd_error
from tui_mcmc.models.fitting.advice import UNCENTRE
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.language.source import place
from tui_mcmc.sampling.run import Run

_UNSURE_SD = 0.05  # the Monte Carlo error of a dial's sd, as a share of it
_ENDLESS = 1e7  # how many times wider than the starts a dial must spread for nothing to be holding it
# A tail that is cut off by rounding falls exponentially on the walker's scale. With 1% of the draws in the
# last fifth of the way there, about 0.6% of the answer is missing.
_NEARLY_THERE, _MOST_ROUNDED = 0.8, 0.01


def doubted(fit: Fit, cause: str = "", stopped: bool = False) -> tuple[str, ...]:
    opening = f"{'Stopped early' if stopped else 'Not converged'}: do not rely on these figures."
    if len(fit.values) < FEWEST_DRAWS:
        mend = "" if stopped else f" {cause}"
        return opening, f"The walkers had {'barely' if len(fit.values) else 'not'} finished warming up.{mend}"
    if stopped and fit.passes.all():
        return ("Stopped early: every dial passes so far, but the last checks were not made.",)
    return opening, *fit.worst(), *([] if stopped else [cause])


def unstarted() -> tuple[str, ...]:
    return (
        "Not converged: the model was still being checked, so there are no draws.",
        "Give it longer with --budget.",
    )


def unchecked() -> tuple[str, ...]:
    return (
        "Not converged: every dial passes, but there was no time for the last checks.",
        "Give them longer with --budget.",
    )


def far_tail(names: tuple[str, ...], run: Run) -> tuple[str, ...]:
    """Without gradients no step diverges to warn of a funnel, but its dials' sds stay unsure."""
    errors = sd_error(run.draws, run.ensemble)
    if not errors.max() > _UNSURE_SD:
        return ()
    return (
        "Not converged: the walkers agree on the middle, but not on the width.",
        f"{names[errors.argmax()]} has a far tail that they seldom reach, as in a funnel.",
        UNCENTRE,
    )


def other_hill(where: str, automatic: bool) -> tuple[str, ...]:
    return (
        "Not converged: the walkers agree, but all on one hill.",
        f"There is another that they never reach, near {where}.",
        "If it mirrors this one, put the dials in order. If not, "
        + ("rule it out with a prior, or fit each." if automatic else "leave out --sampler to walk both."),
    )


@np.errstate(all="ignore")
def runaway(fit: Fit, run: Run, prepared: Prepared) -> str | None:
    """The sentence for dials that drift without end, or pile up where numbers overflow."""
    if not len(fit.values):
        return None
    posterior, free, last = prepared.posterior, run.draws[-1], np.abs(fit.values[-1, :, : fit.dials])
    endless, paired = np.zeros(fit.dials, bool), posterior.paired
    endless[list(paired)] = np.abs(free[:, list(paired.values())]).max(axis=0) > 200
    endless &= last.max(axis=0) > 1e100
    for dial in [each for each in fit.worst_first[:8] if each in paired and not fit.passes[each]]:
        span, pushed = np.ptp(free[:, paired[dial]]), free[[0, 0]]
        pushed[:, paired[dial]] += np.array([-1e3, 1e3]) * max(span, 1)
        endless[dial] |= span > _ENDLESS or (prepared.target.score(pushed) > run.scores[-1, 0] - 1).any()
    if not len(loose := np.flatnonzero(endless)):
        return None
    names = " and ".join(fit.names[dial] for dial in loose[:2])
    return (
        f"{place(posterior.path, posterior.line)}: nothing constrains {names}, which wandered as far as "
        f"{last[:, loose[:2]].max():.0e}. Give {'them priors' if len(loose) > 1 else 'it a prior'}."
    )


def piled_at_a_bound(draws: Array, prepared: Prepared) -> tuple[int, float] | None:
    """A dial, and its bound, if it has weight so close to it that a float cannot tell the two apart."""
    posterior, free = prepared.posterior, draws.reshape(-1, draws.shape[-1])
    free = thinned(free, 2048) / _NEARLY_THERE
    further = posterior.constrain(free)
    moved = np.zeros(further.shape, bool)
    moved[:, list(posterior.paired)] = free[:, list(posterior.paired.values())] != 0
    rounded = (further == posterior.constrain(2 * free)) & moved & np.isfinite(further)
    dial = int(rounded.sum(axis=0).argmax())
    if rounded[:, dial].mean() <= _MOST_ROUNDED:
        return None
    return dial, float(np.median(further[rounded[:, dial], dial]))


def rounded_off(fit: Fit, run: Run, prepared: Prepared) -> str | None:
    if not (piled := piled_at_a_bound(run.draws, prepared)):
        return None
    posterior, (dial, bound) = prepared.posterior, piled
    return (
        f"{place(posterior.path, posterior.line)}: {fit.names[dial]} is piled so close to {bound:g} that "
        "numbers cannot tell them apart, so part of the answer is cut off. Give it a prior that keeps it "
        "further away, or make the log of its distance the dial."
    )
