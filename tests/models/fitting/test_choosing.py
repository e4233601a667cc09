"""How many walk, and on how many cores."""

import os
from dataclasses import replace

import numpy as np
import psutil
import pytest

from tui_mcmc import InputError, Positive, Real, fit, model
from tui_mcmc.core.ahead import CAN_FORK
from tui_mcmc.logpdf import multivariate_normal, normal
from tui_mcmc.models.fitting.advice import quicker
from tui_mcmc.models.fitting.choosing import crew_for
from tui_mcmc.models.fitting.preparing import prepare
from tui_mcmc.models.language.loading import load
from tui_mcmc.sampling.catalogue import SAMPLERS
from tui_mcmc.sampling.driver import sample

Y = np.random.default_rng(0).normal(2, 1, 4000)


@model(level=Real())
def cheap(level):
    yield normal(Y[:5], level)


@model(level=Real(), rest=Real())
def many_rows(level, rest):
    yield normal(Y, level)
    yield normal(rest) + 0 * np.sqrt(rest + 2.5)  # NaN now and then, which is counted in a note


@model(noise=Positive())
def matrix(noise):
    yield normal(noise)
    yield multivariate_normal(Y[:120], 2, 0.1 + noise[..., None] * np.eye(120))


def crew(function, ess=1000):
    prepared = prepare(load(function), rng := np.random.default_rng(0))
    return crew_for(SAMPLERS["hmc"], prepared, prepared.starts(1, rng)[0], ess)


def test_a_costly_score_gets_few_walkers_and_a_second_team():
    assert crew(matrix) == (8, 2)
    assert crew(cheap) == (128, 1)
    assert crew(cheap, ess=50_000) == (256, 2)


@pytest.mark.parametrize("walkers", [None, 99])
def test_a_seed_gives_one_answer_on_any_number_of_cores(walkers):
    before = psutil.Process().children()
    alone, shared = (fit(many_rows, walkers=walkers, jobs=jobs, ess=200) for jobs in (1, 3))
    assert np.array_equal(alone.values, shared.values)
    assert alone.notes == shared.notes
    assert any("NaN" in note for note in alone.notes)
    assert shared.estimates["level"].mean == pytest.approx(Y.mean(), abs=0.003)
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.skipif(not CAN_FORK, reason="there is no fork here")
@pytest.mark.parametrize("jobs", [1, 2])
def test_jobs_is_how_many_processes_score(tmp_path, jobs):
    @model(level=Real())
    def noted(level):
        (tmp_path / str(os.getpid())).touch()
        yield normal(Y, level)

    fit(noted, jobs=jobs, ess=100)
    assert (len(list(tmp_path.iterdir())) > 1) == (jobs > 1)


def test_a_plain_model_is_offered_a_gradient_in_single_precision():
    """Where the shortcut cannot be made the exact gradient stands in, silently and more slowly."""
    prepared = prepare(load(cheap), rng := np.random.default_rng(0))
    guesses = prepared.starts(16, rng)
    slopes = prepared.target.shortcuts[0](guesses)
    assert slopes.dtype == np.float32
    assert slopes == pytest.approx(Y[:5].sum() - 5 * guesses, abs=1e-4)


def test_a_slow_score_is_not_blamed_on_the_sampler():
    prepared = prepare(load(cheap), rng := np.random.default_rng(0))
    run = sample(prepared.target, prepared.starts(4, rng), rng, "hmc", max_steps=90)
    slow, quick = (quicker(replace(run, seconds=each), prepared, SAMPLERS["hmc"]) for each in (2, 0.05))
    assert "The score is slow" in slow
    assert "--sampler" not in slow
    assert "--sampler" in quick


def test_walkers_and_warmup_are_as_asked():
    result = fit(cheap, walkers=6, warmup=150)
    assert result.converged
    assert (result.values.shape[1], result.progress.warmup) == (6, 150)


@pytest.mark.parametrize(
    "options",
    [
        {"walkers": 1},
        {"walkers": 10**7},
        {"walkers": 2.5},
        {"walkers": 2, "sampler": "ensemble"},
        {"warmup": 0},
        {"jobs": -1},
    ],
)
def test_impossible_numbers_are_refused(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        fit(cheap, **options)
