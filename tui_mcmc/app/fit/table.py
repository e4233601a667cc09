"""The table of dials: its columns, and the orders of its rows."""

from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from tui_mcmc.app.rows import Column
from tui_mcmc.core.arrays import thinned
from tui_mcmc.draws.assessment import Assessment

FIGURES = ("mean", "sd", "95% from", "to")
ORDERS = ("worst first", "the model's order", "largest first", "fewest ESS first")


def ordered(fit: Assessment, order: int, query: str) -> list[int]:
    """The places of the names that hold `query`."""
    if ORDERS[order] == "worst first":
        places = fit.worst_first
    elif ORDERS[order] == "the model's order" or not len(fit.values):
        places = np.arange(len(fit.names))
    elif ORDERS[order] == "largest first":
        means = [found.mean for found in fit.estimates.values()] if fit.verdict else _rough_means(fit)
        places = np.argsort(np.negative(means), kind="stable")
    else:
        places = np.argsort(fit.diagnostics.ess_bulk, kind="stable")
    return [place for place in places.tolist() if query.casefold() in fit.names[place].casefold()]


@np.errstate(all="ignore")
def _rough_means(fit: Assessment) -> list[float]:
    return thinned(fit.values, 32).mean(axis=(0, 1)).tolist()


def columns(fit: Assessment, figures: int, width: int) -> list[Column]:
    """`figures` is the width of the widest number in view, since one cut short would mislead."""
    names = _name_width(fit.names)
    interval = [Column(heading, figures, "right") for heading in ("95% from", "to")]
    return [
        Column("dial", names),
        Column("mean", figures, "right"),
        Column("sd", figures, "right", spare=4),
        *(interval if width >= names + 3 * figures + 21 else []),  # both ends, or neither
        Column("footprints", 10, grow=1, spare=3),
        Column("ESS", 7, "right", spare=2),
        Column("R-hat", 7, "right", spare=1),
    ]


@lru_cache(1)
def _name_width(names: tuple[str, ...]) -> int:
    return min(max(4, *map(cell_len, names)), 24)
