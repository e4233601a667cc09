"""Check a model, pick a sampler, and walk until the answer can be trusted."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.workers import cores
from tui_mcmc.draws.assessment import Progress, Stage
from tui_mcmc.draws.diagnostics import diagnose
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.store import MOST_VALUES
from tui_mcmc.models.checks.mistakes import ROUNDING, SOLVING, WALKERS, check_walker_axis
from tui_mcmc.models.fitting import verdict
from tui_mcmc.models.fitting.advice import advice, quicker
from tui_mcmc.models.fitting.escalation import ChangeOfPlan, Plan
from tui_mcmc.models.fitting.hills.shares import sentences, shares
from tui_mcmc.models.fitting.outputs import Outputs
from tui_mcmc.models.fitting.plugins import find_sampler
from tui_mcmc.models.fitting.preparing import Prepared, prepare
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.source import blamed
from tui_mcmc.sampling.budget import Budget, OutOfTime
from tui_mcmc.sampling.catalogue import Method, Sampler
from tui_mcmc.sampling.driver import SECONDS, sampling
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.teams import Teams

ESS, BUDGET = 1000, SECONDS
_WARMUP = range(20, 10**7 + 1)  # steps that may be asked for
_TRAIL = 48  # steps of warm-up that the screen shows
_OVERRUN = 3  # times `seconds`, should the steps prove slower than warm-up foretold
_GRACE = 1.1  # times the budget, to find out why a walk that used all of it has failed


class ConclusionError(InputError):
    """A mistake in the model's conclusion. The draws are sound, and are in `fit`."""

    fit: Fit


@dataclass(frozen=True)
class FitSettings:
    """`seconds` fixes the length of the run. Otherwise it ends at `ess`, or when `budget` seconds are up."""

    sampler: str | Method | Sampler | None = None
    ess: float = ESS
    seconds: float | None = None
    budget: float = BUDGET
    seed: int = DEFAULT_SEED
    walkers: int | None = None
    warmup: int | None = None
    jobs: int = 0  # the most processes; 0 for one on every core

    def __post_init__(self) -> None:
        for name in ("ess", "seconds", "budget"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"--{name} is {value:g}. Give a number above zero.")
        for name in ("walkers", "warmup", "jobs"):
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, int | np.integer) and value >= 0
            ):
                raise InputError(f"--{name} is {value!r}. Give a whole number that is not negative.")
        if self.warmup is not None and not _WARMUP[0] <= self.warmup <= _WARMUP[-1]:
            raise InputError(f"--warmup is {self.warmup:,}. Give {_WARMUP[0]} to {_WARMUP[-1]:,} steps.")
        if self.sampler is not None:
            find_sampler(self.sampler)


