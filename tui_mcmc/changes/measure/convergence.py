"""The checked answer: walkers run until they agree and are worth 20,000 independent draws."""

from itertools import islice

import numpy as np

from tui_mcmc.changes.measure.changes import Measured, sides
from tui_mcmc.changes.measure.levels import Side
from tui_mcmc.changes.measure.walkers import walk
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.search.positions import around
from tui_mcmc.changes.study import Study
from tui_mcmc.draws.diagnostics import diagnose
from tui_mcmc.draws.summary import quantiles

WORTH = 20_000
WALKERS = 128
WARM_UP = 8
SWEEPS = 200  # before the first look; each later look doubles the walk
LOOKS = 5
MOST_FOOTPRINTS = 10_000_000
MOST_FITS = 200_000  # footprints at which the sides are fitted, over all of a chart's changes
WIDER = 0.4  # the power that such a curve is raised to
REACH = 1000  # cells on either side of a change


def check(studied: Study, measured: Measured, seed: int) -> tuple[Measured, bool, float | None]:
    """The intervals counted from the footprints, whether the walkers converged, and their least ESS.

    There is no ESS if no walker ever moved.
    """
    sums, cuts, frames = studied.sums, studied.found.cuts, studied.found.frames
    curves = around(sums, frames, cuts.row, min(REACH, sums.width))
    if len(cuts.row) > 1 and not frames.flat.all():
        # Between slopes, a change's curve moves with its neighbours, so proposals must range more widely.
        score = curves.score * WIDER
        curves = curves._replace(score=score, mass=np.exp(score) * curves.size)
    walking = walk(sums, cuts, frames, curves, WALKERS, seed)
    walking = islice(walking, WARM_UP, None)
    sweeps: list[Rows] = []
    for _ in range(LOOKS):
        sweeps += islice(walking, max(SWEEPS, len(sweeps)))
        found = diagnose(np.array(sweeps, float).swapaxes(1, 2))
        # Walkers that all stay on one row agree: each step offered them the others.
        converged = bool((found.passes(WORTH) | (np.ptp(sweeps, axis=(0, 2)) == 0)).all())
        if converged or len(sweeps) * sweeps[0].size > MOST_FOOTPRINTS:
            break
    footprints = np.hstack(sweeps)
    low, high = np.quantile(footprints, [0.025, 0.975], axis=1, method="inverted_cdf")
    rows = np.column_stack([cuts.row, np.minimum(low, cuts.row), np.maximum(high, cuts.row)])

    rng = np.random.default_rng(seed)
    fitted = rng.permutation(footprints.shape[1])[: min(WORTH, max(MOST_FITS // len(rows), WALKERS))]
    estimates, each = np.empty_like(measured.estimates), np.arange(WORTH) % len(fitted)
    for i, few in enumerate(sides(studied, footprints[:, fitted])):
        side = Side(*(field[:, each] for field in few))
        level = side.level + np.sqrt(side.level_variance) * rng.standard_t(side.freedom)
        spread = np.exp(rng.normal(side.log_spread, np.sqrt(side.log_spread_variance)))
        for slot, draws in ((i, level), (i + 2, spread)):
            middle = quantiles(np.sort(draws), [0.5, 0.025, 0.975])
            estimates[:, slot] = np.column_stack([draws.mean(axis=1), draws.std(axis=1), middle])
    worth = None if found.stuck.all() else float(found.ess_bulk[~found.stuck].min())
    return measured._replace(rows=rows, estimates=estimates), converged, worth
