import json
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.arena import known
from tui_mcmc import InputError, Positive, compare, model
from tui_mcmc.arena.problems.problem import GROUNDS, SCENARIOS
from tui_mcmc.logpdf import gamma
from tui_mcmc.sampling.targets import grounds

SMALL = {"runs": 3, "draws": 30, "warmup": 20}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def runs_of(result, sampler=0, key="rmse"):
    return [run[key] for run in result.to_dict()["targets"][0]["samplers"][sampler]["runs"]]


@model(rate=Positive())
def rates(rate):
    yield gamma(rate, 9, 1)


def test_every_target_runs():
    result = compare(
        [*GROUNDS, *SCENARIOS, grounds.hills(gap=2)], ["adaptive", "hmc"], dials=3, runs=1, draws=20, warmup=0
    )
    assert all(one.finished for problem in result.problems for one in problem.samplers)
    assert "changepoint has no gradient, so HMC sat it out." in result.notes
    assert "coin keeps its own number of dials, 1." in result.notes


@pytest.mark.parametrize("name", ["trend", "ab", "coin"])
def test_a_scenarios_truth_is_where_its_walkers_go(name):
    found = compare(name, "hmc", runs=10, batch=10, draws=150, warmup=100).problems[0].samplers[0].calibration
    assert not found.biased and found.with_bias > 100


@pytest.mark.parametrize("name", ["nuts", "hmc", "adaptive", "metropolis", "ensemble"])
def test_stacked_runs_are_independent_and_right(name):
    one = compare("normal", name, dials=2, runs=24, batch=24, draws=200, warmup=100).problems[0].samplers[0]
    assert len(set(one.values["rmse"])) == 24
    assert not (one.calibration.biased or one.calibration.overconfident)


def test_the_seed_alone_fixes_the_draws():
    first = compare("normal", ["hmc", f"{known.__file__}:ar1"], **SMALL)
    apart = compare("normal", ["metropolis", "hmc", f"{known.__file__}:ar1"], jobs=2, **SMALL)
    assert (runs_of(first, 0), runs_of(first, 1)) == (runs_of(apart, 1), runs_of(apart, 2))
    assert runs_of(first) != runs_of(compare("normal", "hmc", seed=8, **SMALL))


def test_a_plug_in_is_called_once_a_run_and_its_warm_up_is_told_and_dropped():
    calls = []

    def mine(target, start, rng, warmup):
        calls.append((start.shape, warmup))
        position = start
        for number in count():
            position[:] = 1000 if number < warmup else rng.standard_normal(start.shape)
            yield position

    assert max(runs_of(compare("normal", mine, dials=2, chains=3, **SMALL))) < 1
    assert calls == [((3, 2), 20)] * 3
    assert max(runs_of(compare("normal", mine, dials=2, jobs=2, **SMALL))) < 1


def test_functions_of_one_name_are_told_apart_by_their_files():
    for name in ("old.py", "new.py"):
        Path(name).write_text(Path(known.__file__).read_text())
    headline = compare("normal", ["old.py:ar1", "new.py:ar1"], **SMALL).problems[0].sentences()[0]
    assert "old.py:ar1" in headline and "new.py:ar1" in headline


def test_the_toll_road_shows_the_clock_going_wrong():
    _, pooled, _, fixed = compare("toll", "metropolis", runs=40, batch=40).problems[0].samplers[0].clock[3]
    assert pooled.mean < -10 * pooled.se and abs(fixed.mean) < 4 * fixed.se


