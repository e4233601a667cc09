"""Kinds of chart that other tools get wrong, each tried on many draws of its noise."""

import json
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.changes.making import after, cut_near, daily, nearly_all, noise, scanned
from tui_mcmc.changes.detect import checked, detail, detect
from tui_mcmc.changes.generated import generate, remembering
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.tables.layouts.charts import read_series

ROWS = np.arange(120)
STEP = 10 + noise() + 8 * after(63)


def test_a_step_is_dated_and_measured():
    charts = scanned(STEP)
    assert nearly_all(chart.verdict == "change" and not chart.review for chart in charts)
    for values, chart in zip(STEP, charts, strict=True):
        if cut_near(chart, [63], within=0) and not chart.notes:
            [change] = chart.changes
            assert (change.at, change.kind) == ("2026-08-03", "level")
            assert change.level_before.low < values[:63].mean() < change.level_before.high
            assert change.spread_after.low < values[63:].std(ddof=1) < change.spread_after.high
    assert nearly_all(cut_near(chart, [63], within=0) for chart in charts)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e6, 0), (1, 1e9), (-1e200, 0), (1e-200, 0)])
def test_units_change_nothing(scale, offset):
    for plain, other in zip(scanned(STEP[:10]), scanned(STEP[:10] * scale + offset), strict=True):
        assert [change.index for change in other.changes] == [change.index for change in plain.changes]
        level = (other.changes[0].level_after.mean - offset) / scale
        assert level == pytest.approx(plain.changes[0].level_after.mean, abs=0.01)
        assert len(set(other.changes[0].figures)) == 2


@pytest.mark.parametrize("offset", [0, 1e4])
def test_a_jump_with_a_turn_is_a_jump_at_any_offset(offset):
    charts = scanned(offset + noise() + (8 + 0.3 * (ROWS - 72)) * after(72))
    assert nearly_all(chart.headline.kind == "level" for chart in charts)


def test_a_huddle_of_short_spikes_is_no_change():
    charts = scanned(noise(200) + 12 * np.isin(np.arange(200), [30, 33, 34, 37]))
    assert nearly_all(not chart.changes for chart in charts)


def test_blanks_keep_their_places():
    values = STEP.copy()
    values[:, [0, 20, 21, 90]] = np.nan
    assert nearly_all(cut_near(chart, [63], within=0) and chart.n == 120 for chart in scanned(values))


