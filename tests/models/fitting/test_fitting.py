import json
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln

from tests.models.files import marked_line, with_body, written
from tui_mcmc import Between, InputError, Labelled, Positive, Real, fit, model
from tui_mcmc.logpdf import beta, binomial, cauchy, exponential, gamma, negative_binomial, normal, poisson
from tui_mcmc.models.fitting.escalation import Plan
from tui_mcmc.models.fitting.preparing import prepare
from tui_mcmc.models.fitting.stages import ConclusionError, FitSettings, Fitting
from tui_mcmc.models.language.loading import load


def assert_matches(result, name, mean, sd):
    """Within five Monte Carlo errors; the sd's is taken to be twice the mean's."""
    found = result.to_dict()["dials"][name]
    assert result.converged
    assert found["mean"] == pytest.approx(mean, abs=5 * found["mcse"])
    assert found["sd"] == pytest.approx(sd, abs=10 * sd / np.sqrt(min(found["ess_tail"], found["ess_bulk"])))


@model(rate=Positive(), share=Between(0, 1), span=Between(-2, 6), below=Between(-np.inf, 3))
def conjugate(rate, share, span, below, rng):
    yield gamma(rate, 2, 1)
    yield poisson([4, 6, 5], rate)
    yield binomial(3, 10, share)
    yield exponential(3 - below, 2)
    return {"next": stats.poisson.rvs(rate, size=rate.shape, random_state=rng), "one": np.ones_like(rate)}


@pytest.mark.parametrize("sampler", [None, "adaptive"])
def test_transforms_and_predictions_against_closed_forms(sampler):
    result = fit(conjugate, sampler=sampler)
    assert_matches(result, "rate", 17 / 4, 17**0.5 / 4)
    assert_matches(result, "share", stats.beta(4, 8).mean(), stats.beta(4, 8).std())
    assert_matches(result, "span", 2, 8 / 12**0.5)
    assert_matches(result, "below", 2.5, 0.5)
    assert_matches(result, "next", 17 / 4, (17 / 4 + 17 / 16) ** 0.5)  # the future's variance, and the dial's
    dials = json.loads(json.dumps(result.to_dict(), allow_nan=False))["dials"]
    constant = dials.pop("one")
    assert (constant["mean"], constant["ess_bulk"], constant["rhat"]) == (1, None, None)
    assert all(dial["ess_bulk"] >= 1000 and dial["rhat"] < 1.01 for dial in dials.values())
    assert "rate is 4." in str(result)


def test_the_seed_fixes_everything_however_the_run_is_watched():
    watched = list(Fitting(load(conjugate), FitSettings(seed=3), live=True))[-1]
    assert np.array_equal(watched.values, fit(conjugate, seed=3).values)
    assert not np.array_equal(watched.values[:9], fit(conjugate, seed=4).values[:9])


def test_a_badly_scaled_regression_against_least_squares():
    rng = np.random.default_rng(2)
    x = np.column_stack([np.ones(80), rng.normal(2000, 3, 80), rng.normal(0, 1e-5, 80)])
    y = rng.normal(x @ [4e4, -20, 3e5], 2)

    @model(b=Real(3))
    def regression(b):
        yield normal(y, b @ x.T, 2)

    result, inverse = fit(regression), np.linalg.pinv(x)
    for place, (mean, sd) in enumerate(zip(inverse @ y, 2 * np.linalg.norm(inverse, axis=1), strict=True)):
        assert_matches(result, f"b[{place}]", mean, sd)


def test_groups_take_their_names_from_the_data(tmp_path):
    (table := tmp_path / "shops.csv").write_text("shop;sold\nYork;4\nBath;9\nYork;6\n")

    @model(rate=Positive("shop"))
    def shops(rate, data):
        yield exponential(rate, 1)
        yield poisson(data["sold"], rate[:, data.codes("shop")])
        return {"weekly": Labelled(7 * rate, data.levels("shop"))}

    result = fit(shops, table)
    assert result.names == ("rate[York]", "rate[Bath]", "weekly[York]", "weekly[Bath]")
    assert_matches(result, "rate[York]", 11 / 3, 11**0.5 / 3)
    assert_matches(result, "weekly[Bath]", 35, 7 * 10**0.5 / 2)


