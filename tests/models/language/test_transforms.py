import numpy as np
import pytest

from tui_mcmc import Between, Correlation, InputError, Ordered, Positive, Real, Simplex, fit, model
from tui_mcmc.logpdf import dirichlet, lkj, normal
from tui_mcmc.models.language.loading import load

SHOPS = {"shop": ["York", "Bath, old town", "York"]}


def alone(dial, data=None):
    @model(x=dial)
    def flat(x, data=None):
        yield 0

    return load(flat, data)


@pytest.mark.parametrize(
    ("dial", "shape", "independent"),
    [
        (Positive((2, 3)), (2, 3), np.s_[:]),
        (Between(-1, 4, (2, 2)), (2, 2), np.s_[:]),
        (Between(-np.inf, 4, 2), (2,), np.s_[:]),
        (Ordered(1), (1,), np.s_[:]),
        (Ordered((2, 4)), (2, 4), np.s_[:]),
        (Simplex(2), (2,), np.s_[:-1]),
        (Simplex((3, 5)), (3, 5), np.s_[:, :-1]),
        (Correlation(2), (2, 2), np.tril_indices(2, -1)),
        (Correlation(5), (5, 5), np.tril_indices(5, -1)),
        (Correlation((2, 3)), (2, 3, 3), (..., *np.tril_indices(3, -1))),
    ],
)
def test_the_jacobian_is_the_determinant_and_release_is_the_inverse(dial, shape, independent):
    posterior = alone(dial)
    free = np.random.default_rng(0).normal(size=len(posterior.free_names))

    def values(free):
        return posterior.values([free[None]])[0]["x"][0]

    assert values(free).shape == shape
    assert dial.transform.release(values(free)).ravel() == pytest.approx(free)
    slopes = [(values(free + h) - values(free - h))[independent].ravel() for h in 1e-6 * np.eye(len(free))]
    stretch = np.linalg.slogdet(np.array(slopes) / 2e-6)[1]
    assert posterior.score(free[None]) == pytest.approx(stretch, abs=1e-5)


def test_wild_guesses_keep_their_form():
    free = np.random.default_rng(0).normal(0, 30, (200, 10))
    assert alone(Simplex(11)).constrain(free).sum(axis=1) == pytest.approx(1)
    assert np.isfinite(np.linalg.cholesky(alone(Correlation(5)).constrain(free).reshape(-1, 5, 5))).all()


def test_each_axis_is_named():
    posterior = alone(Real(("shop", ["level", "slope"])), SHOPS)
    assert posterior.names[:3] == ("x[York,level]", "x[York,slope]", "x[Bath, old town,level]")
    assert posterior.values([np.zeros((7, 4))])[0]["x"].shape == (7, 2, 2)


@pytest.mark.parametrize(
    ("dial", "words"),
    [
        (lambda: Simplex(1), "size of 2 or more"),
        (lambda: Correlation(1), "size of 2 or more"),
        (lambda: Simplex(2, start=[0.5, 0.6]), "sum to 1"),
        (lambda: Simplex(2, start=0.5), "sum to 1"),
        (lambda: Ordered(2, start=[2, 1]), "rise"),
        (lambda: Ordered(2, start=[1, 2, 3]), "one for each"),
        (lambda: Correlation(2, start=[[1, 2], [2, 1]]), "correlation matrix"),
        (lambda: Real((2, 0)), "whole number"),
        (lambda: Real((10**6, 10**6)), "limit"),
        (lambda: Correlation(10**6), "limit"),
    ],
)
def test_an_impossible_dial_is_refused(dial, words):
    with pytest.raises(InputError, match=words):
        alone(dial())


def test_the_priors_come_back_from_a_fit():
    @model(r=Correlation(3), w=Simplex(3, start=[0.2, 0.3, 0.5]), c=Ordered(2), z=Real((2, 3)))
    def priors(r, w, c, z):
        yield lkj(r, 2)
        yield dirichlet(w, [1, 2, 3])
        yield normal(c)
        yield normal(z, np.arange(3))

    result = fit(priors)
    assert result.converged and result.estimates["r[1,1]"].mean == 1
    assert result.draws["z"].shape[1:] == (2, 3)
    known = {"r[2,1]": (0, 6**-0.5), "w[0]": (1 / 6, (5 / 252) ** 0.5), "z[1,2]": (2, 1)}
    for name, (mean, sd) in (known | {"c[1]": (np.pi**-0.5, (1 - 1 / np.pi) ** 0.5)}).items():
        found = result.estimates[name]
        assert (found.mean, found.sd) == pytest.approx((mean, sd), abs=0.13 * sd)
