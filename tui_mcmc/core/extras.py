"""Libraries that a plain install leaves out."""

from importlib.util import find_spec

from tui_mcmc.core.errors import InputError

_MODULES = {
    "cluster": ("distributed",),
    "figures": ("matplotlib",),
    "loo": ("arviz_stats",),
    "netcdf": ("arviz_base", "h5netcdf", "h5py", "xarray"),
    "stan": ("bridgestan", "stanli"),
    "zarr": ("xarray", "zarr"),
}


def missing(what: str, extra: str) -> str:
    """The line to type, if the extra is not installed."""
    if all(map(find_spec, _MODULES[extra])):
        return ""
    return f"{what} needs an extra. In the clone, type: pip install '.[{extra}]'"


def need(what: str, extra: str) -> None:
    if lack := missing(what, extra):
        raise InputError(lack)


def need_library(what: str, library: str) -> None:
    """For a peer, whose extra would bring all the other peers too."""
    if not find_spec(library):
        raise InputError(f"{what} needs {library}. Type: pip install {library}")
