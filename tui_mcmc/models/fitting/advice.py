"""Why a walk did not converge, as far as its footprints show, and what to try."""

from dataclasses import replace

import numpy as np

from tui_mcmc.core.arrays import thinned
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS
from tui_mcmc.draws.findings import gatherings
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.gradients.choice import FEW_DIALS
from tui_mcmc.sampling.adaptation.funnels import DEEP, find_funnels
from tui_mcmc.sampling.catalogue import Method
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.targets.gradient import with_gradient

_APART = 1.5  # an R-hat that no amount of waiting is likely to cure
# A walk that had time for fewer warm-ups' worth of steps than most need, at ten times the sampler's own cost.
_USUAL_WALK, _SLOW_SCORE = 10, 0.005  # seconds a step
_MOST_FOOTPRINTS = 2048

UNCENTRE = "Write its effects as typical + spread * z, with z standard normal, or tighten the priors."
_LEAVE_IT = "Or leave out --sampler, so that the fit may change to one that can cope."
_STUCK = "The walkers cannot move. Try --sampler ensemble, or give the dials a start= nearer the answer."
_PLACES = (
    "The walkers keep to different places: separate hills, or dials that the data cannot tell apart. "
    "Put mirrored dials in order, and give every dial a prior or a start=."
)


def advice(fit: Fit, run: Run, prepared: Prepared, method: Method, automatic: bool) -> str:
    """It may score a few guesses."""
    if len(fit.values) < FEWEST_DRAWS:
        return quicker(run, prepared, method)
    if run.too_divergent:
        cause = _divergences(fit, run, prepared)
    elif fit.diagnostics.stuck[: fit.dials].any():
        return _STUCK
    elif (fit.diagnostics.rhat > _APART).any():
        cause = _PLACES
    else:
        return f"They are getting there slowly. {quicker(run, prepared, method)}"
    return cause if automatic else f"{cause} {_LEAVE_IT}"


def quicker(run: Run, prepared: Prepared, method: Method) -> str:
    longer = "Give them longer with --budget or --seconds"
    dials, pace = run.draws.shape[2], run.seconds / max(run.steps, 1)
    nudges_few = method.gradients and not prepared.gradient.recorded and dials <= FEW_DIALS
    if pace > _SLOW_SCORE and run.steps < _USUAL_WALK * method.warmup(dials):
        return (
            f"The score is slow: a step takes {figure(pace, pace)} s, nearly all in the model. {longer}, "
            "or move work that the dials do not change out of the model's function."
        ) + " --sampler adaptive scores fewer guesses." * nudges_few
    if nudges_few:
        return f"{longer}, or try --sampler adaptive."  # it scores far fewer guesses
    if prepared.gradient.at is not None and not method.gradients:
        return f"{longer}, or try --sampler hmc."
    other = {"hmc": "nuts", "adaptive": "ensemble"}.get(method.name)
    return f"{longer}, or try --sampler {other}." if other else f"{longer}."


def _divergences(fit: Fit, run: Run, prepared: Prepared) -> str:
    """A funnel is only named when one is found."""
    names, draws = prepared.posterior.free_names, np.concatenate(run.draws)
    some = thinned(draws, _MOST_FOOTPRINTS)
    if funnels := find_funnels(with_gradient(prepared.target), some, DEEP):
        spread = printable(names[funnels[0].spread])
        return f"Steps diverged where {spread} narrows the ground, as in a funnel. {UNCENTRE}"
    if prepared.guard.failures:
        return (
            "Steps diverged on their way to guesses that score NaN. Bound the dials to where it is a number."
        )
    dials = replace(fit.sample, values=fit.values[..., : fit.dials])
    if not (found := gatherings(dials)):
        return (
            "Steps diverged all over, so the score has sharp bends or steep walls. "
            "Smooth any abs, max or where in the model, or try --sampler ensemble."
        )
    return (
        f"Steps diverged where {printable(found[0].where(dials))}, as the ground bends too sharply there. "
        "Give it a tighter prior, or a bound."
    )
