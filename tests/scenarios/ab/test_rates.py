import numpy as np
import pytest
from scipy import integrate, stats

from tests.scenarios.checking import assert_mean
from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.ab import ABTest
from tui_mcmc.scenarios.ab.days import like_for_like
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.counts import Count, beta_moments


@pytest.mark.parametrize(
    ("a", "b", "chance", "within"),
    [
        ((8502, 44700), (8279, 45489), 0.00078, 1e-5),
        ((20034, 44700), (20119, 45489), 0.0372, 1e-4),
        ((400, 1000), (0, 1), 0.360, 1e-3),
        ((0, 1000), (0, 10), 0.989, 1e-3),
    ],
)
def test_published_ab_tests(a, b, chance, within):
    checked = check(ABTest(Rates([Count(*a), Count(*b)])), 1)
    assert checked.to_dict()["p_b_better"] == pytest.approx(chance, abs=within)
    assert np.mean(checked.footprints["difference"] > 0) == pytest.approx(
        chance, abs=5 * (chance / 2e4) ** 0.5
    )
    assert checked.converged
    assert checked.run.diagnostics.worst_ess >= 20_000


def test_the_ab_test_is_two_betas():
    test, (a, b) = ABTest(Rates([Count(12, 240), Count(20, 238)])), (stats.beta(13, 229), stats.beta(21, 219))
    assert_mean(test, "lift", b.mean() * 241 / 12 - 1)
    loss = integrate.quad(lambda x: b.cdf(x) * a.sf(x), 0, 0.3)[0]
    assert check(test, 1).to_dict()["expected_loss"]["b"] == pytest.approx(loss, rel=1e-3)


def test_ab_wording_at_the_edges():
    empty = check(ABTest(Rates([Count(0, 200), Count(20, 200)])), 1)
    assert str(empty).startswith("B is better")
    assert empty.to_dict()["lift"]["mean"] is None
    assert empty.to_dict()["difference"]["mean"] == pytest.approx(20 / 202, abs=0.002)
    thin = str(check(ABTest(Rates([Count(0, 1000), Count(0, 10)])), 1))
    assert thin.startswith("Too little data")
    assert "prior: uniform" in thin
    assert "too uneven" in ABTest(Rates([Count(500, 10_000), Count(460, 9200)])).notes[0]
    assert not ABTest(Rates([Count(120, 2400), Count(150, 2380)])).notes


@pytest.mark.parametrize("text", ["12/9", "-1/5", "0/0", "1.5/3", "half", "1/2/3", "1/" + "9" * 12])
def test_impossible_counts_are_refused(text):
    with pytest.raises(InputError, match="Arm A"):
        Count.parse(text, "Arm A", "conversions/visitors")


def test_within_days_a_steady_split_is_the_plain_count():
    hits, tries = np.array([[5, 30, 0], [9, 70, 2]]), np.array([[100, 300, 10], [200, 600, 20]])
    np.testing.assert_allclose(like_for_like(hits, tries), [hits.sum(1), tries.sum(1)])


def test_within_days_the_interval_holds_the_truth_as_the_split_moves():
    rng, tries = np.random.default_rng(0), np.array([[1900, 1500, 1000, 200], [100, 500, 1000, 1800]])
    rates, misses = np.array([0.2, 0.12, 0.1, 0.05]) + np.array([[0], [0.02]]), []
    for _ in range(2000):
        hits, worth = like_for_like(rng.binomial(tries, rates), tries)
        (a, b), doubt = beta_moments(hits + 1, worth - hits + 1)
        misses.append((b - a - 0.02) / np.hypot(*doubt))
    assert (np.mean(misses), np.std(misses)) == pytest.approx((0, 1), abs=0.1)
