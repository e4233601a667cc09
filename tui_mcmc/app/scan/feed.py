"""The Scan screen's background work: the scan itself, and the detail of a long chart."""

import threading
from collections import deque
from contextlib import nullcontext
from functools import lru_cache

from tui_mcmc.api.scan import Job
from tui_mcmc.triage.charts import Detail, detail
from tui_mcmc.workers import Workers

FIRST_CHUNK = 60_000  # points
AT_ONCE = 1_000  # a chart of up to this many points is worked out within the key press


class Feed:
    """Runs a job on a thread. Chunks wait in `arrived` for the screen to take them."""

    def __init__(self, job: Job, workers: Workers | None) -> None:
        self.arrived: deque[list[int]] = deque([list(job.results)])
        self.error: Exception | None = None
        self._job, self._stopping = job, False
        self._thread = threading.Thread(target=self._scan, args=(workers,), daemon=True)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True

    def _scan(self, given: Workers | None) -> None:
        try:
            with nullcontext(given) if given else Workers(apart=True) as workers:
                for chunk in self._job.run(workers, FIRST_CHUNK):
                    self.arrived.append(chunk)
                    if self._stopping:
                        return
        except Exception as error:  # the screen decides what to do with it
            self.error = error


class Details:
    """What it takes to draw a chart. For a long one it is None until a thread has worked it out."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._work_out = lru_cache(16)(lambda place: detail(job.series[place], job.seed))
        self._last: tuple[int, Detail] | None = None
        self._busy = False

    def of(self, place: int) -> Detail | None:
        if self._job.results[place].verdict == "skipped":
            return None
        if len(self._job.series[place].values) <= AT_ONCE:
            return self._work_out(place)
        if self._last and self._last[0] == place:
            return self._last[1]
        if not self._busy:
            self._busy = True
            threading.Thread(target=self._later, args=(place,), daemon=True).start()
        return None

    def _later(self, place: int) -> None:
        self._last = place, self._work_out(place)
        self._busy = False
