"""Any number of arms, and amounts, against plain simulation."""

import numpy as np
import pytest
from scipy import stats

from tui_mcmc.scenarios.ab import ABTest
from tui_mcmc.scenarios.ab.amounts import Amounts
from tui_mcmc.scenarios.ab.arms import more_visitors, standing
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.counts import Count
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.data import data_plot

FOUR = [Count(120, 2400), Count(141, 2410), Count(150, 2380), Count(3, 90)]


def revenue(rng, visitors, share, size=1.0, sigma=1.0):
    return (rng.random(visitors) < share) * size * rng.lognormal(3, sigma, visitors)


@pytest.mark.parametrize("better", [1, -1])
def test_the_chances_and_losses_are_those_of_independent_betas(better):
    rng = np.random.default_rng(0)
    rates = better * np.column_stack([rng.beta(*count.beta, 200_000) for count in FOUR])
    found = standing(Rates(FOUR), better)
    assert found.p_best == pytest.approx(np.bincount(rates.argmax(1)) / len(rates), abs=0.005)
    assert found.loss == pytest.approx(rates.max(1).mean() - rates.mean(0), abs=2e-4)
    assert found.p_beats_control[1:] == pytest.approx((rates[:, 1:] > rates[:, :1]).mean(0), abs=0.005)


def test_the_walk_is_on_the_strongest_rival_and_every_arm_is_answered():
    test = ABTest(Rates(FOUR))
    found = check(test, 1).to_dict()
    assert [axis.name for axis in test.axes] == ["rate A", "rate C"] and "p_b_better" not in found
    for arm, count in zip(found["arms"], FOUR, strict=True):
        truth = stats.beta(*count.beta)
        assert [arm["mean"]["low"], arm["mean"]["high"]] == pytest.approx(
            truth.interval(0.95), abs=truth.std() / 6
        )
    assert found["arms"][1]["lift"]["mean"] == pytest.approx(142 / 2412 * 2401 / 120 - 1, abs=0.005)
    assert test.answer(exact(test).quantities)[0].startswith("Chance C is best: 6")


def test_a_short_panel_keeps_the_control_and_the_leaders_and_names_its_marks():
    test = ABTest(Rates(FOUR))
    plot = data_plot(test, exact(test).quantities, {"walker": np.zeros((1, 2))}, rows=2)
    assert [name for name, _ in plot.y.names] == ["A 120/2,400", "C 150/2,380"]
    assert [entry.text for entry in plot.key] == ["seen", "guess", "95%"]
    assert draw(plot, 60, 3).rows == 3


@pytest.mark.parametrize(
    ("orders", "mean"),
    [
        (lambda rng, n: rng.gamma(1.5, 10, n), 15),
        (lambda rng, n: rng.lognormal(0, 1.4, n), np.exp(0.98)),
        (lambda rng, n: rng.negative_binomial(1, 0.25, n), 3),
    ],
)
def test_intervals_hold_for_amounts_that_are_mostly_zero(orders, mean):
    """With 600 tests, 93% to 97% widens by 2.5 standard errors each way."""
    rng, means, differences = np.random.default_rng(0), [], []
    for _ in range(600):
        arms = Amounts.of([orders(rng, 1000) * (rng.random(1000) < 0.1) for _ in "AB"])
        drawn = arms.draw(rng, 500, [0, 1])
        means += [*np.mean(drawn < 0.1 * mean, 0)]
        differences.append(np.mean(drawn[:, 1] < drawn[:, 0]))
    for ranks in (means, differences):
        assert 0.91 < np.mean(abs(np.array(ranks) - 0.5) < 0.475) < 0.985


def test_a_large_test_of_amounts_is_welchs():
    rng = np.random.default_rng(1)
    a, b = rng.gamma(2, 10, 20_000), rng.gamma(2, 10.1, 10_000)
    found, welch = check(ABTest(Amounts.of([a, b])), 1).to_dict(), stats.ttest_ind(b, a, equal_var=False)
    assert found["p_b_better"] == pytest.approx(stats.norm.cdf(welch.statistic), abs=0.005)
    ends = [found["difference"]["low"], found["difference"]["high"]]
    assert ends == pytest.approx(welch.confidence_interval(), abs=0.02) and "breakdown" not in found


def test_buyers_and_order_size_share_out_the_difference():
    rng = np.random.default_rng(2)
    a, b = revenue(rng, 20_000, 0.05), revenue(rng, 20_000, 0.08, size=0.8)
    found = check(ABTest(Amounts.of([a, b])), 1).to_dict()
    shares, sizes = (
        np.array([each(x) for x in (a, b)]) for each in (lambda x: np.mean(x > 0), lambda x: x[x > 0].mean())
    )
    buyers, size = (found["breakdown"][part]["median"] for part in ("from_buyers", "from_order_size"))
    assert [buyers, size] == pytest.approx(
        [*np.diff(shares) * sizes.mean(), *np.diff(sizes) * shares.mean()], abs=0.02
    )
    assert buyers + size == pytest.approx(found["difference"]["median"], abs=0.02)


def test_one_huge_order_wins_nothing():
    rng = np.random.default_rng(3)
    answer = check(ABTest(Amounts.of([revenue(rng, 1000, 0.1), np.append(revenue(rng, 999, 0.1), 1e6)])), 1)
    assert str(answer).startswith("Too little data") and "One visitor makes up" in answer.notes[0]


@pytest.mark.parametrize("hits", [(100, 112), (120, 150, 141)])
def test_the_visitors_asked_for_settle_three_tests_in_four(hits):
    rng, today = np.random.default_rng(4), Rates([Count(each, 2400) for each in hits])
    more, settled = more_visitors(today, 0.75) // len(hits), []
    for _ in range(600):
        later = hits + rng.binomial(more, [rng.beta(*count.beta) for count in today.counts])
        rates = rng.beta(later + 1, 2400 + more - later + 1, (1000, len(hits)))
        settled.append(np.bincount(rates.argmax(1)).max() > 975)
    assert np.mean(settled) == pytest.approx(0.75, abs=0.07)


@pytest.mark.parametrize(
    ("b", "tries", "waits", "words"),
    [
        (0.055, 2000, True, "more visitors"),
        (0.08, 2000, False, "B is better"),
        (0.05, 10**7, False, "not worth"),
    ],
)
def test_how_much_longer(b, tries, waits, words):
    answer = check(ABTest(Rates([Count(tries // 20, tries), Count(round(b * tries), tries)])), 1)
    assert (answer.to_dict()["more_visitors"] is not None) == waits and words in str(answer)
