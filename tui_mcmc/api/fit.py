"""The fit from end to end: a model and its data in, draws out."""

from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.api.threads import one_thread
from tui_mcmc.files.netcdf import Variable, check_netcdf, write_netcdf
from tui_mcmc.files.out import check_out, write_table
from tui_mcmc.models.definition import Model
from tui_mcmc.models.fitting import BUDGET, ESS, Fitting, Settings
from tui_mcmc.models.loading import load
from tui_mcmc.models.posterior import Posterior, numbered
from tui_mcmc.models.result import Fit
from tui_mcmc.sampling.catalogue import Sampler
from tui_mcmc.seed import DEFAULT_SEED


def fit(
    model: Model | str | Path,
    data: Any = None,
    *,
    sampler: str | Sampler | None = None,
    ess: float = ESS,
    seconds: float | None = None,
    budget: float = BUDGET,
    out: str | Path | None = None,
    seed: int = DEFAULT_SEED,
) -> Fit:
    """Fit a model, as `mcmc-tui fit` does; the options are the command's. Always look at `.converged`.

    `model` is a `@model` function, a path or an example's name. `data` is a path, a frame or a dict.
    """
    settings = Settings(sampler, ess, seconds, budget, seed)
    path = None if out is None else checked_out(out, model, data)
    with one_thread():
        result = deque(Fitting(read_model(model, data), settings), maxlen=1)[0]
    if path:
        save(result, path)
    return result


def read_model(model: Model | str | Path, data: Any = None) -> Posterior:
    if data is not None and not isinstance(data, Mapping):
        from tui_mcmc.files.columns import read_columns

        data = read_columns(data)
    return load(model, data)


def checked_out(out: str | Path, *inputs: Any) -> Path:
    sources = [source for source in inputs if isinstance(source, str | Path)]
    path = check_out(out, sources, formats=(".csv", ".tsv", ".parquet", ".nc"))
    if path.suffix.lower() == ".nc":
        check_netcdf(path)
    return path


def save(fit: Fit, path: Path) -> None:
    """A row for each draw of each chain, or ArviZ's groups. An ensemble's walkers are one chain."""
    steps, walkers = fit.values.shape[:2]
    chains, team = walkers // fit.run.team, fit.run.team

    def by_chain(array: Any) -> Any:
        """From (walkers, steps, ...)."""
        return array.reshape(chains, team * steps, *array.shape[2:])

    if path.suffix.lower() != ".nc":
        chain, draw = np.indices((chains, team * steps)).reshape(2, -1)
        table = dict(zip(fit.names, fit.values.T.reshape(len(fit.names), -1), strict=True))
        write_table(path, {_free("chain", fit): chain, _free("draw", fit): draw, **table})
        return
    posterior = {}
    for name, labels in fit.quantities:
        counted = labels is not None and labels == numbered(len(labels))
        axis = range(len(labels or ())) if counted else labels
        posterior[f"{name}_" if name in ("chain", "draw") else name] = Variable(
            by_chain(fit.chains[name]), axis
        )
    stats = {"lp": Variable(by_chain(fit.run.scores.T)), "diverging": Variable(by_chain(fit.run.diverged.T))}
    about = {"inference_library": "mcmc-tui", "seed": str(fit.seed), "verdict": " ".join(fit.verdict)}
    write_netcdf(path, {"posterior": posterior, "sample_stats": stats}, about)


def _free(name: str, fit: Fit) -> str:
    """A column name that no dial has."""
    return _free(f"_{name}", fit) if name in fit.names else name
