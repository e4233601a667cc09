"""Draws written out, in the format that a file's ending names."""

from typing import Any

import numpy as np

from tui_mcmc.draws.draws import Draws

DRAWS = (".csv", ".tsv", ".parquet", ".nc")


def draws_table(draws: Draws) -> dict[str, Any]:
    """A row for each draw. A Stan program's `log_lik` has its columns, as it does in CmdStan's files."""
    chain, draw = np.indices((draws.walkers, len(draws))).reshape(2, -1)
    table = _columns(draws)
    if (pointwise := draws.groups.get("log_likelihood")) and set(pointwise.by_walker) == {"log_lik"}:
        table |= _columns(pointwise)
    return {_free("chain", draws): chain, _free("draw", draws): draw, **table}


def _columns(draws: Draws) -> dict[str, Any]:
    return dict(zip(draws.names, draws.values.T.reshape(len(draws.names), -1), strict=True))


def _free(name: str, draws: Draws) -> str:
    """A column name that no dial has."""
    return _free(f"_{name}", draws) if name in draws.names else name
