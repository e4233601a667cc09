import numpy as np
import pytest
from scipy import stats

from tests.scenarios.checking import assert_mean
from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.coin import Coin
from tui_mcmc.scenarios.counts import Count
from tui_mcmc.scenarios.exact import exact


def test_the_coin_is_a_beta():
    coin = Coin(Count(61, 100))
    assert_mean(coin, "bias", 62 / 102)
    assert_mean(coin.with_next_prior(), "bias", (62 + 50) / 202)
    bias = check(coin, 1).to_dict()["bias"]
    assert [bias["low"], bias["high"]] == pytest.approx(stats.beta(62, 40).interval(0.95), abs=0.005)


def test_the_coins_score_is_fit_times_prior():
    coin, bias = Coin(Count(7, 20)).with_next_prior(), np.array([[0.3], [0.55]])
    fit, prior = coin.parts(bias)
    assert fit == pytest.approx(stats.binom.logpmf(7, 20, bias[:, 0]))
    assert prior == pytest.approx(stats.beta.logpdf(bias[:, 0], 51, 51))
    assert coin.score(bias) == pytest.approx(fit + prior)


def test_kerrichs_coin_looks_fair():
    found = check(Coin(Count(5067, 10_000)), 1).to_dict()
    assert found["p_loaded"] == pytest.approx(0.030, abs=0.001)
    assert [found["bias"]["low"], found["bias"]["high"]] == pytest.approx([0.4969, 0.5165], abs=0.0005)


def test_counting_footprints_near_fair_gives_the_chance_of_a_loaded_coin():
    coin = Coin(Count(61, 100))
    said = coin.answer(exact(coin).quantities)[2].removeprefix("Chance it is loaded: ")
    assert int(said[:-1]) == pytest.approx(100 / (1 + 101 * stats.binom.pmf(61, 100, 0.5)), abs=1)


def test_a_count_keeps_its_own_limits():
    for hits, tries in [(3, 2), (-1, 5), (0, 0), (1, 10**9), (1.5, 3)]:
        with pytest.raises(InputError):
            Count(hits, tries)
