"""Marks in named lanes. Lane n is at y = n, counting downwards."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tui_mcmc.core.arrays import jitter
from tui_mcmc.export.figures.inks import ink
from tui_mcmc.export.figures.points import marker
from tui_mcmc.views.plot.marks import Boxes, Lanes, Stem, Whiskers

_MOST_DOTS = 300


def name_lanes(axes: Axes, lanes: Lanes) -> None:
    axes.set_ylim(len(lanes.names) - 0.5, -0.5)
    axes.set_yticks(range(len(lanes.names)), [name for name, _ in lanes.names])
    for label, (_, role) in zip(axes.get_yticklabels(), lanes.names, strict=True):
        label.set_color(ink(role))
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)


def whiskers(axes: Axes, mark: Whiskers) -> None:
    axes.plot([mark.low, mark.high], [mark.lane] * 2, color=ink(mark.role), marker="|", ms=7, mew=1.4, lw=1.4)


def stem(axes: Axes, mark: Stem, depth: int) -> None:
    y = mark.lane + 0.8 * ((mark.place + 0.5) / depth - 0.5)
    axes.plot([0, mark.x], [y, y], color=ink(mark.role))
    axes.plot(mark.x, y, **marker("bead", mark.role))
    axes.annotate(mark.label, (max(mark.x, 0), y), (5, 0), textcoords="offset points", va="center", size=7)


def boxes(axes: Axes, mark: Boxes) -> None:
    for lane, (values, role, remark, remark_role) in enumerate(mark.boxes):
        if len(values):
            line = {"color": ink(role), "lw": 1}
            axes.boxplot(
                [values],
                positions=[lane],
                widths=0.56,
                orientation="horizontal",
                manage_ticks=False,
                showfliers=False,
                showcaps=False,
                patch_artist=True,
                boxprops={"edgecolor": ink(role), "facecolor": (ink(role), 0.15), "lw": 1},
                whiskerprops=line,
                medianprops=line | {"lw": 2},
            )
            some = np.sort(values)[np.unique(np.linspace(0, len(values) - 1, _MOST_DOTS).astype(int))]
            heights = lane + 0.44 * jitter(len(some))
            axes.plot(some, heights, "o", color=ink(role), ms=2.6, mew=0, alpha=0.7)
        place: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        axes.text(1, lane - 0.38, remark, color=ink(remark_role), size=7, **place)
