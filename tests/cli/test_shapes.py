import json

import pytest
from typer.testing import CliRunner

from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError


def run(*words):
    return CliRunner().invoke(cli, ["shapes", *words], catch_exceptions=False).stdout


def test_two_samplers_race_on_a_formula_that_starts_like_an_option():
    formula = "-hypot(x, y)**2 / 2"
    told = json.loads(
        run(formula, *["--sampler", "metropolis", "--sampler", "Gibbs", "--scores", "3000", "--json"])
    )
    assert told["ground"] == formula
    assert [side["sampler"] for side in told["samplers"]] == ["metropolis", "gibbs"]
    for side in told["samplers"]:
        assert side["scores"] == pytest.approx(3000, abs=50) and side["alike"] > 0.6


def test_help_and_a_check():
    assert "--challenge" in run("-h")
    assert "of 4 right" in run("--challenge", "traces", "--answer", "1234")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["bananna"], "There is no shape"),
        (["-x^2 - z^2"], r"-x\^2 - z\^2\n {9}\^$"),
        (["-x^2"], "no finite mass"),
        (["x+" * 50_000], "limit"),
        (["--samplr"], "No such option"),
        (["--sampler", "stan"], "There is no sampler"),
        (["--sampler", "hmc"] * 3, "two sides"),
        (["--challenge", "steps"], "in a terminal"),
        (["--challenge", "steps", "--answer", "hmc:size=nan"], "size must be"),
    ],
)
def test_mistakes_are_named(words, said):
    with pytest.raises(InputError, match=said):
        run(*words)
