"""The scale on which a chart is judged."""

from collections.abc import Iterator

import numpy as np

from tui_mcmc.changes.model.priors import SENTINEL
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import sized
from tui_mcmc.changes.prepare.outliers import running_median
from tui_mcmc.core.arrays import Array, Mask


def caps(block: Array, lengths: Rows, largest: Array) -> Iterator[tuple[int, float]]:
    """Charts to clip, and where. A spike of 1e37, written for "no reading", would use up the digits."""
    usual = np.sort(np.abs(block[:, :: block.shape[1] // 8]))[:, 4]
    odd = np.flatnonzero(largest / SENTINEL > usual)
    tops = np.abs(running_median(block[odd], lengths[odd])).max(axis=1)
    for row, top in zip(odd.tolist(), tops.tolist(), strict=True):
        if 0 < top < largest[row] / SENTINEL:
            yield row, top * SENTINEL


def proportional(block: Array) -> Mask:
    """Which of these positive charts range widely, with noise that is steadier as a share of their level."""
    runs = sized(block)[0].reshape(-1, block.shape[1] // 16, 16)
    # Medians and square roots, so that a step or a spike does not decide it.
    level = np.sqrt(np.sort(runs)[..., 8]) + 1e-150
    rough = np.sqrt(np.abs(np.diff(runs))).mean(axis=2)
    steadier = rough.mean(axis=1) > 1.02 * (rough / level).mean(axis=1) * np.exp(np.log(level).mean(axis=1))
    level.sort()
    tenth = level.shape[1] // 10
    return steadier & (level[:, -1 - tenth] ** 2 > 2.5 * level[:, tenth] ** 2)
