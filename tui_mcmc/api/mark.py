"""One change marked by its chart's name and its time."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tui_mcmc.api.scan import Scanning
from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.results import ChartResult, short_label
from tui_mcmc.changes.review.filters import read_time
from tui_mcmc.changes.review.marks import Marks, Subject, subjects
from tui_mcmc.changes.review.marks_file import Status, source_of
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series
from tui_mcmc.tables.table import listed, quoted


def mark_change(
    file: str, chart: str, status: Status, at: str | None, note: str | None, **options: Any
) -> str:
    """Write the mark, and say what was marked. `options` are the scan's."""
    scan = Scanning.prepare(file, **options)
    named = {series.name: series for series in scan.series}
    if chart not in named and scan.marks.path and (series := _among_files(file, chart, scan.series)):
        named = {chart: series}
        scan.marks = Marks(scan.marks.path, [series], source_of([Path(file)], scan.marks.path, several=True))
    if chart not in named:
        raise InputError(f"{scan.title}: there is no chart {quoted(chart)}. It has {listed(list(named))}.")
    result = scan.silences.noted(named[chart], detect([named[chart]], scan.seed)[0])
    change = _chosen(result, at, named[chart].timeline.dated)
    scan.marks.put(result, status, change, note)
    return f"{chart}: {change or result.review} Marked as {status} in {scan.marks.path}."


def _among_files(file: str, chart: str, charts: list[Series]) -> Series | None:
    """The chart that a scan of several files would call by this name, which starts with its file's."""
    for label in (Path(file).stem, file):
        for series in charts:
            if chart == f"{label} / {series.name}" or (chart == label and len(charts) == 1):
                return replace(series, name=chart)
    return None


def _chosen(chart: ChartResult, at: str | None, dated: bool) -> Subject:
    """The only thing to mark, or the change whose time or interval holds `at`. It never guesses."""
    if not (found := subjects(chart)) or (at is not None and not chart.changes):
        raise InputError(f"{quoted(chart.name)} has no change to mark. {chart.reason}")
    if at and (labelled := [c for c in chart.changes if c.label and at in (c.label, short_label(c.label))]):
        found = [*labelled]
    elif at is not None:
        time = read_time(at, dated, "--at")
        exact = [change for change in chart.changes if change.time == time]
        near = [
            change
            for change in chart.changes
            if change.at.startswith(f"{at}T")
            or read_time(change.low, dated, "--at") <= time <= read_time(change.high, dated, "--at")
        ]
        found = [*(exact or near)]
    if len(found) != 1:
        fault = f"has {len(found) or 'no'} changes{f' at {at}' if at else ''}"
        raise InputError(
            f"{quoted(chart.name)} {fault}. Give --at one of {listed([c.at for c in chart.changes])}."
        )
    return found[0]
