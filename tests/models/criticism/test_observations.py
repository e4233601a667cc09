import numpy as np
import pytest
from scipy import stats

from tests.models.criticism.making import line, table
from tui_mcmc import Between, Real, model
from tui_mcmc.logpdf import binomial, multinomial, normal
from tui_mcmc.models.criticism.anatomy import anatomy_before_a_fit
from tui_mcmc.models.criticism.calls import Evaluation
from tui_mcmc.models.language.loading import load

DATA = table()
Y, X = DATA["y"], DATA["x"]
KEPT = X > 2


def read(source, data=None):
    anatomy = anatomy_before_a_fit(load(source, data), 1)
    return anatomy, Evaluation(anatomy.posterior, anatomy.guesses)


@pytest.mark.parametrize(
    ("density", "oracle"),
    [
        (lambda y, m: normal(y, m, 1).sum(axis=-1), lambda m: stats.norm.logpdf(Y, m)),
        (lambda y, m: normal(x=y, mean=m, sd=2), lambda m: stats.norm.logpdf(Y, m, 2)),
        (lambda y, m: stats.laplace(m, 2).logpdf(y), lambda m: stats.laplace.logpdf(Y, m, 2)),
        (lambda y, m: np.where(KEPT, normal(y, m, 1), 0), lambda m: stats.norm.logpdf(Y, m)[:, KEPT]),
        (lambda y, m: sum(normal(y[i], m[:, [i]], 1) for i in range(60)), lambda m: stats.norm.logpdf(Y, m)),
        (
            lambda y, m: np.logaddexp(np.log(0.7) + normal(y, m, 1), np.log(0.3) + normal(y, 50, 1 + 0 * m)),
            lambda m: np.log(0.7 * stats.norm.pdf(Y, m) + 0.3 * stats.norm.pdf(Y, 50)),
        ),
    ],
)
def test_each_point_has_its_own_log_likelihood(density, oracle):
    anatomy, run = read(line(density), DATA)
    (found,) = anatomy.observations
    a, b = anatomy.guesses.T[..., None]
    assert found.drawable
    assert np.allclose(found.log_likelihood(run), oracle(a + b * X))
    assert found.replicate(run, np.random.default_rng(1)).shape == (len(a), found.values.size)


@pytest.mark.parametrize(
    "term",
    [
        lambda y, m: np.where(KEPT, normal(y, m, 1), stats.norm.logsf(y, m)),
        lambda y, m: normal(y, m, 1) - stats.norm.logcdf(m + 9),
        lambda y, m: (1 + KEPT) * normal(y, m, 1),
    ],
)
def test_rows_that_are_censored_truncated_or_weighted_by_hand_are_scored_but_not_drawn(term):
    anatomy, run = read(line(term), DATA)
    (found,), (a, b) = anatomy.observations, anatomy.guesses.T[..., None]
    assert not found.drawable
    assert np.allclose(found.log_likelihood(run), term(Y, a + b * X))


def test_a_mixture_written_by_hand_is_replicated_with_its_weights():
    def by_hand(y, mean):
        return np.logaddexp(np.log(0.7) + normal(y, mean, 1), np.log(0.3) + normal(y, 500, 1))

    anatomy, run = read(line(by_hand), table(1000))
    far = anatomy.observations[0].replicate(run, np.random.default_rng(1)) > 400
    assert far.mean() == pytest.approx(0.3, abs=0.03)


def test_a_density_that_does_not_simply_add_up_is_no_observation():
    anatomy, _ = read(line(lambda y, mean: 0.5 * normal(y, mean, 1).sum(axis=-1)), DATA)
    assert not anatomy.observations
    assert len(anatomy.unread_lines) == 1


def test_observations_are_named_after_columns_or_variables():
    heights, tallies = np.array([1.0, 2, 4]), np.array([[3, 1], [2, 2]])

    @model(mean=Real(), share=Between(0, 1))
    def several(mean, share, data):
        sold = data["y"]
        yield normal(sold, mean, 1)
        yield normal(np.log(data.x + 0 * data.x), mean, 1)
        yield normal(heights[1:], mean, 1)
        yield binomial(7, 10, share)
        yield multinomial(tallies, np.concatenate([share, 1 - share], axis=-1))

    anatomy, run = read(several, DATA | {"x": np.exp(X)})
    assert [each.name for each in anatomy.observations] == ["y", "log(x)", "heights", "observed", "tallies"]
    drawn = anatomy.observations[-1].replicate(run, np.random.default_rng(1))
    assert (drawn.reshape(-1, 2).sum(axis=1) == 4).all()
