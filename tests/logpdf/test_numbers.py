from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from tui_mcmc import logpdf

rng = np.random.default_rng(5)
real = rng.normal(0, 3, (40, 1))
positive, another = rng.lognormal(0, 1.5, (2, 40, 1))
chance = np.vstack([[0], [1], rng.random((38, 1))])
line = np.array([-7, -1e-3, 0, 1e-4, 0.3, 0.999, 1, 2.5, 40, 1e4])
counts = np.array([-1, 0, 0.5, 1, 2, 7, 12, 13, 400])

# name: (values, parameters, SciPy's density, one impossible set of parameters)
CASES = {
    "normal": (line, (real, positive), stats.norm(real, positive).logpdf, (0, -1)),
    "student_t": (line, (another, real, positive), stats.t(another, real, positive).logpdf, (-1, 0, 1)),
    "cauchy": (line, (real, positive), stats.cauchy(real, positive).logpdf, (0, -1)),
    "lognormal": (line, (real, positive), stats.lognorm(positive, scale=np.exp(real)).logpdf, (0, -1)),
    "uniform": (line, (real, real + positive), stats.uniform(real, positive).logpdf, (2, 0)),
    "exponential": (line, (positive,), stats.expon(scale=1 / positive).logpdf, (-1,)),
    "gamma": (line, (another, positive), stats.gamma(another, scale=1 / positive).logpdf, (-0.5, 1)),
    "beta": (line, (another, positive), stats.beta(another, positive).logpdf, (-0.5, 1)),
    "weibull": (line, (another, positive), stats.weibull_min(another, scale=positive).logpdf, (-1, 1)),
    "bernoulli": (counts, (chance,), stats.bernoulli(chance).logpmf, (1.1,)),
    "bernoulli_logit": (counts, (real,), stats.bernoulli(special.expit(real)).logpmf, (np.nan,)),
    "binomial": (counts, (12, chance), stats.binom(12, chance).logpmf, (1, 1.1)),
    "binomial_logit": (counts, (12, real), stats.binom(12, special.expit(real)).logpmf, (3, np.nan)),
    "poisson": (counts, (positive * chance,), stats.poisson(positive * chance).logpmf, (-1,)),
    "negative_binomial": (
        counts,
        (positive, another),
        stats.nbinom(another, another / (another + positive)).logpmf,
        (1, -0.5),
    ),
}


def test_every_density_is_tested():
    others = "".join(path.read_text() for path in Path(__file__).parent.glob("test_[cv]*.py"))
    assert all(name in CASES or f"{name}(" in others for name in logpdf.__all__)


@pytest.mark.parametrize("name", CASES)
def test_against_scipy_inside_and_outside_the_support(name):
    values, parameters, theirs, impossible = CASES[name]
    with np.errstate(all="ignore"):
        expected = theirs(values)
    np.testing.assert_allclose(getattr(logpdf, name)(values, *parameters), expected, rtol=1e-9, atol=1e-9)
    assert np.isnan(getattr(logpdf, name)(1, *impossible))


@pytest.mark.parametrize("huge", [1e9, 1e13, 1e17, 1e30])
def test_limits_are_not_lost_in_rounding(huge):
    k = np.array([0, 3, 20])
    assert logpdf.negative_binomial(k, 9, huge) == pytest.approx(stats.poisson(9).logpmf(k), abs=1e-5)
    assert logpdf.binomial(k, huge, 9 / huge) == pytest.approx(stats.poisson(9).logpmf(k), abs=1e-5)
    assert logpdf.student_t(k, huge) == pytest.approx(stats.norm.logpdf(k), abs=1e-4)


@pytest.mark.parametrize("name", [name for name in CASES if "logit" not in name])
def test_an_impossible_parameter_is_nan_outside_the_support_too(name):
    assert np.isnan(getattr(logpdf, name)(-1, *CASES[name][3]))


def test_a_covariance_that_is_not_positive_definite_spoils_only_its_own_walker():
    scores = logpdf.multivariate_normal([0, 0], 0, [np.eye(2), [[1, 2], [2, 1]], np.zeros((2, 2))])
    np.testing.assert_allclose(scores, [-np.log(2 * np.pi), np.nan, np.nan])


def test_edges():
    assert logpdf.lognormal(2) == logpdf.lognormal(2, 0) == pytest.approx(stats.lognorm(1).logpdf(2))
    assert np.isnan([logpdf.binomial(3, 7.5, 0.5), logpdf.binomial_logit(3, 7.5, 0)]).all()
    assert logpdf.student_t(line, np.inf) == pytest.approx(stats.norm.logpdf(line))
    assert logpdf.bernoulli_logit([0, 1], np.inf).tolist() == [-np.inf, 0]
    assert logpdf.binomial_logit([0, 1], 3, -np.inf).tolist() == [0, -np.inf]
    assert logpdf.bernoulli_logit([0, 1], 1000) == pytest.approx([-1000, 0])
    assert logpdf.bernoulli([True, False], chance=0.25) == pytest.approx(np.log([0.25, 0.75]))
    assert logpdf.gamma(0, 1, 2) == logpdf.weibull(0, 1, 0.5) == pytest.approx(np.log(2))
    assert np.isnan(logpdf.poisson(0, -1))


@pytest.mark.parametrize("name", [name for name in CASES if "bernoulli" not in name])
def test_tails_against_scipy(name):
    values, parameters, theirs, _ = CASES[name]
    for side, tail in ((-1, theirs.__self__.cdf), (1, theirs.__self__.sf)):
        ours = np.exp(getattr(logpdf, name).tail(side, values, *parameters))
        np.testing.assert_allclose(ours, tail(values), rtol=1e-6, atol=1e-14)


@pytest.mark.parametrize("name", CASES)
def test_draws_against_scipy(name):
    _, parameters, theirs, _ = CASES[name]
    draws = getattr(logpdf, name).draw(np.random.default_rng(0), (40, 2000), *parameters)
    for point in np.quantile(draws, [0.2, 0.5, 0.8], axis=1, method="lower")[..., None]:
        rounded = (name == "beta") & (point > 1 - 1e-9)
        assert (abs((draws <= point).mean(axis=1, keepdims=True) - theirs.__self__.cdf(point)) < 0.05)[
            ~rounded
        ].all()
