import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_mcmc.sampling.catalogue import SAMPLERS
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.walk.footprints import MOST
from tui_mcmc.walk.player import Phase, Player
from tui_mcmc.walk.walk import Settings, Walk

CHANGE = SCENARIOS["changepoint"].invent(1)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 900), min_size=2, max_size=6))
def test_a_walk_is_the_same_however_its_steps_are_batched(batches):
    whole, pieces = Walk(CHANGE, Settings(5, 32)), Walk(CHANGE, Settings(5, 32))
    whole.take(sum(batches))
    for batch in batches:
        pieces.peek()
        pieces.take(batch)
    np.testing.assert_equal(pieces.footprints.quantities, whole.footprints.quantities)
    assert (pieces.taken, pieces.warmup.steps) == (whole.taken, whole.warmup.steps)


def test_a_long_walk_keeps_evenly_spaced_footprints_in_bounded_memory():
    walk, stood = Walk(CHANGE, Settings(1, 256)), []
    for _ in range(900):
        walk.take(1)
        stood.append(CHANGE.guesses(walk.position))
    assert MOST // 2 <= len(walk.footprints) <= MOST
    counted = np.array(stood[walk.warmup.steps :: walk.footprints.stride])
    np.testing.assert_array_equal(walk.footprints.chains("change", "level after"), counted)


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize("kind", SCENARIOS.values())
def test_every_record_is_a_real_step(kind, method):
    scenario = kind.invent(2)
    walk = Walk(scenario, Settings(2, method=method).suited_to(scenario))
    walk.take(25)
    for step in walk.recent:
        assert step.proposal_score == pytest.approx(scenario.target.score(step.proposal), nan_ok=True)
        np.testing.assert_array_equal(step.moved, step.dice < step.chance)
        np.testing.assert_array_equal(step.position, np.where(step.moved[:, None], step.proposal, step.here))


def test_scattered_walkers_disagree_until_their_steps_are_large_enough():
    rhats = []
    for size in (0.01, 1):
        walk = Walk(SCENARIOS["ab"].invent(1), Settings(1, 4, size))
        walk.take(3000)
        rhats.append(walk.diagnostics().worst_rhat)
    assert rhats[0] > 1.2 > 1.03 > rhats[1]


@pytest.mark.parametrize("method", ["metropolis", "ensemble", "hmc"])
def test_walkers_on_two_hills_are_judged_as_arviz_judges_them(method):
    hills = next(s for s in map(SCENARIOS["shapes"].invent, range(4)) if "hills" in s.about.lower())
    walk = Walk(hills, Settings(1, 32, method=method))
    walk.take(300)
    chains, judged = walk.footprints.chains(*hills.target.names).T, walk.diagnostics()
    assert judged.rhat == pytest.approx(array_stats.rhat(chains), abs=0.002)
    assert judged.ess_bulk == pytest.approx(array_stats.ess(chains), rel=0.03)
    assert judged.worst_rhat > 1.05


def test_a_slow_step_plays_out_in_phases():
    player, seen = Player(Walk(CHANGE, Settings(1)), speed=1), []
    for _ in range(4):
        player.advance(0.24)
        seen.append((player.phase, player.walk.steps))
    assert seen == [(Phase.PROPOSED, 0), (Phase.SCORED, 0), (Phase.ROLLED, 0), (Phase.SETTLED, 1)]


def test_a_slow_machine_takes_the_same_steps_later():
    quick, slow = (Player(Walk(CHANGE, Settings(1)), 1000, stop_at=700) for _ in range(2))
    quick.advance(1)
    assert slow.advance(1, until=0)
    while slow.moving:
        slow.advance(0.1, until=0)
    np.testing.assert_equal(slow.walk.footprints.quantities, quick.walk.footprints.quantities)
