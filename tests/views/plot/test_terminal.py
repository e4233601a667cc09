"""Every kind of mark, drawn at any size and through any window on its axes."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from rich.console import Console

from tui_mcmc.core.axis import Axis
from tui_mcmc.views.palette import palette
from tui_mcmc.views.plot import marks
from tui_mcmc.views.plot.marks import Lanes, Named, Plot
from tui_mcmc.views.plot.terminal import draw

CONSOLE = Console(theme=palette("dark", "truecolor"), width=200)
X, Y = Axis(-1, 10), Axis(-1, 10)
ROWS, CONTOURS = np.arange(10.0), np.linspace(-20, -1, 7)
VALUES = np.random.default_rng(0).normal(4, 1.5, 200)
A, B = Named("a", "hue0"), Named("日本", "hue1")


def score(places):
    return -((places - 4) ** 2).sum(1)


ON_AXES = [
    marks.Dots(ROWS, ROWS, "data", large=True),
    marks.Symbols(ROWS, ROWS, "ball", "walker", "band"),
    marks.Strays(ROWS, 3 * ROWS, "caution"),
    marks.Line(ROWS, ROWS, "data", "behind"),
    marks.Flock(VALUES.reshape(-1, 2), VALUES[::-1].reshape(-1, 2), ["hue0", "hue1"]),
    marks.Arrow((1, 1), (7, 5), "walker"),
    marks.Beyond((1, 1), (70, 5), "refused"),
    marks.Post(3, 4, "walker"),
    marks.Words(3, 4, "words", "strong", 1),
    marks.Band(ROWS, ROWS - 1, ROWS + 1),
    marks.Levels(ROWS, np.ones(10), "walker"),
    marks.Rule(3, "trail"),
    marks.Pointer(3, "exact"),
    marks.Terrain(score, CONTOURS),
    marks.Hill(lambda x: score(x) + 8, CONTOURS, "exact"),
    marks.Caption("there", "faint", "bottom right"),
    marks.LineNames(5, [(3, *A), (3, *B)]),
]
BARS = [
    marks.Histogram(VALUES, "footprint", "heat0", (1, 7), (1, 7), VALUES, (ROWS, ROWS)),
    marks.Balance(VALUES, 4, A, B),
    marks.Chances(ROWS / 45, [(8, 1.0)], [(6, 9)], "footprint", "heat0"),
]
IN_LANES = [
    marks.Boxes([marks.Box(VALUES[:9], "hue0"), marks.Box(VALUES, "hue1", "remark")]),
    marks.Whiskers(0, 2, 6, "hue0"),
    marks.Pin(1, 3, "pointer", "strong"),
    marks.Stem(1, 0, 3, "three", "taken"),
]
KINDS = [(Y, ON_AXES), (None, BARS), (Lanes([A, B], chosen=1), IN_LANES)]
PLOTS = {type(mark): Plot(X, y, [mark]) for y, some in KINDS for mark in some}


def text(plot, *size):
    return ["".join(segment.text for segment in line) for line in draw(plot, *size).lines(CONSOLE)]


@pytest.mark.parametrize("kind", get_args(marks.Mark))
def test_a_mark_shows_and_keeps_to_its_cells(kind):
    plot, dice = PLOTS[kind], np.random.default_rng(0)
    assert draw(plot, 60, 12).lines(CONSOLE) != draw(replace(plot, marks=[]), 60, 12).lines(CONSOLE)
    for _ in range(30):
        width, height, low = int(dice.integers(1, 90)), int(dice.integers(1, 20)), dice.uniform(-15, 15)
        lines = draw(replace(plot, x=Axis(low, low + 10 ** dice.uniform(-2, 2))), width, height).lines(
            CONSOLE
        )
        assert [sum(segment.cell_length for segment in line) for line in lines] == [width] * height


def test_other_axes_zoom_in_on_the_same_marks_backdrop_and_all():
    plot = Plot(
        Axis(0, 10), marks=[marks.Rule(2.55, "walker", solid=True)], backdrop=(marks.Rule(2.25, "trail"),)
    )
    assert text(plot, 10, 1) == ["  ┃       "]
    assert text(replace(plot, x=Axis(2, 3)), 10, 1) == ["  ┊  ┃    "]
    assert text(replace(plot, marks=[]), 10, 1) == ["  ┊       "]


@pytest.mark.parametrize("kind", [marks.Boxes, marks.Chances, marks.Histogram])
def test_nothing_is_drawn_where_the_axis_holds_no_data(kind):
    for far in (Axis(-60, -50), Axis(50, 60)):
        plot = replace(PLOTS[kind], x=far)
        assert not set("".join(text(plot, 60, 12))) & set("█▁●┃")


def test_a_whisker_that_starts_off_the_plot_is_cut_at_its_edge():
    plot = Plot(Axis(4, 14), Lanes([A]), [marks.Whiskers(0, 0, 6.5, "hue0")])
    assert text(plot, 13, 1) == ["a │──┤       "]


def test_a_place_off_the_plot_is_an_arrow_where_the_way_to_it_leaves():
    def rows(place):
        return text(Plot(Axis(0, 1), marks=[marks.Beyond((0.5, 0.5), place, "refused")]), 7, 3)

    assert rows((1e9, 0.5)) == ["       ", "      →", "       "]
    assert rows((-2, 3)) == ["↖      ", "       ", "       "]
    assert not "".join(rows((0.9, 0.9))).strip()


def test_a_line_that_runs_far_off_the_plot_stays_solid():
    assert text(Plot(Axis(0, 1), marks=[marks.Line([-1e12, 1e12], [0.6, 0.6], "data")]), 9, 1) == ["⠒" * 9]


def test_the_exact_curve_hides_no_tail_that_is_there_and_shows_one_that_is_not():
    exact = np.random.default_rng(0).normal(4.5, 1.5, 100_000)
    plot = Plot(X, marks=[marks.Histogram(exact[exact > 2.5], "footprint", exact=exact)])
    floor = "".join(segment.text for segment in draw(plot, 44, 4).lines(CONSOLE)[-1])
    assert set(floor[33:37]) <= set("▁▂▃▄▅▆▇█")  # from 7.25 to 8.25
    assert all(glyph >= "⠁" for glyph in floor[8:12])  # from 1 to 2