def test_a_models_truth_is_a_labelled_long_run_or_the_reference(monkeypatch):
    monkeypatch.setattr("tui_mcmc.arena.problems.reference.LONG_RUN_ESS", 5000)
    pl.DataFrame({"rate": np.random.default_rng(0).gamma(9, size=10_000)}).write_csv("draws.csv")
    Path("summary.json").write_text('{"dials": {"rate": {"mean": 9, "sd": 3}}}')
    long, drawn, exact = (
        compare(rates, "adaptive", reference=path, runs=2, draws=200, warmup=100)
        for path in (None, "draws.csv", "summary.json")
    )
    assert "a long run" in long.problems[0].truth and 0 < long.problems[0].reference_error < 0.02
    assert drawn.problems[0].reference_error == pytest.approx(0.01, rel=0.1)
    for result in (long, drawn):
        assert runs_of(result) == pytest.approx(runs_of(exact), abs=5 * result.problems[0].reference_error)
    assert max(runs_of(exact)) < 0.4


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.csv", "other\n1\n2\n", 'it has no "rate"'),
        ("r.csv", "rate\n" + "1\n" * 20, "a dial is constant"),
        ("r.csv", "chain,rate\n" + "".join(f"{n // 20},{n}\n" for n in range(40)), "its chains disagree"),
        ("r.csv", "lp__,divergent__,rate\n" + "0,1,2\n0,0,3\n" * 9, "9 of its 18 steps diverged"),
        ("r.json", '{"converged": false, "dials": {"rate": {"mean": 1, "sd": 1}}}', "did not converge"),
        ("r.json", '{"rate": 3}', "it is no summary"),
        ("r.json", '{"rate": {"mean": 1, "sd": null}}', "a dial is constant"),
    ],
)
def test_a_bad_reference_is_refused(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        compare(rates, reference=name)


def test_a_saved_arena_reopens_as_it_was():
    result = compare(
        ["toll", "banana"], ["metropolis", known.flaky, known.stuck], out=["a.json", "a.csv"], **SMALL
    )
    assert compare("a.json").to_dict() == result.to_dict() == json.loads(Path("a.json").read_text())
    table = pl.read_csv("a.csv")
    assert len(table) == 18 and table["rmse"][:3].to_list() == runs_of(result)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: text.replace('"heat": 0', '"heat": "0"'), r"Expected `int`.*runs\[0\]\.heat"),
        (lambda text: text.replace('"chain_evals"', '"typo"'), "missing required field `chain_evals`"),
        (lambda text: "[]", "not a saved arena"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text.replace('"errors"', '"typo"'), "run 1 lacks an error"),
        (lambda text: text.replace('"errors": [', '"errors": [1, ', 1), "damaged"),
    ],
)
def test_a_damaged_file_is_refused(damage, message):
    compare("normal", "metropolis", out="a.json", **SMALL)
    Path("a.json").write_text(damage(Path("a.json").read_text()))
    with pytest.raises(InputError, match=message):
        compare("a.json")


@pytest.mark.parametrize("budget", [{"draws": 50, "warmup": 20}, {"evals": 4000}])
def test_a_plug_in_may_run_to_completion_and_is_billed_for_the_counted_run_alone(budget):
    def whole(target, start, rng, warmup, draws):
        positions = rng.standard_normal((warmup + draws, *start.shape))
        target.score(np.concatenate(positions))
        return positions[warmup:]

    one = compare("normal", whole, runs=3, **budget).problems[0].samplers[0]
    assert [run.evals for run in one.finished] == [budget.get("evals", 4 * 70)] * 3
    assert all(run.evals == 4 * (run.warmup + run.draws) and run.rmse < 0.15 for run in one.finished)


def test_draws_of_the_wrong_shape_fail_the_run():
    (failure,) = (
        compare("normal", lambda target, start, rng, draws: start, **SMALL).problems[0].samplers[0].failures
    )
    assert "Return (draws, walkers, dials), which is (30, 4, 10)" in failure


def test_each_entrant_may_have_its_own_walkers_and_is_saved_so():
    entrants = ["hmc", "hmc:walkers=6", "ensemble:walkers=20", f"{known.__file__}:independent:walkers=3"]
    result = compare("normal", entrants, dials=2, out="own.json", **SMALL)
    runs = [one.finished[0] for one in result.problems[0].samplers]
    assert [len(run.chain_evals) for run in runs] == [4, 6, 1, 3]
    assert (runs[2].evals, runs[3].evals) == (20 * 51, 3 * 50)
    assert compare("own.json").to_dict() == result.to_dict()


@pytest.mark.parametrize("name", ["emcee", "nutpie", "walnutpie", "blackjax"])
def test_other_libraries_enter_by_name(name):
    pytest.importorskip(name)
    one = compare("normal", name, dials=2, chains=2, runs=2, draws=150, warmup=100).problems[0].samplers[0]
    assert [run.rmse < 0.3 and run.chain_evals.min() > 500 for run in one.finished] == [True, True]


def test_a_missing_library_names_the_line_to_type(monkeypatch):
    monkeypatch.setattr("tui_mcmc.core.extras.find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install nutpie"):
        compare("normal", "nutpie")
