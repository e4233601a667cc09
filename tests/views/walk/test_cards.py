import re

import numpy as np
import pytest
from rich.console import Console

from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.palette import GROUND, palette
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
