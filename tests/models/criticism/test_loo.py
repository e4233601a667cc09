import json

import arviz
import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from tests.models.criticism.making import exact, fit, line, table
from tui_mcmc import InputError, Real, model
from tui_mcmc.cli.main import cli
from tui_mcmc.logpdf import lognormal, normal
from tui_mcmc.models.criticism import loo

DATA = table()
X, Y = DATA["x"], DATA["y"]
REFITTED = np.array(
    [stats.norm.logpdf(Y[i], *exact(np.delete(X, i), np.delete(Y, i), X[i]))[0] for i in range(len(Y))]
)


def test_it_agrees_with_refitting_and_with_arviz(tmp_path):
    result = fit(line(), DATA, loo=True, ess=4000, predict={"x": [0.0, 1.0]}, out=tmp_path / "a.nc")
    assert result.loo.pointwise == pytest.approx(REFITTED, abs=0.06)
    assert result.loo.se == pytest.approx(np.sqrt(60 * REFITTED.var()), rel=0.02)
    stored = arviz.from_netcdf(tmp_path / "a.nc")
    theirs = arviz.loo(stored)
    assert (result.loo.elpd, result.loo.p) == pytest.approx((theirs.elpd_loo, theirs.p_loo), abs=0.1)
    assert np.array_equal(stored.observed_data["y"], Y)
    assert stored.posterior_predictive["y"].dims == ("chain", "draw", "row")
    assert stored.predictions["y"].sizes["new_row"] == 2
    assert arviz.bfmi(stored).min() > 0.3


def test_steady_points_need_no_smoothing(monkeypatch):
    monkeypatch.setattr(loo, "_SMOOTHED", 4)
    found = fit(line(), DATA, loo=True, ess=4000).loo
    assert np.isnan(found.k).any()
    assert found.pointwise == pytest.approx(REFITTED, abs=0.06)


def test_a_dial_for_each_point_makes_it_unsafe():
    @model(each=Real(8))
    def saturated(each):
        yield normal(each, 0, 10)
        yield normal(Y[:8], each, 1)

    result = fit(saturated, loo=True)
    assert result.to_dict()["loo"]["worst_k"] > 0.7
    assert "LOO is unsafe" in result.notes[-1]


def test_a_logged_outcome_is_compared_in_the_same_units():
    logged = line(outcome=lambda data: np.log(data["y"]))
    ranking = fit([line(lambda y, mean: lognormal(y, mean, 1)), logged], DATA | {"y": np.exp(Y)})
    assert [each.elpd for each in ranking.comparison] == pytest.approx([(REFITTED - Y).sum()] * 2, abs=0.4)
    assert not ranking.comparison[1].clearly_worse


def test_models_of_other_data_are_not_compared():
    with pytest.raises(InputError, match="only on the same values"):
        fit([line(), line(outcome=lambda data: data["y"][::-1])], DATA)


def test_the_command_ranks_models_and_writes_their_page(saved, tmp_path):
    source = (
        "from tui_mcmc import Real, model\nfrom tui_mcmc.logpdf import normal\n@model(a=Real())\n"
        "def m(a, data):\n    yield normal(a, 0, 3)\n    yield normal(data.y, a + {} * data.x, 1)\n"
    )
    files = [str(saved(source.format(slope), f"{name}.py")) for name, slope in (("level", 0), ("sloped", 1))]
    data = saved("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True)))
    words = ["fit", *files, "--data", str(data), "--json", "--out", str(tmp_path / "a.html")]
    document = json.loads(CliRunner().invoke(cli, words).stdout)
    best, other = document["comparison"]
    assert (best["name"], best["difference"], other["name"]) == ("sloped", 0, "level")
    assert other["difference"] == pytest.approx(document["fits"][0]["loo"]["elpd"] - best["elpd"])
    assert -other["difference"] > 2 * other["difference_se"] > 0
    assert "sloped predicts best" in (tmp_path / "a.html").read_text()
