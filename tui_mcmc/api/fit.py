"""The fit from end to end: a model and its data in, draws out."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tui_mcmc.api.threads import one_thread
from tui_mcmc.api.waiting import see_through
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.job import Job
from tui_mcmc.core.out import Destination, Out
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.models.criticism.inquiry import Asked, Inquiry
from tui_mcmc.models.criticism.ranking import Match, Ranking, matched
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.fitting.stages import BUDGET, ESS, FitSettings, Fitting
from tui_mcmc.models.language.definition import Model
from tui_mcmc.models.language.loading import load, load_log_prob
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.stan.posterior import is_stan, load_stan
from tui_mcmc.sampling.catalogue import Sampler
from tui_mcmc.tables.named import is_path

Source = Model | str | Path | Callable[..., Any]

# A model in pure Python keeps the interpreter for this long each time a screen lets go of it.
_SWITCH_SECONDS = 1e-4


def fit(
    model: Source | Sequence[Source],
    data: Any = None,
    *,
    prior: bool = False,
    loo: bool = False,
    predict: Any = None,
    start: Any = None,
    args: Sequence[Any] | None = None,
    names: Sequence[str] | None = None,
    sampler: str | Sampler | None = None,
    ess: float = ESS,
    seconds: float | None = None,
    budget: float = BUDGET,
    walkers: int | None = None,
    warmup: int | None = None,
    jobs: int = 0,
    out: Out = None,
    seed: int = DEFAULT_SEED,
) -> Any:
    """Fit a model, as `mcmc-tui fit` does; the options are the command's. Always look at `.converged`.

    `model` is a `@model` function, a path or an example's name. `data` is a path, a frame or a dict.
    A Stan program is a path that ends in .stan, and its data a JSON file or a dict.
    Or `model` is a `log_prob(theta, *args)`, with a `start` and perhaps the dials' `names`.
    It gives a `Fit`; a list of models is compared by LOO, and gives a `Ranking`.
    """
    settings = FitSettings(sampler, ess, seconds, budget, seed, walkers, warmup, jobs)
    models = list(model) if isinstance(model, list | tuple) else [model]
    emcee = {"start": start, "args": args, "names": names}
    with one_thread():
        job: Job[Any] = fit_job(models, data, settings, out, prior, loo, predict, False, **emcee)
        return see_through(job)


def fit_job(
    models: Sequence[Any],
    data: Any,
    settings: FitSettings,
    out: Out,
    prior: bool,
    loo: bool,
    predict: Any,
    live: bool,
    **emcee: Any,
) -> "FitJob | RankingJob":
    if not models:
        raise InputError("There is no model to fit.")
    several = len(models) > 1
    destination = Destination(out, [*models, data, predict], Ranking.DATA if several else Fit.DATA)
    asked = Asked(prior, loo or several, _columns(predict))
    if several and not any(map(is_stan, models)):
        data = _columns(data)  # once, since it may be a pipe
    fittings = [Fitting(read_model(each, data, settings.seed, **emcee), settings, live) for each in models]
    if not several:
        return FitJob(fittings[0], destination, asked)
    names = _names(models, [each.posterior.title for each in fittings])
    return RankingJob(
        {name: Inquiry(each, asked) for name, each in zip(names, fittings, strict=True)}, destination
    )


def _names(models: Sequence[Any], titles: Sequence[str]) -> list[str]:
    """The models' own, or else their files', if those tell them apart."""
    paths = [Path(each) if is_path(each) else Path(title) for each, title in zip(models, titles, strict=True)]
    numbered = [f"{title} {number}" for number, title in enumerate(titles, 1)]
    choices = [list(titles), [path.stem for path in paths], list(map(str, paths)), numbered]
    return next(names for names in choices if len(set(names)) == len(names))


class FitJob(Job[Fit]):
    UNIT, USUAL_FILES, PATIENCE = "draw", ("draws.csv",), 0.3

    def __init__(self, fitting: Fitting, out: Destination | None = None, asked: Asked | None = None) -> None:
        super().__init__(out)
        self.fitting, self.asked = fitting, asked or Asked()
        self._inquiry = Inquiry(fitting, self.asked)
        fitting.between_steps = self._rest

    def _steps(self) -> Iterator[Fit]:
        usual = sys.getswitchinterval()
        if self.in_background:
            sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield from (fit for fit in self._inquiry if not fit.verdict)  # the last is for `_so_far`
        finally:
            sys.setswitchinterval(usual)

    def _so_far(self) -> Fit | None:
        if (fit := self._inquiry.result()) and self.in_background:
            _ = fit.estimates  # worked out here, so that the screen need not
        return fit

    def _size(self, result: Fit) -> int:
        return result.sample.size

    def _is_whole(self, result: Fit) -> bool:
        return result is (self._inquiry.latest or self.fitting.latest)

    def progress(self) -> tuple[str, float]:
        if (fit := self.look()) is None:
            return "Checking", 0
        return fit.progress.stage, fit.progress.share

    def stop(self) -> None:
        self.fitting.stop()
        super().stop()


class RankingJob(Job[Ranking]):
    UNIT, USUAL_FILES = "model", ("models.csv",)

    def __init__(self, inquiries: Mapping[str, Inquiry], out: Destination) -> None:
        super().__init__(out)
        self._inquiries, self._matches = inquiries, dict[str, Match]()
        self._doing = "Checking", 0.0

    def _steps(self) -> Iterator[None]:
        for inquiry in self._inquiries.values():
            inquiry.prepare()
        anatomies = {name: inquiry.anatomy for name, inquiry in self._inquiries.items() if inquiry.anatomy}
        self._matches = matched({name: each.observations for name, each in anatomies.items()})
        for done, inquiry in enumerate(self._inquiries.values()):
            for fit in inquiry:
                share = 0 if fit.progress.stage == "Warming up" else fit.progress.share
                self._doing = f"Fitting model {done + 1}", (done + share) / len(self._inquiries)
                yield

    def _so_far(self) -> Ranking | None:
        fits = {name: inquiry.latest for name, inquiry in self._inquiries.items() if inquiry.latest}
        return Ranking(fits, self._matches) if fits else None

    def _size(self, result: Ranking) -> int:
        return len(result.comparison)

    def _is_whole(self, result: Ranking) -> bool:
        return len(result.fits) == len(self._inquiries)

    def progress(self) -> tuple[str, float]:
        return self._doing

    def stop(self) -> None:
        for inquiry in self._inquiries.values():
            inquiry.fitting.stop()
        super().stop()


def _columns(table: Any) -> Mapping[str, Any] | None:
    if table is None or isinstance(table, Mapping):
        return table
    from tui_mcmc.tables.layouts.columns import read_columns

    return read_columns(table)


def read_model(model: Source, data: Any = None, seed: int = DEFAULT_SEED, **emcee: Any) -> Posterior:
    if not is_stan(model):
        data = _columns(data)
    if callable(model):
        return load_log_prob(model, data, **emcee)
    if given := [name for name, value in emcee.items() if value is not None]:
        raise InputError(f"{given[0]}= goes with a log_prob function. A model or a file gives its own.")
    return load_stan(str(model), data, seed) if is_stan(model) else load(model, data)
