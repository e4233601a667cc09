"""The simplified replay against the recording, which test_gradients.py holds to the scores."""

from functools import partial

import numpy as np
import pytest

from tests.models.files import with_body, written
from tests.models.gradients.test_gradients import RECORDED
from tui_mcmc.models.gradients import linear, replaying
from tui_mcmc.models.gradients.derivatives import differentiate
from tui_mcmc.models.gradients.recording import record
from tui_mcmc.models.gradients.replaying import as_recorded, in_place
from tui_mcmc.models.gradients.simplifying import simplified
from tui_mcmc.models.language.loading import load

ROWS = """
dice = np.random.default_rng(0)
g, x, k = dice.integers(120, size=300), dice.normal(size=300), dice.poisson(3, 300)
@model(mu=Real(), sd=Positive(), z=Real(120))
def rows(mu, sd, z):
    yield normal(mu) + normal(sd)
    yield normal(z)
    yield {}
"""


@pytest.fixture
def check(monkeypatch):
    """In both precisions and both orders of memory, and twice, since the arrays are used again."""

    @np.errstate(all="ignore")
    def check(nodes, guesses):
        simple = simplified(nodes)
        for precision, order, error in (
            (np.float64, "C", 1e-8),
            (np.float64, "F", 1e-8),
            (np.float32, "F", 3e-2),
        ):
            monkeypatch.setattr(replaying, "best_order", lambda _, order=order: order)
            replay = in_place(simple, precision)
            for given in guesses:
                wanted = as_recorded(nodes)(given)
                np.testing.assert_allclose(replay(given), wanted, atol=error * (1 + np.abs(wanted).max()))
        return simple

    return check


def gradient_of(path, walkers):
    posterior = load(path)
    guesses = np.random.default_rng(walkers).normal(0, 0.5, (3, walkers, len(posterior.free_names)))
    with np.errstate(all="ignore"):
        return record(partial(differentiate, posterior), guesses[0], 10_000), guesses[1:]


@pytest.mark.parametrize("idiom", RECORDED)
def test_every_idiom_keeps_its_gradient(tmp_path, check, idiom):
    walkers = (3, 5)[len(idiom) % 2]  # the lengths of the model's other axes, to catch one taken for another
    check(*gradient_of(with_body(tmp_path, f"yield normal(0.5, {idiom}, 3)"), walkers))


@pytest.mark.parametrize(
    ("term", "steps"),
    [
        ("normal(k, z[:, g] + sd * z[:, g[::-1]] * x, sd)", {linear.pick, linear.scatter}),
        ("poisson(k, np.exp(mu + sd * np.take(z, g, axis=1)) * (1 + x**2))", {linear.pick}),
        ("normal(x, (z.reshape(-1, 60, 2)[:, g // 2] * x[:, None]).sum(axis=-1), sd)", {linear.pick}),
        ("negative_binomial(k, np.exp(mu + z[:, g]), sd)", {linear.pick}),
        ("normal(x[:120], 0, np.exp(mu + sd * np.cumsum(z, axis=-1) / 9))", {linear.running_sum}),
        ("normal(z[:, 1:], mu * z[:, :-1], sd)", {linear.pad, linear.row_dot}),
        (
            "bernoulli_logit(g[:7] % 2, z[:, :, None] * x[:7] - z[:, None, :7]).sum(axis=-1)",
            {linear.weighted_sum},
        ),
        (
            "multivariate_normal(y, mu, np.exp(-np.subtract.outer(y, y) ** 2 / sd[..., None]) + np.eye(5))",
            {linear.inverse},
        ),
        ("multivariate_normal(z[:, :5], mu, X @ X.T + np.eye(5))", {np.matmul}),
    ],
)
def test_many_rows_take_the_quick_steps(tmp_path, check, term, steps):
    simple = check(*gradient_of(written(tmp_path, ROWS.format(term)), 8))
    used = {node.function for node in simple}
    assert steps <= used
    assert not used & {np.bincount, np.cumsum, np.linalg.solve}


@pytest.mark.parametrize("seed", range(40))
def test_any_formula_keeps_its_value(check, seed):
    columns = np.arange(1.0, 7)
    rules = [
        lambda a, b: a + b,
        lambda a, b: a - 2 * b,
        lambda a, b: -a * b,
        lambda a, b: a / (1 + b**2),
        lambda a, b: (a / np.exp(np.tanh(b)) - columns) * np.exp(np.tanh(b)),
        lambda a, b: np.sum(a * b * columns, axis=1, keepdims=True) / 20,
        lambda a, b: (a > 0.1) * b - (b > 0.1),
        lambda a, b: (np.square(a) + 1) ** -1.5 + 0 * b,
        lambda a, b: (a + np.zeros(6))[:, [5, 0, 0, 2, 1, 1]] * b,
        lambda a, b: np.cumsum(a + np.ones(6), axis=1) / 6 - b,
    ]

    def formula(x):
        rng, made = np.random.default_rng(seed), [x, x[:, :1], x[:, ::-1], x[:, 2:3]]
        for _ in range(14):
            first, second = rng.integers(len(made), size=2)
            made.append(rules[rng.integers(len(rules))](made[first], made[second]))
        return np.concatenate(made[-5:], axis=1)

    guesses = np.random.default_rng(seed).normal(size=(3, 6, 6))
    check(record(formula, guesses[0], 999), guesses[1:])


def test_a_singular_matrix_spoils_only_its_own_inverse():
    out = np.empty((2, 2, 2))
    linear.inverse(np.array([np.ones((2, 2)), 2 * np.eye(2)]), out)
    assert np.isnan(out[0]).all()
    assert (out[1] == np.eye(2) / 2).all()