def test_a_file_for_emcee_in_tiny_units_with_blobs(tmp_path):
    text = """
        names, start = ["metres"], [6.5e-7]
        def log_prob(theta):
            if not 0 < theta[0] < 1e-6:
                return -np.inf, None
            return -0.5 * math.pow((theta[0] - 6.56e-7) / 1e-10, 2), "blob"
    """
    assert_matches(fit(written(tmp_path, text)), "metres", 6.56e-7, 1e-10)


@pytest.mark.parametrize("unit", [1e-25, 1e45])
def test_a_start_in_any_units_with_no_bounds(tmp_path, unit):
    text = f"""
        start = [{3 * unit}, 0]
        def log_prob(theta):
            return -0.5 * ((theta[0] / {unit} - 3.9) / 0.1) ** 2 - 0.5 * theta[1] ** 2
    """
    assert_matches(fit(written(tmp_path, text)), "theta[0]", 3.9 * unit, 0.1 * unit)


def test_an_answer_piled_against_a_wall_is_found_without_gradients():
    @model(x=Real())
    def piled(x):
        yield exponential(x, 1)

    result = fit(piled)
    assert result.to_dict()["sampler"] == "adaptive"
    assert_matches(result, "x", 1, 1)


@pytest.mark.parametrize(
    "line",
    [
        "yield np.where(mu > 8, np.nan, 0)  #!",
        "yield 1e-9 * np.sqrt(8 - mu)  #!",
        "np.linalg.cholesky(8 - mu[:, :, None])  #!",
    ],
)
def test_nan_is_refused_counted_and_shown(tmp_path, line):
    path = with_body(tmp_path, line)
    result = fit(path)
    cut = stats.truncnorm(-np.inf, 8 / 5, scale=5)
    assert_matches(result, "mu", cut.mean(), cut.std())
    (note,) = (note for note in result.notes if "NaN" in note)
    assert note.startswith(f"{path}, line {marked_line(path)}: ")
    assert float(note.split("first at mu = ")[1].split(",")[0]) > 8
    assert int(note.split(" proposals")[0].split()[-1].replace(",", "")) > 10


@pytest.mark.parametrize(("near", "far", "start"), [(-10, 10, None), (0, 25, None), (-40, 300, -40)])
def test_two_far_hills_are_not_called_converged(near, far, start):
    @model(x=Real(2, start=start))
    def hills(x):
        yield np.logaddexp(normal(x, near).sum(axis=-1), normal(x, far).sum(axis=-1) - 1)

    result = fit(hills, sampler="hmc:steps=2")
    assert not result.converged
    assert "hill" in " ".join(result.verdict)


@pytest.mark.parametrize(
    ("far", "width"), [([25], 0.1), ([20, -11], 0.3), ([9, -9, 7], 0.5), ([10] * 6, 0.4)]
)
def test_a_narrow_far_hill_is_found_and_named(far, width):
    @model(x=Real(len(far)))
    def hills(x):
        yield np.logaddexp(normal(x, -2, 1.5).sum(axis=-1), normal(x, far, width).sum(axis=-1))

    result = fit(hills, sampler="hmc")
    assert not result.converged
    named = result.verdict[1].split(" = ")[1].split(",")[0].rstrip(".")
    assert float(named) == pytest.approx(far[0], abs=0.1)


@pytest.mark.parametrize("start", [1 / (1 / 12 + 1 / 365), 12])
def test_a_period_is_found_even_from_its_alias(tmp_path, start):
    text = f"""
        rng = np.random.default_rng(0)
        t = (365 * np.arange(-2, 2)[:, None] + rng.uniform(0, 150, (4, 10))).ravel()
        v = rng.normal(8 * np.sin(2 * np.pi * t / 12), 2)
        @model(period=Real(start={start}), a=Real(), b=Real())
        def wave(period, a, b):
            turn = 2 * np.pi * t / period
            yield normal(period, 12, 3)
            yield normal(v, a * np.sin(turn) + b * np.cos(turn), 2)
    """
    result = fit(written(tmp_path, text))
    assert result.converged and not result.hills
    assert result.estimates["period"].mean == pytest.approx(12, abs=0.02)


