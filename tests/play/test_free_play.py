"""Races are fair, and a challenge's result can be checked."""

from dataclasses import replace

import numpy as np
import pytest

from tui_mcmc.play.challenges import CHALLENGES
from tui_mcmc.play.race import Race
from tui_mcmc.scenarios.shapes import SHAPES, Shapes
from tui_mcmc.walk.walk import Settings


def test_both_sides_ask_as_much_of_the_ground():
    ground, asked = Shapes(SHAPES["round"]), []
    plain = ground.target
    ground.target = replace(
        plain,
        score=lambda at: (asked.append(len(at)), plain.score(at))[1],
        score_and_gradient=lambda at: (asked.append(2 * len(at)), plain.score_and_gradient(at))[1],
    )
    race = Race(
        ground, [Settings(1), Settings(1, method="hmc", leapfrog_size=0.3, leapfrog_steps=5)], budget=900
    )
    asked.clear()
    race.played()
    nudged, rolled = (runner.walk for runner in race.runners)
    assert sum(asked) == pytest.approx(2 * 900, abs=15)
    assert (nudged.steps, rolled.steps) == (899, pytest.approx(900 / (2 * 5), abs=1))


def test_a_try_ends_the_same_however_it_is_watched_and_its_answer_plays_it_again():
    first = CHALLENGES["steps"].begin(3)
    for changes in (
        {"step_size": 2, "walkers": 4},
        {"method": "hmc", "leapfrog_size": 0.7, "leapfrog_steps": 2},
    ):
        trial, dice = first.again(first.player.walk.scenario, **changes), np.random.default_rng(0)
        while not trial.finished:
            trial.advance(dice.uniform(0, 0.3), until=0)
        assert CHALLENGES["steps"].mark(3, trial.outcome().answer) == trial.outcome()


@pytest.mark.parametrize(
    ("name", "answer"),
    [("steps", "hmc:size=0.7,length=2"), ("ridge", "adaptive"), ("hills", "metropolis:size=3")],
)
def test_each_goal_is_missed_at_first_and_can_be_met(name, answer):
    assert not CHALLENGES[name].begin(1).played().outcome().passed
    assert CHALLENGES[name].mark(1, answer).passed


def test_the_broken_trace_is_the_one_that_remembers_most():
    quiz = CHALLENGES["traces"].begin(5)
    memory = [[np.corrcoef(t[5:].ravel(), t[:-5].ravel())[0, 1] for t in q.traces] for q in quiz.questions]
    answer = "".join(str(np.argmax(row) + 1) for row in memory)
    assert CHALLENGES["traces"].mark(5, answer).passed
    assert CHALLENGES["traces"].mark(5, answer.translate(str.maketrans("1234", "2341"))).reached == 0
