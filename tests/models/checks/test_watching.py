"""The checks that watch a model's values, which need no source file."""

import numpy as np
import pytest

from tests.models.files import HEAD
from tui_mcmc import InputError
from tui_mcmc.models.checks.mistakes import check_terms
from tui_mcmc.models.checks.watching import watch
from tui_mcmc.models.language.loading import load

GUESSES = np.random.default_rng(3).uniform(-2, 2, (7, 6))


def typed(*body):
    """A model as a notebook defines it. Its body starts on line 10."""
    head = "@model(mu=Real(), sd=Positive(), p=Between(0, 1), z=Positive(3))\ndef mine(mu, sd, p, z, rng):\n"
    lines = "\n".join(body).split("\n")
    exec(compile(HEAD + head + "".join(f"    {line}\n" for line in lines), "<cell>", "exec"), names := {})
    return load(names["mine"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("normal(mu, 0, 1)", "Put `yield` before"),
        ("prior = normal(mu, 0, 1); yield normal(p)", "Put `yield` before"),
        ("stats.norm(mu, sd).logpdf(y)", "Put `yield` before"),
        ("[normal(each, mu, sd) for each in y]", "Put `yield` before"),
        ("-np.log(sd)", "Put `yield` before"),
        ("yield normal(mu) + normal(y, mu, sd)", "count 5 times"),
        ("yield sum([normal(y, mu, sd), normal(mu, p, sd)])", "count 5 times"),
        ("yield normal(z).sum(axis=-1, keepdims=True) + normal(y, mu, sd)", "count 5 times"),
        ("yield stats.norm.logpdf(mu) + stats.norm.logpdf(y, mu, sd)", "count 5 times"),
        ("yield normal(np.log(sd), 0, 1)", "function of sd.*Jacobian"),
        ("yield gamma(1 / sd**2, 2, 1)", "Jacobian"),
        ("yield exponential(np.exp(mu), 1)", "Jacobian"),
        ("yield normal(np.log(p / (1 - p)))", "Jacobian"),
        ("yield stats.norm.logpdf(special.logit(p))", "Jacobian"),
        ("yield normal(np.log(z), mu, sd)", "function of z"),
        ("yield normal(z[:, :1]); yield normal(np.log10(z[:, 1:]))", "function of z"),
    ],
)
def test_a_slip_is_found_without_a_file(body, words):
    with pytest.raises(InputError, match=f"<cell>, line 10: .*{words}"):
        check_terms(typed(body, "yield normal(y, mu, sd)"), GUESSES)


@pytest.mark.parametrize(
    "body",
    [
        "yield normal(mu); yield normal(y, mu, sd)",
        "def checked(x):\n    assert (x > 0).all()\n    return x\nchecked(sd)",
        "def doubled(x):\n    return 2 * x\ndoubled(sd)",
        "def both(x):\n    return normal(x), cauchy(x)\nyield both(mu)[0]",
        "spare = -2 * sd",
        "terms = []\nterms.append(normal(mu))\nyield from terms",
        "def more():\n    yield normal(mu)\nterms = []\nterms.extend(more())\nyield from terms",
        "total = np.zeros((len(mu), 2))\ntotal[:, :1] = normal(mu)\ntotal[:, 1:] += normal(sd)\nyield total",
        "yield special.logsumexp([normal(y, mu, 1), normal(y, -mu, 1)], axis=0)",
        "yield np.where(y > 99, cauchy(y, mu), normal(y, mu))",
        "yield normal(mu) / len(y) + normal(y, mu, sd)",
        "assert isinstance(mu, np.ndarray)\nyield normal(mu)",
        "yield normal(np.log(sd)) - np.log(sd)",
        "yield normal(np.log(sd))\nyield -np.log(sd)",
        "yield normal(sd)\nyield normal(np.log(sd), 0.3, 0.1)",
        "yield normal(np.log(sd), np.log(y), 1)",
        "yield normal((mu - 3) / 10) + normal(mu + sd) + normal(mu**2, 4, 1)",
        "yield normal(np.diff(z), 0, sd)\nyield normal(y - np.exp(mu))",
    ],
)
def test_a_valid_model_is_let_through(body):
    posterior = typed(body, "yield normal(y, mu, sd)", "return {'each': normal(y, rng.normal(mu, sd))}")
    check_terms(posterior, GUESSES)
    assert watch(posterior, GUESSES).terms


def test_each_density_is_known_for_what_it_is_a_density_of():
    body = "yield normal(z[:, 1:], 0, 2)\nyield poisson([1, 4], mean=sd)\nyield normal(mu + sd)"
    seen = watch(typed(body, "yield normal(np.asarray(p) ** 2)"), GUESSES)
    densities = [origin.density for origin in seen.origins if origin.density]
    assert [density.of for density in densities] == ["dial", "data", "function", "function"]
    assert densities[0].parameters == (0, 2)
    np.testing.assert_allclose(densities[1].named["mean"], np.exp(GUESSES[:, [1]]))
