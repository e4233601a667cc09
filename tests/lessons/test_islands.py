"""The islands' claims, against chances worked out by linear algebra."""

import numpy as np
import pytest

from tests.lessons.watching import SEEDS, press, staged, watched
from tui_mcmc.lessons.islands import LESSON
from tui_mcmc.lessons.islands.voyage import HEIGHTS
from tui_mcmc.walk.walk import Settings

CLOSE = 0.03  # about five standard errors of a share


def moves(chance):
    """The chance of a step from each island to each other one."""
    heights, apart = np.array(HEIGHTS), abs(np.subtract.outer(range(7), range(7)))
    return (apart == 1) * chance(heights / heights[:, None]) / 2


def settled(leaving):
    return np.linalg.matrix_power(leaving + np.diag(1 - leaving.sum(1)), 4096)[4]


@SEEDS
def test_each_rule_gives_its_known_piles(seed):
    true = moves(lambda ratio: np.minimum(ratio, 1))
    arrivals = settled(true) @ true
    assert settled(true) == pytest.approx(np.array(HEIGHTS) / 25)
    for title, piles in {
        "Speed it up": settled(true),
        "Break it: only climb": settled(moves(lambda ratio: ratio >= 1)),
        "Break it: always move": settled(moves(np.ones_like)),
        "Break it: skip the stays": arrivals / arrivals.sum(),
    }.items():
        assert watched(LESSON, seed, title).voyage.shares == pytest.approx(piles, abs=CLOSE)
        assert (abs(piles - settled(true)).max() > 3 * CLOSE) == title.startswith("Break")


@SEEDS
def test_the_piles_fit_a_longer_coast(seed):
    voyage = watched(LESSON, seed, "That is MCMC").voyage
    assert voyage.shares * sum(voyage.heights) == pytest.approx(voyage.heights, abs=1)


@SEEDS
def test_crossings_balance_and_every_floor_is_as_busy(seed):
    for title in ("As often each way", "So the piles must fit"):
        voyage = watched(LESSON, seed, title).voyage
        there, back = (
            sum(n for h, n in voyage.hops.items() if h.moved and h[:2] == way) for way in [(2, 3), (3, 2)]
        )
        assert (there, back) == (voyage.crossings(2, 3), voyage.crossings(3, 2))
        assert abs(there - back) <= 1 < there
    floors = voyage.tries(2, 3) + voyage.tries(3, 2)
    assert floors == pytest.approx([np.mean(floors)] * 9, rel=0.15)
    assert voyage.visits[2] / voyage.visits[3] == pytest.approx(3.5, abs=0.5)


@SEEDS
def test_the_single_steps_do_as_they_are_said_to(seed):
    assert watched(LESSON, seed, "A coin and a dice").voyage.visits == [0, 0, 0, 0, 1, 1, 0]
    assert watched(LESSON, seed, "Downhill is a gamble").voyage.visits == [0, 0, 2, 1, 0, 0, 0]


@SEEDS
def test_the_learner_gets_on_only_by_the_rule_and_a_clicker_takes_the_same_ten_steps(seed):
    scene = staged(LESSON, seed, "You are the walker")
    for step in range(10):
        scene.advance(9)
        right, wrong = "ms" if scene.hop.floor <= scene.voyage.height(scene.hop.proposal) else "sm"
        scene.toggle()
        press(scene, wrong)
        assert "Look again" in scene.figures()["then"]
        assert scene.voyage.steps == step
        press(scene, right)
    assert not scene.waiting
    assert scene.played().voyage.visits == watched(LESSON, seed, "You are the walker").voyage.visits
    assert sum(scene.voyage.visits) == 10


def test_a_sunken_island_cuts_the_walker_off_and_the_last_one_cannot_be_sunk():
    scene = LESSON.play(Settings(1))
    press(scene, "right", "minus", "minus", "minus")
    assert scene.played().voyage.shares == pytest.approx([0, 0, 0, 0, 4 / 12, 5 / 12, 3 / 12], abs=CLOSE)
    visits = scene.voyage.visits
    scene.toggle()
    assert (scene.voyage.steps, scene.played().voyage.visits) == (0, visits)
    press(scene, *(["right"] + ["minus"] * 7) * 7)
    assert sorted(scene.played().voyage.shares) == [0] * 6 + [1]
