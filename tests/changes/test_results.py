"""Ranking, filters and the words of a result."""

from datetime import date

import numpy as np
import pytest

from tests.changes.making import after, daily, noise, scanned
from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.results import ScanResult
from tui_mcmc.changes.review.filters import Filter
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series, Timeline

QUIET = 100 + noise()[0]
CHARTS = [
    daily(QUIET, "steady"),
    daily([1], "short"),
    daily(QUIET + 6 * after(20), "small, old"),
    daily(QUIET + np.arange(120) / 5, "drifts"),
    daily(QUIET + 30 * after(110), "large, new"),
    daily(QUIET + 6 * after(110), "small, new"),
]
RESULTS = detect(CHARTS)


def left(**options):
    return [chart.name for chart in Filter.of(CHARTS, **options)(CHARTS, RESULTS) if chart.changes]


def filtered(chart, **options):
    return Filter.of([chart], **options)([chart], detect([chart]))[0]


def test_large_and_recent_changes_rank_first():
    scan = ScanResult(tuple(RESULTS), seed=7)
    ranked = ["large, new", "small, new", "small, old", "drifts", "steady", "short"]
    assert [chart.name for chart in scan.ranked()] == ranked
    assert [chart["name"] for chart in scan.to_dict()["charts"]] == [chart.name for chart in CHARTS]
    assert scan.changed and "large, new: The level rose from " in str(scan).splitlines()[1]


@pytest.mark.parametrize(
    "since", ["9d", "2w", "216h", "2026-09-19", "2026-08", date(2026, 9, 1), "2026-09-19T02:00+02:00"]
)
def test_since_keeps_recent_changes(since):
    assert left(since=since) == ["large, new", "small, new"]


def test_since_counts_back_from_the_last_row():
    assert left(since="5d") == []


def test_since_on_a_numbered_axis():
    chart = Series("", QUIET + 6 * after(50), Timeline.counting(120, first=1900))
    assert filtered(chart, since=1950).changes
    assert not filtered(chart, since="1951").changes
    with pytest.raises(InputError, match="needs dates"):
        Filter.of([chart], since="7d")


@pytest.mark.parametrize("least", [10, "10", "10%"])
def test_min_shift_keeps_large_changes(least):
    assert left(min_shift=least) == ["large, new"]


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_turn_is_measured_by_where_it_has_led(scale):
    chart = daily(scale * (QUIET + np.maximum(np.arange(120) - 90, 0)))
    [result] = detect([chart])
    assert [change.kind for change in result.changes] == ["slope"]
    assert filtered(chart, min_shift="25%").changes
    assert not filtered(chart, min_shift=35 * scale).changes


def test_a_span_counts_back_from_the_last_value_and_not_from_blank_rows():
    chart = daily(np.r_[QUIET + 9 * after(110), np.full(100, np.nan)])
    assert filtered(chart, since="14d").changes
    assert not filtered(chart, since="5d").changes


def test_a_filtered_chart_keeps_its_verdict_and_says_what_was_left_out():
    chart = filtered(CHARTS[2], since="1d")
    assert (chart.verdict, chart.changes, chart.group) == ("change", (), "steady")
    assert "1 change" in chart.notes[-1]


@pytest.mark.parametrize(
    "options", [{"since": "soon"}, {"since": "2026-13"}, {"min_shift": "-1"}, {"min_shift": "nan"}]
)
def test_a_bad_filter_is_refused_with_an_example(options):
    with pytest.raises(InputError, match="such as"):
        Filter.of(CHARTS, **options)


def test_a_name_cannot_command_the_terminal():
    assert "\x1b" not in str(detect([daily(QUIET, "\x1b[2J")])[0])


@pytest.mark.parametrize("sides", [("0", "100"), ("9.99", "12.49"), ("1", "2"), ("0.001", "0.005")])
def test_a_noiseless_step_is_told_in_its_own_digits(sides):
    [chart] = scanned([np.repeat([float(side) for side in sides], 20)])
    assert chart.changes[0].figures == sides
