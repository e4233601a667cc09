"""The claims of the lesson on warm-up, ESS and R-hat."""

import numpy as np
import pytest
from scipy import stats

from tests.lessons.watching import SEEDS, press, watched
from tui_mcmc.lessons.trust import LESSON, crowd, memory
from tui_mcmc.walk.walk import Settings


@SEEDS
def test_the_crowd_has_forgotten_its_corner_by_the_end_of_warm_up(seed):
    east = crowd.crowd(Settings(seed)).upto(2 * crowd.WARMUP)[..., 0]
    early, *later = (stats.kstest(east[step], "norm").statistic for step in (10, crowd.WARMUP, -1))
    assert early > 0.3
    assert max(later) < 0.11  # true draws would pass all but once in 100,000 times


@SEEDS
def test_the_ess_is_what_the_scatter_of_the_walkers_means_says(seed):
    said = watched(LESSON, seed, "What footprints are worth").figures()
    errors = memory.walks(Settings(seed)).upto(memory.STEPS)[1:, :, 0].mean(0)
    for turn, gait in enumerate(("sticky", "lively")):
        assert 0.35 < said[gait] * np.mean(errors[turn::2] ** 2) < 2.2
    assert said["lively"] > 5 * said["sticky"]


@SEEDS
def test_r_hat_is_large_for_trapped_walkers_and_falls_when_they_cross(seed):
    trapped, free = (watched(LESSON, seed, t) for t in ("The spread between", "Four walkers, one story"))
    assert (np.sign(trapped.chains) == [-1, 1, -1, 1]).all()
    assert (watched(LESSON, seed, "All seems well").chains < 0).all()
    assert trapped.figures()["rhat"] > 4
    assert free.figures()["rhat"] < 1.01
    for scene in (trapped, free):
        ratio = stats.f_oneway(*scene.chains.T).statistic / len(scene.chains)
        assert scene.figures()["rhat"] == pytest.approx(np.sqrt(1 + ratio))


def test_nudges_can_be_too_short_and_a_key_walks_afresh():
    scene = LESSON.play(Settings(1))
    press(scene, "left")
    first = scene.played().figures()["rhat"]
    press(scene, "r")
    assert 4 < scene.played().figures()["rhat"] != first
