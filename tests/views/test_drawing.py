import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rich.cells import cell_len
from rich.console import Console

import tui_mcmc
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, odds, percent, printable
from tui_mcmc.core.series import Timeline
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.card import Card, Frame
from tui_mcmc.views.glyphs import to_ascii
from tui_mcmc.views.palette import GROUND, palette
from tui_mcmc.views.plot.marks import Dots, Line, Plot, Symbols
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.decision import decision_card
from tui_mcmc.views.walk.map import map_card
from tui_mcmc.views.walk.motion import brightness
from tui_mcmc.views.walk.readouts import answer_card
from tui_mcmc.walk.player import Phase, Player
from tui_mcmc.walk.walk import Settings, Walk

CONSOLE = Console(theme=palette("dark", "truecolor"), width=200)
PAPERS = [CONSOLE.get_style(role).bgcolor for role in GROUND]


def paper_under(plot, glyph):
    found = [s.style.bgcolor for line in plot.lines(CONSOLE) for s in line if glyph in s.text]
    return PAPERS.index(found[0]) if found else None


@pytest.mark.parametrize("kind", SCENARIOS.values())
def test_brighter_ground_is_always_uphill_on_the_card(kind):
    player, compared = Player(Walk(kind.invent(3), Settings(3)), revealed=True), 0
    for _ in range(120):
        player.card, player.phase = player.walk.peek(), Phase.SCORED
        plot = map_card(player, 70, 12).body
        here, there = paper_under(plot, "●"), paper_under(plot, "○")
        if there is not None and here != there:
            compared += 1
            assert ("uphill" in decision_card(player, 31, 5).body.plain) == (there > here)
        player.walk.take(1)
    assert compared > 30


@pytest.mark.parametrize("kind", SCENARIOS.values())
def test_brightness_never_falls_as_the_score_rises(kind):
    scenario = kind.invent(3)
    levels = brightness(scenario, np.append(-np.inf, exact(scenario).summit + np.linspace(-50, 1, 500)))
    assert (np.diff(levels) >= 0).all()
    assert set(levels) == set(range(len(GROUND)))
    assert sorted(PAPERS, key=lambda colour: sum(colour.triplet)) == PAPERS


def test_the_cards_arithmetic_can_be_checked():
    player = Player(Walk(SCENARIOS["trend"].invent(1), Settings(1)))
    for _ in range(100):
        player.step()
        text = decision_card(player, 31, 5).body.plain.replace("−", "-")
        here, there = (float(line.split()[-1]) for line in text.splitlines()[:2])
        gain, over, ratio = re.search(r"e\^(\S+) = (1/)?(\S+)", text).groups()
        ratio = float(ratio.replace(",", ""))
        assert float(gain) == pytest.approx(there - here, abs=1e-6)
        digits = 0.5 if ratio >= 1e5 else 0.06 if ratio >= 10 else 0.02
        assert ratio == pytest.approx(np.exp(float(gain) * (-1 if over else 1)), rel=digits, abs=0.006)


def test_the_answer_is_counted_from_the_footprints_alone():
    player = Player(Walk(SCENARIOS["ab"].invent(1), Settings(1)))
    player.walk.take(300)
    player.walk.footprints.quantities["difference"][:] = -1
    player.walk.footprints.quantities["difference"][: len(player.walk.footprints) // 4] = 1
    assert "B is better: 25%" in answer_card(player, 31, 5).body.plain


@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(float, (2, 12), elements=st.floats(width=32)), st.integers(1, 70), st.integers(1, 12))
def test_plots_take_any_numbers_at_any_size(points, width, height):
    marks = [Line(*points, "data"), Dots(*points, "data"), Symbols(*points, "ball", "walker")]
    plot = Plot(Axis(0, 10), Axis(-1, 1), marks)
    lines = Frame().lines(Card("日本語 [bold]", draw(plot, width, height)), CONSOLE, width + 4, height + 2)
    assert [sum(s.cell_length for s in line) for line in lines] == [width + 4] * (height + 2)


def test_ticks_are_round_and_in_the_datas_own_labels():
    days = Timeline("t", np.arange("2026-06-01", "2026-10-01", dtype="M8[D]").astype("M8[us]"))
    assert Axis(0, 121, timeline=days).ticks(4) == [
        (0, "2026-06"),
        (30, "2026-07"),
        (61, "2026-08"),
        (92, "2026-09"),
    ]
    assert Axis(0, 99, timeline=Timeline.counting(100, "year", 1871)).ticks(3) == [(29, "1900"), (79, "1950")]
    assert [label for _, label in Axis(-0.11, 0.23).ticks(4)] == ["−0.1", "0.0", "0.1", "0.2"]
    assert [label for _, label in Axis(-2.1, 1.1, kind="log").ticks(4)] == ["0.01", "0.1", "1", "10"]


@pytest.mark.parametrize(
    ("ratio", "said"),
    [
        (1, "1.00"),
        (0.5, "0.50"),
        (9.4, "9.40"),
        (771, "770"),
        (1 / 3412, "1/3,400"),
        (2.2e9, "2e9"),
        (3e20, "3e20"),
    ],
)
def test_odds(ratio, said):
    assert odds(np.log(ratio)) == said


def test_figures():
    assert [figure(1e9 + 9.93, 1), figure(9.93e-9, 1e-9), figure(-1e-7, 0.1)] == [
        "1,000,000,009.9",
        "9.9e-9",
        "0.00",
    ]
    assert [percent(p) for p in (0, 0.011, 0.5, 1)] == ["under 0.1%", "1.1%", "50%", "over 99.9%"]
    assert printable("a\x1b[2J\u202eb") == r"a\x1b[2J\u202eb"


def test_everything_that_is_drawn_has_an_ascii_stand_in():
    package = Path(tui_mcmc.__file__).parent
    drawn = {
        c for part in ("views", "app", "walk") for f in (package / part).rglob("*.py") for c in f.read_text()
    }
    assert {c for c in drawn if not c.isascii() and "?" in to_ascii(c)} == set()
    assert cell_len(to_ascii("é日本")) == cell_len("é日本")