@pytest.mark.parametrize(
    ("values", "rows", "within"),
    [
        pytest.param(noise() * (1 + 4 * after(63)), [63], 8, id="spread"),
        pytest.param((20 + 3 * noise()) * after(63), [63], 0, id="flat then noisy"),
        pytest.param(noise() + 5 * (after(40) & ~after(80)), [40, 80], 2, id="pulse"),
        pytest.param(noise() + 0.1 * ROWS + 6 * after(63), [63], 2, id="step on a ramp"),
        pytest.param(noise() + 60 * after(63) + 25 * (ROWS == 62), [63], 1, id="a part day between"),
        pytest.param(noise() + 20 * np.clip(ROWS - 60, 0, 4), [62], 2, id="a change that takes four rows"),
        pytest.param(noise() - 8 * (ROWS % 7 > 4) + 4 * after(63), [63], 2, id="step among weekends"),
        pytest.param(noise(500) + 2 * (np.arange(500) // 100), [100, 200, 300, 400], 10, id="staircase"),
        pytest.param(
            noise(4800, 20) * np.repeat([1, 5] * 3, 800), range(800, 4800, 800), 20, id="long rough spells"
        ),
        pytest.param(np.repeat(noise(), 4, axis=1) + 5 * after(240, 480), [240], 4, id="held readings"),
        pytest.param((20 + noise()) * 100.0 ** after(116), [116], 0, id="a fresh jump with its own noise"),
        pytest.param(
            noise() + 30 * (np.isin(ROWS, [9, 31, 70, 88]) | after(116)), [116], 0, id="after spikes"
        ),
        pytest.param(STEP + 1e37 * (ROWS == 0) - 1e19 * (ROWS == 90), [63], 0, id="sentinels"),
    ],
)
def test_changes_are_found(values, rows, within):
    assert nearly_all(cut_near(chart, rows, within) for chart in scanned(values))


@pytest.mark.parametrize(
    ("levels", "holds"), [([1, 2], 20), ([9.99, 12.49], 1000), ([1, 2, 3], 20), ([1, 50, 2, 9, 3], 30)]
)
def test_steps_with_no_noise_are_exact(levels, holds):
    [chart] = scanned([np.repeat(levels, holds)])
    assert [change.index for change in chart.changes] == list(range(holds, holds * len(levels), holds))
    assert [change.level_after.median for change in chart.changes] == pytest.approx(levels[1:])
    assert not chart.review


def test_a_step_on_growth_is_found_and_seldom_brings_a_false_turn():
    charts = scanned(noise() + np.exp(ROWS / 30) + 5 * after(63))
    assert nearly_all(
        any(c.kind == "level" and abs(c.index - 63) <= 2 for c in chart.changes) for chart in charts
    )
    assert np.mean([len(chart.changes) > 1 for chart in charts]) < 0.2


def test_a_change_of_spread_is_called_that():
    assert nearly_all(
        [change.kind for change in chart.changes] == ["spread"]
        for chart in scanned(noise() * (1 + 5 * after(63)))
    )


def test_a_sharp_turn_is_called_that():
    charts = scanned(noise(400) + 2 * np.maximum(np.arange(400) - 200, 0))
    assert nearly_all([change.kind for change in chart.changes] == ["slope"] for chart in charts)


def test_a_late_change_is_sent_for_review():
    charts = scanned(noise() + 8 * after(117))
    assert nearly_all(cut_near(chart, [117], 0) and "Only 3 points since" in chart.review for chart in charts)


def test_vague_changes_are_sent_for_review():
    charts = scanned(noise(charts=400) + 0.8 * after(60))
    assert all(chart.review for chart in charts if 0.4 < chart.p_change < 0.95)
    wide = [c for c in charts if c.changes and c.changes[0].high_index - c.changes[0].low_index > 24]
    assert wide and all(chart.review for chart in wide)


@pytest.mark.parametrize(
    ("values", "note"),
    [
        pytest.param(noise(), "", id="noise"),
        pytest.param(np.round(noise() / 2), "", id="ties"),
        pytest.param(np.full((1, 120), 3.3), "", id="constant"),
        pytest.param(noise() + 30 * (ROWS == 50), "1 outlier", id="spike"),
        pytest.param(noise() + 10 * (ROWS % 12 < 5), "every 12 points", id="square wave"),
        pytest.param(
            noise(400) + 3 * np.sin(np.arange(400) * 2 * np.pi / 17.3), "every 17.", id="odd period"
        ),
    ],
)
def test_steady_charts(values, note):
    charts = scanned(values)
    assert nearly_all(c.verdict == "steady" and not c.review and note in " ".join(c.notes) for c in charts)


def test_a_cycle_is_followed_across_absent_days():
    days = np.delete(np.arange(150), [10, 11, 12, 70, 100, 101])
    timeline = Timeline("day", np.datetime64("2026-06-01", "us") + days * np.timedelta64(1, "D"))
    charts = detect([Series("", row - 9 * (days % 7 > 4), timeline) for row in noise(len(days))])
    assert nearly_all(chart.verdict == "steady" and "a weekly cycle" in chart.notes[-1] for chart in charts)


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(noise() + 0.1 * ROWS, id="ramp"),
        pytest.param(0.1 * ROWS[None], id="line"),
        pytest.param(noise() + (ROWS / 30) ** 2, id="bend"),
        pytest.param(noise(500) + 200 * np.tanh(np.linspace(-2, 2, 500)), id="tall S-curve"),
        pytest.param(np.where(abs(ROWS - 60) < 15, np.nan, noise() + 0.3 * ROWS), id="ramp with a gap"),
        pytest.param(np.exp(ROWS / 30 + 0.05 * noise()), id="compound growth"),
        pytest.param(noise(1000).cumsum(axis=1), id="random walk"),
    ],
)
def test_drift_is_not_steps(values):
    assert nearly_all(chart.verdict == "drift" for chart in scanned(values))


def test_memory_is_no_confident_change():
    assert nearly_all(chart.p_change < 0.5 for chart in scanned(remembering(noise(), 0.8)))


def test_bursts_that_keep_coming_are_noted_and_not_listed():
    rough = np.repeat([1, 9] * 7 + [1], [90, 50, 200, 70, 60, 40, 130, 80, 170, 60, 70, 50, 220, 90, 80])
    charts = scanned(noise(len(rough)) * rough)
    assert nearly_all(len(chart.changes) < 2 and "bursts" in " ".join(chart.notes) for chart in charts)


