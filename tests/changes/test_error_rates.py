"""The scan's promises about false alarms, detection and intervals, on generated charts."""

import numpy as np
import pytest
from scipy.stats import binom

from tests.changes.making import scanned
from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.generated import KINDS, NEAR, ChartTruth, generate, how_it_did, remembering

CHARTS = {100: 100, 200: 100, 500: 60, 2000: 40}


def within(truths, least=0.0, most=1.0):
    """Whether a rate within these bounds would give so extreme a count at least one time in 200."""
    hits, n = sum(truths), len(truths)
    return binom.cdf(hits, n, least) > 0.005 and binom.sf(hits - 1, n, most) > 0.005


def shifted(kind, size, times=1):
    """Pairs of a chart's result and the row of its shift."""
    rng = np.random.default_rng(1)
    for length, charts in CHARTS.items():
        at = rng.integers(length // 5, length * 4 // 5, charts * times)
        values = KINDS[kind](rng, (len(at), length)) + size * (np.arange(length) >= at[:, None])
        yield from zip(scanned(values), at, strict=True)


def test_false_alarms_are_as_rare_as_the_manual_says():
    """Each bound is the rate on five times as many charts, provisional ones included, and at least 0.3%."""
    kinds = {kind: [chart for chart, _ in shifted(kind, 0, 2)] for kind in KINDS}
    rates = {"normal": 0.003, "counts": 0.003, "rounding": 0.003, "cycles": 0.005, "drift": 0.016}
    for kind, charts in kinds.items():
        listed = rates.get(kind, 0.012)
        assert within([bool(chart.changes) for chart in charts], most=listed), kind
        assert within([bool(chart.review) for chart in charts], most=1.5 * listed + 0.001), kind
    charts = [chart for charts in kinds.values() for chart in charts]
    assert within([bool(chart.changes) for chart in charts], most=0.0075)
    assert within([bool(chart.review) for chart in charts], most=0.011)
    assert within([chart.p_change >= 0.95 for chart in charts], most=0.0005)


@pytest.mark.parametrize("kind", KINDS)
def test_a_plain_shift_is_found_and_little_else(kind):
    pairs = list(shifted(kind, 3))
    found = [any(abs(change.index - at) <= NEAR for change in chart.changes) for chart, at in pairs]
    assert within(found, least={"memory": 0.94, "drift": 0.97}.get(kind, 0.99))
    extra = [len(chart.changes) > hit for (chart, _), hit in zip(pairs, found, strict=True)]
    assert within(extra, most=0.035 if kind in ("skew", "drift", "memory") else 0.012)


@pytest.mark.parametrize(("kind", "size"), [("normal", 1), ("memory", 2), ("skew", 1), ("counts", 1)])
def test_intervals_hold_the_truth(kind, size):
    pairs = [(chart.changes[0], at) for chart, at in shifted(kind, size, 3) if len(chart.changes) == 1]
    assert within([change.low_index <= at <= change.high_index for change, at in pairs], 0.95, 0.99)
    assert within(
        [change.level_after.low <= size <= change.level_after.high for change, _ in pairs], 0.94, 0.985
    )


def test_the_demonstration_sends_few_for_review():
    charts, truths = generate(1500)
    results = detect(charts)
    assert len({chart.name for chart in charts}) == 1500
    assert within([bool(chart.review) for chart in results], most=0.02)
    assert within([bool(c.changes) for c, truth in zip(results, truths, strict=True) if truth.changes], 0.97)


def test_the_score_against_the_truth_counts_hits_and_false_alarms():
    step = np.repeat([0.0, 1.0], 50)
    truths = [
        ChartTruth("normal", (50,)),
        ChartTruth("normal", (80,)),
        ChartTruth("normal", ()),
        ChartTruth("normal", ()),
    ]
    found, quiet = how_it_did(scanned([step, step, step, step * 0]), truths)
    assert "2 hidden changes: 1 (50.0%) were found" in found
    assert "Of 2 charts with no change, 1 (50.0%) raised" in quiet


@pytest.mark.parametrize(("length", "pace"), [(2000, 0.1), (2000, 0.3), (500, 0.3)])
def test_a_random_walk_under_white_noise_is_drift(length, pace):
    white, steps = np.random.default_rng(2).normal(size=(2, 80, length))
    charts = scanned(white + pace * steps.cumsum(axis=1))
    assert within([chart.p_change >= 0.95 for chart in charts], most=0.01)
    assert within([chart.verdict == "drift" for chart in charts], least=0.93)


def test_a_slow_bend_is_drift():
    rng = np.random.default_rng(3)
    bend = 3 * np.sin(np.linspace(0, 1.5 * np.pi, 100) + rng.uniform(0, 2 * np.pi, (500, 1)))
    assert within([bool(chart.review) for chart in scanned(bend + rng.normal(size=bend.shape))], most=0.1)


def test_a_jump_is_found_in_a_long_random_walk():
    steps = np.random.default_rng(4).normal(size=(100, 2000))
    steps[:, 1200] = 6
    found = [[change.index for change in chart.changes] == [1200] for chart in scanned(steps.cumsum(axis=1))]
    assert within(found, least=0.95)


def test_the_far_points_of_a_short_skewed_chart_are_no_outliers():
    charts = scanned(np.random.default_rng(5).lognormal(size=(500, 100)))
    assert within([any("outlier" in note for note in chart.notes) for chart in charts], most=0.06)


@pytest.mark.parametrize(("height", "steps", "least"), [(2, 2, 0.85), (2, 4, 0.7), (3, 8, 0.9), (5, 8, 0.9)])
def test_close_stairs_are_told_from_a_ramp_as_steep(height, steps, least):
    white, climb = np.random.default_rng(6).normal(size=(150, 100)), np.arange(100) * (steps + 1) / 100
    assert within([bool(chart.changes) for chart in scanned(white + height * np.floor(climb))], least)
    assert within([bool(chart.changes) for chart in scanned(white + height * climb)], most=0.01)


@pytest.mark.parametrize(
    "spread",
    [
        pytest.param(np.linspace(1, 3, 500), id="widening"),
        pytest.param(np.exp(np.sin(np.arange(1000) / 40) / 2), id="a slow wave"),
    ],
)
def test_a_spread_that_moves_gradually_is_no_change(spread):
    charts = scanned(np.random.default_rng(7).normal(size=(150, len(spread))) * spread)
    assert within([bool(chart.changes) for chart in charts], most=0.1)


def test_a_spread_that_doubles_is_found():
    charts = scanned(np.random.default_rng(8).normal(size=(150, 500)) * np.repeat([1, 2], [300, 200]))
    assert within([[change.kind for change in chart.changes] == ["spread"] for chart in charts], least=0.9)


def test_memory_on_a_ramp_is_no_staircase():
    noise = remembering(np.random.default_rng(9).normal(size=(300, 100)), 0.4)
    assert within([chart.p_change >= 0.95 for chart in scanned(noise + np.linspace(0, 15, 100))], most=0.015)
