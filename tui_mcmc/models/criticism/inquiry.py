"""A fit with all that was asked about it: refusals first, then the draws, then the criticism."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import some
from tui_mcmc.draws.assessment import Progress
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, diagnose
from tui_mcmc.draws.draws import Draws
from tui_mcmc.models.criticism.anatomy import IN_ONE_PIECE, Anatomy, anatomy_before_a_fit
from tui_mcmc.models.criticism.calls import guesses_at
from tui_mcmc.models.criticism.criticism import Criticism, criticise, picked
from tui_mcmc.models.criticism.loo import check_loo, loo_of_observations, loo_of_scores
from tui_mcmc.models.criticism.predicting import Predictor
from tui_mcmc.models.criticism.prior_draws import check_priors, draw_directly, without_data
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.fitting.stages import Fitting
from tui_mcmc.models.language.running import explained

_CHAINS = 4  # that independent draws are dealt into, for the tools that expect some
_DRAWN_VALUES, _BLOCK = 10**7, 256


@dataclass(frozen=True)
class Asked:
    prior: bool = False
    loo: bool = False
    predict: Mapping[str, Any] | None = None  # the new rows' columns

    def __post_init__(self) -> None:
        if self.prior and self.loo:
            raise InputError(
                "--prior leaves the data out, so there is no fit to score. Give one model, and no --loo."
            )


class Inquiry:
    """Iterate to get the fit as it grows. Another thread may take the `result()` at any moment."""

    def __init__(self, fitting: Fitting, asked: Asked) -> None:
        self.fitting, self.asked, self.posterior = fitting, asked, fitting.posterior
        self.anatomy: Anatomy | None = None
        self.latest: Fit | None = None  # once it is criticised
        self._predictor: Predictor | None = None
        self._notes: list[str] = []

    def prepare(self) -> None:
        """Refuse what cannot be done, before any time is spent on it."""
        asked = self.asked
        if self.anatomy or not (asked.prior or asked.loo or asked.predict is not None):
            return
        self.anatomy = anatomy = anatomy_before_a_fit(self.posterior, self.fitting.settings.seed)
        if asked.prior:
            self._notes += check_priors(anatomy)
        if asked.loo:
            check_loo(anatomy)
            if lines := anatomy.unread_lines:
                self._notes.append(
                    f"LOO does not count line {some(lines)}, in which it finds no density of data."
                )
        if asked.predict is not None:
            self._predictor = Predictor(anatomy, self.posterior, asked.predict)
            self._notes += self._predictor.notes

    def __iter__(self) -> Iterator[Fit]:
        self.prepare()
        fit = self._from_priors(self.anatomy) if self.anatomy and self.asked.prior else None
        if fit is None:
            for fit in self.fitting:
                yield self._titled(fit)
        if fit and fit.verdict and not self.fitting.stopped:
            self.latest = self._criticised(self._titled(fit))

    def result(self) -> Fit | None:
        return self.latest or ((fit := self.fitting.result()) and self._titled(fit))

    def _titled(self, fit: Fit) -> Fit:
        return replace(fit, title=f"{fit.title}, priors alone") if self.asked.prior else fit

    def _from_priors(self, anatomy: Anatomy) -> Fit | None:
        """Or None, with the walkers set to roam the priors."""
        settings, began, dials = self.fitting.settings, perf_counter(), len(self.posterior.names)
        each = int(max(min(settings.ess, _DRAWN_VALUES / _CHAINS / dials), 100))
        values = None if settings.sampler else draw_directly(anatomy, _CHAINS * each, settings.seed)
        if values is None:
            self.fitting.posterior = without_data(anatomy, self.posterior)
            return None
        returned = self._returned(values)
        values = np.hstack([values, *returned.values()]).reshape(each, _CHAINS, -1)
        exempt = self.posterior.exempt(values)
        return Fit(
            title=self.posterior.title,
            sample=Draws((*self.posterior.dials, *returned), values),
            dials=dials,
            diagnostics=diagnose(values).without(exempt),
            exempt=exempt,
            progress=Progress(steps=each, seconds=perf_counter() - began),
            sampler="direct",
            method="Drawn directly",
            goal=min(settings.ess, each),
            seed=settings.seed,
            converged=True,
            verdict=(f"Priors alone: these are {_CHAINS * each:,} independent draws that no data shaped.",),
            notes=tuple(self.posterior.notes()),
        )

    def _returned(self, values: Array) -> dict[Any, Array]:
        guesses, rng = (
            guesses_at(self.posterior, values),
            np.random.default_rng([self.fitting.settings.seed, 1]),
        )
        try:
            with explained(self.posterior):
                starts = range(0, len(guesses), _BLOCK)
                blocks = [self.posterior.derive(guesses[first : first + _BLOCK], rng) for first in starts]
        except InputError as error:
            self._notes.append(
                f"What the model returns is left out, as the priors are too wide for it. {error}"
            )
            return {}
        return {quantity: np.concatenate([block[quantity] for block in blocks]) for quantity in blocks[0]}

    def _criticised(self, fit: Fit) -> Fit:
        if len(fit.sample) < FEWEST_DRAWS:
            return fit
        posterior, ess = (
            self.posterior,
            float(np.nan_to_num(fit.diagnostics.ess_bulk[: fit.dials]).mean()) + 1,
        )
        if posterior.log_prob:
            found = Criticism(unchecked=IN_ONE_PIECE)
            if self.asked.loo and (name := posterior.pointwise):
                found = replace(
                    found, loo=loo_of_scores(name, fit.sample.groups["log_likelihood"].pooled[name], ess)
                )
        else:
            guesses = picked(posterior, fit.sample, fit.seed)
            found = self._checked(fit, guesses)
            if self.anatomy and self.asked.loo:
                found = replace(found, loo=loo_of_observations(self.anatomy, guesses, ess))
            if self._predictor:
                rng = np.random.default_rng([fit.seed, 2])
                found = replace(found, predictions=self._predictor.predict(guesses, rng))
        return replace(fit, criticism=found, notes=(*fit.notes, *self._notes, *found.warnings))

    def _checked(self, fit: Fit, guesses: Array) -> Criticism:
        try:
            return criticise(self.posterior, guesses, fit.seed, self.anatomy, self.asked.prior, fit.converged)
        except Exception as error:  # this is the user's code, run a new way, and the fit must survive it
            why = f"the model could not be run for them ({str(error).rstrip('.')})"
            self._notes.append(f"There are no checks, as {why}.")
            return Criticism(unchecked=why, of_prior=self.asked.prior)
