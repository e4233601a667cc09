"""ArviZ's groups, read from netCDF or from Zarr, which nutpie fills as it runs."""

import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.formats.arviz import OUR_LIBRARY, original_name
from tui_mcmc.draws.formats.source import Chain, Rewritten, Source
from tui_mcmc.draws.quantities import Quantity
from tui_mcmc.draws.store import Store

_STATS = {  # ours, and what nutpie and others call them
    "lp": ("lp", "logp"),
    "diverging": ("diverging",),
    "energy": ("energy",),
    "tree_depth": ("tree_depth", "depth"),
    "reached_max_treedepth": ("reached_max_treedepth", "maxdepth_reached"),
    "n_steps": ("n_steps",),
    "step_size": ("step_size",),
    "acceptance_rate": ("acceptance_rate", "mean_tree_accept"),
}
_FLAGS = ("diverging", "reached_max_treedepth")
# nutpie writes each variable apart, so one may lag behind the scores by a moment.
_LAG_SECONDS = 0.3
_CLOCK_TICK = 2.0  # seconds within which some disks give two changes one time


def is_zarr(path: Path) -> bool:
    return (path / "zarr.json").is_file() or (path / ".zgroup").is_file()


class InferenceData(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._zarr = path.is_dir()
        kind, extra = ("Zarr", "zarr") if self._zarr else ("netCDF", "netcdf")
        need(f"{self.name}: {kind}", extra)
        self._kept: list[Store] = []
        self._labels: list[str] = []
        self._warmed: list[int] = []
        self._warmup = self._planned = 0
        self._read_at: float | None = None

    def read(self) -> bool:
        modified = self.modified
        if self._read_at == modified:
            return False
        if self._read_at is not None and not self._zarr:
            raise Rewritten
        settled, before = time.time() > modified + _CLOCK_TICK, (self._warmed, list(map(len, self._kept)))
        with self._opened() as groups:
            self._take(groups)
        self._read_at = modified if settled or not self._zarr else None
        return before != (self._warmed, list(map(len, self._kept)))

    @contextmanager
    def _opened(self) -> Iterator[Mapping[str, Any]]:
        import xarray

        plainly: dict[str, Any] = {"decode_timedelta": False, "cache": False}
        try:
            with warnings.catch_warnings(action="ignore"):
                if self._zarr:
                    yield xarray.open_groups(self.path, engine="zarr", mask_and_scale=False, **plainly)
                else:
                    with self.path.open("rb") as stream:  # by name, HDF5 would lock it
                        yield xarray.open_groups(stream, engine="h5netcdf", **plainly)
        except InputError:
            raise
        except Exception as error:  # each codec has errors of its own
            cause = printable(str(error).partition("\n")[0][:120])
            raise InputError(f"{self.name}: it is damaged ({cause}). Copy it again, whole.") from None

    def _take(self, groups: Mapping[str, Any]) -> None:
        posterior = groups.get("/posterior", groups["/"])
        drawn = {name: each for name, each in posterior.data_vars.items() if _is_drawn(each)}
        if not drawn:
            raise InputError(
                f"{self.name}: it has no posterior with the dimensions chain and draw. Save it with ArviZ."
            )
        self._describe({**groups["/"].attrs, **posterior.attrs}, drawn)
        stats = _stats(groups.get("/sample_stats"))
        self._labels, self._planned = list(map(str, posterior["chain"].values)), posterior.sizes["draw"]
        self._kept = self._kept or [Store() for _ in self._labels]
        written = _written(stats, len(self._kept), self._planned)
        if any(length < len(kept) for length, kept in zip(written, self._kept, strict=True)):
            raise Rewritten
        if self._zarr:
            time.sleep(np.clip(self.modified + _LAG_SECONDS - time.time(), 0, _LAG_SECONDS))
        rows = slice(min(map(len, self._kept)), max(written))
        for chain, fresh in enumerate(_rows(drawn, stats, rows)):
            kept = self._kept[chain]
            kept.add(
                {n: new[len(kept) - rows.start : written[chain] - rows.start] for n, new in fresh.items()}
            )
        warming = _stats(groups.get("/warmup_sample_stats"))
        self._warmup = warming["lp"].sizes["draw"] if "lp" in warming else 0
        self._warmed = _written(warming, len(self._kept), self._warmup)
        self.finished = min(written) == self._planned or not self._zarr

    def _describe(self, about: Mapping[str, Any], drawn: Mapping[str, Any]) -> None:
        maker = "nutpie" if about.get("sampler") == "nuts-rs" else "ArviZ"
        self.program = printable(str(about.get("inference_library", maker)))
        ours = self.program == OUR_LIBRARY
        self.quantities = tuple(_quantity(original_name(n) if ours else str(n), v) for n, v in drawn.items())
        if ours:
            self.ensemble, verdict = int(about.get("ensemble", 1)), str(about.get("verdict", "Converged"))
            self.doubt = "" if verdict.startswith("Converged") else verdict  # 0.1.0 kept no more than this

    @property
    def chains(self) -> list[Chain]:
        found = []
        for kept, label, warmed in zip(self._kept, self._labels, self._warmed, strict=True):
            stats = kept.arrays
            found.append(Chain(stats.pop("values"), stats, label, warmed, self._warmup, self._planned))
        return found

    @property
    def modified(self) -> float:
        """A folder of chunks changes with each new one."""
        folders = self.path.glob("*sample_stats/l*p/c/*") if self._zarr else ()
        return max(path.stat().st_mtime for path in (self.path, *folders))


def _is_drawn(variable: Any) -> bool:
    return (
        {"chain", "draw"} <= set(variable.dims) and variable.dtype.kind in "biuf" and 0 not in variable.shape
    )


def _quantity(name: str, variable: Any) -> Quantity:
    dims = [dim for dim in variable.dims if dim not in ("chain", "draw")]
    if not dims:
        return Quantity(name)
    axes = [list(map(str, variable[dim].to_index().astype(str))) for dim in dims]
    axes = [axis if len(set(axis)) == len(axis) else list(map(str, range(len(axis)))) for axis in axes]
    called = tuple(map(str, dims)) if dims != [f"{name}_dim_0"] else ()
    return Quantity(name, tuple(map(",".join, product(*axes))), called)


def _stats(group: Any) -> dict[str, Any]:
    held = {} if group is None else {n: v for n, v in group.data_vars.items() if _is_drawn(v) and v.ndim == 2}
    return {ours: held[name] for ours, names in _STATS.items() for name in names if name in held}


def _written(stats: Mapping[str, Any], chains: int, planned: int) -> list[int]:
    """How far each chain has come. An unwritten whole number reads as 0, so only the score can tell."""
    if "lp" not in stats:
        return [planned] * chains
    scored = ~np.isnan(stats["lp"].transpose("chain", "draw").values)
    return np.logical_and.accumulate(scored, axis=1).sum(axis=1).tolist()


def _rows(
    drawn: Mapping[str, Any], stats: Mapping[str, Any], rows: slice
) -> Iterator[dict[str, NDArray[Any]]]:
    """For each chain, its values and its statistics."""

    def load(variable: Any) -> NDArray[Any]:
        return variable.variable.isel(draw=rows).load().transpose("chain", "draw", ...).values

    arrays = [load(variable) for variable in drawn.values()]
    figures = {name: load(stat) > 0 if name in _FLAGS else load(stat) * 1.0 for name, stat in stats.items()}
    for chain in range(len(arrays[0])):
        flat = [array[chain].reshape(array.shape[1], np.prod(array.shape[2:], dtype=int)) for array in arrays]
        yield {"values": np.concatenate(flat, axis=1, dtype=float)} | {
            n: f[chain] for n, f in figures.items()
        }
