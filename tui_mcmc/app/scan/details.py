"""What it takes to draw a chart, worked out when the cursor comes to it."""

from functools import lru_cache, partial

from textual.widget import Widget

from tui_mcmc.api.scan import Scanning
from tui_mcmc.changes.detect import Detail, detail

AT_ONCE = 1_000  # a chart of up to this many points is worked out within the key press


class Details:
    """For a long chart it is None until one of the page's workers has worked it out."""

    def __init__(self, scan: Scanning, page: Widget) -> None:
        self._scan, self._page = scan, page
        self._work_out = lru_cache(16)(lambda place: detail(scan.series[place], scan.seed))
        self._last: tuple[int, Detail] | None = None
        self._busy = False

    def of(self, place: int) -> Detail | None:
        if self._scan.results[place].verdict == "skipped":
            return None
        if len(self._scan.series[place].values) <= AT_ONCE:
            return self._work_out(place)
        if self._last and self._last[0] == place:
            return self._last[1]
        if not self._busy:
            self._busy = True
            self._page.run_worker(partial(self._later, place), thread=True)
        return None

    def _later(self, place: int) -> None:
        self._last = place, self._work_out(place)
        self._busy = False
