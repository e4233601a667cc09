"""The claims of the lesson on many dials."""

import numpy as np
import pytest
from scipy import stats

from tests.lessons.watching import SEEDS, press, watched
from tui_mcmc.lessons.dimensions import LESSON, grid, shell
from tui_mcmc.walk.walk import Settings


def test_the_grid_passes_the_age_of_the_universe_at_27_dials():
    waits = {dials: grid.wait(dials) for dials in (8, 9, 12, 17, 26, 27, 100)}
    assert list(waits.values()) == [
        "under a second",
        "1 second",
        "17 minutes",
        "3 years",
        "3,200,000,000 years",
        "twice the age of the universe",
        "10^73 times the age of the universe",
    ]


@pytest.mark.parametrize("dials", [2, 10, 100])
def test_the_picture_keeps_distances_and_its_rim_holds_99_percent(dials):
    guesses = np.random.default_rng(1).standard_normal((50, dials))
    assert np.hypot(*shell.seen(guesses)) == pytest.approx(np.linalg.norm(guesses, axis=1))
    assert stats.chi.cdf(shell.rim(dials), dials) == pytest.approx(0.99, abs=0.001)


@SEEDS
def test_no_draw_is_near_the_summit_and_no_dart_is_near_the_draws(seed):
    assert watched(LESSON, seed, "A thin shell").figures()["nearest"] > 6
    assert watched(LESSON, seed, "Throw darts").figures() == {"dials": 100, "darts": 300, "hits": 0}


@SEEDS
def test_darts_win_with_two_dials_and_are_lost_with_a_hundred(seed):
    few, many = (watched(LESSON, seed, f"A race, with {dials}") for dials in ("two dials", "a hundred"))
    assert few.worth("Darts") > max(few.worth("Metropolis"), few.worth("HMC"))
    assert few.worth("HMC") == pytest.approx(0.75 * len(few.guesses("HMC")), rel=0.5)  # all but independent
    assert len(many.guesses("Darts")) == len(many.guesses("Metropolis")) == 5 * len(many.guesses("HMC"))
    assert many.on_target("Darts") < 0.001
    assert min(many.on_target("Metropolis"), many.on_target("HMC")) > 0.7
    assert many.worth("HMC") > 10 * many.worth("Metropolis") > 30 * many.worth("Darts")


def test_keys_change_the_dials_and_stop_at_the_ends():
    race = LESSON.play(Settings(1))
    for key, dials in (("right", 100), ("left", 2)):
        press(race, *[key] * 9)
        assert race.guesses("HMC").shape[2] == dials
