"""Steps in the spread: the judge, put to the log of a chart's variance."""

import numpy as np

from tui_mcmc.changes.judge.spells import Spells
from tui_mcmc.changes.judge.steps import Charts, judged
from tui_mcmc.changes.model.priors import FEWEST_POOLS, LONG_ENOUGH, MANYFOLD, POOLED, SPREAD
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.prepare.outliers import Noise, running_median
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.refine import Settled
from tui_mcmc.core.arrays import Array, Mask


def spread_steps(sums: Sums, noise: Noise, proposed: Settled, rough: Spells) -> tuple[Cuts, Mask]:
    """The edges of the spells that last, with their chances; and which charts swell or burst besides."""
    lengths, edges = sums.lengths, proposed.cuts.where(rough.edges)
    pool = POOLED * (2 if sums.width > LONG_ENOUGH else 1)
    doublings = rough.ratios / np.log(4)
    weight = np.maximum(edges.weight - np.log(pool), 0) + MANYFOLD * (np.minimum(doublings, 3) ** 2 - 1)
    lasting = ~rough.bursts(lengths) & (lengths[edges.chart] >= FEWEST_POOLS * pool)
    asked = edges._replace(weight=weight).where(lasting)
    if len(asked.row):
        charts, own = np.unique(asked.chart, return_inverse=True)
        pools, ones = lengths[charts] // pool, np.ones(len(charts))
        block = Charts(_log_variances(sums, noise, charts, proposed.memory, pool), pools, ones / 1000, ones)
        pooled = Cuts(own, np.clip((asked.row + pool // 2) // pool, 1, pools[own] - 1), asked.weight)
        asked = asked._replace(weight=judged(block, np.unique(own), pooled, SPREAD, rounds=1).cuts.weight)
    return asked, edges.counts(lengths, doublings > 1) > 1 + asked.counts(lengths, asked.weight > 0.5)


def _log_variances(sums: Sums, noise: Noise, charts: Rows, memory: Array, pool: int) -> Array:
    """Of the fresh noise in each pool of rows: (charts, pools)."""
    x = (noise.cleaned[charts] - sums.centre[charts, None]) / sums.scale[charts, None]
    pools = (x - memory[charts, None] * np.hstack([x[:, :1], x[:, :-1]])).reshape(len(charts), -1, pool)
    level = running_median(pools.mean(axis=2), sums.lengths[charts] // pool)  # which a step hardly smears
    return np.log(((pools - level[..., None]) ** 2).mean(axis=2) + sums.grain[charts, None])
