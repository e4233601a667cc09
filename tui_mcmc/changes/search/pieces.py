"""A chart with more changes than one pass can weigh is parted, and each piece is studied by itself.

Weighing costs the square of the number of cuts, so a pass holds only so many.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.study import Study

PLACES_A_PIECE = 16  # few enough for the shortest piece's pass


def pieces(points: Points, studied: Study, chart: int) -> list[Points]:
    """No pieces, unless the block's `chart` is crowded. They meet in the middle of its longest levels."""
    places = np.unique(studied.crowded.row[studied.crowded.chart == chart])
    if len(places) <= PLACES_A_PIECE:
        return []
    n, room, reach = len(points.values), np.diff(places), PLACES_A_PIECE // 2
    levels = [first + room[first : first + reach].argmax() for first in range(reach, len(room), 2 * reach)]
    edges = [0, *(int(places[level] + room[level] // 2) for level in levels), n]
    rows = np.arange(n) if points.rows is None else points.rows
    return [
        replace(
            points,
            values=points.values[start:stop],
            rows=rows[start:stop],
            clock=None,
            climbed=None if points.climbed is None else points.climbed[start:stop],
            later=points.later + n - stop,
        )
        for start, stop in pairwise(edges)
    ]
