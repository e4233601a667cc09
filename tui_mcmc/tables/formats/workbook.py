"""A spreadsheet's sheet as a grid of text."""

import io
import re
import zipfile
import zlib
from datetime import date
from pathlib import PurePosixPath
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.tables import limits
from tui_mcmc.tables.formats.grid import from_grid
from tui_mcmc.tables.table import Table, damaged, listed, quoted

_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_MERGED_DOWN = re.compile(rb'[<:]mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
_FEWEST_NUMBERS = 10  # a cover or a page of notes has fewer


def read_workbook(name: str, data: bytes, wanted: str | None) -> Table:
    try:
        data, markup = _unpacked(name, data)
        book = fastexcel.read_excel(data)
        grids = {}
        for title in book.sheet_names if wanted is None else [_find(name, book.sheet_names, wanted)]:
            _check_extent(name, title, markup.get(title, b""))
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if wanted is not None or sheet.visible == "visible":
                grids[title] = sheet.to_polars()
        title = _only_table(name, grids)
        exact = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise damaged(name, error) from None
    columns = [_durations(_every_digit(*pair)) for pair in zip(grids[title], exact, strict=True)]
    notes: tuple[str, ...] = ()
    if wanted is None and (others := [other for other in book.sheet_names if other != title]):
        notes = (f"Read the sheet {quoted(title)}, and not {listed(others, 3)}. --sheet chooses another.",)
    notes += _fill_merged(columns, markup.get(title, b""))
    grid = pl.DataFrame(columns)
    return from_grid(name, grid, np.arange(1, grid.height + 1), "row", notes)


def _unpacked(name: str, data: bytes) -> tuple[bytes, dict[str, bytes]]:
    """An xlsx file with its errors as text, since the reader stops at #SPILL!; and each sheet's XML."""
    if not data.startswith(b"PK"):
        return data, {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_size(name, size)
        limits.check_growth(name, len(data), size)
        parts = {part: archive.read(part) for part in archive.namelist()}
    index, links = parts.get("xl/workbook.xml"), parts.get("xl/_rels/workbook.xml.rels")
    if not index or not links:
        return data, {}
    by_stem = {PurePosixPath(part).name: part for part in parts if part.startswith("xl/worksheets/")}
    targets = {
        link.get("Id"): by_stem.get(PurePosixPath(link.get("Target", "")).name)
        for link in ElementTree.fromstring(links)
    }
    paths = {
        sheet.get("name", ""): path
        for sheet in ElementTree.fromstring(index).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (path := targets.get(link))
    }
    if any(b' t="e"' in parts[path] for path in paths.values()):
        with zipfile.ZipFile(mended := io.BytesIO(), "w") as archive:
            for part, content in parts.items():
                archive.writestr(part, content.replace(b' t="e"', b' t="str"'))
        data = mended.getvalue()
    return data, {title: parts[path] for title, path in paths.items()}


def _find(name: str, titles: list[str], wanted: str) -> str:
    for title in titles:
        if title.strip().casefold() == wanted.strip().casefold():
            return title
    raise InputError(f"{name}: there is no sheet {quoted(wanted)}. Give --sheet one of {listed(titles)}.")


def _only_table(name: str, grids: dict[str, pl.DataFrame]) -> str:
    numbers = {
        title: sum(int(cells.str.contains(r"^-?\d").sum()) for cells in grid) for title, grid in grids.items()
    }
    if not numbers:
        raise InputError(f"{name}: every sheet is hidden. Name one with --sheet.")
    if len(tables := [title for title, found in numbers.items() if found >= _FEWEST_NUMBERS]) > 1:
        raise InputError(f"{name}: several sheets hold numbers. Give --sheet one of {listed(tables)}.")
    return max(numbers, key=numbers.__getitem__)


def _place(letters: bytes) -> int:
    """A column's place, from 0: A, B, ... Z, AA."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _check_extent(name: str, title: str, markup: bytes) -> None:
    """The reader makes room for every cell up to the last one, and aborts if there is none."""
    letters, height, filled = {b"A"}, 0, 0
    for cell in _FILLED_CELL.finditer(markup):
        letters.add(cell[1])
        height, filled = max(height, int(cell[2])), filled + 1
    last = max(letters, key=_place)
    if limits.is_sparse(height * (_place(last) + 1), filled):
        raise InputError(
            f"{name}, sheet {quoted(title)}: its {count(filled, 'cell')} reach as far as "
            f"{last.decode()}{height}. Delete the stray ones, or save the table as CSV."
        )


def _every_digit(text: pl.Series, number: pl.Series) -> pl.Series:
    """As text, a number is cut to nine decimals. That is why the sheet is read twice."""
    differs = (number != text.cast(pl.Float64, strict=False)).fill_null(False)
    return number.cast(pl.String).zip_with(differs, text)


def _durations(cells: pl.Series) -> pl.Series:
    """A duration or a bare clock arrives as a moment just after the calendar's start. It becomes 36:10:00."""
    early = cells.str.contains(r"^(1899-12-31|1900-0[12]-\d\d) ").fill_null(False)
    dates = cells.str.contains(r"^\d{4}-\d\d-\d\d ")
    if not early.any() or (dates & ~early).any() or cells.filter(early).str.ends_with(" 00:00:00").all():
        return cells
    days = cells.str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False) - date(1899, 12, 31)
    hours = days.dt.total_days() * 24 + cells.str.slice(11, 2).cast(pl.Int64, strict=False)
    return (hours.cast(pl.String).str.zfill(2) + cells.str.slice(13)).zip_with(early, cells)


def _fill_merged(columns: list[pl.Series], markup: bytes) -> tuple[str, ...]:
    """A cell that is merged down several rows belongs to each of them."""
    merged = _MERGED_DOWN.findall(markup)
    if not merged or not columns:
        return ()
    left_edge = min((_place(cell[1]) for cell in _FILLED_CELL.finditer(markup)), default=0)
    sources: dict[int, np.ndarray] = {}
    for letters, top, bottom in merged:
        if 0 <= (place := _place(letters) - left_edge) < len(columns):
            if place not in sources:
                sources[place] = np.arange(len(columns[place]))
            sources[place][int(top) : int(bottom)] = int(top) - 1
    for place, rows in sources.items():
        columns[place] = columns[place].gather(rows)
    return (f"Read {count(len(merged), 'merged cell')} as standing in every row covered.",)
