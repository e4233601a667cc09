"""Every mistake gets its file, its line (marked #! here) and a plain sentence."""

import numpy as np
import pytest

from tests.models.files import marked_line, with_body, written
from tui_mcmc import InputError, fit
from tui_mcmc.models.fitting.preparing import prepare
from tui_mcmc.models.language.loading import load

OTHERS = "other walkers"
IN_A_BODY = [
    ("yield normal(y, mu, sd))  #!", "not valid Python"),
    ("yield normal(y, mew, sd)  #!", "NameError"),
    ("yield normal(y, z, sd)  #!", "last axes must match"),
    ("yield normal(y, X @ z, sd)  #!", "beta @ X.T"),
    ("yield normal(y[:, None], mu, sd)  #!", "last axes must match"),
    ("yield normal(y, mu[:, :, None] * X.T, 1)  #!", "stray axis"),
    ("yield normal(y, mu + z[1], sd)  #!", "index it as"),
    ("yield normal(z[0], mu, sd)  #!", OTHERS),
    ("yield normal(y, mu[0], sd[0])  #!", "no walker axis"),
    ("yield normal(y, z.sum(), sd)  #!", OTHERS),
    ("yield normal(y, mu, sd).sum()  #!", OTHERS),
    ("yield normal(z - z.mean(), mu, sd)  #!", OTHERS),
    ("yield normal(z / np.linalg.norm(z), mu, sd)  #!", OTHERS),
    ("yield normal(z[::-1], mu, sd)  #!", OTHERS),
    ("yield normal(np.cumsum(z, axis=0), mu, sd)  #!", OTHERS),
    ("yield normal(z[:, 0], mu, sd)  #!", OTHERS),
    ("yield normal(np.arange(7), mu[:, 0], 1)  #!", "walkers"),
    ("yield normal(y, mu, sd)\nif (mu > 2.5).any():\n    yield -np.inf  #!", OTHERS),
    ("for _ in range(int(50 * min(sd[0, 0], 4))): len(z)\nyield normal(z - z.mean())  #!", OTHERS),
    ("if mu > 0:  #!\n    yield normal(y, mu, sd)", "np.where"),
    ("yield normal(y, math.exp(mu), sd)  #!", "NumPy's functions"),
    ("normal(y, mu, sd)  #!", "Put `yield` before it"),
    ("seen = normal(y, mu, sd)  #!", "Put `yield` before it"),
    ("normal(y, mu, sd).sum(axis=-1)  #!", "Put `yield` before it"),
    ("yield normal(y[0], mu, sd)\n+ normal(y[1], mu, sd)  #!", "Put `yield` before it"),
    ("-0.5 * (y - mu) ** 2  #!", "Put `yield` before it"),
    ("def laplace(x):\n    return -abs(x)\nlaplace(mu)  #!", "Put `yield` before it"),
    ("def priors():\n    yield normal(mu)\npriors()  #!", "Put `yield from` before it"),
    ("yield normal(mu, 0, 1) + normal(y, mu, sd)  #!", r"normal\(mu, 0, 1\) .* count 5 times"),
    ("lp = gamma(sd, 2, 1 / 3)\nlp = lp + normal(y, mu, sd)\nyield lp  #!", "count 5 times"),
    ("lp = normal(z, mu, sd)\nlp += stats.norm.logpdf(mu, scale=np.sqrt(2))\nyield lp  #!", "count 3 times"),
    ("yield normal(y, mu, sd), normal(mu)  #!", "yields a tuple"),
    ("yield -special.gammaln(y + 1)  #!", "uses no dial"),
    ("yield normal(y, z[:, [0, 1, 2, 3, 3]], sd)  #!", "counted from 0"),
    ("yield normal(y, z[:, y], sd)  #!", "data.codes"),
    ("import pandas\nyield normal(y, mu * pandas.Series(y), sd)  #!", "to_numpy"),
    ("yield mu > 0  #!", "true or false"),
    ("yield normal(y + np.random.rand(), mu, sd)  #!", "differently each time"),
    ("yield poisson([3, 1, -2], sd)  #!", "-inf for value 3 of 3 at mu = "),
    ("yield categorical_logit([1, 2, 3], z)  #!", "Categories count from 0"),
    ("yield categorical_logit(['a', 'b'], z)  #!", "data.codes"),
    ("yield normal([1, np.nan], mu, sd)  #!", "NaN for value 2 of 2"),
    ("yield normal(y, mu, -sd)  #!", "below zero"),
    ("return normal(y, mu, sd)  #!", "may return only a dict"),
    ("return {'total': z.sum()}  #!", "lost the walker axis"),
    ("return {'centred': z - z.mean()}  #!", OTHERS),
    ("return {'scaled': sd * z[:, 0]}  #!", "changes size"),
    ("return {'many': mu + np.zeros(10**5)}  #!", "the limit"),
    ("return {'mu': 2 * mu}  #!", "already a dial"),
    ("return {'twice': Labelled(2 * z, ['a', 'b'])}  #!", "2 labels"),
]
WITH_DICE = [
    ("return {'next': mu + sd * rng.normal()}  #!", "one roll of the dice"),
    ("return {'next': rng.normal(mu, sd) + rng.normal(0, 5)}  #!", "one roll of the dice"),
    ("shock = rng.normal(size=3)  #!\nreturn {'next': rng.normal(z + shock)}", "one roll of the dice"),
    ("next = rng.normal(mu, sd)\nyield normal(y, mu, sd)  #!", "after a use of rng"),
]
WHOLE_FILES = [
    ("@model(a=Real(), b=Real())  #!\ndef f(a, b):\n    yield normal(a)", "nothing constrains b"),
    ("@model(a=Real(), b=Positive())  #!\ndef f(a, b):\n    yield normal(a)", "nothing constrains b"),
    ("@model(z=Real(40))  #!\ndef f(z):\n    yield normal(z[:, :-1])", r"nothing constrains z\[39\]"),
    ("@model(a=Ordered(2))\ndef f(a):\n    yield normal(a[:, :1]) + normal(y, a[:, 1:])  #!", "5 times"),
    (
        "@model(a=Simplex(2))\ndef f(a):\n    yield dirichlet(a, 2)[:, None] + normal(y, a[:, :1])  #!",
        "5 times",
    ),
    ("@model(a=Simplex(2))\ndef f(a):\n    yield normal(np.log(a))  #!", "Jacobian"),
    ("@model(a=Real((2, 5)))\ndef f(a):\n    yield normal(a)\n    yield normal(y, a[:, :1].mT)  #!", "stray"),
    ("@model(a=Positive(start=-1))  #!\ndef f(a):\n    yield normal(a)", "start -1 is outside"),
    ("@model(a=Between(0, 1, start=1))  #!\ndef f(a):\n    yield normal(a)", "start 1 is outside"),
    ("@model(a=Real(3, start=[1, 2]))  #!\ndef f(a):\n    yield normal(a)", "one for each"),
    ("@model(a=Between(1, 0))  #!\ndef f(a):\n    yield normal(a)", "lower first"),
    ("@model(a=Real(0.5))  #!\ndef f(a):\n    yield normal(a)", "whole number"),
    ("@model(a=Real(10**9))  #!\ndef f(a):\n    yield normal(a)", "limit"),
    ("@model(a=Real)  #!\ndef f(a):\n    yield normal(a)", "not a dial"),
    ("@model  #!\ndef f(a):\n    yield normal(a)", "dials by name"),
    ("@model(a=Real())  #!\ndef f(a):\n    return normal(a)", "yields nothing"),
    ("@model(a=Real())  #!\ndef f(a, b):\n    yield normal(a)", "takes b, which is not a dial"),
    ("@model(a=Real(), b=Real())  #!\ndef f(a):\n    yield normal(a)", "does not take the dial b"),
    ("@model(a=Real())  #!\ndef f(a, data):\n    yield normal(a)", "--data"),
    ("import nowhere  #!", "ModuleNotFoundError"),
    ("from tui_mcmc.logpdf import half_normal  #!", r"half_normal[^/]*Choose from bernoulli"),
    ("raise SystemExit(0)  #!", "SystemExit"),
    ("start = [-5]\ndef log_prob(t):  #!\n    return -t[0] if t[0] > 50 else -np.inf", r"theta\[0\] = -5"),
    ("start = [0, 0]\ndef log_prob(t):  #!\n    return -t[0] ** 2", r"nothing constrains theta\[1\]"),
    ("start = [0, 0]\ndef log_prob(t):  #!\n    return -t**2", "returned 2 numbers"),
    ("start = [0]\ndef log_prob(t):  #!\n    -t[0] ** 2", "returned nothing"),
    ("start = [0]\ndef log_prob(t):\n    a, b = t  #!", "not enough values"),
    ("start = [0]\ndef log_prob(t, x, y):  #!\n    return 0", "takes x, y"),
    ("def log_prob(t):  #!\n    return 0", "first guess"),
    ("start = [0, 0]\nnames = ['a']  #!\ndef log_prob(t):\n    return 0", "2 different names"),
    ("start = [np.nan]  #!\ndef log_prob(t):\n    return 0", "start must be"),
]