class Fitting:
    """Iterate to get the fit as it grows. Another thread may take the `result()` at any moment."""

    def __init__(self, posterior: Posterior, settings: FitSettings, live: bool = False) -> None:
        self.posterior, self.settings, self._live = posterior, settings, live
        self.latest: Fit | None = None
        self.run: Run | None = None  # behind `latest`, on the walkers' own scale
        self.trail: tuple[Array, ...] = ()  # the latest steps of warm-up, if live
        self.stopped = False
        self.between_steps: Callable[[], None] = lambda: None
        self._budget = Budget(max(settings.budget, _OVERRUN * (settings.seconds or 0)))

    def __iter__(self) -> Iterator[Fit]:
        self._budget = Budget(self._budget.seconds)
        try:
            yield from self._fit()
        except OutOfTime:
            self.latest = _unstarted(self.posterior, self.settings, self._budget)
            yield self.latest

    def _fit(self) -> Iterator[Fit]:
        rng = np.random.default_rng(self.settings.seed)
        prepared = prepare(self.posterior, rng, lambda: self._budget.check())
        plan = Plan(prepared, self.settings.sampler, rng)
        while True:
            with suppress(ChangeOfPlan):
                return (yield from self._walk(prepared, plan, rng))

    def stop(self) -> None:
        """End the iteration at its next chance. The result is the draws reported before now."""
        self.stopped = True

    def result(self) -> Fit | None:
        """The finished fit; or the draws so far, judged as they stand; or None if there has been no step."""
        fit = self.latest
        if fit is None or self.run is None or fit.verdict:
            return fit
        exempt = self.posterior.exempt(fit.values)
        fit = replace(
            fit, diagnostics=diagnose(fit.values, fit.sample.ensemble).without(exempt), exempt=exempt
        )
        return replace(fit, verdict=verdict.doubted(fit, stopped=True))

    def _walk(self, prepared: Prepared, plan: Plan, rng: np.random.Generator) -> Iterator[Fit]:
        settings, posterior = self.settings, prepared.posterior
        self.trail = ()  # a new plan may have another number of walkers
        method, (starts, teams) = plan.method, plan.starts(settings.ess, settings.walkers)
        outputs = Outputs(replace(posterior, run=self.posterior.run), starts, settings.seed)
        notes = posterior.notes()
        notes += [prepared.gradient.note] if method.gradients and prepared.gradient.note else []

        def so_far(run: Run) -> Fit:
            sample, dials = outputs.of(run), len(posterior.names)
            exempt = posterior.exempt(sample.values if run.finished else sample.values[-16:])
            stage: Stage = "Warming up" if run.warming else "Scouting" if run.finished else "Walking"
            return Fit(
                title=posterior.title,
                sample=sample,
                dials=dials,
                diagnostics=(run.diagnostics or diagnose(sample.values[:0])).without(exempt),
                exempt=exempt,
                progress=Progress(stage, run.progress, run.steps, run.warmup, run.seconds),
                divergences=run.divergences,
                sampler=run.sampler,
                method=f"{method.title}, {plan.how}",
                goal=settings.ess,
                seed=settings.seed,
                notes=(*notes, *plan.notes, *run.notes, *(() if run.warming else prepared.guard.notes)),
            )

        runs = sampling(
            prepared.target,
            starts,
            rng,
            method,
            ess=settings.ess,
            seconds=settings.seconds,
            warmup=settings.warmup,
            budget=self._budget,
            watch=outputs.judged,
            supervise=partial(self._supervised, prepared, plan),
            live=self._live,
            room=MOST_VALUES * len(posterior.names) // outputs.width,
            teams=Teams(teams, settings.jobs or cores()),
        )
        for run in runs:
            fit = so_far(run)
            if self.stopped:
                return
            self.run, self.latest = run, fit
            yield fit
        try:
            fit = self._judge(fit, run, prepared, plan)
        except OutOfTime:
            fit = replace(fit, verdict=verdict.unchecked(), notes=(*fit.notes, self._budget.note))
        if not self.stopped:
            self.latest = self._concluded(fit)
            yield self.latest

    def _supervised(
        self, prepared: Prepared, plan: Plan, walk: Iterator[Step], warmup: int
    ) -> Iterator[Step]:
        """The same steps, each seen here: the driver only reports by the clock."""
        for number, step in enumerate(plan.watched(walk, warmup)):
            if number < warmup:
                prepared.guard.forget()  # the wild guesses of a warm-up overflow in any model
                if self._live:
                    self.trail = (*self.trail[-_TRAIL:], prepared.posterior.constrain(step.position))
            self.between_steps()
            yield step

    def _judge(self, fit: Fit, run: Run, prepared: Prepared, plan: Plan) -> Fit:
        fit = replace(fit, notes=(*fit.notes, *fit.not_finite()))
        if not run.converged:
            return replace(fit, verdict=verdict.doubted(fit, self._cause(fit, run, prepared, plan)))
        _check_last_draws(run, prepared)
        if cause := verdict.runaway(fit, run, prepared) or verdict.rounded_off(fit, run, prepared):
            return replace(fit, verdict=verdict.doubted(fit, cause))
        if not plan.method.gradients and (unsure := verdict.far_tail(prepared.posterior.free_names, run)):
            return replace(fit, verdict=unsure)
        if (hill := plan.other_hill(run)) is not None:
            return replace(fit, verdict=verdict.other_hill(prepared.posterior.show(hill), plan.automatic))
        if plan.hills:
            hills = shares(plan.hills, run, fit.values[..., : fit.dials], fit.names[: fit.dials])
            fit = replace(fit, hills=hills, notes=(*fit.notes, *sentences(hills)))
        return replace(fit, converged=True, verdict=(fit.agreement(f"the {fit.sample.walkers} walkers"),))

    def _cause(self, fit: Fit, run: Run, prepared: Prepared, plan: Plan) -> str:
        """What kept the walkers from converging: a fault in the model, if one is soon found."""
        self._budget = replace(self._budget, seconds=_GRACE * self._budget.seconds)
        with suppress(OutOfTime):
            if len(fit.values):
                _check_last_draws(run, prepared)
                if fault := verdict.runaway(fit, run, prepared) or verdict.rounded_off(fit, run, prepared):
                    return fault
            return advice(fit, run, prepared, plan.method, plan.automatic)
        return quicker(run, prepared, plan.method)

    def _concluded(self, fit: Fit) -> Fit:
        conclude = self.posterior.conclude
        if not (conclude and fit.converged):
            return fit
        self.latest = fit  # whatever becomes of the conclusion, the draws can be saved
        try:
            with blamed(self.posterior.path, conclude.__code__.co_firstlineno):
                return replace(fit, conclusion=str(conclude(fit.draws)))
        except InputError as mistake:
            error = ConclusionError(str(mistake))
            error.fit = fit
            raise error from mistake


def _check_last_draws(run: Run, prepared: Prepared) -> None:
    tolerance = SOLVING if prepared.effort.adapts else ROUNDING
    check_walker_axis(prepared.posterior, run.draws[-1, :WALKERS], tolerance)


def _unstarted(posterior: Posterior, settings: FitSettings, budget: Budget) -> Fit:
    dials = len(posterior.names)
    sample = Draws(tuple(posterior.dials), np.empty((0, 0, dials)))
    return Fit(
        title=posterior.title,
        sample=sample,
        dials=dials,
        diagnostics=diagnose(sample.values),
        exempt=np.zeros(dials, bool),
        progress=Progress(),
        sampler="none",
        method="No sampler yet",
        goal=settings.ess,
        seed=settings.seed,
        verdict=verdict.unstarted(),
        notes=(budget.note,),
    )
