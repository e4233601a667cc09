"""The answer to a Prometheus range query, as a long table: a row for each series and time."""

from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.tables.table import Table


def from_prometheus(name: str, answer: dict[str, Any]) -> Table | None:
    """None if it is no such answer. It may be the whole, or the `data` inside it."""
    if answer.get("status") == "error" and "errorType" in answer:
        raise InputError(f"{name}: Prometheus refused the query ({printable(str(answer.get('error')))}).")
    data = answer.get("data", answer)
    if not isinstance(data, dict) or not {"resultType", "result"} <= set(data):
        return None
    if data["resultType"] != "matrix":
        raise InputError(f"{name}: it holds one moment, not a range. Ask Prometheus' /api/v1/query_range.")
    if not data["result"]:
        raise InputError(f"{name}: the query matched no series. Check its labels and its times.")
    try:
        names = [_selector(series["metric"]) for series in data["result"]]
        samples = [np.array(series["values"], float).reshape(-1, 2) for series in data["result"]]
        seconds, values = np.concatenate(samples).T
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(
            f"{name}: a series has no times with numbers. For a histogram, ask for a histogram_quantile."
        ) from None
    columns = {
        "time": pl.Series((np.round(seconds * 1e3) * 1e3).astype("M8[us]")),
        "series": pl.Series(names).gather(np.repeat(np.arange(len(names)), list(map(len, samples)))),
        "value": pl.Series(values),
    }
    notes = tuple(f"Prometheus warned: {warning}" for warning in answer.get("warnings") or ())
    return Table(name, pl.DataFrame(columns).to_dict(), unit="sample", notes=notes, keys=("series",))


def _selector(labels: dict[str, Any]) -> str:
    """As Prometheus writes it, with every label, so that a name does not depend on what else was returned."""
    pairs = ", ".join(f'{key}="{value}"' for key, value in sorted(labels.items()) if key != "__name__")
    return f"{labels.get('__name__', '')}{f'{{{pairs}}}' if pairs else ''}" or "value"
