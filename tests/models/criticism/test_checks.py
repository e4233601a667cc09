import pickle

import numpy as np
import pytest

from tests.models.criticism.making import exact, fit, line, table
from tui_mcmc import Between, Ordered, Positive, Real, model
from tui_mcmc.logpdf import censored, lognormal, normal, poisson, weibull

DATA = table(300)
X, Y = DATA["x"], DATA["y"]
RNG = np.random.default_rng(2)
COUNTS = line(lambda k, mean: poisson(k, np.exp(mean)))


@pytest.mark.parametrize(
    ("candidate", "y", "words"),
    [
        (line(), Y, ""),
        (COUNTS, RNG.poisson(np.exp(X / 2)), ""),
        (line(lambda y, mean: censored(y, normal, mean, 1, ceiling=3.5)), np.minimum(Y, 3.5), ""),
        (line(), Y + (X - 2) ** 2, "y follows x"),
        (line(), RNG.normal(X, np.exp(X / 2 - 1)), "the spread of y changes with x"),
        (line(), RNG.normal(X, 0.5), "y varies less"),
        (COUNTS, RNG.poisson(6, 300) * (RNG.random(300) < 0.8), "of y is zero"),
        (line(), X + np.convolve(RNG.normal(size=303), [0.5] * 4, "valid"), "rows of y stray together"),
    ],
)
def test_a_miss_is_told_only_when_there_is_one(candidate, y, words):
    result = fit(candidate, DATA | {"y": y})
    assert result.criticism.checks[0].judged
    assert len(told := [note for note in result.notes if "misses" in note]) == bool(words)
    assert words in "".join(told)


def test_rows_sorted_by_the_outcome_do_not_pass_for_a_drift():
    assert not fit(line(), {name: each[Y.argsort()] for name, each in DATA.items()}).checks["y"].misses


def test_an_observation_is_named_after_its_column_in_any_frame():
    @model(level=Real())
    def flat(level):
        yield normal(np.log(abs(DATA["y"].astype(float))), level, 1)

    assert list(fit(flat, None).checks) == ["log(abs(y))"]


def test_the_worst_point_is_named_by_its_row():
    y = np.where(np.arange(300) == 41, Y + 9, Y)
    result = fit(line(), DATA | {"y": y})
    worst = result.criticism.checks[0].worst[0]
    assert (worst.label, worst.value) == ("row 42", y[41])
    assert worst.expected.mean == pytest.approx(exact(X, y, X[41])[0][0], abs=0.25)
    assert "1 value of y is too far out" in result.notes[-1]
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_failures_are_not_blamed_for_being_short():
    life = 10 * np.random.default_rng(1).weibull(1.5, 300)
    months, running = np.minimum(life, 8), life > 8

    def pumps(terms):
        @model(shape=Positive(), scale=Positive())
        def pumps(shape, scale):
            yield lognormal(shape, 0, 1) + lognormal(scale, 2, 1)
            yield from terms(shape, scale)

        return fit(pumps).criticism

    together = pumps(lambda *dials: [censored(months, weibull, *dials, right=running)])
    apart = pumps(lambda k, s: [weibull(months[~running], k, s), -((months[running] / s) ** k)])
    assert (together.checks[0].judged, together.missed) == (True, [])
    assert (apart.checks[0].judged, apart.missed) == (False, [])
    assert together.checks[0].completed.mean() == pytest.approx(life.mean(), rel=0.15)


def test_dials_that_the_data_left_alone_are_named_and_priors_are_drawn():
    @model(mean=Real(), idle=Positive(), flat=Between(0, 2), cuts=Ordered(2))
    def idle(mean, idle, flat, cuts):
        yield normal(mean, 1, 2) + normal(idle, 0, 1)
        yield normal(cuts, 0, 1)
        yield normal(Y, mean, 1.4)

    criticism = fit(idle, ess=2000).criticism
    assert criticism.unmoved == ("idle", "flat", "cuts")
    x, height = criticism.prior_curves[0]
    assert np.ptp(np.log(height) + (x - 1) ** 2 / 8) < 1e-9
