"""A column of cells as times. Formats are tried on the whole column, and never guessed cell by cell."""

import re
from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.cells.numbers import numbers_in
from tui_mcmc.tables.cells.spelling import respelt
from tui_mcmc.tables.table import ISO_DATE, Table, is_text, plainly, quoted, tidy

Times = tuple[NDArray[Any], tuple[str, ...]]  # datetime64[us] or float64, NaT or NaN where blank; and notes

# How a date starts, and its possible formats. In those, / stands for the separator that the cells use.
_SHAPES = {
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)": ("%Y/%m/%d",),
    r"\d\d?(\.)\d\d?\.\d{4}": ("%d/%m/%Y",),
    r"\d\d?([-/])\d\d?\1\d{4}": ("%d/%m/%Y", "%m/%d/%Y"),
    r"\d\d?(\.)\d\d?\.\d\d(?!\d)": ("%d/%m/%y", "%y/%m/%d"),
    r"\d\d?([-/])\d\d?\1\d\d(?!\d)": ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    r"\d\d?([-/ ])[a-z]{3,9}\1\d{4}": ("%d/%B/%Y",),
    r"\d\d?([-/ ])[a-z]{3,9}\1\d\d": ("%d/%B/%y",),
    r"[a-z]{3,9}( )\d\d?, \d{4}": ("%B %d, %Y",),
    r"[a-z]{3,9}([- ])\d\d?\1\d{4}": ("%B/%d/%Y",),
    r"[a-z]{3,9},( )\d\d? [a-z]{3,9} \d{4}": ("%A, %d %B %Y",),
    r"[a-z]{3,9},( )[a-z]{3,9} \d\d?, \d{4}": ("%A, %B %d, %Y",),
    r"\d{4}()年\d\d?月\d\d?日": ("%Y年%m月%d日",),
    r"\d{8}()T\d": ("%Y%m%d",),
    r"\d{4}([-/m])\d\d?$": ("%Y/%m", "season"),
    r"fy ?'?(\d\d)?\d\d$|\d{4}[-/–]\d{4}$|\d{4}–\d\d$": ("season",),
    r"\d\d?([-/])\d{4}$": ("%m/%Y",),
    r"[a-z]{3,9}([- ])\d{4}$": ("%B/%Y",),
    r"[a-z]{3}(-)\d\d$": ("%B/%y",),
    r"\d{4}(-?)w\d\d?$": ("%G/W%V",),
    r"\d{4}([- ]?)q[1-4]$|q[1-4][- ]\d{4}$": ("quarter",),
}
_CLOCKS: tuple[str, ...] = ("", " %H:%M:%S", "T%H:%M:%S", " %H:%M:%S%.f", "T%H:%M:%S%.f")
_CLOCKS += (" %H:%M", "T%H:%M", "T%H%M%S")
_CLOCKS += (" %I:%M:%S %p", " %I:%M %p", ", %H:%M:%S", ", %H:%M", ", %I:%M:%S %p", ", %I:%M %p")
_OFFSET = r"(:\d\d(?:\.\d+)?|T\d{6}) ?(?:Z|UTC|GMT|(?:UTC|GMT)?([-+])(\d\d):?(\d\d)?)$"
_ORDERS = {"%d": "day first", "%m": "month first", "%y": "year first", "%Y": "as months", "se": "as years"}
_MONTH_AND_NUMBER = re.compile(r"\s*[^\W\d]+\.?-\d\d\s*")
_EPOCHS = {"seconds": 1e0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


def holds_dates(cells: pl.Series, seasons: bool = False) -> bool:
    """Whether most of these few cells are dates. Seasons, such as 2019/20, more often label finer times."""
    if not is_text(cells):
        return cells.dtype in (pl.Date, pl.Datetime)
    if plainly(cells, ISO_DATE):
        return True
    text = _split_offset(respelt(tidy(cells).drop_nulls()))[0]
    return any(
        2 * _parse(text, form).count() > len(text) for form in _formats(text) if seasons or form != "season"
    )


def lacks_years(cells: pl.Series) -> bool:
    """Mar-01 is a month and its year only if the month changes more often than the number does."""
    if not is_text(cells) or not any(map(_MONTH_AND_NUMBER.fullmatch, cells[:9].drop_nulls())):
        return False
    parts = tidy(cells).drop_nulls().unique(maintain_order=True).str.split_exact("-", 1).struct.unnest()
    months, numbers = (part.rle().len() for part in parts)
    return numbers >= months


def read_times(table: Table, name: str) -> Times:
    cells = table.columns[name]
    if cells.dtype == pl.Datetime and getattr(cells.dtype, "time_zone", None):
        return _one_clock(cells.dt.replace_time_zone(None), cells.dt.convert_time_zone("UTC"))
    if cells.dtype in (pl.Date, pl.Datetime):
        return _to_numpy(cells), ()
    if (dates := _clean_iso(cells)) is not None:
        return _to_numpy(dates), ()
    if lacks_years(cells):
        complaint = "could be a day or a year. Write the dates like 2026-08-03, or give --time row."
        raise InputError(table.fault(name, cells.is_not_null().arg_max() or 0, complaint))
    if is_text(cells) and holds_dates(table.sample_of([name]).columns[name], seasons=True):
        return _from_text(table, name)
    try:
        return from_numbers(numbers_in(table, name), name)
    except InputError as error:
        mend = "is not a time. Write dates like 2026-08-03, or choose another column with --time."
        raise InputError(re.sub("is not a number.*", mend, str(error))) from None


def from_numbers(numbers: NDArray[np.float64], name: str) -> Times:
    """Numbers stay numbers, unless they are one of the usual ways to write a date as one."""
    numbers[np.isinf(numbers)] = np.nan
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    for unit, size in _EPOCHS.items():
        if 1e8 * size <= low and high < 5e9 * size:  # 1973 to 2128
            micros = np.round(numbers * (1e6 / size))
            return micros.astype("M8[us]"), (f"Read {quoted(name)} as Unix {unit}, in UTC.",)
    for form, first, last in (("%Y%m%d", 1800_01_01, 2200_01_01), ("%Y%m", 1800_01, 2200_01)):
        if first <= low and high <= last and not (numbers % 1 > 0).any():
            dates = _parse(pl.Series(numbers, nan_to_null=True).cast(pl.Int64).cast(pl.String), form)
            if dates.count() == np.isfinite(numbers).sum():
                return _to_numpy(dates), ()
    if low >= 1 and high < 13:
        months, years = np.divmod(np.round(numbers * 1e4), 1e4)  # as in 12.2015, 01.2016
        if 1900 < np.nanmin(years) < np.nanmax(years) < 2100:
            return ((years - 1970) * 12 + months - 1).astype("M8[M]").astype("M8[us]"), ()
    dated = re.search("dat[eu]|day|month|week|stamp", name, re.IGNORECASE) and low >= 15_000 and high < 60_000
    if dated or (name.lower() == "time" and low >= 40_000 and high < 50_000):  # 1941 to 2064; 2009 to 2036
        seconds = np.round((numbers - 25_569) * 86_400)  # day 25,569 is 1 January 1970
        return (seconds * 1e6).astype("M8[us]"), (f"Read {quoted(name)} as spreadsheet dates.",)
    return numbers, ()


def _to_numpy(dates: pl.Series) -> NDArray[Any]:
    return dates.cast(pl.Datetime("us")).to_numpy()


def _clean_iso(cells: pl.Series) -> pl.Series | None:
    """A short cut for a column written all in one ISO form. It matters when there are many small files."""
    if not plainly(cells, ISO_DATE):
        return None
    first = cells.item(0)
    form = {10: "%Y-%m-%d", 16: "%Y-%m-%d %H:%M"}.get(len(first), "%Y-%m-%d %H:%M:%S%.f")
    dates = cells.str.to_datetime(form.replace(" ", first[10:11]), time_unit="us", strict=False)
    return None if dates.has_nulls() else dates


def _formats(text: pl.Series) -> tuple[str, ...]:
    """The formats for the commonest shape among the first cells."""
    shapes = Counter(
        tuple(form.replace("/", match[1] or "") for form in forms)
        for cell in text.drop_nulls()[:5]
        for shape, forms in _SHAPES.items()
        if (match := re.match(shape, cell, re.IGNORECASE))
    )
    return shapes.most_common(1)[0][0] if shapes else ()


def _parse(text: pl.Series, form: str) -> pl.Series:
    if form == "quarter":
        month = text.str.extract(r"[qQ](\d)").cast(pl.Int32) * 3 - 2
        text, form = text.str.extract(r"(\d{4})") + "-" + month.cast(pl.String), "%Y-%m"
    if form == "season":
        text, form = _first_year(text) + "-01", "%Y-%m"
    if "%V" in form:
        text, form = text + " 1", form + " %u"
    elif "%d" not in form:
        text, form = text + " 1", form + " %d"
    dates = pl.Series([None], dtype=pl.Datetime("us")).new_from_index(0, len(text))
    for clock in _CLOCKS:
        if dates.count() == text.count():
            break
        left = text.filter(dates.is_null()).drop_nulls()
        trial = left.gather_every(len(left) // 40 + 1)
        if trial.str.to_datetime(form + clock, time_unit="us", strict=False).count():
            dates = dates.fill_null(text.str.to_datetime(form + clock, time_unit="us", strict=False))
    if "%y" in form:  # 65 is 1965: data looks back much further than it looks ahead
        dates = dates.dt.offset_by("-100y").zip_with(dates.dt.year() > date.today().year + 15, dates)
    return dates


def _first_year(text: pl.Series) -> pl.Series:
    """Of a season or a financial year: 2019/20, 2019-2020, FY19."""
    first, then = text.str.extract_groups(r"^(\d{4})[-/–](?:\d\d)?(\d\d)$").struct.unnest()
    follows = (first.cast(pl.Int32) + 1) % 100 == then.cast(pl.Int32)
    fiscal = text.str.extract(r"(?i)^fy ?'?(\d\d|\d{4})$")
    fiscal = fiscal.str.replace(r"^([0-5]\d)$", "20${1}").str.replace(r"^(\d\d)$", "19${1}")
    return first.zip_with(follows.fill_null(False), fiscal)


def _split_offset(text: pl.Series) -> tuple[pl.Series, pl.Series | None]:
    """The wall-clock part of each cell, and its minutes ahead of UTC."""
    if not text.str.contains(_OFFSET).any():
        return text, None
    _, sign, hours, minutes = text.str.extract_groups(_OFFSET).struct.unnest()
    ahead = hours.cast(pl.Int64) * 60 + minutes.cast(pl.Int64).fill_null(0)
    return text.str.replace(_OFFSET, "${1}"), (ahead * (sign + "1").cast(pl.Int64)).fill_null(0)


def _from_text(table: Table, name: str) -> Times:
    cells = table.columns[name].cast(pl.String)
    distinct = cells.unique(maintain_order=True)  # a long table repeats each time once a chart
    text, ahead = _split_offset(respelt(tidy(distinct)))
    readings = {form: _parse(text, form) for form in _formats(text)}
    fitting = {form: dates for form, dates in readings.items() if dates.count() == text.count()}
    if not fitting:
        nearest = max(readings.values(), key=pl.Series.count, default=text.clear(len(text)))
        culprit = distinct.filter(nearest.is_null() & text.is_not_null())[0]
        complaint = "is not a date like the others. Write them all like 2026-08-03."
        raise InputError(table.fault(name, cells.index_of(culprit) or 0, complaint))

    even = [form for form, dates in fitting.items() if len(fitting) > 1 and _evenly_spaced(dates)]
    # Two-digit years come first so rarely that only even spacing speaks for that reading.
    forms = even or [form for form in fitting if not form.startswith("%y")] or list(fitting)
    if len(forms) > 1 and not fitting[forms[0]].equals(fitting[forms[1]]):
        culprit = distinct.filter(fitting[forms[0]] != fitting[forms[1]])[0]
        orders = " or ".join(_ORDERS[form[:2]] for form in forms)
        complaint = f"could be {orders}. Write the dates like 2026-08-03."
        raise InputError(table.fault(name, cells.index_of(culprit) or 0, complaint))
    dates = fitting[forms[0]]
    notes: tuple[str, ...] = ()
    if even:
        notes = (f"Read the dates {_ORDERS[forms[0][:2]]}, which spaces them evenly.",)
    times = _to_numpy(dates)
    if ahead is not None and ahead.abs().sum():
        times, moved = _one_clock(dates, dates - (ahead * 60_000_000).cast(pl.Duration("us")))
        notes += moved
    if len(distinct) < len(cells):
        places = pl.int_range(len(distinct), eager=True, dtype=pl.UInt32)
        times = times[cells.replace_strict(distinct, places).to_numpy()]
    return times, notes


def _evenly_spaced(dates: pl.Series) -> bool:
    """Near enough, so that weekends and the lengths of months do not count against it."""
    gaps = np.diff(dates.dt.date().drop_nulls().unique().sort().to_physical().to_numpy())
    return bool(gaps.size and gaps.max() <= 5 * gaps.min())


def _one_clock(wall: pl.Series, universal: pl.Series) -> Times:
    """Local midnights are dates, and must not slip a day. Other times go to UTC, where no hour repeats."""
    local, utc = _to_numpy(wall), _to_numpy(universal.dt.replace_time_zone(None))
    if (wall.dt.truncate("1d") == wall).all() or np.array_equal(local, utc, equal_nan=True):
        return local, ()
    return utc, ("Times are shown in UTC.",)
