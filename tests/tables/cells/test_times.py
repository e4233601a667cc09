from datetime import UTC, datetime, timedelta

import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.charts import read_series

DAYS = [datetime(2026, 6, 1, tzinfo=UTC) + timedelta(day) for day in range(45)]


@pytest.fixture
def labels(saved):
    def read(cells, name="date"):
        series = read_series(saved(f"{name},v\n" + "".join(f'"{cell}",7\n' for cell in cells)))
        return [series.timeline.label(row) for row in range(len(series.values))]

    return read


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%y", "%m/%d/%y"),
        *("%y-%m-%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y%m%d", "%m/%d/%Y %I:%M %p"),
        *("%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%MZ", "%Y-%m-%dT%H:%M:%S+09:00", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_formats(labels, form):
    assert labels([day.strftime(form) for day in DAYS]) == [f"{day:%Y-%m-%d}" for day in DAYS]


@pytest.mark.parametrize("scale", [1, 10**3, 10**6, 10**9])
def test_unix_times(labels, scale):
    assert labels([int(day.timestamp()) * scale for day in DAYS], "when")[-1] == "2026-07-15"


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["1899", "1900"], "1900"),
        (["2026-01", "2026-02"], "2026-02-01"),
        (["202512", "202601"], "2026-01-01"),
        (["Jan 2026", "Feb 2026"], "2026-02-01"),
        (["2025Q4", "2026Q2"], "2026-04-01"),
        (["2026-W01", "2026-W02"], "2026-01-05"),
        (["10.2025", "11.2025", "12.2025", "01.2026"], "2026-01-01"),
        (["2019/20", "2018/19", "2011/12", "1999/00"], "2019-01-01"),
        (["2019-2020", "2018-2019"], "2019-01-01"),
        (["FY01", "FY00", "FY99"], "2001-01-01"),
        (["46174", "46175"], "2026-06-02"),
        (["2026-06-01", "2026-06-01 06:30"], "2026-06-01T06:30"),
        (["2026-10-25T02:30+02:00", "2026-10-25T02:10+01:00"], "2026-10-25T01:10"),
        (["2026-10-25T00:00+02:00", "2026-10-26T00:00+01:00"], "2026-10-26"),
        ([f"{month}/1/{year}" for year in (2025, 2026) for month in range(1, 13)], "2026-12-01"),
        ([f"1/{month}/{year}" for year in (2025, 2026) for month in range(1, 13)], "2026-12-01"),
        (["01/01/55", "01/01/65", "01/01/75", "01/01/85"], "1985-01-01"),
    ],
)
def test_other_times(labels, cells, last):
    assert labels(cells)[-1] == last


@pytest.mark.parametrize(
    ("name", "cells", "counted"),
    [
        ("Month", [11, 12, 1, 2], [11, 12, 13, 14]),
        ("week", [2, 1, 53, 52], [52, 53, 54, 55]),
        ("quarter", [1, 2, 3, 4] * 2, range(1, 9)),
        ("hour", [22, 23, 0, 2], [22, 23, 24, 26]),
        ("day", [27, 28, 3, 4], [27, 28, 31, 32]),
        ("month", [10, 12, 0, 2], [0, 2, 10, 12]),
        ("month", [3, 12, 1, 7], [1, 3, 7, 12]),
    ],
)
def test_a_count_that_starts_again_is_counted_on(labels, name, cells, counted):
    assert labels(cells, name) == list(map(str, counted))


def test_two_digit_years_do_not_leap_a_century(labels):
    assert labels([f"15-Jan-{year % 100:02}" for year in range(1960, 2020)])[0] == "1960-01-15"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            [f"{month}/1/2026" for month in range(1, 13)],
            'line 3.*"2/1/2026" could be day first or month first',
        ),
        (["2026-02-27", "2026-02-28", "2026-02-30"], 'line 4.*"2026-02-30" is not a date'),
        (["2026-02-27", "soon", "2026-03-01"], 'line 3.*"soon" is not a date'),
    ],
)
def test_doubtful_dates_are_refused(labels, cells, message):
    with pytest.raises(InputError, match=message):
        labels(cells)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Date,Time,v\n2026-06-01,23:00,1\n2026-06-02,01:00,5\n", "2026-06-02T01:00"),
        ("year,month,v\n2025,12,1\n2026,1,5\n", "2026-01-01"),
        ("year,month,v\n2025,Dec,1\n2026,Jan,5\n", "2026-01-01"),
        ("year,quarter,v\n2025,4,1\n2026,2,5\n", "2026-04-01"),
    ],
)
def test_a_time_spread_over_columns(saved, text, last):
    assert read_series(saved(text)).timeline.label(1) == last
