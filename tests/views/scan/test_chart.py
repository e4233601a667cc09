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


def test_a_chart_is_drawn_against_time_and_a_pause_is_left_empty():
    values = np.random.default_rng(0).standard_normal(60) + 50 * (np.arange(60) >= 30)
    days = np.datetime64("2026-01-01", "us") + np.r_[0:30, 150:180] * np.timedelta64(1, "D")
    series = Series("y", values, Timeline("day", days))
    found = detail(series)
    chosen = Chosen(series, found.result, [], found)
    plot, bar = lines(data_card(chosen, 100, 8).body)[:-1], lines(position_card(chosen, 100, 5).body)[1]
    assert plot[1].index("┃") == bar.index("█") == pytest.approx(85, abs=2)
    assert not "".join(line[30:80] for line in plot).strip()
