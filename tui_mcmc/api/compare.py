"""The arena from end to end: targets and samplers in, a comparison out."""

import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tui_mcmc.api.threads import one_thread
from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.arena.running.contest import Contest
from tui_mcmc.arena.saved import reopen, save
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable
from tui_mcmc.files.out import check_out
from tui_mcmc.workers import Workers


def compare(
    targets: Any = (),
    samplers: Any = (),
    *,
    reference: str | Path | None = None,
    data: str | Path | None = None,
    out: Any = (),
    jobs: int = 1,
    cluster: str | None = None,
    **options: float | None,
) -> Comparison:
    """Compare samplers, as `mcmc-tui arena` does. Ctrl-C returns the runs that had finished.

    A target is a name, a path, a `@model` function or a `Ground`. A sampler is a name or a generator.
    The options are the command's: dials, runs, chains, draws, evals, seconds, warmup, batch,
    gradient_cost and seed.
    """
    targets, samplers = listed(targets), listed(samplers)
    reference, data = (None if path is None else os.fspath(path) for path in (reference, data))
    paths = checked_outs(listed(out), targets, reference, data)
    if saved := saved_among(targets, samplers, reference, data, *options.values()):
        keep(saved, paths)
        return saved
    if jobs != 1 and cluster is None:
        _check_portable([*targets, *samplers])
    contest = Contest(targets, samplers, ArenaSettings.given(**options), reference, data)
    try:
        with suppress(KeyboardInterrupt), one_thread(), Workers(jobs, cluster) as workers:
            for _ in contest.run(workers):
                pass
    finally:
        keep(contest.result, paths)
    return contest.result


def listed(given: Any) -> list[Any]:
    """One thing or several, with paths as text."""
    things = [] if given is None else given if isinstance(given, list | tuple) else [given]
    return [os.fspath(thing) if isinstance(thing, os.PathLike) else thing for thing in things]


def checked_outs(outs: Sequence[str], targets: Sequence[Any], *inputs: str | None) -> list[Path]:
    sources = [source for source in (*targets, *inputs) if isinstance(source, str)]
    return [check_out(out, sources) for out in outs]


def saved_among(targets: Sequence[Any], *options: Any) -> Comparison | None:
    """The saved comparison that `targets` names, if it names one."""
    saved = [target for target in targets if isinstance(target, str) and target.lower().endswith(".json")]
    if saved and (len(targets) > 1 or any(option not in (None, []) for option in options)):
        raise InputError(
            f"{printable(saved[0])}: a saved arena is reopened as it is. Give no other target or setting."
        )
    return reopen(saved[0]) if saved else None


def keep(result: Comparison, paths: Sequence[Path]) -> list[Path]:
    """Save the runs, and say where. With none, an earlier file is better left alone."""
    for path in paths if result.done else ():
        save(result, path)
    return list(paths) if result.done else []


def _check_portable(things: Sequence[Any]) -> None:
    for thing in things:
        try:
            pickle.dumps(thing)
        except (pickle.PicklingError, AttributeError, TypeError):
            name = getattr(thing, "__name__", type(thing).__name__)
            raise InputError(
                f"{name}: it cannot be sent to other processes. Give it as a file's path, or use jobs=1."
            ) from None
