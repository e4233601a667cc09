import numpy as np
import pytest
from scipy import stats

from tests.models.criticism.making import exact, fit, line, table
from tui_mcmc import InputError, Real, model
from tui_mcmc.logpdf import binomial_logit, censored, normal

DATA = table() | {"kind": np.arange(60) % 3 + 1}
X, Y = DATA["x"], DATA["y"]
NEW = np.array([5.0, 9.0])


def grouped(pick):
    @model(level=Real(3), shop=Real("shop"))
    def shops(level, shop, data):
        yield normal(level, 0, 9) + normal(shop, 0, 9)
        yield normal(data["y"], pick(level, shop, data), 1)

    return shops


BY_CODES = grouped(lambda level, shop, data: shop[:, data.codes("shop")])


@pytest.mark.parametrize(
    ("x", "scaled"),
    [
        (lambda data: data["x"], lambda x: x),
        (lambda data: (data.x - data.x.mean()) / np.std(data.x), lambda x: (x - X.mean()) / X.std()),
        (
            lambda data: np.exp(data.x / 9) - np.median(np.exp(data.x / 9)),
            lambda x: np.exp(x / 9) - np.median(np.exp(X / 9)),
        ),
    ],
)
def test_new_rows_are_scaled_as_the_fitted_ones_were(x, scaled):
    found = fit(line(x=x), DATA, predict={"x": NEW}, ess=2000).to_dict()["predictions"]["y"]
    mean, sd = exact(scaled(X), Y, scaled(NEW))
    assert np.abs(([row["mean"] for row in found] - mean) / sd).max() < 0.1
    assert [row["sd"] for row in found] == pytest.approx(sd, rel=0.08)


def test_a_logged_outcome_comes_back_in_its_own_units(saved):
    logged, new = line(outcome=lambda data: np.log10(data["y"])), saved("y,x\n,5\n,9\n")
    found = fit(logged, DATA | {"y": 10**Y}, predict=new, ess=2000).predictions["y"]
    assert np.log10([row.median for row in found]) == pytest.approx(exact(X, Y, NEW)[0], abs=0.2)


def test_groups_keep_their_own_dials_in_any_order():
    y = Y + 10 * (DATA["shop"] == "hull")
    found = fit(BY_CODES, DATA | {"y": y}, predict={"shop": ["hull", "york"]}).predictions["y"]
    assert [row.mean for row in found] == pytest.approx([y[2::3].mean(), y[::3].mean()], abs=0.3)


def test_flags_of_censoring_are_not_needed_but_trials_are():
    @model(a=Real(), b=Real())
    def both(a, b, data):
        yield normal(a, 0, 3) + normal(b, 0, 3)
        yield censored(data.y, normal, a, 1, right=data.x > 3)
        yield binomial_logit(data.won, data.kind + 2, b)

    result = fit(both, DATA | {"won": np.arange(60) % 4}, predict={"id": [1]})
    assert list(result.predictions) == ["y"]
    assert any('won cannot be predicted: it depends on "kind"' in note for note in result.notes)


@pytest.mark.parametrize(
    ("candidate", "new", "words"),
    [
        (BY_CODES, {"shop": ["york", "leek"]}, 'never saw "leek"'),
        (line(x=lambda data: data["shop"] == "york"), {"shop": ["York"]}, 'never saw "York"'),
        (line(x=lambda data: data["kind"] == 2), {"kind": [4]}, 'never saw "4"'),
        (grouped(lambda level, _, data: level[:, data.kind - 1]), {"kind": [0]}, "numbered below"),
        (grouped(lambda level, _, data: level[:, data.kind - 1]), {"kind": [4]}, "cannot take these rows"),
        (line(x=lambda data: stats.rankdata(data["x"])), {"x": [2.0]}, "new rows change"),
        (line(x=lambda data: np.roll(data["y"], 1) * (np.arange(len(data["y"])) > 0)), {"x": NEW}, 'on "y"'),
        (line(), {"z": NEW}, 'depends on "x"'),
        (line(), {"x": [1, np.nan]}, 'row 2 has no "x"'),
        (line(), {"x": ["a"]}, "not of the kind"),
        ("failures", {"x": NEW}, "does not read"),
    ],
)
def test_rows_that_cannot_be_predicted_are_refused(candidate, new, words):
    with pytest.raises(InputError, match=words):
        fit(candidate, None if candidate == "failures" else DATA, predict=new)


def test_another_word_for_yes_is_not_taken_for_no(saved):
    old = saved("on,y\n" + "yes,5\nno,0\n" * 9)
    with pytest.raises(InputError, match='never saw "true"'):
        fit(line(x=lambda data: data["on"] == "yes"), old, predict=saved("on\ntrue\n", "new.csv"))
