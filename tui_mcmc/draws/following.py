"""Files of draws, read to their end or for as long as they grow."""

import math
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from tui_mcmc.core.errors import InputError, cannot_read
from tui_mcmc.core.figures import printable
from tui_mcmc.core.job import Throttle
from tui_mcmc.draws.aligning import Aligned, align
from tui_mcmc.draws.formats.opening import files_named, open_source
from tui_mcmc.draws.formats.source import Rewritten, Source
from tui_mcmc.draws.reading import ESS, Reading, caught_up, concluded, judged, unjudged
from tui_mcmc.tables.named import is_path

POLL_SECONDS = 0.5
# Seconds without a write, after which a run is taken to have ended if its files do not say.
QUIET = 60.0
_JUST_WRITTEN = 3.0  # likewise, when nobody asked to follow and nothing has been seen to grow
_ABANDONED = 600.0  # likewise, when the files say that there is more to come but have not been seen to grow
_GAPS_TO_DEATH = 10  # times the longest wait so far, after which such a run is taken to have been killed
_PACE_POLLS = 120  # over which the pace is taken


class Following:
    """Iterate to read. Another thread may take the `result()` at any moment.

    `follow` is None on a screen, which follows by itself if the files are still growing.
    """

    def __init__(
        self, files: Sequence[Any], follow: bool | None = False, ess: float = ESS, warmup: int | None = None
    ) -> None:
        if not 0 < ess < math.inf:
            raise InputError(f"--ess is {ess:g}. Give a number above zero.")
        if warmup is not None and warmup < 0:
            raise InputError(f"--warmup is {warmup}. Give a number of draws, or 0.")
        if not files:
            raise InputError("There are no draws to read. Name a file.")
        self._spool: TemporaryDirectory[str] | None = None
        with self._explained():
            self.files = files_named(files, self._spool_folder)
        self._follow = False if self._spool else follow  # a pipe has been read to its end
        self._ess, self._warmup = ess, warmup
        self.live = False  # whether anything is shown on the way
        self.whole = False  # whether it was read to the end
        self._latest: tuple[Reading, Sequence[Source], int] | None = None
        self._stopped, self._failing_since = Event(), 0.0

    def stop(self) -> None:
        self._stopped.set()

    def result(self) -> Reading | None:
        """All that has been read and judged."""
        if self._latest is None:
            return None
        reading = concluded(*self._latest)
        verdict, notes = (tuple(map(self._unspooled, words)) for words in (reading.verdict, reading.notes))
        return replace(reading, verdict=verdict, notes=notes)

    def aligned(self) -> Aligned:
        """The draws as they stand, without the cost of judging them."""
        with self._explained():
            sources = [open_source(file, growing=False) for file in self.files]
            deque(_catch_up(sources), maxlen=0)
            return align(sources, self._warmup)

    def __iter__(self) -> Iterator[Reading | None]:
        with self._explained():
            while not (self.whole or self._stopped.is_set()):
                try:
                    yield from self._read()
                except Rewritten:
                    self._stopped.wait(POLL_SECONDS)
                except InputError:
                    # A file that is caught half written looks damaged, but not for long.
                    self._failing_since = self._failing_since or time.monotonic()
                    fresh = self._follow is not False and any(map(_just_written, self.files))
                    if not fresh or time.monotonic() > self._failing_since + _JUST_WRITTEN:
                        raise
                    self._stopped.wait(POLL_SECONDS)

    def _spool_folder(self) -> Path:
        self._spool = self._spool or TemporaryDirectory()
        return Path(self._spool.name)

    def _unspooled(self, words: str) -> str:
        return words.replace(self._spool.name + os.sep, "") if self._spool else words

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self._unspooled(str(error))) from None
        except OSError as error:
            raise cannot_read(printable(str(error.filename or "The draws")), error) from None

    def _read(self) -> Iterator[Reading | None]:
        while self._follow and not all(map(_has_begun, self.files)):
            yield None
            if self._stopped.wait(POLL_SECONDS):
                return
        sources = [
            open_source(f, _just_written(f) if self._follow is None else self._follow) for f in self.files
        ]
        yield from self._first_look(sources)
        reading, grown, judging = self._judge(sources), False, Throttle()
        seen = deque([(time.monotonic(), len(reading.sample))], maxlen=_PACE_POLLS)
        longest_gap, behind = 0.0, False
        while (idle := time.time() - max(s.modified for s in sources)) < self._patience(
            reading, grown, longest_gap
        ):
            (then, had), (now, has) = seen[0], seen[-1]
            self._failing_since = 0.0
            pace = max(has - had, 0) / (now - then or 1)
            yield replace(reading, pace=pace, idle=idle) if reading.names else None
            if self._stopped.wait(POLL_SECONDS):
                return
            endings = [source.finished for source in sources]
            if any(list(_catch_up(sources))):
                behind, grown, longest_gap = True, True, max(longest_gap, idle)
                reading = caught_up(reading, sources)
            if endings != [source.finished for source in sources] or (behind and judging.due):
                with judging.turn():
                    reading, behind = self._judge(sources), False
                seen.append((time.monotonic(), len(reading.sample)))
        if behind:
            self._judge(sources)
        if self._follow is not False and self._latest:
            self._latest = replace(self._latest[0], idle=idle), *self._latest[1:]
        self._refuse_empty(sources)
        self.whole = True

    def _first_look(self, sources: Sequence[Source]) -> Iterator[Reading | None]:
        """A large run is shown from its first rows, while the rest are read."""
        shown = None
        for _ in _catch_up(sources):
            share = min(source.share_read for source in sources)
            if self.live and share < 1 and not (shown and len(shown.sample)):
                shown = unjudged(sources, align(sources, self._warmup), self._ess)
                shown = shown if shown.names else None
            yield shown and replace(shown, progress=shown.progress._replace(stage="Reading", share=share))
        if shown:
            yield replace(shown, progress=shown.progress._replace(stage="Judging", share=1))

    def _judge(self, sources: Sequence[Source]) -> Reading:
        aligned = align(sources, self._warmup)
        reading = judged(unjudged(sources, aligned, self._ess))
        self._latest = reading, sources, aligned.burn_in
        return reading

    def _patience(self, reading: Reading, grown: bool, longest_gap: float) -> float:
        """How long the files may be idle before the run is taken to have ended."""
        if self._follow is False or reading.finished:
            return -math.inf
        wanted = self._follow or grown
        if reading.finished is False:
            midway = any(0 < len(chain.values) != chain.planned for chain in reading.chains)
            if wanted and not midway:
                return math.inf  # a warm-up writes nothing, however long it takes
            return max(QUIET, _GAPS_TO_DEATH * longest_gap) if grown else _ABANDONED
        return max(QUIET, 3 * longest_gap) if wanted else _JUST_WRITTEN

    def _refuse_empty(self, sources: Sequence[Source]) -> None:
        assert self._latest
        reading = self._latest[0]
        if reading.used and not len(reading.sample):
            raise InputError(f"--warmup is {self._warmup:,}, which leaves no draws. Give a smaller number.")
        if not reading.used and (reading.finished is not False or not reading.names):
            raise InputError(f"{sources[0].name}: it has no draws. If the run has only begun, add --follow.")


def _catch_up(sources: Sequence[Source]) -> Iterator[bool]:
    """Read a piece of each in turn, to its end, saying after each round whether there was anything."""
    while sources:
        yield any([source.read() for source in sources])  # noqa: C419
        sources = [source for source in sources if source.share_read < 1]


def _just_written(file: Any) -> bool:
    return is_path(file) and Path(file).exists() and time.time() - Path(file).stat().st_mtime < _JUST_WRITTEN


def _has_begun(file: Any) -> bool:
    """Whether there is enough to tell its format by."""
    if not (is_path(file) and Path(file).is_file()):
        return True
    with open(file, "rb") as stream:
        return stream.readline(2**24).endswith(b"\n")
