"""A page that watches a job."""

from typing import Any, ClassVar

from tui_mcmc.app.page import Page
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.job import Job, Throttle
from tui_mcmc.core.result import Result


class JobPage(Page):
    """A job that is already running belongs to the command. Any other starts and stops with the page."""

    REFRESH_SECONDS: ClassVar[float] = 0.25

    def __init__(self, job: Job[Any]) -> None:
        super().__init__()
        self.job, self._own = job, not job.in_background
        self._seen: Any = None
        self._over = False
        self._throttle = Throttle(self.REFRESH_SECONDS)

    def take(self, latest: Any) -> None:
        """Called when the job has more to show, and when it is over. A repaint follows."""

    def to_hand_over(self) -> Result:
        return self.job.result_now()

    def working(self) -> bool:
        return not self._over

    def on_mount(self) -> None:
        if self._own:
            self.job.start()

    def on_unmount(self) -> None:
        if self._own:
            self.job.stop()

    def animate_frame(self) -> None:
        over, latest = self.job.over, self.job.look()
        if self._over or not (over or (latest is not self._seen and self._throttle.due)):
            return
        self._seen, self._over = latest, over
        with self._throttle.turn():
            self.take(latest)
            self.paint()
        if over:
            self._tell_the_end()

    def _tell_the_end(self) -> None:
        job = self.job
        if job.error and not job.whole and self is self.app.screen_stack[0]:
            self.app.exit()  # the command tells the error, where it can be read at leisure
        elif job.error and not isinstance(job.error, InputError):
            raise job.error
        elif job.unsaved:
            self.say(f"Not saved. {job.unsaved}", "refused")
        elif job.error:
            self.say(str(job.error), "refused")
        elif job.saved:
            self.say(f"Saved to {' and '.join(map(str, job.saved))}.")

    def action_stop(self) -> None:
        self.job.stop()

    def action_save(self) -> None:
        self.save(self.job.save)
