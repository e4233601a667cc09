"""`scan --follow`: the latest rows are scanned again whenever more arrive."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from time import monotonic, sleep
from typing import Any

import numpy as np

from tui_mcmc.api.scan import Request, ScanJob, Scanning
from tui_mcmc.changes.model.priors import FEWEST_POINTS
from tui_mcmc.changes.review.marked_scan import MarkedScan
from tui_mcmc.changes.review.marks import PASSING
from tui_mcmc.changes.review.news import News, NewsItem
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.out import Destination
from tui_mcmc.core.series import Series
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.growing import Growing
from tui_mcmc.tables.layouts.roles import ROWS
from tui_mcmc.tables.source import read_table

HELD = 1_000  # points of each chart, at least; at twice as many, the older half is forgotten
MOST_HELD = 100_000_000  # bytes of rows, however many charts they hold
FIRST_ROWS = 2_000_000  # bytes within which a table must have become readable
POLL = 0.2  # seconds


class FollowJob(ScanJob):
    """`scanning` is replaced by a finished one at each turn. It is over when its pipe ends, or it is stopped.

    `tell` hears each item of news, with its line of JSON. `wait` hears why the rows cannot yet be read.
    """

    def __init__(
        self,
        rows: Growing,
        request: Request,
        tell: Callable[[NewsItem, dict[str, Any]], None],
        wait: Callable[[str], None],
        workers: Workers,
        out: Destination | None = None,
        per_change: bool = False,
    ) -> None:
        super().__init__(Scanning.over([], rows.file, request), workers, out, per_change)
        self._rows, self._request = rows, request
        self._tell, self._wait, self._pool = tell, wait, workers
        self._news = News()
        self._judged = 0  # bytes, when it was last
        self._forgotten: dict[str, int] = {}  # points of each chart
        self._failed_earlier = False  # by a change that has since been forgotten
        self.waiting = "No rows have come."

    @property
    def changed(self) -> bool:
        """Whether a change that fails the gate has stood, among the rows held or those forgotten."""
        return self._failed_earlier or super().changed

    def _steps(self) -> Iterator[Any]:
        while not (self._rows.ended or self.stopped):
            fresh, began = self._rows.gather(), monotonic()
            if (fresh or self._rows.ended) and (series := self._read()):
                scanning = Scanning.over(series, self._rows.file, self._request)
                for _ in scanning.run(self._pool):
                    pass
                self.scanning = scanning
                self._announce(result := scanning.result())
                yield scanning
                self._forget(result)
            if not (self._rows.ended or self._rows.behind):
                sleep(max(POLL, monotonic() - began))  # so that it never takes over half of a core

    def _read(self) -> list[Series]:
        """The charts, or none while there are too few rows to tell what the table is."""
        rows = self._rows
        if not rows.forgotten:
            self._forgotten.clear()  # a file may have been written anew
        try:
            series = self._request.read(rows.table)
        except InputError as error:
            if rows.ended or rows.size > FIRST_ROWS or rows.forgotten or 0 < self._judged < rows.size:
                raise rows.placed(error) from None
            self._check_columns()
            if self.waiting != (waiting := str(error)):
                self.waiting = waiting
                self._wait(waiting)
            return []
        # The first rows of a long table, all at one time, would pass for a single chart.
        if not rows.ended and all(len(np.unique(chart.timeline.times)) < FEWEST_POINTS for chart in series):
            self.waiting = f"A chart needs {FEWEST_POINTS} points."
            return []
        self._judged = rows.size
        return list(map(self._counted_on, series))

    def _check_columns(self) -> None:
        """No number of rows will mend a mistyped name."""
        try:
            table = read_table(self._rows.table)
        except InputError:
            return
        for name, option in self._request.columns:
            if (name, option) != (ROWS, "--time"):
                table.find(name, option)

    def _counted_on(self, chart: Series) -> Series:
        if not (gone := self._forgotten.get(chart.name)) or not chart.origin or chart.origin.time:
            return chart
        return replace(chart, timeline=replace(chart.timeline, times=chart.timeline.times + gone))

    def _announce(self, result: MarkedScan) -> None:
        for name in self._news.charts - {chart.name for chart in result.charts}:
            self._news.forget(name)
        for chart, series in zip(result.charts, result.series, strict=True):
            if self._rows.behind:  # the points that would settle it have come already
                chart = replace(chart, changes=tuple(c for c in chart.changes if not c.provisional))
            gone = self._forgotten.get(chart.name, 0)
            for item in self._news.of(chart, series, min(HELD, chart.n) // 2 if gone else 0):
                states = dict(zip(chart.changes, result.marks.states(chart), strict=False))
                line = {"name": chart.name, **item.change.to_dict(), "state": states.get(item.change)}
                line |= {key: line[key] + gone for key in ("index", "low_index", "high_index")}
                if line["state"] not in PASSING:
                    self._tell(item, line)

    def _forget(self, result: MarkedScan) -> None:
        share = min(HELD / max(chart.n for chart in result.charts), MOST_HELD / 2 / self._rows.size)
        if share > 0.5 or self._rows.ended:
            return
        self._rows.keep(share)
        left = {chart.name: len(chart.values) for chart in self._request.read(self._rows.table)}
        gone = {chart.name: chart.n - left.get(chart.name, 0) for chart in result.charts}
        # A change just inside the rows that are kept has too little before it to be found again.
        self._failed_earlier |= any(
            change.index < gone[chart.name] + left.get(chart.name, 0) // 2
            for chart in result.charts
            for change in result.failing(chart)
        )
        self._forgotten = {name: self._forgotten.get(name, 0) + gone.get(name, 0) for name in left}

    def progress(self) -> tuple[str, float]:
        return "Following", 0.0
