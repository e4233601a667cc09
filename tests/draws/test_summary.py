import numpy as np
import pytest

from tui_mcmc.draws.summary import Estimate, estimate, estimates


@pytest.mark.parametrize("seed", range(5))
def test_estimates_match_numpy_and_leave_the_draws_alone(seed):
    rng = np.random.default_rng(seed)
    draws = rng.gamma(2, size=(rng.integers(2, 200), 3, seed + 1))
    before = draws.copy()
    for found, values in zip(estimates(draws), before.T, strict=True):
        expected = [values.mean(), values.std(ddof=1), *np.quantile(values, [0.5, 0.025, 0.975])]
        assert list(found.to_dict().values()) == pytest.approx(expected)
    assert (draws == before).all()


def test_figures_that_do_not_exist_are_none():
    assert set(estimate([]).to_dict().values()) == {None}
    assert set(estimate([1, 2, np.nan]).to_dict().values()) == {None}
    assert estimate([1, 2, np.inf]).to_dict()["median"] == 2
    assert estimate([1, 2, np.inf]).to_dict()["mean"] is None


def test_it_reads_as_words():
    assert str(Estimate(10.0, 1.0, 10.04, 8.11, 11.96)) == "10.0 (95% between 8.1 and 12.0)"
