"""The scan from end to end: tables in, chunks to the workers, results out."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from tui_mcmc.api.waiting import see_through
from tui_mcmc.changes.detect import detect, no_collection
from tui_mcmc.changes.generated import ChartTruth, generate, how_it_did
from tui_mcmc.changes.pace import with_pace
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.review.ends import Silences
from tui_mcmc.changes.review.filters import Filter
from tui_mcmc.changes.review.marked_scan import MarkedScan
from tui_mcmc.changes.review.marks import Marks
from tui_mcmc.changes.review.marks_file import DEFAULT_NAME, UNNAMED, source_of
from tui_mcmc.changes.review.worse import Worse
from tui_mcmc.core import clock
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.core.job import Job
from tui_mcmc.core.out import Destination, Out
from tui_mcmc.core.seed import DEFAULT_SEED, MADE_UP
from tui_mcmc.core.series import Series
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.named import read_as

FULL_CHUNK, FIRST_ON_SCREEN = 500_000, 60_000  # points


def scan(
    data: Any = None,
    *,
    name: str | Sequence[str] = (),
    time: str | None = None,
    value: str | None = None,
    label: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    since: object = None,
    min_shift: object = None,
    worse: str | Sequence[str] = (),
    marks: str | Path | None = None,
    out: Out = None,
    per_change: bool = False,
    seed: int = DEFAULT_SEED,
    jobs: int = 1,
    cluster: str | None = None,
) -> MarkedScan:
    """Find the changes in many charts, as `mcmc-tui scan` does; the options are the command's.

    `data` is a 2-D array with a row a chart, a Polars or pandas frame, a path or a list of paths.
    With none, 10,000 charts are generated.
    """
    data = read_as(data, sheet, encoding)
    destination = Destination(out, [*_paths(data), marks])
    with Workers(jobs, cluster) as workers, no_collection():
        request = Request(name, time, value, label, since, min_shift, worse, marks, seed)
        scanning = Scanning.of(data, request, workers)
        return see_through(ScanJob(scanning, workers, destination, per_change))


@dataclass(frozen=True)
class Request:
    """What a scan was asked, apart from where its data comes from and where its answer goes."""

    name: str | Sequence[str] = ()
    time: str | None = None
    value: str | None = None
    label: str | None = None
    since: object = None
    min_shift: object = None
    worse: str | Sequence[str] = ()
    marks: str | Path | None = None
    seed: int = DEFAULT_SEED

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each column that was named, with its option."""
        names = [self.name] if isinstance(self.name, str) else self.name
        given = [(self.time, "--time"), (self.value, "--value"), (self.label, "--label")]
        return [(name, "--name") for name in names] + [(name, option) for name, option in given if name]

    def read(self, data: Any, workers: Workers | None = None) -> list[Series]:
        from tui_mcmc.tables.layouts.charts import read_charts

        return read_charts(data, self.name, self.time, self.value, workers, self.label)


