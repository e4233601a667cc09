"""The fit from end to end: a model and its data in, draws out."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tui_mcmc.api.threads import one_thread
from tui_mcmc.api.waiting import see_through
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.job import Job
from tui_mcmc.core.out import Destination
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.draws.formats.writing import draws_destination
from tui_mcmc.models.fitting.result import Fit
from tui_mcmc.models.fitting.stages import BUDGET, ESS, Fitting, Settings
from tui_mcmc.models.language.definition import Model
from tui_mcmc.models.language.loading import load, load_log_prob
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.stan.posterior import is_stan, load_stan
from tui_mcmc.sampling.catalogue import Sampler

# A model in pure Python keeps the interpreter for this long each time a screen lets go of it.
_SWITCH_SECONDS = 1e-4


def fit(
    model: Model | str | Path | Callable[..., Any],
    data: Any = None,
    *,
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
    out: str | Path | None = None,
    seed: int = DEFAULT_SEED,
) -> Fit:
    """Fit a model, as `mcmc-tui fit` does; the options are the command's. Always look at `.converged`.

    `model` is a `@model` function, a path or an example's name. `data` is a path, a frame or a dict.
    A Stan program is a path that ends in .stan, and its data a JSON file or a dict.
    Or `model` is a `log_prob(theta, *args)`, with a `start` and perhaps the dials' `names`.
    """
    settings = Settings(sampler, ess, seconds, budget, seed, walkers, warmup, jobs)
    destination = draws_destination([] if out is None else [out], model, data)
    with one_thread():
        posterior = read_model(model, data, seed, start=start, args=args, names=names)
        return see_through(FitJob(Fitting(posterior, settings), destination))


class FitJob(Job[Fit]):
    UNIT, USUAL_FILES, PATIENCE = "draw", ("draws.csv",), 0.3

    def __init__(self, fitting: Fitting, out: Destination | None = None) -> None:
        super().__init__(out)
        self.fitting = fitting
        fitting.between_steps = self._rest

    def _steps(self) -> Iterator[Fit]:
        usual = sys.getswitchinterval()
        if self.in_background:
            sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield from (fit for fit in self.fitting if not fit.verdict)  # the last is for `_so_far`
        finally:
            sys.setswitchinterval(usual)

    def _so_far(self) -> Fit | None:
        if (fit := self.fitting.result()) and self.in_background:
            _ = fit.estimates  # worked out here, so that the screen need not
        return fit

    def _size(self, result: Fit) -> int:
        return result.sample.size

    def _is_whole(self, result: Fit) -> bool:
        return result is self.fitting.latest

    def progress(self) -> tuple[str, float]:
        if (fit := self.look()) is None:
            return "Checking", 0
        return fit.progress.stage, fit.progress.share

    def stop(self) -> None:
        self.fitting.stop()
        super().stop()


def read_model(
    model: Model | str | Path | Callable[..., Any], data: Any = None, seed: int = DEFAULT_SEED, **emcee: Any
) -> Posterior:
    if data is not None and not isinstance(data, Mapping) and not is_stan(model):
        from tui_mcmc.tables.layouts.columns import read_columns

        data = read_columns(data)
    if callable(model):
        return load_log_prob(model, data, **emcee)
    if given := [name for name, value in emcee.items() if value is not None]:
        raise InputError(f"{given[0]}= goes with a log_prob function. A model or a file gives its own.")
    return load_stan(str(model), data, seed) if is_stan(model) else load(model, data)
