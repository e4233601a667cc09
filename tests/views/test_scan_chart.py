import numpy as np
import pytest
from rich.console import Console

from tui_mcmc.changes.detect import detail
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.views.palette import palette
from tui_mcmc.views.scan.chart import Chosen, data_card, position_card


def lines(plot):
    console = Console(width=200, theme=palette("dark", None))
    return ["".join(segment.text for segment in line) for line in console.render_lines(plot)]


@pytest.mark.parametrize("length", [40, 100, 499])
def test_a_changes_line_stands_where_its_bar_begins(length):
    values = np.random.default_rng(0).standard_normal(length) + 50 * (np.arange(length) >= 0.6 * length)
    series = Series("y", values, Timeline.counting(length))
    found = detail(series)
    chosen = Chosen(series, found.result, [], found)
    for width in range(30, 140):
        line, bar = lines(data_card(chosen, width, 8).body)[1], lines(position_card(chosen, width, 5).body)[1]
        assert line.index("┃") == bar.index("█")