@dataclass(eq=False, repr=False)
class Scanning:
    """A scan that can be watched, stopped and taken up again. `results` fills in, by place in `series`."""

    title: str
    series: list[Series]
    seed: int = DEFAULT_SEED
    keep: Filter = field(default_factory=Filter)
    marks: Marks = field(default_factory=Marks)
    truths: Sequence[ChartTruth] = ()
    silences: Silences = field(default_factory=Silences)
    worse: Worse = field(default_factory=Worse)
    seconds: dict[str, float] = field(default_factory=lambda: {"read": 0.0, "scan": 0.0})
    results: dict[int, ChartResult] = field(default_factory=dict)
    _unfiltered: dict[int, ChartResult] = field(default_factory=dict)

    @classmethod
    def prepare(cls, data: Any = None, **options: Any) -> "Scanning":
        """`options` are a `Request`'s."""
        return cls.of(data, Request(**options))

    @classmethod
    def of(cls, data: Any, request: Request, workers: Workers | None = None) -> "Scanning":
        """Read and check everything, so that any mistake is reported before the scan starts."""
        started, worse = clock.now(), Worse.of(request.worse)
        if data is not None:
            scanning = cls.over(request.read(data, workers), data, request)
        elif request.columns:
            raise InputError(
                "--name, --time, --value and --label choose columns. Name the file, or - for a pipe."
            )
        else:
            series, truths = generate(seed=request.seed)
            scanning = replace(cls.over(series, None, request), title="generated charts", truths=truths)
        worse.check([chart.name for chart in scanning.series])
        scanning.seconds["read"] = clock.now() - started
        return scanning

    @classmethod
    def over(cls, series: list[Series], data: Any, request: Request) -> "Scanning":
        """Of charts that have been read from `data`."""
        paths, series = _paths(data), with_pace(series)
        keep, marks = (
            Filter.of(series, request.since, request.min_shift),
            _marks(request.marks, paths, series),
        )
        silences = Silences(series, one_table=len(paths) == 1 or not isinstance(data, list | tuple))
        return cls(_title(paths), series, request.seed, keep, marks, (), silences, Worse.of(request.worse))

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self.series)

    @property
    def points(self) -> int:
        return sum(len(chart.values) for chart in self.series)

    def run(self, workers: Workers, first: int = FULL_CHUNK) -> Iterator[list[int]]:
        """Scan the charts that are left, giving the places of each chunk as it comes back.

        Chunks double from about `first` points, so that a screen can have something to show at once.
        """
        chunks = list(self._chunks(workers.count, first))
        tasks = ([self.series[place] for place in chunk] for chunk in chunks)
        started = clock.now() - self.seconds["scan"]
        for number, found in workers.stream(partial(detect, seed=self.seed), tasks):
            if self.truths:
                self._unfiltered.update(zip(chunks[number], found, strict=True))
            charts = [self.series[place] for place in chunks[number]]
            kept = map(self.silences.noted, charts, map(self.worse, self.keep(charts, found, self.seed)))
            self.results.update(dict(zip(chunks[number], map(self.marks.focused, kept), strict=True)))
            self.seconds["scan"] = clock.now() - started
            yield chunks[number]

    def _chunks(self, workers: int, first: int) -> Iterator[list[int]]:
        """Charts of like length go together, because they are scored as one block."""
        full = FULL_CHUNK if workers == 1 else min(FULL_CHUNK, self.points // (4 * workers))
        left = [place for place in range(len(self.series)) if place not in self.results]
        chunk, points, limit = [], 0, min(first, full)
        for place in sorted(left, key=lambda place: len(self.series[place].values)):
            chunk.append(place)
            points += max(len(self.series[place].values), 100)
            if points >= limit:
                yield chunk
                chunk, points, limit = [], 0, min(2 * limit, full)
        if chunk:
            yield chunk

    def result(self) -> MarkedScan:
        """The charts scanned so far, in input order."""
        places = sorted(self.results)
        notes = [*[MADE_UP] * bool(self.truths), *self.marks.notes, *self.keep.notes]
        if len(places) < len(self.series):
            notes.append(f"Stopped early: {count(len(self.series) - len(places), 'chart')} not scanned.")
        charts, series = tuple(self.results[p] for p in places), tuple(self.series[p] for p in places)
        if len(charts) > 1 and (left_out := sum(chart.left_out for chart in charts)):
            notes.append(f"Left out as too early or too small: {count(left_out, 'change')}.")
        if cleared := sum(chart.left_out > 0 and chart.group == "steady" for chart in charts):
            notes.append(f"Counted as steady: {count(cleared, 'chart')} with no other change.")
        if self.truths and places:
            notes += how_it_did([self._unfiltered[p] for p in places], [self.truths[p] for p in places])
        seconds, made_up = dict(self.seconds), bool(self.truths)
        return MarkedScan(charts, self.seed, seconds, tuple(notes), series, self.marks, made_up, self.title)


class ScanJob(Job[MarkedScan]):
    """With no workers given, it has one of its own."""

    UNIT, USUAL_FILES = "chart", ("scan.csv",)
    waiting: str | None = None  # of a scan that follows its data: why it has no charts, while it has none
    PART_STANDS_ALONE = False  # a chart that is missing from the table would pass for one that is fine

    def __init__(
        self,
        scanning: Scanning,
        workers: Workers | None = None,
        out: Destination | None = None,
        per_change: bool = False,
    ) -> None:
        super().__init__(out)
        self.scanning, self._workers, self._per_change = scanning, workers, per_change

    def _steps(self) -> Iterator[list[int]]:
        with nullcontext(self._workers) if self._workers else Workers(apart=True) as workers:
            yield from self.scanning.run(workers, FIRST_ON_SCREEN if self.in_background else FULL_CHUNK)

    def _so_far(self) -> MarkedScan:
        return self.scanning.result()

    def _size(self, result: MarkedScan) -> int:
        return len(result.charts)

    def _is_whole(self, result: MarkedScan) -> bool:
        return len(result.charts) == len(self.scanning.series)

    def _write(self, result: MarkedScan, path: Path) -> None:
        replace(result, per_change=self._per_change).write(path)

    @property
    def changed(self) -> bool:
        """Whether the gate should fail."""
        return self.result is not None and self.result.changed

    def progress(self) -> tuple[str, float]:
        return "Scanning", len(self.scanning.results) / max(len(self.scanning.series), 1)


def _marks(given: str | Path | None, paths: list[Path], series: list[Series]) -> Marks:
    """From the file given, or else from beside the first input."""
    if not paths:
        return Marks(None if given is None else Path(given).expanduser(), series)
    from tui_mcmc.tables.source import is_plain_file

    beside = paths[0].parent if is_plain_file(paths[0]) else Path()
    path = beside / DEFAULT_NAME if given is None else Path(given).expanduser()
    return Marks(path, series, source_of(paths, path) if all(map(is_plain_file, paths)) else UNNAMED)


def _paths(data: Any) -> list[Path]:
    sources = data if isinstance(data, list | tuple) else [data]
    return [Path(source) for source in sources if isinstance(source, str | PathLike)]


def _title(paths: list[Path]) -> str:
    if len(paths) != 1:
        return count(len(paths), "file") if paths else "the table"
    return "standard input" if str(paths[0]) == "-" else paths[0].name
