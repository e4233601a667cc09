"""Draws as the netCDF file that ArviZ opens."""

import io
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import atomic


class Variable(NamedTuple):
    values: Any  # (chain, draw), or (chain, draw, labels)
    labels: Sequence[Any] | None = None


def check_netcdf(path: Path) -> None:
    if not (find_spec("h5netcdf") and find_spec("h5py")):
        raise InputError(
            f"{printable(str(path))}: netCDF needs an extra. Install h5netcdf and h5py, or write .parquet."
        )


def write_netcdf(path: Path, groups: Mapping[str, Mapping[str, Variable]], about: Mapping[str, Any]) -> None:
    import h5netcdf
    import h5py

    def add_axis(group: Any, name: str, labels: Sequence[Any]) -> None:
        group.dimensions[name] = len(labels)
        kind = h5py.string_dtype() if len(labels) and isinstance(labels[0], str) else np.int64
        group.create_variable(name, (name,), kind, data=np.array(labels, kind))

    with h5netcdf.File(content := io.BytesIO(), "w") as file:
        for title, variables in groups.items():
            group = file.create_group(title)
            group.attrs.update(about)
            chains, draws = next(iter(variables.values())).values.shape[:2]
            add_axis(group, "chain", range(chains))
            add_axis(group, "draw", range(draws))
            for name, (values, labels) in variables.items():
                name = name.replace("/", "∕")  # a slash would begin a group
                axes = ("chain", "draw") if labels is None else ("chain", "draw", f"{name}_dim_0")
                if labels is not None:
                    add_axis(group, axes[-1], labels)
                flags = values.dtype == bool
                variable = group.create_variable(name, axes, data=values.astype(np.int8) if flags else values)
                if flags:
                    variable.attrs["dtype"] = "bool"  # how xarray marks them, since netCDF has no such type
    with atomic(path) as written:
        written.write(content.getbuffer())