def assert_refused(path, words, data=None):
    with pytest.raises(InputError, match=words) as raised:
        fit(path, data)
    assert str(raised.value).startswith(f"{path}, line {marked_line(path)}: ")


@pytest.mark.parametrize(("body", "words"), IN_A_BODY)
def test_a_slip_in_the_score(tmp_path, body, words):
    assert_refused(with_body(tmp_path, body), words)


@pytest.mark.parametrize(
    "body",
    [
        "yield normal(mu, y, sd) + normal(y, mu, 2)",
        "yield normal(mu, [1, 2], sd)",
        "yield normal(y, mu, sd) + normal(0, mu, 9)",
        "yield normal(mu) + normal(y, mu, sd).sum(axis=-1, keepdims=True)",
        "term = normal(mu)\nyield term\nterm = normal(y, mu, sd)\nyield term",
        "term = normal(mu)\nyield term\nfor term in [normal(y, mu, sd)]:\n    yield term",
        "mu = mu + y\nyield normal(mu) + normal(y, 0, sd)",
    ],
)
def test_a_sum_that_is_meant_is_let_through(tmp_path, body):
    posterior = load(with_body(tmp_path, body))
    assert prepare(posterior, np.random.default_rng(0)).posterior.names == posterior.names


@pytest.mark.parametrize(("body", "words"), WITH_DICE)
def test_a_slip_with_the_dice(tmp_path, body, words):
    assert_refused(with_body(tmp_path, body, ", rng"), words)


