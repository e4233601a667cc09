"""Long work that can be watched and stopped, and that is saved the moment it ends."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, RLock, Thread
from time import monotonic, sleep
from typing import Any, ClassVar, Generic, Self, TypeVar

from tui_mcmc.core import clock
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.core.out import Destination
from tui_mcmc.core.result import Result

Outcome = TypeVar("Outcome", bound=Result)

_unfinished: "set[Job[Any]]" = set()


class Job(ABC, Generic[Outcome]):
    """Each kind of work fills in the abstract methods. Any thread may call the public ones.

    Only a whole result replaces a file. Part of one goes beside it, as draws.partial.csv.
    """

    UNIT: ClassVar[str]  # what `_size` counts
    USUAL_FILES: ClassVar[Sequence[str]]  # for a save when no file was named
    PATIENCE: ClassVar[float] = 0.0  # seconds worth waiting for a first step, or a mistake
    PART_STANDS_ALONE: ClassVar[bool] = True  # whether stopped work may take the name of a file that is new

    def __init__(self, out: Destination | None = None) -> None:
        self.out = out or Destination()
        self.in_background = self.stopped = False
        self.paused = False  # by a person, who may take any time over it
        self.result: Outcome | None = None  # once it is over
        self.error: BaseException | None = None  # what cut it short, if that was not `stop`
        self.saved: list[Path] = []  # by the last save to `out`
        self.unsaved: InputError | None = None  # why that save failed
        self._latest: Outcome | None = None
        self._partial_paths: list[Path] = []
        self._resume_at = 0.0
        self._stirred, self._over, self._saving = Event(), Event(), RLock()

    @abstractmethod
    def _steps(self) -> Iterable[Any]:
        """Do the work, yielding now and then what a screen needs in order to show it."""

    @abstractmethod
    def _so_far(self) -> Outcome | None:
        """The result as it stands, even in the middle of a step."""

    @abstractmethod
    def _size(self, result: Outcome) -> int: ...

    @abstractmethod
    def _is_whole(self, result: Outcome) -> bool: ...

    @abstractmethod
    def progress(self) -> tuple[str, float]:
        """What it is doing, and the share that is done."""

    def _write(self, result: Outcome, path: Path) -> None:
        result.write(path)

    def run(self, after_step: Callable[[], object] = lambda: None) -> Self:
        """Work on this thread until it is over and saved. Whatever went wrong is left in `error`."""
        _unfinished.add(self)
        try:
            for self._latest in self._steps():  # noqa: B020
                self._stirred.set()
                after_step()
                self._rest()
                if self.stopped:
                    break
        except BaseException as error:
            if not self.stopped:
                self.error = error
        self.finish()
        _unfinished.discard(self)
        return self

    def start(self) -> Self:
        """Work in the background.

        The thread is our own: Textual joins its workers on leaving, and a model may never return.
        """
        self.in_background = True
        Thread(target=self.run, daemon=True).start()
        return self

    def wait_to_begin(self) -> None:
        self._stirred.wait(self.PATIENCE)

    def look(self) -> Any:
        """The latest step or, once it is over, the result. It never waits."""
        return self.result if self.over else self._latest

    def give_way(self, seconds: float) -> None:
        """Let a screen have the interpreter to itself. On a busy machine, sharing it triples a repaint."""
        self._resume_at = monotonic() + seconds

    def _rest(self) -> None:
        while monotonic() < self._resume_at and not self.stopped:
            sleep(0.005)
        if self.paused:
            with clock.stopped():
                while self.paused and not self.stopped:
                    sleep(0.02)

    def stop(self) -> None:
        """Keep what is done. That has a thread of its own, which no long step delays and no signal cuts."""
        self.stopped = True
        if not self.over:
            Thread(target=self._end, daemon=False).start()

    def wait(self, seconds: float | None = None) -> bool:
        return self._over.wait(seconds)

    def finish(self) -> None:
        """Stop, and wait until the files are written. Ctrl-C has to wait too."""
        while not self.over:
            try:
                self.stop()
                self.wait()
            except KeyboardInterrupt as error:
                self.error = self.error or error

    @property
    def over(self) -> bool:
        return self._over.is_set()

    @property
    def whole(self) -> bool:
        return self.result is not None and self._is_whole(self.result)

    @property
    def failed(self) -> bool:
        return self.error is not None and not isinstance(self.error, KeyboardInterrupt)

    def _end(self) -> None:
        with self._saving:
            if self.over:
                return
            try:
                self.result = self._so_far()
                self.save_out()
            except Exception as error:
                self.error = self.error or error
            finally:
                self._over.set()
                self._stirred.set()

    def save_out(self) -> None:
        """Write `result` to the files that were named. One that fails does not cost the others."""
        with self._saving:
            self._save_out(self.result)

    def _save_out(self, result: Outcome | None) -> None:
        if result is None or not self._size(result):
            return
        paths = self.out.paths
        if not self._is_whole(result):
            free = self.PART_STANDS_ALONE and not self.failed and self.out.is_new
            paths = self._partial_paths = self._partial_paths or (paths if free else self.out.beside())
        self.saved, self.unsaved = [], None
        for path in paths:
            try:
                self._write(result, path)
                self.saved.append(self.out.shown(path))
            except InputError as error:
                self.unsaved = error

    def result_now(self) -> Outcome:
        """Whole, or as far as it has got."""
        result = self.result if self.over else self._so_far()
        if result is None or not self._size(result):
            raise InputError("There is nothing to save yet.")
        return result

    def save(self) -> str:
        """Save now, as a key asks, and say what went where. With no file named, it takes an unused name."""
        with self._saving:
            result = self.result_now()
            if self.out.paths:
                self._save_out(result)
                if self.unsaved:
                    raise self.unsaved
                return f"{count(self._size(result), self.UNIT)} to {_listed(self.saved)}"
            paths = [self.out.unused(name) for name in self.USUAL_FILES]
            for path in paths:
                self._write(result, path)
            return f"{count(self._size(result), self.UNIT)} to {_listed(map(self.out.shown, paths))}"

    @property
    def set_aside(self) -> str:
        """A sentence, if unfinished work was saved under another name than was asked for."""
        if self.whole or not self.saved or self._partial_paths == self.out.paths:
            return ""
        asked, kept = _listed(map(self.out.shown, self.out.paths)), _listed(self.saved)
        return f"It did not finish, so nothing was written to {asked}. The work so far is in {kept}."

    def outcome(self, interruptible: bool = False) -> Outcome:
        """For a caller in Python: the result, or what went wrong. Ctrl-C can count as a way to end."""
        if self.set_aside:
            warnings.warn(self.set_aside, stacklevel=4)
        if self.error and (self.failed or not interruptible or self.result is None):
            raise self.error
        if self.unsaved:
            raise self.unsaved
        assert self.result is not None
        return self.result


def finish_all() -> None:
    """Save all the work in hand, for a process that is about to end abruptly."""
    for job in list(_unfinished):
        if job.out.paths:
            job.finish()


def _listed(paths: Iterable[Path]) -> str:
    return printable(" and ".join(map(str, paths)))


class Throttle:
    """Spaces out a chore, such as a repaint, so that it takes at most a fifth of the time."""

    def __init__(self, least_seconds: float = 0.0) -> None:
        self._least, self._next = least_seconds, 0.0

    @property
    def due(self) -> bool:
        return monotonic() >= self._next

    @contextmanager
    def turn(self) -> Iterator[None]:
        began = monotonic()
        yield
        self._next = began + max(self._least, 5 * (monotonic() - began))
