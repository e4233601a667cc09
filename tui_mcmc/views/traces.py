"""Plain line plots, drawn by plotext. This is its only caller."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Span, Text

from tui_mcmc.axis import Axis

_FIGURE = Lock()  # plotext has one figure for the whole process


@dataclass(frozen=True)
class Traces:
    """Lines, each (x, y, role), with their axes. `height` includes the row of x labels."""

    lines: Sequence[tuple[Any, Any, str]]
    x: Axis
    y: Axis
    width: int
    height: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        import plotext

        if self.width < 12 or self.height < 2:
            return
        # plotext knows colours and not roles, so each role travels through it as a numbered colour.
        roles = ["frame", "muted", *(role for _, _, role in self.lines)]
        frame, muted, *inks = (plotext.pixel(foreground=16 + number) for number in range(len(roles)))
        with _FIGURE:
            plotext.terminal.limit(False, False)
            figure = plotext.figure.clear()
            figure.plot_size(self.width, self.height).canvas("default").axes(False)
            figure.axes(True, pixel=frame, axis="y", side=0)
            for name, axis, most in (("x", self.x, self.width // 12), ("y", self.y, (self.height + 1) // 2)):
                ticks = axis.ticks(most)
                ruler = figure.ruler(name).lim(0, 1).pixel(muted)
                ruler.ticks([float(axis.share(value)) for value, _ in ticks], [label for _, label in ticks])
            for (x, y, _), ink in zip(self.lines, inks, strict=True):
                points = self._safe(x, y)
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

    def _safe(self, x: Any, y: Any) -> list[list[float]]:
        """Thinned to the plot's width, finite and inside it: anything else aborts the process."""
        shares = np.array([self.x.share(x), self.y.share(y)])
        shares = shares[:, np.isfinite(shares).all(0)]
        return shares[:, :: max(shares.shape[1] // (2 * self.width), 1)].clip(0, 1).tolist()
