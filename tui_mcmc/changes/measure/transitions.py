"""A change that takes a few rows is cut twice by the score. It is one change, and is listed as one."""

import numpy as np

from tui_mcmc.changes.judge.listing import KINDS
from tui_mcmc.changes.measure.changes import Measured, size
from tui_mcmc.changes.measure.levels import without_priors
from tui_mcmc.changes.model.priors import BRIEF
from tui_mcmc.changes.model.segments import fit
from tui_mcmc.changes.prepare.outliers import WINDOW
from tui_mcmc.changes.study import Study

LEVEL, SPREAD = KINDS.index("level"), KINDS.index("spread")


def merged(studied: Study, measured: Measured) -> Measured:
    """Close cuts are made one when the level between them is part of the way from the old to the new."""
    sums, chart, row = studied.sums, measured.chart, measured.rows[:, 0]
    brief = np.diff(row) <= BRIEF
    first = np.flatnonzero((chart[1:] == chart[:-1]) & brief)
    if not len(first):
        return measured
    own, second = chart[first], first + 1
    middle = fit(without_priors(sums), own, row[first], row[second], np.zeros(1), flat=True)
    level = sums.centre[own] + sums.scale[own] * middle.terms[0].pull / middle.length
    old, new = measured.estimates[first, 0, 2], measured.estimates[second, 1, 2]
    way = (level - old) * (new - old) / ((new - old) ** 2 + 1e-300)
    joins = (way > -0.1) & (way < 1.1) & (measured.kind[first] != SPREAD) & (measured.kind[second] != SPREAD)
    # Five or six points that keep to one height are a level, however soon it ends.
    spread = sums.scale[own] * np.sqrt(np.maximum(middle.terms[0].misfit, 0) / middle.length)
    joins &= (middle.length < WINDOW) | (spread > np.minimum(way, 1 - way) * np.abs(new - old) / 4)
    joins[1:] &= ~(joins[:-1] & (np.diff(first) == 1))
    first, second, way = first[joins], second[joins], way[joins].clip(0, 1)

    one = Measured._make(column.copy() for column in measured)
    one.rows[first, 0] = np.round(row[second] - way * (row[second] - row[first]))
    one.rows[first, 2], one.estimates[first, 1::2] = one.rows[second, 2], one.estimates[second, 1::2]
    one.spans[first, 1] = one.spans[second, 1]
    one.chance[first] = np.maximum(one.chance[first], one.chance[second])
    one.kind[first], one.size[first] = LEVEL, size(one.estimates[first])
    return Measured._make(np.delete(column, second, axis=0) for column in one)
