"""Funnels and far hills come out right with no sampler named."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from tests.arena import known
from tui_mcmc import InputError, Positive, Real, fit, model
from tui_mcmc.logpdf import cauchy, normal

EFFECTS, ERRORS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12]), np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


@model(mu=Real(), tau=Positive(), theta=Real(8))
def schools(mu, tau, theta):
    yield normal(mu, 0, 5) + cauchy(tau, 0, 5)
    yield normal(theta, mu, tau)
    yield normal(EFFECTS, theta, ERRORS)


def test_a_centred_hierarchy_matches_its_effects_summed_out():
    mu, tau = np.meshgrid(np.linspace(-20, 30, 201), np.linspace(0.025, 99.975, 2000))
    fits = stats.norm.pdf(EFFECTS, mu[..., None], np.hypot(tau[..., None], ERRORS)).prod(axis=-1)
    weights = fits * stats.norm.pdf(mu, 0, 5) * stats.cauchy.pdf(tau, 0, 5)
    result = fit(schools)
    assert result.converged and result.sampler == "uncentred"
    assert result.estimates["mu"].mean == pytest.approx(np.average(mu, weights=weights), abs=0.4)
    assert result.estimates["tau"].mean == pytest.approx(np.average(tau, weights=weights), abs=0.4)
    assert (result.draws["tau"] < 0.5).mean() == pytest.approx(
        np.average(tau < 0.5, weights=weights), abs=0.03
    )


def test_laplace_effects_match_their_own_sum():
    @model(tau=Positive(), theta=Real(8))
    def kinked(tau, theta):
        yield normal(tau, 0, 8)
        yield -np.abs(theta - 5) / tau - np.log(tau)
        yield normal(EFFECTS, theta, ERRORS)

    tau, z = np.linspace(0.05, 39.95, 400), stats.laplace.ppf(np.linspace(0, 1, 801)[1::2])
    fits = stats.norm.pdf(EFFECTS, 5 + np.outer(tau, z)[..., None], ERRORS).mean(axis=1).prod(axis=-1)
    weights, result = fits * stats.norm.pdf(tau, 0, 8), fit(kinked, walkers=32)
    assert result.converged and result.sampler == "uncentred"
    assert result.estimates["tau"].mean == pytest.approx(np.average(tau, weights=weights), abs=0.25)
    near_zero = np.average(tau < 0.5, weights=weights)
    assert (result.draws["tau"] < 0.5).mean() == pytest.approx(near_zero, abs=0.03)


def test_neals_funnel_is_walked_to_its_neck():
    @model(v=Real(), x=Real(9))
    def funnel(v, x):
        yield normal(v, 0, 3)
        yield normal(x, 0, np.exp(v / 2))

    result = fit(funnel)
    assert result.converged
    assert np.quantile(result.draws["v"], [0.025, 0.5, 0.975]) == pytest.approx([-5.88, 0, 5.88], abs=0.8)


@pytest.mark.parametrize("total", [lambda a, b: np.logaddexp(a, b), lambda a, b: logsumexp([a, b], axis=0)])
def test_a_narrow_component_is_found_off_every_axis(total):
    far = np.random.default_rng(0).uniform(-12, 12, 8)

    @model(x=Real(8))
    def hills(x):
        yield total(normal(x, 0, 1.5).sum(axis=-1), normal(x, far, 0.3).sum(axis=-1))

    result = fit(hills)
    assert result.converged and [hill.share for hill in result.hills] == pytest.approx([0.5, 0.5], abs=0.04)


@pytest.mark.parametrize("dials", [2, 15])
def test_each_hill_gets_its_share(dials):
    @model(x=Real(dials))
    def hills(x):
        wide, narrow = normal(x, -6, 1.2).sum(axis=-1), normal(x, 8, 0.5).sum(axis=-1)
        yield np.logaddexp(np.log(0.3) + wide, np.log(0.7) + narrow)

    result = fit(hills)
    larger, smaller = result.to_dict()["hills"]
    assert result.converged and "2 hills" in " ".join(result.notes)
    assert larger["share"] == pytest.approx(0.7, abs=5 * larger["error"]) and larger["error"] < 0.015
    assert (smaller["mean"]["x[0]"], smaller["sd"]["x[0]"]) == pytest.approx((-6, 1.2), abs=0.2)


def test_an_easy_model_keeps_its_first_sampler():
    @model(mean=Real(), sd=Positive())
    def easy(mean, sd):
        yield normal(EFFECTS, mean, sd)
        yield normal(sd, 10, 3)

    result = fit(easy)
    assert (result.sampler, result.notes, result.hills) == ("hmc", (), ())


def test_divergences_are_blamed_on_a_funnel_only_where_there_is_one():
    @model(x=Real(), y=Real())
    def wall(x, y):
        yield normal(x) + normal(y) - np.exp(60 * (y - 1))

    walled, funnelled = (fit(each, sampler="hmc:steps=6,accept=0.6", ess=100) for each in (wall, schools))
    assert "steep walls" in walled.verdict[-1] and "funnel" not in walled.verdict[-1]
    assert "tau narrows the ground" in funnelled.verdict[-1]


def test_a_sampler_from_a_file_fits_a_model_and_its_mistakes_are_named():
    @model(x=Real(2))
    def standard(x):
        yield normal(x)

    result = fit(standard, sampler=f"{known.__file__}:independent")
    assert result.converged and result.estimates["x[0]"].sd == pytest.approx(1, abs=0.05)
    with pytest.raises(InputError, match=r"known.py.*at step 2 it yielded NaN"):
        fit(standard, sampler=f"{known.__file__}:yields_nan")
    with pytest.raises(InputError, match=r"known.py, line \d+: SystemExit"):
        fit(standard, sampler=f"{known.__file__}:exits")