@pytest.mark.parametrize(("a", "b", "converged"), [(5, 0.1, False), (5, 0.5, True), (0.1, 5, True)])
def test_weight_that_rounds_to_a_bound_is_not_called_converged(a, b, converged):
    """Near 0 a float is far finer than near 1, so only one of the two piles is cut off."""

    @model(p=Between(0, 1))
    def piled(p):
        yield beta(p, a, b)

    result = fit(piled)
    if converged:
        assert_matches(result, "p", stats.beta(a, b).mean(), stats.beta(a, b).std())
    else:
        assert not result.converged and "p is piled so close to 1 " in result.verdict[-1]
        assert result.sampler == "hmc"  # a costlier one would only spend the budget


def test_a_negative_binomial_that_is_all_but_poisson():
    counts = np.array([4, 6, 5, 3, 7, 5, 4, 6, 5, 5])

    @model(mean=Positive(), log_shape=Real())
    def nearly(mean, log_shape):
        yield gamma(mean, 1, 0.1)
        yield normal(log_shape, 45, 10)
        yield negative_binomial(counts, mean, np.exp(log_shape))

    result = fit(nearly)
    assert_matches(result, "mean", 51 / 10.1, 51**0.5 / 10.1)
    assert_matches(result, "log_shape", 45, 10)


@pytest.fixture
def slow(tmp_path, monkeypatch):
    """A file for emcee, and the clock on which each of its scores takes a hundredth of a second."""
    text = """
        start, now = [0, 0], [0.0]
        def log_prob(theta):
            now[0] += 0.01
            return -0.5 * float(theta @ theta)
    """
    posterior = load(written(tmp_path, text))
    now = posterior.scope["now"]
    for module in ("core.clock", "models.fitting.timing"):
        monkeypatch.setattr(f"tui_mcmc.{module}.time", SimpleNamespace(perf_counter=lambda: now[0]))
    return posterior, now


def test_the_budget_holds_in_every_stage_and_changes_no_converged_answer(slow):
    posterior, now = slow

    def timed(budget):
        now[0] = 0.0
        return list(Fitting(posterior, FitSettings(ess=100, budget=budget)))[-1], now[0]

    whole, needed = timed(1e9)
    assert whole.converged and np.array_equal(timed(needed + 0.1)[0].values, whole.values)
    for budget, stage in [(0.5, "still being checked"), (20, "warming up"), (needed - 1, "last checks")]:
        result, spent = timed(budget)
        assert budget < spent < budget + 0.05
        assert not result.converged and stage in " ".join(result.verdict)
        assert f"The {budget:g}-second budget ran out." in result.to_dict()["notes"]


def test_a_mistake_in_the_conclusion_keeps_the_draws(tmp_path):
    path = written(
        tmp_path,
        """
        @model(x=Real())
        def one(x):
            yield normal(x)
        @one.conclusion
        def conclusion(draws):
            return draws["y"]  #!
        """,
    )
    with pytest.raises(ConclusionError, match=f"line {marked_line(path)}") as raised:
        fit(path, out=tmp_path / "draws.csv")
    assert_matches(raised.value.fit, "x", 0, 1)
    assert len((tmp_path / "draws.csv").read_text().splitlines()) == raised.value.fit.values.size + 1


def test_a_far_hill_with_no_weight_is_no_cause_for_doubt():
    @model(x=Real())
    def hills(x):
        yield np.logaddexp(normal(x), normal(x, 25) - 14)

    assert_matches(fit(hills), "x", 0, 1)


@pytest.mark.parametrize("seed", range(3))
def test_rounding_far_out_is_not_taken_for_a_hill(seed):
    wins = np.random.default_rng(3).binomial(50, 0.3, 20)

    @model(p=Between(0, 1), k=Positive())
    def pooled(p, k):
        yield cauchy(k, 0, 5)
        yield betaln(wins + p * k, 50 - wins + (1 - p) * k) - betaln(p * k, (1 - p) * k)

    fitting = Fitting(load(pooled), FitSettings(seed=seed))
    run = next(fitting.run for each in fitting if len(each.values) > 40)
    prepared = prepare(load(pooled), rng := np.random.default_rng(seed))
    assert Plan(prepared, "hmc", rng).other_hill(run) is None


