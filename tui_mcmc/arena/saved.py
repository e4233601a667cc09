"""A comparison written to a file, and read back without running anything."""

import json
from pathlib import Path
from typing import Any

from tui_mcmc.arena.comparison import FORMAT, VERSION, Comparison, ProblemResult
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable
from tui_mcmc.files.out import write_json, write_table


def save(comparison: Comparison, path: Path) -> None:
    """Everything as JSON, or a row for each run as a table."""
    if path.suffix.lower() == ".json":
        write_json(path, comparison.to_dict())
    else:
        write_table(path, comparison.table())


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
        problems = tuple(map(_problem, saved["targets"]))
        comparison = Comparison(
            ArenaSettings(**saved["settings"]), problems, tuple(map(str, saved["remarks"]))
        )
        comparison.to_dict()["targets"][0]  # damage shows now, and not on the screen
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "its figures do not fit together"
        raise InputError(
            f"{name}: it is damaged: {printable(cause)}. Use another copy, or run it again."
        ) from None
    return comparison


def _problem(saved: dict[str, Any]) -> ProblemResult:
    error = float(saved["truth"]["error"])
    samplers = tuple(
        SamplerRuns(
            str(one["name"]),
            str(one["title"]),
            int(one["batch"]),
            error,
            float(saved["truth"]["kurtosis"]),
            tuple(map(Record.from_dict, one["runs"])),
        )
        for one in saved["samplers"]
    )
    dials = tuple(map(str, saved["dial_names"]))
    return ProblemResult(
        str(saved["name"]), str(saved["title"]), dials, str(saved["truth"]["basis"]), error, samplers
    )
