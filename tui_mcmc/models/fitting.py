"""Check a model, pick a sampler, and walk until the answer can be trusted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count
from tui_mcmc.models import verdict
from tui_mcmc.models.checks import ROUNDING, SOLVING, WALKERS, check_walker_axis
from tui_mcmc.models.choosing import Walled, WallWatch, usual_method, walkers_for
from tui_mcmc.models.hills import far_hill
from tui_mcmc.models.ledger import Ledger, beyond_judging
from tui_mcmc.models.posterior import Posterior
from tui_mcmc.models.preparing import Prepared, prepare
from tui_mcmc.models.result import Fit
from tui_mcmc.models.source import blamed
from tui_mcmc.sampling.catalogue import SAMPLERS, Method, Sampler, choose
from tui_mcmc.sampling.diagnostics import Diagnostics, diagnose
from tui_mcmc.sampling.driver import sampling
from tui_mcmc.sampling.footprints import MOST_VALUES
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.seed import DEFAULT_SEED

ESS, BUDGET = 1000, 120.0
_TRAIL = 48


@dataclass(frozen=True)
class Settings:
    """`seconds` fixes the length of the run. Otherwise it ends at `ess`, or when `budget` seconds are up."""

    sampler: str | Method | Sampler | None = None
    ess: float = ESS
    seconds: float | None = None
    budget: float = BUDGET
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        for name in ("ess", "seconds", "budget"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"--{name} is {value:g}. Give a number above zero.")
        if self.sampler is not None:
            choose(self.sampler)


class Fitting:
    """Iterate to get the fit as it grows. Another thread may take the `result()` at any moment."""

    def __init__(self, posterior: Posterior, settings: Settings, live: bool = False) -> None:
        self.posterior, self.settings, self._live = posterior, settings, live
        self.latest: Fit | None = None
        self.trail: tuple[Array, ...] = ()  # the latest steps of warm-up, if live
        self.stopped = False
        self.between_steps: Callable[[], None] = lambda: None

    def __iter__(self) -> Iterator[Fit]:
        rng = np.random.default_rng(self.settings.seed)
        prepared = prepare(self.posterior, rng)
        diagnose(np.zeros((0, 1, 1)))  # so that loading SciPy is not timed as walking
        asked = self.settings.sampler
        method = usual_method(prepared) if asked is None else choose(asked)
        how = prepared.gradient.how
        if asked is not None and method.gradients != bool(prepared.gradient.at):
            how = "unverified finite differences" if method.gradients else "no gradients"
        try:
            yield from self._walk(prepared, method, how, rng)
        except Walled:
            how = "no gradients, as the answer lies against an edge of the support"
            yield from self._walk(prepared, SAMPLERS["adaptive"], how, rng)

    def stop(self) -> None:
        """End the iteration at its next chance. The result is the draws reported before now."""
        self.stopped = True

    def result(self) -> Fit | None:
        """The finished fit; or the draws so far, judged as they stand; or None if there has been no step."""
        fit = self.latest
        if fit is None or fit.verdict:
            return fit
        exempt = beyond_judging(fit.values, fit.dials)
        fit = replace(fit, diagnostics=_without(diagnose(fit.values, fit.run.team), exempt), exempt=exempt)
        return replace(fit, verdict=verdict.doubted(fit, stopped=True))

    def _walk(self, prepared: Prepared, method: Method, how: str, rng: np.random.Generator) -> Iterator[Fit]:
        settings, posterior = self.settings, prepared.posterior
        starts = prepared.starts(walkers_for(method, prepared, prepared.starts(1, rng)[0]), rng)
        ledger = Ledger(posterior, starts, settings.seed)
        notes = [] if posterior.data is None else posterior.data.notes()
        notes += [prepared.gradient.note] if method.gradients and prepared.gradient.note else []

        def so_far(run: Run) -> Fit:
            values, dials = ledger.values(run.draws), len(posterior.names)
            exempt = beyond_judging(values if run.finished else values[-16:], dials)
            found = _without(run.diagnostics or diagnose(values[:0]), exempt)
            return Fit(
                title=posterior.title,
                quantities=ledger.quantities,
                names=ledger.names,
                dials=dials,
                values=values,
                diagnostics=found,
                exempt=exempt,
                run=run,
                method=f"{method.title}, {how}",
                goal=settings.ess,
                seed=settings.seed,
                notes=(*notes, *run.notes, *(() if run.warming else prepared.guard.notes)),
            )

        runs = sampling(
            prepared.target,
            starts,
            rng,
            self._supervised(method, prepared),
            ess=settings.ess,
            seconds=settings.seconds,
            patience=settings.budget,
            watch=ledger.judged,
            live=self._live,
            room=MOST_VALUES * len(posterior.names) // len(ledger.names),
        )
        for run in runs:
            fit = so_far(run)
            if self.stopped:
                return
            self.latest = fit
            yield fit
        fit = self._judge(fit, prepared, method, rng)
        if not self.stopped:
            self.latest = fit
            yield fit

    def _supervised(self, method: Method, prepared: Prepared) -> Method:
        """The same method, with every step seen here: the driver only reports by the clock."""
        walls = WallWatch() if method.gradients and self.settings.sampler is None else None

        @wraps(method.sampler)
        def sampler(*args: Any, **options: Any) -> Iterator[Step]:
            for number, step in enumerate(method.sampler(*args, **options)):
                if number < options.get("warmup", 0):
                    prepared.guard.forget()  # the wild guesses of a warm-up overflow in any model
                    if self._live:
                        self.trail = (*self.trail[-_TRAIL:], prepared.posterior.constrain(step.position))
                if walls:
                    walls(number, step)
                self.between_steps()
                yield step

        return replace(method, sampler=sampler)

    def _judge(self, fit: Fit, prepared: Prepared, method: Method, rng: np.random.Generator) -> Fit:
        posterior, draws = prepared.posterior, fit.run.draws
        fit = replace(fit, notes=(*fit.notes, *_not_finite(fit)))
        if len(draws):
            check_walker_axis(posterior, draws[-1, :WALKERS], SOLVING if prepared.effort.adapts else ROUNDING)
        if (loose := verdict.runaway(fit, prepared)) or not fit.run.converged:
            return replace(fit, verdict=verdict.doubted(fit, loose))
        if not method.gradients and (unsure := verdict.far_tail(fit)):
            return replace(fit, verdict=unsure)
        scouting = SAMPLERS["hmc" if method.gradients else "adaptive"]
        hill = None if prepared.effort.adapts else far_hill(prepared, scouting, draws, rng)
        if hill is not None:
            return replace(fit, verdict=verdict.other_hill(posterior.show(hill)))
        conclusion = None
        if posterior.conclude:
            with blamed(posterior.path, posterior.conclude.__code__.co_firstlineno):
                conclusion = str(posterior.conclude(fit.draws))
        return replace(fit, converged=True, verdict=verdict.trusted(fit), conclusion=conclusion)


def _without(found: Diagnostics, exempt: Mask) -> Diagnostics:
    rhat, bulk, tail, mcse = np.where(
        exempt, np.nan, [found.rhat, found.ess_bulk, found.ess_tail, found.mcse]
    )
    return Diagnostics(rhat, bulk, tail, mcse, found.stuck & ~exempt)


def _not_finite(fit: Fit) -> list[str]:
    places = [place for place in np.flatnonzero(fit.exempt) if not np.isfinite(fit.values[..., place]).all()]
    if not places:
        return []
    others = (
        f", as {'is' if len(places) == 2 else 'are'} {count(len(places) - 1, 'other')}" if places[1:] else ""
    )
    return [f"{fit.names[places[0]]} is infinite or NaN in some draws{others}, so it has no mean."]
