"""A comparison written to a file, and read back without running anything."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from tui_mcmc.arena.comparison import FORMAT, VERSION, Comparison, ProblemResult
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable


class _SavedSampler(msgspec.Struct):
    name: str
    title: str
    batch: int
    runs: tuple[Record, ...]


class _SavedTruth(msgspec.Struct):
    basis: str
    error: float
    kurtosis: float


class _SavedTarget(msgspec.Struct):
    name: str
    title: str
    dial_names: tuple[str, ...]
    truth: _SavedTruth
    samplers: Annotated[list[_SavedSampler], msgspec.Meta(min_length=1)]


class _SavedArena(msgspec.Struct):
    """The part of version 1 that is read back."""

    settings: ArenaSettings
    remarks: tuple[str, ...]
    targets: Annotated[list[_SavedTarget], msgspec.Meta(min_length=1)]


def read_json(path: str) -> Any:
    try:
        return json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"{printable(path)}: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{printable(path)}: this is not JSON, or it is cut short. Save it again.") from None


def reopen(path: str) -> Comparison:
    """Only the runs are read. Every figure is worked out again from them."""
    saved, name = read_json(path), printable(path)
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError(f"{name}: this is not a saved arena. Give a file written by `mcmc-tui arena --out`.")
    if saved.get("version") != VERSION:
        version = printable(str(saved.get("version")))
        raise InputError(
            f"{name}: it has format version {version}, and this reads {VERSION}. Upgrade mcmc-tui."
        )
    try:
        arena = msgspec.convert(
            saved, _SavedArena, dec_hook=lambda _, listed: np.array(listed, float, ndmin=1)
        )
        problems = tuple(_problem(target, arena.settings) for target in arena.targets)
        for problem in problems:  # other damage shows now, and not on the screen
            problem.to_dict()
    except (ArithmeticError, LookupError, ValueError, msgspec.ValidationError) as error:
        cause = (
            str(error) if isinstance(error, msgspec.ValidationError) else "its figures do not fit together"
        )
        raise InputError(
            f"{name}: it is damaged: {printable(cause)}. Use another copy, or run it again."
        ) from None
    return Comparison(arena.settings, problems, arena.remarks)


def _problem(target: _SavedTarget, settings: ArenaSettings) -> ProblemResult:
    basis, error, kurtosis = msgspec.structs.astuple(target.truth)
    samplers = tuple(
        SamplerRuns(one.name, one.title, one.batch, error, kurtosis, one.runs, settings.allowance)
        for one in target.samplers
    )
    for run in (run for one in samplers for run in one.finished):
        if not run.errors.shape == run.square_errors.shape == run.dial_ess.shape == (len(target.dial_names),):
            raise msgspec.ValidationError(f"run {run.run} lacks an error or an ESS for each dial")
    return ProblemResult(target.name, target.title, target.dial_names, basis, error, samplers)
