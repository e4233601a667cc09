"""Draws written out, in the format that a file's ending names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.out import Destination
from tui_mcmc.draws.draws import Draws

DRAWS = (".csv", ".tsv", ".parquet", ".nc")


def draws_destination(names: Sequence[str | Path], *inputs: Any) -> Destination:
    sources = [source for source in inputs if isinstance(source, str | Path)]
    return Destination(names, sources, DRAWS)


def draws_table(draws: Draws) -> dict[str, Any]:
    """A row for each draw."""
    chain, draw = np.indices((draws.walkers, len(draws))).reshape(2, -1)
    table = dict(zip(draws.names, draws.values.T.reshape(len(draws.names), -1), strict=True))
    return {_free("chain", draws): chain, _free("draw", draws): draw, **table}


def _free(name: str, draws: Draws) -> str:
    """A column name that no dial has."""
    return _free(f"_{name}", draws) if name in draws.names else name
