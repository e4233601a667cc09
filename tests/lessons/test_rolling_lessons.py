"""The claims of the lessons on HMC and the funnel."""

import numpy as np
import pytest
from scipy import stats

from tests.lessons.watching import SEEDS, watched
from tui_mcmc.lessons import funnel, hmc
from tui_mcmc.walk.walk import Settings


def ended(lesson, seed, *titles):
    return [watched(lesson.LESSON, seed, title).player for title in titles]


@SEEDS
def test_on_the_ridge_the_ball_is_worth_more_for_the_same_work(seed):
    crawl, rolls, stairs = ended(hmc, seed, "A narrow ridge", "Equal work", "Gibbs's staircase")
    assert crawl.walk.steps == rolls.walk.steps * rolls.walk.settings.leapfrog_steps
    assert rolls.walk.diagnostics().worst_ess > 1.5 * crawl.walk.diagnostics().worst_ess
    assert stairs.walk.taken == stairs.walk.tried
    assert all((np.diff(step.path[0], axis=0) == 0).any(1).all() for step in stairs.walk.recent)


@SEEDS
def test_each_ball_does_as_it_is_said_to(seed):
    titles = "Roll a ball", "Height plus speed", "Steps too big", "Paths too long", "No U-turns"
    ball, swoop, blown, back, doubled = ended(hmc, seed, *titles)
    assert ball.walk.position.min() > 1.5
    assert swoop.card.moved[0]
    assert abs(swoop.roll.gained).max() < 0.05 < np.ptp(swoop.roll.kinetic)
    assert blown.walk.diverged == len(blown.walk.divergences) == 1
    assert back.roll.u_turn
    assert back.roll.distance < 1
    path = doubled.roll.path
    assert min((path[-1] - path[0]) @ (path[i + 1] - path[i]) for i in (0, len(path) - 2)) < 0


@SEEDS
def test_the_funnel_diverges_at_its_neck_and_misses_it_until_it_is_unfolded(seed):
    mouth, neck = ended(funnel, seed, "In the mouth", "In the neck")
    assert (mouth.card.moved[0], mouth.walk.diverged) == (True, 0)
    assert (neck.card.moved[0], neck.walk.diverged) == (False, 1)
    walks = [p.walk for p in ended(funnel, seed, "A wrong answer", "Smaller steps", "The marks vanish")]
    wrong, _, right = (np.mean(walk.footprints.quantities["east"] < funnel.NECK) for walk in walks)
    truth = stats.norm.cdf(funnel.NECK, scale=3)
    assert wrong < 0.8 * truth
    assert right == pytest.approx(truth, abs=0.025)
    marks, deeper = (np.array(walk.divergences)[:, 0] for walk in walks[:2])
    assert np.median(deeper) < np.median(marks) < -1
    assert walks[2].diverged == 0


def test_a_key_unfolds_the_funnel_and_folds_it_back():
    scene = funnel.LESSON.play(Settings(1))
    for about in ("Funnel, non-centred", "Funnel"):
        scene.keys()[0].press()
        for _ in range(10):
            scene.advance(0.5)
        assert scene.player.walk.scenario.about == about
        assert bool(scene.player.walk.diverged) == (about == "Funnel")
