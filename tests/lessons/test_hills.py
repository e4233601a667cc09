"""The claims of the lesson on hills and tempering."""

import numpy as np
import pytest

from tests.lessons.watching import SEEDS, press, watched
from tui_mcmc.lessons.hills import LESSON
from tui_mcmc.lessons.hills.ladder import EAST, NORTH, OWNER
from tui_mcmc.walk.walk import Settings


@SEEDS
def test_cold_walkers_are_trapped_and_a_hot_one_roams_the_wrong_ground(seed):
    crowd, hot = (watched(LESSON, seed, title) for title in ("More walkers do not help", "A hot walker"))
    assert crowd.figures() == {"steps": 1_000, "east": 0.5, "crossings": "0 crossings"}
    assert int(hot.figures()["crossings"].split()[0]) > 50
    assert hot.figures()["east"] == pytest.approx(0.52, abs=0.16)
    assert hot.walked[..., NORTH].var() == pytest.approx(10, rel=0.25)


@SEEDS
def test_with_swaps_the_cold_footprints_are_the_true_answer(seed):
    scene = watched(LESSON, seed, "The shares come right")
    assert scene.figures()["east"] == pytest.approx(0.7, abs=0.05)
    assert scene.walked[:, 0, :, NORTH].var() == pytest.approx(1, abs=0.06)


@SEEDS
def test_a_swap_brings_a_walker_down_on_the_other_hill(seed):
    pair, ladder = (watched(LESSON, seed, title).steps for title in ("Swap them", "Parallel tempering"))
    assert (pair[-1] == pair[-2, ::-1]).all()
    for steps in (pair, ladder):
        assert steps[0, 0, EAST] < 0 < steps[-1, 0, EAST]
    assert ladder[0, 0, OWNER] == ladder[-1, 0, OWNER] in ladder[:, -1, OWNER]


def test_without_swaps_the_heat_is_no_help():
    scene = LESSON.play(Settings(1))
    scene.rounds = 200
    press(scene, "right", "x")
    assert scene.temperatures == (1, 20)
    assert scene.played().figures()["east"] == 0.5
    assert np.diff(scene.walked[:, 1, :, EAST] > 0, axis=0).any()
