"""Draws written out, in the format that a file's ending names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import Destination, write_table
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.formats.arviz import need_netcdf, write_netcdf


def draws_destination(names: Sequence[str | Path], *inputs: Any) -> Destination:
    sources = [source for source in inputs if isinstance(source, str | Path)]
    out = Destination(names, sources, formats=(".csv", ".tsv", ".parquet", ".nc"))
    for path in out.paths:
        if path.suffix.lower() == ".nc":
            need_netcdf(f"{printable(str(out.shown(path)))}: netCDF")
    return out


def write_draws(path: Path, draws: Draws, attributes: Mapping[str, str]) -> None:
    """ArviZ's groups, or a table with a row for each draw."""
    if path.suffix.lower() == ".nc":
        write_netcdf(path, draws, attributes)
        return
    chain, draw = np.indices((draws.walkers, len(draws))).reshape(2, -1)
    table = dict(zip(draws.names, draws.values.T.reshape(len(draws.names), -1), strict=True))
    write_table(path, {_free("chain", draws): chain, _free("draw", draws): draw, **table})


def _free(name: str, draws: Draws) -> str:
    """A column name that no dial has."""
    return _free(f"_{name}", draws) if name in draws.names else name
