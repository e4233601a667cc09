"""A page that watches a job."""

from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from tui_mcmc.app.page import Page
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.job import Job, Throttle
from tui_mcmc.core.result import Result
from tui_mcmc.views.bars import Hint


class JobPage(Page):
    """The command's own job outlives the app. Any other ends with it. Each goes on while its page is left."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause"),
        Binding("space", "resume", "resume", tooltip="Resume"),
        Binding("K", "stop", "stop and keep", tooltip="Stop for good, and keep what is done"),
    ]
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

    def has_answer(self) -> bool:
        return self.check_action("save", ())

    def working(self) -> bool:
        return not (self._over or self.job.paused)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pause", "resume"):
            return not self._over and self.job.paused == (action == "resume")
        return not self._over if action == "stop" else super().check_action(action, parameters)

    def hints(self) -> list[Hint]:
        first = ("resume", "stop") if self.job.paused else ("pause",)
        return sorted(super().hints(), key=lambda hint: hint.action not in first)

    def beside_tabs(self) -> list[Hint]:
        return [Hint("paused", "")] if self.job.paused and not self._over else super().beside_tabs()

    def on_mount(self) -> None:
        if self._own:
            self.job.start()

    def on_unmount(self) -> None:
        self.job.paused = False  # the command may need all of it
        if self._own or self.opened:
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
        if job.error and not job.whole and self is self.shell.home:
            self.app.exit()  # the command tells the error, where it can be read at leisure
        elif job.error and not isinstance(job.error, InputError):
            raise job.error
        elif job.error and not job.whole:
            told = Text("\n".join(map(printable, str(job.error).split("\n"))), "refused")
            self.action_help(told)
        elif job.unsaved:
            self.say(f"Not saved. {job.unsaved}", "refused")
        elif job.error:
            self.say(str(job.error), "refused")
        elif job.saved:
            self.say(f"Saved to {' and '.join(map(str, job.saved))}.")

    def action_pause(self) -> None:
        self.job.paused = not self.job.paused

    action_resume = action_pause

    def action_stop(self) -> None:
        self.job.stop()

    def action_save(self) -> None:
        if self.job.out.paths:  # asked for already
            self.save(self.job.save)
        else:
            files = " and ".join(self.job.out.unused(name).name for name in self.job.USUAL_FILES)
            self.ask(f"Save every {self.job.UNIT} to {files}?", lambda: self.save(self.job.save))