def test_the_level_beside_a_curve_is_the_curve_s_height():
    changes = [
        chart.headline
        for chart in scanned(noise() - 20 * (ROWS / 60 - 0.5) ** 2 * ~after(60) + 9 * after(60))
    ]
    assert np.median([change.level_before.median for change in changes]) == pytest.approx(-4.67, abs=0.4)


def test_two_steps_in_spread_are_mostly_told_from_a_widening():
    charts = scanned(noise(600) * 3 ** (np.arange(600) // 200))
    assert np.mean([cut_near(chart, [200, 400], 20) for chart in charts]) >= 0.85


def test_levels_found_on_a_log_scale_come_back_in_the_data_s_units():
    charts = scanned((1 + 0.1 * noise()) * np.where(after(63), 500, 20))
    assert all("log scale" in chart.notes[-1] for chart in charts)
    changes = [chart.headline for chart in charts]
    assert nearly_all(change.level_after.low < 500 < change.level_after.high for change in changes)
    assert nearly_all(change.spread_before.low < 2 < change.spread_before.high for change in changes)


def test_the_nile_fell_in_1899():
    [change] = checked(read_series("nile")).result.changes
    assert change.at == "1899"
    assert (change.level_before.mean, change.level_after.mean) == pytest.approx((1098, 850), abs=5)


def test_coal_disasters_fell_around_1890():
    [change] = checked(read_series("coal")).result.changes
    assert float(change.low) <= 1890 <= float(change.high)
    assert (change.level_before.mean, change.level_after.mean) == pytest.approx((3, 1), abs=0.3)


def test_a_bad_chart_is_skipped_and_the_rest_go_on():
    broken = Series("broken", np.zeros(0), Timeline.counting(0), fault='"12 kg" is not a number.')
    charts = detect([daily([1, 1, 1, 5, 5]), daily(STEP[0]), broken, daily([np.nan] * 50)])
    assert [chart.verdict for chart in charts] == ["skipped", "change", "skipped", "skipped"]
    assert "at least 8" in charts[0].notes[-1] and "12 kg" in charts[2].reason
    assert charts[0].to_dict()["p_change"] is None
    assert checked(broken).result.verdict == "skipped"


def test_a_result_is_the_same_in_any_company():
    charts = [chart for length in (100, 120, 300) for chart in generate(70, length, seed=length)[0]]
    charts += map(daily, noise(charts=20) + 4 * (ROWS // 30 % 2) * (ROWS > 10))
    together = detect(charts)
    assert sum(len(chart.changes) > 1 for chart in together) > 10
    assert detect(charts[::-3]) == together[::-3]
    assert [detail(chart).result for chart in charts[::4]] == together[::4]
    assert pickle.loads(pickle.dumps(together)) == together


def test_detail_follows_the_chart():
    cycle = 5 * np.sin(ROWS * 2 * np.pi / 12)
    truth = 10 * (after(40) & ~after(80))
    values = noise()[0] / 2 + truth + cycle + 40 * (ROWS == 20)
    values[5] = np.nan
    found = detail(daily(values))
    assert np.isnan(found.cleaned[5]) and np.nanmax(np.abs(found.cleaned - truth)) < 3
    assert np.abs(found.level - truth).max() < 1
    assert found.position[[40, 80]] == pytest.approx(1, abs=0.05)
    assert (found.window(0), found.window(1)) == ((0, 80), (40, 120))


PIECES = st.tuples(
    st.integers(1, 60),
    st.floats(allow_nan=True, allow_infinity=True) | st.integers(-3, 3),
    st.sampled_from([0, 0, 1e-12, 1, 1, 1e6]),
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(PIECES, min_size=1, max_size=6))
def test_any_numbers_give_a_sound_result(pieces):
    values = np.concatenate([level + spread * noise(length, 1)[0] for length, level, spread in pieces])
    given_values = values.copy()
    chart = detail(daily(values)).result
    assert np.array_equal(values, given_values, equal_nan=True)
    assert str(chart) and not re.search(r'(mean|sd|median|low|high)": null', json.dumps(chart.to_dict()))
    rows = [change.index for change in chart.changes]
    assert rows == sorted(set(rows))
    for change in chart.changes:
        assert 0 < change.low_index <= change.index <= change.high_index < len(values)
        assert 0.5 < change.probability <= chart.p_change + 1e-12 <= 1 + 1e-12
