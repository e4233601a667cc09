"""Each hill's share of the answer, for a fit that has several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.draws.diagnostics import ess_mean
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.warps.hills import Hills

_NAMED = 3  # dials that say where a hill is
_ALIKE = 4  # standard errors, within which shares may be equal


class Share(NamedTuple):
    share: float
    error: float  # its Monte Carlo standard error
    mean: dict[str, float]  # of each dial, on this hill alone
    sd: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def shares(hills: Hills, run: Run, values: Array, names: Sequence[str]) -> tuple[Share, ...]:
    """The largest first. `values` is (draws, walkers, names), in the user's units."""
    homes = np.array([hills.nearest(guesses) for guesses in run.draws])
    found = []
    for home in np.unique(homes):
        on = homes == home
        if 1 < on.sum() < on.size:
            error = on.std() / np.sqrt(ess_mean(on[..., None].astype(float), run.ensemble)[0])
            mean, sd = (
                dict(zip(names, f(values[on], axis=0).tolist(), strict=True)) for f in (np.mean, np.std)
            )
            found.append(Share(float(on.mean()), float(error), mean, sd))
    return tuple(sorted(found, key=lambda one: -one.share)) if len(found) > 1 else ()


def sentences(found: Sequence[Share]) -> list[str]:
    if not found:
        return []
    first, last = found[0], found[-1]
    apart = {name: np.ptp([one.mean[name] for one in found]) / (sd or 1) for name, sd in first.sd.items()}
    named = [name for name in apart if name in sorted(apart, key=lambda name: -apart[name])[:_NAMED]]
    places = (
        f"{figure(100 * one.share, 1000 * one.error)}% near "
        + ", ".join(f"{printable(name)} = {figure(one.mean[name], one.sd[name])}" for name in named)
        for one in found
    )
    told = [f"The answer has {len(found)} hills, and a mean may fall between them: {'; '.join(places)}."]
    if first.share - last.share < _ALIKE * np.hypot(first.error, last.error):
        told.append("Their shares are alike. If they mirror one another, put the dials in order.")
    return told
