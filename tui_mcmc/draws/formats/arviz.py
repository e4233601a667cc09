"""ArviZ's groups of labelled arrays, in memory and as netCDF."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.extras import need
from tui_mcmc.core.out import atomic
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.quantities import Quantity

OUR_LIBRARY = "mcmc-tui"


def to_tree(draws: Draws, attributes: Mapping[str, str]) -> Any:
    """Each walker is a chain, as it is for our own R-hat."""
    need("ArviZ's layout", "netcdf")
    from arviz_base import dict_to_dataset
    from xarray import DataTree

    attributes = {"inference_library": OUR_LIBRARY, "ensemble": str(draws.ensemble), **attributes}

    def dataset(arrays: Mapping[Quantity, Any], along: list[str]) -> Any:
        """A dimension that is named like a variable, or that has other labels elsewhere, is renamed."""
        named = {_legal(quantity.name): quantity for quantity in arrays}
        coords: dict[Any, Any] = {}
        dims: dict[Any, Any] = {name: [] for name in named}
        for name, quantity in named.items():
            for place, (dim, labels) in enumerate(quantity.coordinates.items()):
                clash = _legal(dim) in named or coords.get(_legal(dim), labels) != labels
                dims[name].append(f"{name}_dim_{place}" if clash else _legal(dim))
                coords[dims[name][-1]] = labels
        data = {name: arrays[quantity] for name, quantity in named.items()}
        return dict_to_dataset(
            data, attrs=attributes, coords=coords, dims=dims, sample_dims=along, check_conventions=False
        )

    drawn = {
        group: {quantity: each[quantity.name] for quantity in each.quantities}
        for group, each in {"posterior": draws, **draws.groups}.items()
    }
    drawn["sample_stats"] = {Quantity(name): stat.T for name, stat in draws.stats.items()}
    groups = {group: dataset(arrays, ["chain", "draw"]) for group, arrays in drawn.items() if arrays}
    if observed := {q: np.reshape(values, q.shape) for q, values in draws.observed.items()}:
        groups["observed_data"] = dataset(observed, [])
    return DataTree.from_dict(groups)


def write_netcdf(path: Path, draws: Draws, attributes: Mapping[str, str]) -> None:
    content = to_tree(draws, attributes).to_netcdf(engine="h5netcdf")
    with atomic(path) as file:
        file.write(content)


def _legal(name: str) -> str:
    """A slash would begin a group."""
    return f"{name}_" if name in ("chain", "draw") else name.replace("/", "∕")


def original_name(name: str) -> str:
    return name[:-1] if name in ("chain_", "draw_") else name.replace("∕", "/")