def test_a_funnel_without_gradients_is_right_or_not_converged():
    @model(v=Real(), x=Real())
    def funnel(v, x):
        yield normal(v, 0, 3) + normal(x, 0, np.exp(v / 2))

    result = fit(funnel, sampler="adaptive")
    assert not result.converged or result.estimates["x"].sd == pytest.approx(np.exp(9 / 4), rel=0.15)


def test_a_centred_funnel_is_not_converged_and_is_named():
    @model(v=Real(), x=Real(9))
    def funnel(v, x):
        yield normal(v, 0, 3)
        yield normal(x, 0, np.exp(v / 2))

    result = fit(funnel, sampler="hmc:steps=8,accept=0.8", ess=200)
    assert not result.converged and "as in a funnel" in result.verdict[-1]


@pytest.mark.parametrize("term", ["normal(y, a + b, 1)", "normal(b) - np.logaddexp(0, -a)"])
def test_dials_that_the_data_cannot_hold_are_not_called_converged(tmp_path, term):
    result = fit(
        written(tmp_path, f"@model(a=Real(), b=Real())\ndef f(a, b):\n    yield {term}"),
        sampler="hmc:steps=2",
    )
    assert not result.converged
    assert "prior" in result.verdict[-1]


def test_a_solver_that_a_wild_guess_would_hang_is_never_given_one():
    @model(log_rate=Real())
    def stiff(log_rate):
        assert log_rate.max() < 12
        for _ in range(int(min(np.exp(log_rate.max()) * 20, 200))):
            len(log_rate)
        yield normal(log_rate, 0, 0.01)

    result = fit(stiff)
    assert "chooses its own steps" in result.method
    assert_matches(result, "log_rate", 0, 0.01)


def test_hmc_is_called_back_from_a_guess_that_would_hang_a_solver():
    def advance(number):
        assert number < 1e5

    @model(log_rate=Real())
    def stiff(log_rate):
        for number in range(int(min(np.exp(log_rate.max()) * 20, 1e9))):
            advance(number)
        yield normal(log_rate, 0, 0.01)

    assert_matches(fit(stiff, sampler="hmc"), "log_rate", 0, 0.01)


def test_stopping_early_keeps_the_draws_and_says_so():
    fitting = Fitting(load(conjugate), FitSettings(ess=1e9))
    (seen,) = islice((fit for fit in fitting if len(fit.values) > 20), 1)
    result = fitting.result()
    assert np.array_equal(result.values, seen.values)
    assert not result.converged
    assert result.verdict[0].startswith("Stopped early")
    assert np.isfinite(result.diagnostics.rhat[0])


@pytest.mark.parametrize("options", [{"ess": 0}, {"seconds": np.nan}, {"budget": -1}, {"sampler": "slice"}])
def test_impossible_settings(options):
    with pytest.raises(InputError, match=next(iter(options))):
        fit(conjugate, **options)


def test_a_regression_on_dozens_of_raw_predictors_matches_least_squares():
    """So many rows leave room for few walkers, who must still learn a full metric."""
    rng = np.random.default_rng(6)
    scales, offsets = 10 ** rng.uniform(-2, 3, (2, 60))
    x = offsets + scales * rng.standard_normal((2000, 60))
    y = rng.normal(x @ rng.standard_normal(60), 0.1)

    @model(b=Real(60), noise=Positive())
    def regression(b, noise):
        yield -np.log(noise)
        yield normal(y, b @ x.T, noise)

    result, (best, squares, *_) = fit(regression), np.linalg.lstsq(x, y)
    sds = np.linalg.norm(np.linalg.pinv(x), axis=1) * np.sqrt(squares / (2000 - 60 - 2))
    assert result.progress.steps < 2000
    for place in range(0, 60, 6):
        assert_matches(result, f"b[{place}]", best[place], sds[place])
