import shutil
import warnings
from pathlib import Path

import numpy as np
import polars as pl

WRITTEN = Path(__file__).with_name("written")
SCHOOLS = [WRITTEN / "schools_1.csv", WRITTEN / "schools_2.csv"]


def arviz():
    with warnings.catch_warnings(action="ignore"):
        import arviz
    return arviz


def nutpie_store(folder):
    shutil.unpack_archive(WRITTEN / "nutpie.tar.xz", folder, filter="data")
    return folder / "nutpie.zarr"


def frame(**columns):
    """A table of draws from arrays shaped (chains, draws)."""
    chain, draw = np.indices(np.shape(next(iter(columns.values()))))
    return pl.DataFrame({n: np.ravel(c) for n, c in {"chain": chain, "draw": draw, **columns}.items()})
