from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rich.console import Console

from tui_mcmc.core.axis import Axis
from tui_mcmc.views.card import Card, Frame
from tui_mcmc.views.palette import palette
from tui_mcmc.views.plot.marks import Dots, Line, Plot, Symbols
from tui_mcmc.views.plot.terminal import draw

CONSOLE = Console(theme=palette("dark", "truecolor"), width=200)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(float, (2, 12), elements=st.floats(width=32)), st.integers(1, 70), st.integers(1, 12))
def test_plots_take_any_numbers_at_any_size(points, width, height):
    marks = [Line(*points, "data"), Dots(*points, "data"), Symbols(*points, "ball", "walker")]
    plot = Plot(Axis(0, 10), Axis(-1, 1), marks)
    lines = Frame().lines(Card("日本語 [bold]", draw(plot, width, height)), CONSOLE, width + 4, height + 2)
    assert [sum(s.cell_length for s in line) for line in lines] == [width + 4] * (height + 2)
