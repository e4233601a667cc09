"""Each shipped model against an answer found without MCMC, or against the truth that it hides."""

import re

import numpy as np
import pytest
from scipy import stats

from tui_mcmc import fit
from tui_mcmc.examples import calibration, failures, fleet, pricing, reserving


def fitted(name):
    result = fit(name)
    assert result.converged
    return result, [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*\.?\d*", result.conclusion)]


def close(result, name):
    found = result.to_dict()["dials"][name]
    return pytest.approx(found["mean"], abs=5 * found["mcse"])


def test_reserving_agrees_with_the_chain_ladder_and_adds_the_futures_own_risk():
    totals = [np.cumsum(row) for row in reserving.triangle]
    growth = [sum(t[k + 1] for t in totals[: 9 - k]) / sum(t[k] for t in totals[: 9 - k]) for k in range(9)]
    chain_ladder = sum(t[-1] * (np.prod(growth[len(t) - 1 :]) - 1) for t in totals)
    assert round(chain_ladder) == 18_680_856

    result, (mean, worst, _) = fitted("reserving")
    draws = result.draws
    assert mean == pytest.approx(chain_ladder / 1e6, rel=0.03)
    assert np.mean(draws["reserve"] > worst) == pytest.approx(0.005, abs=0.001)
    weights = np.exp(np.pad(draws["pace"], [(0, 0), (1, 0)]))
    due = np.einsum("ny,nd,yd->n", draws["ultimate"], weights, ~reserving.past) / weights.sum(axis=1)
    assert np.var(draws["reserve"] - due) == pytest.approx(np.mean(due * draws["lumpiness"]), rel=0.15)


def test_failures_against_a_grid():
    life, wear = np.meshgrid(np.geomspace(2e3, 1e7, 400), np.geomspace(0.1, 12, 200))
    lifetime = stats.weibull_min(wear[..., None], scale=life[..., None])
    ages, units = np.unique(failures.still_running, return_counts=True)
    score = stats.norm.logpdf(np.log(life), np.log(1e4), 1.5) + stats.norm.logpdf(np.log(wear), 0, 0.7)
    score += lifetime.logpdf(failures.failed_at).sum(axis=-1) + lifetime.logsf(ages) @ units
    weights = np.exp(score - score.max())
    expected = np.average(
        -np.expm1(lifetime.logsf(ages + 2000) - lifetime.logsf(ages)) @ units, weights=weights
    )

    result, (rate, _, low, high, spares, *_) = fitted("failures")
    assert np.average(wear, weights=weights) == close(result, "wear")
    assert expected == close(result, "spares")
    assert expected / units.sum() / 2000 * 1e6 == close(result, "rate")
    assert low < rate < high
    assert np.mean(result.draws["spares"] <= spares) >= 0.95 > np.mean(result.draws["spares"] < spares)


def test_calibration_recovers_its_hidden_truth():
    result, (early, late, likely, high, _) = fitted("calibration")
    peak = calibration.TOWN * (1 - (1 + np.log(2.2)) / 2.2)  # the closed form of an SIR epidemic's peak
    for name, truth in {"reproduction": 2.2, "illness": 5, "first_cases": 10, "peak": peak}.items():
        assert result.estimates[name].low < truth < result.estimates[name].high
    assert early <= calibration.simulate(0.24, 5, 10, np.arange(1, 99)).argmax() + 1 <= late
    assert likely == pytest.approx(peak, rel=0.1)
    assert high > peak


def test_pricing_against_quadrature():
    typical, variety = np.meshgrid(np.linspace(-5, 0, 50), np.linspace(0.025, 2.975, 60))
    z = np.linspace(-5, 5, 161)
    rate = np.exp(typical[..., None] + variety[..., None] * z)[:, :, None]  # (variety, typical, risk, z)
    joint = stats.poisson.pmf(pricing.claims[:, None], rate * pricing.years[:, None]) * stats.norm.pdf(z)
    joint += 1e-300
    weights = joint.sum(-1).prod(-1) * stats.norm.pdf(typical, np.log(0.1), 1.5) * stats.norm.pdf(variety)
    rates = np.tensordot(weights, (joint * rate).sum(-1) / joint.sum(-1)) / weights.sum()
    size = np.linspace(2000, 9000, 500)
    score = stats.lognorm.logpdf(size, 1, scale=4000) - pricing.claims.sum() * np.log(size)
    score -= pricing.cost.sum() / size
    premiums = rates * np.average(size, weights=np.exp(score - score.max()))

    result, (least, most, *_) = fitted("pricing")
    for risk, premium in zip(pricing.risks, premiums, strict=True):
        assert premium == close(result, f"premium[{risk}]")
    assert (least, most) == pytest.approx((premiums.min(), premiums.max()), rel=0.05)


def test_fleet_recovers_its_hidden_rates():
    result, (_, _, *worst) = fitted("fleet")
    rates, truth = result.draws["rate"], fleet.hidden_rate
    low, high = np.quantile(rates, [0.025, 0.975], axis=0)
    assert np.mean((low < truth) & (truth < high)) == pytest.approx(0.95, abs=4 * (0.95 * 0.05 / 300) ** 0.5)
    assert np.std(rates.mean(axis=0) - truth) < 0.8 * np.std(fleet.failures / fleet.hours - truth)
    assert (truth[np.array(worst, int)] > 2 * 0.5).all()
