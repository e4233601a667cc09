"""From what the user named to a reader for each file. A format is told by content, not by name."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.formats import hdf5
from tui_mcmc.draws.formats.cmdstan import StanCsv, is_stan_csv
from tui_mcmc.draws.formats.getdist import WeightedChain, chain_files, is_weighted
from tui_mcmc.draws.formats.inference_data import InferenceData, is_zarr
from tui_mcmc.draws.formats.lines import Lines
from tui_mcmc.draws.formats.source import Source
from tui_mcmc.draws.formats.table import AnyTable, PlainCsv, is_plain_csv
from tui_mcmc.tables import limits
from tui_mcmc.tables.named import TableFile, is_path


def files_named(given: Sequence[Any], spool: Callable[[], Path]) -> list[Any]:
    """Each file once. The root of a Cobaya or GetDist run stands for its chains.

    A pipe is copied to its end into the folder `spool`, since a format is told by looking ahead.
    """
    found: list[Any] = []
    for each in given:
        if not is_path(each):
            found.append(each)
            continue
        path = Path(os.path.expanduser(each))
        if str(each) == "-" or path.is_fifo():
            path = _spooled(path, spool())
        if not (paths := [path] if path.exists() else chain_files(path)):
            raise InputError(f"{printable(str(each))}: there is no such file. Check the path.")
        for path in paths:
            if any(is_path(other) and path.samefile(other) for other in found):
                raise InputError(f"{printable(str(path))}: it is named twice. Name each chain once.")
            found.append(TableFile.of(each).at(path))
    return found


def _spooled(pipe: Path, folder: Path) -> Path:
    is_stdin = str(pipe) == "-"
    if is_stdin and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("standard input: nothing is piped in. Pipe the draws in, or name a file.")
    path = folder / ("standard input" if is_stdin else f"pipe {pipe.name}")
    with nullcontext(sys.stdin.buffer) if is_stdin else pipe.open("rb") as stream, path.open("wb") as copy:
        while piece := stream.read(2**22):
            copy.write(piece)
            limits.check_size(path.name, copy.tell())
    return path


def open_source(file: Any, growing: bool) -> Source:
    """`growing` says that a last line with no end is still being written."""
    if not isinstance(file, TableFile) or file.sheet or file.encoding:
        return AnyTable(file)
    path = Path(file)
    if path.is_dir():
        if is_zarr(path):
            return InferenceData(path)
        raise InputError(f"{printable(file)}: this is a folder, and no Zarr store. Name the files in it.")
    if not path.is_file():
        raise InputError(f"{printable(file)}: it is neither a file nor a pipe. Name a file.")
    lines = Lines(path)
    start = lines.start()
    if start.startswith(hdf5.SIGNATURE):
        groups = hdf5.look_into(path, hdf5.emcee_groups)
        return hdf5.EmceeChains(path, groups) if groups else InferenceData(path)
    if is_stan_csv(start):
        return StanCsv(path, lines)
    if is_weighted(path, start):
        return WeightedChain(path, lines)
    if is_plain_csv(start) and (growing or lines.are_bare_numbers()):
        return PlainCsv(path, lines)
    return AnyTable(file)
