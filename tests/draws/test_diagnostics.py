import numpy as np
import pytest
from arviz_stats.base import array_stats

from tui_mcmc.draws.diagnostics import autocorrelation, diagnose, ess_mean, sd_error


def ar1(rng, memory, shape):
    draws = rng.standard_normal(shape)
    for row in range(1, len(draws)):
        draws[row] = memory * draws[row - 1] + np.sqrt(1 - memory**2) * draws[row]
    return draws


@pytest.mark.parametrize("seed", range(8))
def test_figures_match_arviz(seed):
    rng = np.random.default_rng(seed)
    draws = ar1(rng, rng.uniform(-0.6, 0.95), (2 * rng.integers(50, 400), rng.integers(2, 7), 5))
    draws[..., 1] = np.exp(2 * draws[..., 1])
    draws[..., 2] = np.round(3 * draws[..., 2])
    draws[:, 0, 3] += 1
    draws[:, 0, 4] *= 3
    ours, chains = diagnose(draws), draws.T
    assert ours.rhat == pytest.approx(array_stats.rhat(chains), rel=1e-4)
    assert ours.ess_bulk == pytest.approx(array_stats.ess(chains, method="bulk"), rel=2e-3)
    assert ours.ess_tail == pytest.approx(array_stats.ess(chains, method="tail", prob=(0.05, 0.95)), rel=2e-3)
    assert ours.mcse == pytest.approx(array_stats.mcse(chains, method="mean"), rel=2e-3)
    assert ess_mean(draws) == pytest.approx(array_stats.ess(chains, method="mean"), rel=2e-3)


def test_units_and_offsets_change_nothing():
    draws = ar1(np.random.default_rng(0), 0.5, (301, 4, 1))
    found = diagnose(np.concatenate([draws, 1e-30 * draws, 1e9 + draws], axis=2))
    assert found.ess_bulk == pytest.approx(found.ess_bulk[0], rel=1e-3)
    assert found.mcse / [1, 1e-30, 1] == pytest.approx(found.mcse[0], rel=1e-3)


def test_constant_identical_and_non_finite_chains_are_stuck():
    draws = np.random.default_rng(0).standard_normal((200, 4, 6))
    draws[..., 0] = 0.1
    draws[..., 1] = np.arange(4)
    draws[..., 2] = draws[:, :1, 2]
    draws[5, 1, 3] = np.nan
    draws[5, 1, 4] = np.inf
    found = diagnose(draws)
    assert found.stuck.tolist() == [True] * 5 + [False]
    assert np.isnan([found.ess_bulk[:5], found.rhat[:5], ess_mean(draws)[:5]]).all()
    assert not found.passes(1)[:5].any()
    assert found.of(0) == {"ess_bulk": None, "ess_tail": None, "rhat": None, "mcse": None}


@pytest.mark.parametrize("length", range(12))
def test_a_few_draws_give_no_figure_or_a_small_one(length):
    found = diagnose(np.random.default_rng(length).standard_normal((length, 1, 2)))
    assert not (found.ess_bulk > 2 * length).any()


def test_an_ensemble_whose_walkers_lean_together_is_worth_one_walker():
    rng = np.random.default_rng(0)
    together = np.repeat(rng.standard_normal((2000, 4, 1)), 8, axis=1)
    assert diagnose(together, ensemble=8).ess_bulk == pytest.approx(8000, rel=0.2)
    assert diagnose(rng.standard_normal((2000, 32, 1)), ensemble=8).ess_bulk == pytest.approx(64000, rel=0.2)


def test_walkers_that_keep_apart_within_their_ensembles_do_not_agree():
    draws = np.random.default_rng(0).standard_normal((400, 32, 1))
    draws[:, ::2] += 2
    assert diagnose(draws, ensemble=8).rhat == pytest.approx(array_stats.rhat(draws.T), rel=1e-4)
    assert diagnose(draws, ensemble=8).rhat > 1.3


def test_the_error_of_the_sd_is_its_spread_over_repeats():
    repeats = ar1(np.random.default_rng(0), 0.7, (500, 4, 400))
    assert sd_error(repeats).mean() == pytest.approx(repeats.std(axis=(0, 1)).std(), rel=4 / 800**0.5)


def test_autocorrelation_of_a_known_chain():
    draws = ar1(np.random.default_rng(0), 0.7, (4000, 16, 1))
    assert autocorrelation(draws, 5)[:, 0] == pytest.approx(0.7 ** np.arange(6), abs=0.03)
    assert np.isnan(autocorrelation(np.full((50, 1, 1), 0.1), 5)).all()
