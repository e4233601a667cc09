"""The story's words are true, whatever the seed."""

import re

import numpy as np
import pytest
from rich.text import Text

from tui_mcmc.lessons.walk import LANDINGS, LESSON
from tui_mcmc.walk.player import Phase
from tui_mcmc.walk.walk import Settings


def told(settings, index):
    beat = LESSON.beats[index]
    scene = beat.stage(settings).played()
    words = Text.from_markup(beat.said(scene)).plain
    assert len(Text(words).wrap(None, 76)) <= 2, words
    figures = re.findall(r"−?\d[\d,]*(?:\.\d+)?", words)
    return scene.player, [float(n.replace(",", "").replace("−", "-")) for n in figures]


@pytest.mark.parametrize("seed", range(100, 130))
def test_the_single_steps_are_what_the_words_say_and_fill_the_view(seed):
    players, figures = zip(*(told(Settings(seed), index) for index in range(1, 6)), strict=True)
    up, won, lost = (player.card for player in players[2:])
    assert figures[0] == pytest.approx([up.here_score[0]], abs=0.006)
    assert players[1].phase == Phase.PROPOSED
    assert up.moved[0]
    assert figures[2] == pytest.approx([np.exp(up.proposal_score[0] - up.here_score[0])], rel=0.01)
    assert figures[2][0] >= 1
    assert (won.moved[0], lost.moved[0]) == (True, False)
    for step, (chance, *_, dice) in zip((won, lost), figures[3:], strict=True):
        assert (chance, dice) == pytest.approx(
            (np.exp(step.proposal_score[0] - step.here_score[0]), step.dice[0]), abs=0.011
        )
        assert (dice < chance) == step.moved[0]
    for player in players[1:]:
        ends = player.walk.scenario.guesses(np.vstack([player.card.here, player.card.proposal]))
        shares = np.array([axis.share(ends[:, dial]) for dial, axis in enumerate(player.camera.axes)])
        assert ((shares > 0) & (shares < 1)).all()
        assert np.linalg.norm(np.diff(shares)) > 0.15


@pytest.mark.parametrize("seed", range(3))
def test_the_long_walks_are_what_the_words_say(seed):
    players, figures = zip(*(told(Settings(seed), index) for index in range(6, 12)), strict=True)
    assert figures[0] == [len(players[0].walk.footprints)]
    assert figures[1][0] > 90
    (small, tried, little), (big, _, less) = figures[2:4]
    assert small / tried > 0.7
    assert big / tried < 0.1
    assert max(little, less) < 30
    day, early, counted, *_ = figures[4]
    days = players[4].walk.footprints.quantities["change"].round() + 1
    assert (early, counted) == ((days <= day).sum(), len(days))
    assert players[5].walk.diagnostics().worst_rhat < 1.01


def test_the_first_footprints_land_one_at_a_time():
    scene, fell = LESSON.beats[6].stage(Settings(7)), set()
    while scene.moving:
        scene.advance(1 / 20)
        if scene.player.falling:
            fell.add(len(scene.player.walk.footprints))
    assert fell >= set(range(1, LANDINGS + 1))
    assert max(fell) < 2 * LANDINGS


@pytest.mark.parametrize("given_settings", [Settings(1, 32, 0.01), Settings(1, 4, 20)])
def test_a_lecturers_settings_carry_into_the_story(given_settings):
    won, lost = (told(given_settings, index)[0] for index in (4, 5))
    assert (won.card.moved[0], lost.card.moved[0]) == (True, False)
    assert len(won.walk.position) == given_settings.walkers
    assert told(given_settings, 6)[0].walk.settings.step_size == given_settings.step_size
