"""The story's words are true, whatever the seed."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.text import Text

from tui_mcmc.lessons.walk import LESSON
from tui_mcmc.walk.player import Phase
from tui_mcmc.walk.walk import Settings


def told(story, index):
    beat = LESSON.beats[index]
    scene = beat.stage(story).played()
    words = Text.from_markup(beat.said(scene)).plain
    assert len(Text(words).wrap(None, 76)) <= 2, words
    figures = [
        float(n.replace(",", "").replace("−", "-")) for n in re.findall(r"−?\d[\d,]*(?:\.\d+)?", words)
    ]
    return scene.player, figures


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_each_beat_shows_its_point(seed):
    story = Settings(seed)
    players, figures = zip(*(told(story, index) for index in range(12)), strict=True)
    assert players[0].hidden
    assert figures[1][-1] == pytest.approx(players[1].walk.score[0], abs=0.006)
    assert players[2].phase == Phase.PROPOSED

    up, won, lost = (player.card for player in players[3:6])
    assert up.moved[0]
    assert figures[3][:2] == pytest.approx([up.proposal_score[0], up.here_score[0]], abs=0.006)
    assert figures[3][0] >= figures[3][1]
    assert (won.moved[0], lost.moved[0]) == (True, False)
    for step, (chance, dice) in zip((won, lost), figures[4:6], strict=True):
        assert step.proposal_score[0] < step.here_score[0]
        assert (chance, dice) == pytest.approx((step.chance[0], step.dice[0]), abs=0.006)
        assert (dice < chance) == step.moved[0]

    assert figures[6] == [len(players[6].walk.footprints)]
    small, big = (figures[index][0] / figures[index][1] for index in (8, 9))
    assert small > 0.7
    assert big < 0.1
    day, early, counted, *_ = figures[10]
    days = players[10].walk.footprints.quantities["change"].round() + 1
    assert (early, counted) == ((days <= day).sum(), len(days))


@pytest.mark.parametrize("given_settings", [Settings(1, 32, 0.01), Settings(1, 4, 20)])
def test_a_lecturers_settings_carry_into_the_story(given_settings):
    story = given_settings
    won, lost = (told(story, index)[0] for index in (4, 5))
    assert (won.card.moved[0], lost.card.moved[0]) == (True, False)
    assert len(won.walk.position) == given_settings.walkers
    assert told(story, 6)[0].walk.settings.step_size == given_settings.step_size
