"""The claims of the lesson on the coin, against SciPy's beta distribution."""

import numpy as np
import pytest
from scipy import stats

from tests.lessons.watching import SEEDS, press, staged, watched
from tui_mcmc.lessons.bayes import LESSON, RIVALS
from tui_mcmc.lessons.bayes.belief import GUESSES, MANY, Belief, tossed
from tui_mcmc.walk.walk import Settings


@pytest.mark.parametrize("prior", [Belief(), Belief.about(0.1, 2), Belief.about(0.9, 60)])
def test_the_answer_is_the_prior_times_the_chance_of_every_toss(prior):
    tosses = tossed(1, 30)
    product = stats.beta.pdf(GUESSES, prior.heads + 1, prior.tails + 1)
    product *= stats.bernoulli.pmf(tosses[:, None], GUESSES).prod(0)
    answer = prior.times(Belief.of(tosses))
    assert answer.height(GUESSES) == pytest.approx(product / product.max(), abs=0.001)
    assert answer.peak == pytest.approx(GUESSES[product.argmax()], abs=0.002)


@SEEDS
def test_the_data_swamps_the_most_stubborn_prior_that_the_learner_can_shape(seed):
    shaped, swamped = (staged(LESSON, seed, t) for t in ("Shape your own prior", "The data swamps it"))
    assert shaped.waiting
    press(shaped, *["t", "plus"] * 9)
    assert not shaped.waiting
    swamped.follow(shaped.played())
    assert swamped.prior == shaped.prior == pytest.approx((6, 54))
    assert swamped.figures()["answer"] < 0.25
    said = swamped.played().figures()
    assert said["answer"] == pytest.approx(said["fit"], abs=0.02)
    assert said["fit"] == pytest.approx(0.7, abs=0.05)
    assert np.ptp([prior.times(Belief.of(tossed(seed, MANY))).peak for _, prior, _ in RIVALS]) < 0.02


@SEEDS
def test_the_walker_s_footprints_are_the_answer(seed):
    footprints = watched(LESSON, seed, "The walker's score").footprints
    assert stats.kstest(footprints, stats.beta(1 + 5 + 8, 1 + 5 + 2).cdf).statistic < 0.06


def test_free_play_tosses_until_its_limit_and_starts_again():
    scene = LESSON.play(Settings(1))
    press(scene, "right", "x")
    assert len(scene.tosses) == 26
    press(scene, *"x" * 99)
    assert len(scene.tosses) == MANY
    press(scene, "r", *["minus"] * 9)
    assert scene.played().figures() == {"tosses": 0, "fit": 0.5, "answer": 0.5}
