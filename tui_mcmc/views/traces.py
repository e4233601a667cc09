"""A back end for plots of plain lines: plotext. This is its only caller."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Span, Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.views.plot.marks import Line, Plot

_FIGURE = Lock()  # plotext has one figure for the whole process


@dataclass(frozen=True)
class Traces:
    """A plot's lines and its axes. `height` includes the row of x labels."""

    plot: Plot
    width: int
    height: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        import plotext

        if self.width < 12 or self.height < 2:
            return
        across, up = self.plot.x, self.plot.y
        assert isinstance(up, Axis)
        lines = [mark for mark in self.plot.marks if isinstance(mark, Line)]
        # plotext knows colours and not roles, so each role travels through it as a numbered colour.
        roles = ["frame", "muted", *(line.role for line in lines)]
        frame, muted, *inks = (plotext.pixel(foreground=16 + number) for number in range(len(roles)))
        with _FIGURE:
            plotext.terminal.limit(False, False)
            figure = plotext.figure.clear()
            figure.plot_size(self.width, self.height).canvas("default").axes(False)
            figure.axes(True, pixel=frame, axis="y", side=0)
            for name, axis, most in (("x", across, self.width // 12), ("y", up, (self.height + 1) // 2)):
                ticks = axis.ticks(most)
                ruler = figure.ruler(name).lim(0, 1).pixel(muted)
                ruler.ticks([float(axis.share(value)) for value, _ in ticks], [label for _, label in ticks])
            for line, ink in zip(lines, inks, strict=True):
                points = self._safe(np.array([across.share(line.x), up.share(line.y)]))
                if points[0]:
                    figure.draw(figure.signal(*points, marker=plotext.marker("braille", ink)).lines())
            drawn = Text.from_ansi(figure.build().string().rstrip("\n"), no_wrap=True)
        colours = [(span, console.get_style(span.style).color) for span in drawn.spans]
        drawn.spans = [
            Span(span.start, span.end, roles[colour.number - 16])
            for span, colour in colours
            if colour and colour.number and 16 <= colour.number < 16 + len(roles)
        ]
        yield drawn

    def _safe(self, shares: Any) -> list[list[float]]:
        """Thinned to the plot's width, finite and inside it: anything else aborts the process."""
        shares = shares[:, np.isfinite(shares).all(0)]
        return shares[:, :: max(shares.shape[1] // (2 * self.width), 1)].clip(0, 1).tolist()
