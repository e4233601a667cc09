"""The truth for a user's model: a reference that they give, or a long run. Each has an error of its own."""

import os
from collections import deque
from collections.abc import Collection, Sequence
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tui_mcmc.arena.problems.problem import Problem
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.diagnostics import diagnose, ess_mean, rhat_text
from tui_mcmc.draws.findings import MOST_DIVERGENT
from tui_mcmc.draws.quantities import Quantity, gather, numbered
from tui_mcmc.sampling.targets.grounds import Truth
from tui_mcmc.tables.named import TableFile

LONG_RUN_ESS = 50_000
_APART = 1.1  # an R-hat at which a reference is plainly wrong; short of it, its own error is shown


class Reference(NamedTuple):
    truth: Truth
    basis: str
    error: float = 0.0  # the RMSE of its own means, in sds: no smaller error can be told from none


class _DialSummary(msgspec.Struct):
    mean: float | None
    sd: float | None
    mcse: float | None = None


def reference_files(given: Sequence[str]) -> list[str]:
    """A pattern, such as output_*.csv, stands for the files that match it."""
    return [
        TableFile.of(each).at(path)
        for each in given
        for path in (not os.path.exists(each) and sorted(glob(os.path.expanduser(each)))) or [each]
    ]


def reference_for(problem: Problem, paths: Sequence[str], seed: int) -> Reference:
    """`paths` are one summary, or the files of one run."""
    if problem.truth is not None:
        return Reference(problem.truth, problem.basis)
    if not paths:
        return _long_run(problem, seed)
    summaries = [path for path in paths if path.lower().endswith(".json")]
    if summaries and paths[1:]:
        raise InputError(f"{printable(summaries[0])}: a summary is a whole reference. Give it alone.")
    found = _from_summary(paths[0], problem.names) if summaries else _from_draws(paths, problem.names)
    if not (np.isfinite([*found.truth.mean, found.error]).all() and (found.truth.second > 0).all()):
        raise InputError(
            f"{printable(paths[0])}: a dial is constant, or has blanks or too few draws. "
            "Give a full reference."
        )
    return found


def _long_run(problem: Problem, seed: int) -> Reference:
    from tui_mcmc.models.fitting.stages import FitSettings, Fitting

    fitting = Fitting(problem.posterior, FitSettings(ess=LONG_RUN_ESS, seed=seed))
    fit, run = deque(fitting, maxlen=1)[0], fitting.run
    # A slow model may run out of time short of so large an ESS, and still be good enough to judge by.
    short = (
        run
        and not (run.converged or run.too_divergent)
        and (fit.diagnostics.passes(1000) | fit.exempt)[: fit.dials].all()
    )
    if not (fit.converged or short):
        raise InputError(
            f"{printable(problem.name)}: the long run that was to be its truth did not converge, so no error "
            "could be trusted. `mcmc-tui fit` says why; or give --reference FILE."
        )
    judged = fit.values[..., : fit.dials].compress(~problem.posterior.fixed, axis=-1)
    return _of_draws(judged, f"a long run of {fit.sampler}", fit.sample.ensemble)


def _of_draws(draws: Array, basis: str, ensemble: int = 1) -> Reference:
    error = float(np.sqrt(np.mean(1 / ess_mean(draws, ensemble))))
    return Reference(Truth.of_points(draws.reshape(-1, draws.shape[2])), basis, error)


def _from_draws(paths: Sequence[str], names: Sequence[str]) -> Reference:
    from tui_mcmc.draws.following import Following

    sample = Following(paths).aligned().sample
    places = {name: place for place, name in enumerate(sample.names)}
    wanted = _as_the_file_has_them(names, sample.names)
    draws = sample.values[..., [places[name] for name in _matched(paths[0], wanted, places)]]
    diverged = np.count_nonzero(sample.stats.get("diverging", 0))
    if diverged > MOST_DIVERGENT * sample.size:
        raise _unsound(paths[0], f"{diverged:,} of its {sample.size:,} steps diverged")
    if sample.walkers > 1 and (rhat := diagnose(draws, sample.ensemble).worst_rhat) > _APART:
        raise _unsound(paths[0], f"its chains disagree (R-hat {rhat_text(rhat)})")
    files = Path(paths[0]).name + (f" and {count(len(paths) - 1, 'other file')}" if paths[1:] else "")
    return _of_draws(draws, f"the {sample.size:,} draws in {files}", sample.ensemble)


def _unsound(path: str, why: str) -> InputError:
    return InputError(
        f"{printable(path)}: {why}, so it cannot stand as the truth. "
        "Give a run that converged, or leave out --reference for a long run of our own."
    )


def _as_the_file_has_them(names: Sequence[str], held: Sequence[str]) -> Sequence[str]:
    """Stan counts from 1. emcee has no names, so its dials go by their order."""
    known = set(held)
    if known.isdisjoint(names) and list(held) == Quantity("theta", numbered(len(names))).names:
        return held
    found: dict[str, str] = {}
    for quantity in gather(names)[0]:
        if quantity.labels == numbered(*quantity.shape) and quantity.names[0] not in known:
            from_one = tuple(",".join(str(i + 1) for i in index) for index in np.ndindex(quantity.shape))
            if known.issuperset(shifted := Quantity(quantity.name, from_one).names):
                found |= zip(quantity.names, shifted, strict=True)
    return [found.get(name, name) for name in names]


def _from_summary(path: str, names: Sequence[str]) -> Reference:
    """What `fit --json` prints. With no fourth moments, the squares are scaled as a normal's are."""
    from tui_mcmc.arena.saved import read_json

    document = read_json(path)
    try:
        outer = msgspec.convert(document, dict[str, Any])
        dials = msgspec.convert(outer.get("dials", outer), dict[str, Any])
        rows = [msgspec.convert(dials[name], _DialSummary) for name in _matched(path, names, dials)]
    except msgspec.ValidationError:
        raise InputError(
            f'{printable(path)}: it is no summary. Write {{"mu": {{"mean": 1.5, "sd": 0.2}}, ...}}.'
        ) from None
    if outer.get("converged") is False:
        raise _unsound(path, "its fit did not converge")
    mean, sd, mcse = np.array([(row.mean, row.sd, row.mcse or 0) for row in rows], float).T
    with np.errstate(all="ignore"):
        error = float(np.sqrt(np.mean((mcse / sd) ** 2)))
    return Reference(Truth(mean, sd**2, 3 * sd**4), f"the means and sds in {Path(path).name}", error)


def _matched(path: str, names: Sequence[str], held: Collection[str]) -> Sequence[str]:
    if missing := [name for name in names if name not in held]:
        raise InputError(
            f'{printable(path)}: it has no "{printable(missing[0])}". '
            "It needs every dial of the model, named as `mcmc-tui fit --out` names them."
        )
    return names
