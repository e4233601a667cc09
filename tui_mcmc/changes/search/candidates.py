"""A quick, generous look for rows where a chart's level or spread might change.

At each of several scales it compares the mean just after a row with the mean just before. The peaks are only
suggestions: the score decides.
"""

import math
from collections.abc import Iterator

import numpy as np

from tui_mcmc.changes.model.priors import JUMP, STEEP, WEAK
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import RUN, Singles, singles
from tui_mcmc.changes.prepare.outliers import Noise, differences
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.core.arrays import Array, Mask

PLAIN = 1.25  # the strength beyond which peaks are equally plain


def candidates(noise: Noise, lengths: Rows) -> Cuts:
    """Every plain peak, and a few weak ones.

    A peak is passed over when a finer one lies close by. Each is weighted by how vague its scale is.
    """
    width = noise.scored.shape[1]
    taken = np.zeros(noise.scored.shape, bool)
    found = []
    level = singles(noise.scored)
    level *= (1 / noise.typical[:, None]).astype(np.float32)
    spread = differences(level)
    np.sqrt(np.abs(spread, out=spread), out=spread)
    spread *= 1.9  # which makes its contrasts about standard in white noise
    calm = noise.typical[:, None] / noise.local
    charts, ends = np.arange(len(lengths))[:, None], np.arange(8)
    rise = np.abs((level[charts, ends] - level[charts, lengths[:, None] - 1 - ends]).mean(axis=1))
    for values, finest, scales in ((level, 3, calm), (spread, 12, None)):
        for span, stride, contrast in _contrasts(values, finest):
            chart, place, strength = _peaks(contrast, span, stride, width, scales, rise > STEEP * lengths)
            row = span + place * stride
            near = np.arange(-min(span // 3, 64), min(span // 3, 64) + 1)
            fresh = (row <= lengths[chart] - 3) & ~taken[chart[:, None], row[:, None] + near].any(axis=1)
            chart, row = chart[fresh], row[fresh]
            taken[chart, row] = True
            vague = np.full(len(row), np.log(1 + span / 6))
            strength = strength[fresh]
            if (
                span == 3
            ):  # steps that come every few rows do not stand out from each other, only from the noise
                jump = np.abs(level[chart, row] - level[chart, row - 1]) * calm[chart, row // RUN]
                strength = np.maximum(strength, np.minimum(jump / JUMP, PLAIN))
            found.append((chart, row, strength, vague))
    chart, row, strength, weight = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((weight, -np.minimum(strength, PLAIN), chart))  # among plain peaks, the finest first
    cuts = Cuts(chart, row, weight).where(order)
    weak = np.clip(2.5 * rise, *WEAK)[cuts.chart]
    return joined(cuts.where((strength[order] > 1) | (cuts.rank < weak)))


def _contrasts(values: Singles, finest: int) -> Iterator[tuple[int, int, Singles]]:
    """For each span, the stride between rows, and (mean after − mean before) in units of white noise."""
    count, width = values.shape
    # The rows are worked on end to end, which is quicker. What runs over a row's end is never looked at.
    x = np.concatenate([values.ravel(), np.zeros(width, np.float32)])
    span, stride, boxes = 3, 1, x[:-2] + x[1:-1] + x[2:]
    while span <= max(3, width // 6):
        gap, places = span // stride, width // stride
        if span >= finest:
            contrast = boxes[gap : gap + count * places] - boxes[: count * places]
            contrast *= np.float32((2 * span) ** -0.5)
            yield span, stride, contrast.reshape(count, places)[:, : places - 2 * gap + 1]
        thin = 2 if span >= 6 and places % 2 == 0 else 1
        boxes = boxes[gap::thin] + boxes[:-gap:thin]
        span, stride = 2 * span, thin * stride


def _peaks(
    contrast: Singles, span: int, stride: int, width: int, calm: Array | None, steep: Mask
) -> tuple[Rows, Rows, Array]:
    """Local peaks, and their strength: above 1 for those that stand out from the chart's other contrasts."""
    count = contrast.shape[1]
    sample = np.sort(contrast[:, :: max(1, count // 100)])
    lower, usual, upper = (sample[:, sample.shape[1] * quarter // 4] for quarter in (1, 2, 3))
    scatter = np.maximum((upper - lower) / 1.35, 1)
    bar = max(2.5, math.sqrt(2 * math.log(width / span)))
    # Mild drift may be a staircase, so only the excess of a steep one is taken out.
    size = contrast - (usual - np.clip(usual, -1.5, 1.5))[:, None]
    # Where a chart climbs within a few rows, its stairs are too many to stand out from each other.
    bars = np.where(steep & (span <= 6), np.float32(1.8), bar * scatter**0.5)
    tall = np.flatnonzero(np.abs(size, out=size) > bars[:, None])
    chart, place = np.divmod(tall, count)
    height, reach = size.take(tall), span // stride - 1
    offsets = np.arange(1, reach + 1)[:, None]
    peak = (height > size.take(tall - np.minimum(offsets, place))) | (place == 0)
    peak = (peak & (height >= size.take(tall + np.minimum(offsets, count - 1 - place)))).all(axis=0)
    chart, place, height = chart[peak], place[peak], height[peak]
    strength = np.abs(contrast[chart, place] - usual[chart]) / (bar * scatter[chart])
    if calm is not None:
        local = calm[chart, (span + place * stride) * calm.shape[1] // width]
        strength *= local
        keep = height * local > np.minimum(bar, bars[chart])
        return chart[keep], place[keep], strength[keep]
    return chart, place, strength