@pytest.mark.parametrize(("text", "words"), WHOLE_FILES)
def test_a_slip_in_the_file(tmp_path, text, words):
    assert_refused(written(tmp_path, text), words)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("yield normal(data['hieght'], mu, sd)  #!", "hieght.*height"),
        ("yield normal(data.weight, mu, sd)  #!", '"weight" has 1 blank'),
        ("yield normal(z[:, data.weight // 30], mu, sd)  #!", '"weight" has 1 blank'),
        ("x = data.height\nx -= 1  #!", "cannot be changed in place"),
    ],
)
@pytest.mark.parametrize("as_file", [True, False])
def test_a_slip_with_the_data(tmp_path, body, words, as_file):
    (table := tmp_path / "people.csv").write_text("height,weight\n1.7,60\n1.8,\n1.6,55\n")
    data = table if as_file else {"height": [1.7, 1.8, 1.6], "weight": [60, np.nan, 55]}
    assert_refused(with_body(tmp_path, body, ", data"), words, data)


def test_groups_are_never_misnamed(tmp_path):
    index = "np.unique(data.shop, return_inverse=True)[1]"
    text = f"@model(z=Real('shop'))\ndef f(z, data):\n    yield normal(data.sold, z[:, {index}], 0.1)  #!"
    path = written(tmp_path, text)
    assert_refused(path, "data.codes", {"shop": ["b", "a", "b"], "sold": [9, 2, 9]})
    numbered = fit(path, {"shop": [1, 0, 1], "sold": [9, 2, 9]}, ess=100)
    assert numbered.estimates["z[1]"].mean == pytest.approx(9, abs=0.05)


def test_the_groups_of_a_matrix_are_never_misnamed(tmp_path):
    text = """
        @model(z=Real(("shop", ["a", "b"])))
        def f(z, data):
            yield normal(z)
            yield normal(data.sold, z[:, data.codes("shop"), data.codes("kind", ["a", "b"])])
            yield normal(data.sold, z[:, data.codes("kind"), 0])  #!
    """
    data = {"shop": ["York", "Bath", "York"], "kind": ["b", "a", "a"], "sold": [9, 2, 9]}
    assert_refused(written(tmp_path, text), "z is named", data)


def test_blanks_that_a_comparison_swallows_are_named(tmp_path):
    path = with_body(tmp_path, "yield normal(1, mu * (data.age > 40) + (data.sex == 'M'), 1)", ", data")
    result = fit(path, {"age": [30, np.nan, 50], "sex": ["M", "", ""], "unused": [np.nan] * 3}, ess=100)
    assert result.notes[0].startswith('The column "age" has 1 blank and the column "sex" has 2 blanks. ')


def test_a_term_may_be_named_before_it_is_yielded(tmp_path):
    body = "def more():\n    yield normal(mu)\nseen = normal(y, mu, sd)\nyield seen\nyield from more()"
    assert fit(with_body(tmp_path, body), ess=100).converged


def test_data_is_never_ignored(tmp_path):
    with pytest.raises(InputError, match="would ignore the data"):
        fit(with_body(tmp_path, ""), {"y": [1]})


def test_a_file_must_hold_one_model(tmp_path):
    with pytest.raises(InputError, match="no model here"):
        fit(written(tmp_path, ""))
    with pytest.raises(InputError, match="several models, f and g"):
        fit(written(tmp_path, "".join(f"@model(a=Real())\ndef {n}(a):\n    yield normal(a)\n" for n in "fg")))
    with pytest.raises(InputError, match=r"no such file.*reserving"):
        fit(tmp_path / "absent.py")
