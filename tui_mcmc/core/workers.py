"""Where work runs: in this process, on local cores, or on a Dask cluster. Callers cannot tell which."""

import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr
from functools import partial
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, NamedTuple, Self, TypeVar

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.core.figures import printable

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 3.0
DESERTED_SECONDS = 15.0  # how long a cluster may have no workers before the run is given up
MOST_JOBS = 64  # or the number of cores, if that is more: each job is a whole Python
_THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """`jobs` local processes (0 for every core), or the cluster whose scheduler is at `cluster`.

    One job runs in this process, unless it is to be kept `apart`, so that it cannot slow a screen.
    Leaving the `with` block, for whatever reason, ends every local worker and cancels the cluster's tasks.
    """

    def __init__(self, jobs: int = 1, cluster: str | None = None, apart: bool = False) -> None:
        most = max(MOST_JOBS, cores())
        if not 0 <= jobs <= most:
            raise InputError(f"--jobs {jobs}: it is out of range. Give 1 to {most}, or 0 for every core.")
        self.count = jobs or cores()
        self._address, self._apart = cluster, apart
        self._executor: Executor | None = None
        self._client: Any = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            if self._address is not None:
                self._client = cleanup.enter_context(_connect(self._address))
                self._executor = self._client.get_executor(pure=False)
                self.count = self._await_workers()
            elif self.count > 1 or self._apart:
                self._executor = cleanup.enter_context(_local_pool(self.count))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def local(self) -> "Workers":
        """Those of them that can see this machine's files."""
        return self if self._address is None else Workers()

    def stream(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[int, Result]]:
        """Each task's place and result, as they finish. Only a few tasks are taken ahead of the workers."""
        if self._executor is None:
            yield from enumerate(map(function, tasks))
            return
        waiting = enumerate(tasks)
        running: dict[Future[Result | _Raised], int] = {}
        while True:
            with self._reporting_losses():
                for place, task in islice(waiting, max(0, 2 * self.count - len(running))):
                    call = partial(_attempt, function, task)  # so that Dask does not search it for futures
                    with _spawning() if self._client is None else nullcontext():
                        running[self._executor.submit(call)] = place
                if not running:
                    return
                done, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                if not done and self._client is not None:
                    self.count = self._await_workers()
            for future in done:
                with self._reporting_losses():
                    outcome = future.result()
                if isinstance(outcome, _Raised):
                    raise outcome.error from RuntimeError(f"in a worker\n{outcome.traceback}")
                yield running.pop(future), outcome

    def _await_workers(self) -> int:
        """The cluster's threads. Dask itself would wait for ever when there are none."""
        deadline = time.monotonic() + DESERTED_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                address = printable(str(self._address))
                raise InputError(f"--cluster {address}: it has no workers. Start some: dask worker {address}")
            time.sleep(0.1)
        return threads

    @contextmanager
    def _reporting_losses(self) -> Iterator[None]:
        """A task's own error comes back as its result, so any that is caught here is the workers'."""
        if self._client is None:
            try:
                yield
            except (BrokenExecutor, pickle.PicklingError) as error:
                raise InputError(f"--jobs: {_why_broken(error)}") from None
            return
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except (CancelledError, KilledWorker, ClosedClientError, OSError, ModuleNotFoundError) as error:
            cause = str(error) if isinstance(error, ModuleNotFoundError) else type(error).__name__
            raise InputError(
                f"--cluster {printable(str(self._address))}: the work was lost ({printable(cause)}). "
                "Check that the scheduler is up, and that it and every worker have mcmc-tui installed."
            ) from None


class _Raised(NamedTuple):
    error: Exception
    traceback: str


def _attempt(function: Callable[[Task], Result], task: Task) -> Result | _Raised:
    try:
        return function(task)
    except Exception as error:
        where = traceback.format_exc()
        try:
            return _Raised(pickle.loads(pickle.dumps(error)), where)
        except Exception:  # it cannot travel, but its words can
            return _Raised(RuntimeError(f"{type(error).__name__}: {error}"), where)


def _why_broken(error: Exception) -> str:
    if error.__cause__:
        last_line = str(error.__cause__).strip('"\n').splitlines()[-1]
        return f"work could not pass between processes ({printable(last_line)}). Use --jobs 1."
    listed = re.search(r"\{(.+?)\}", str(error))  # loky gives the exit codes only in its message
    codes = listed[1] if listed else "cause unknown"
    if "SIGKILL" in codes:
        return f"a worker process died, of {codes}, perhaps for lack of memory. Try fewer jobs."
    return f"a worker process died, of {codes}. Look for a crash or an exit in the code that it ran."


@contextmanager
def _local_pool(count: int) -> Iterator[Executor]:
    """loky's workers outlive a killed parent. So each holds one end of a pipe, and ends when it closes."""
    from loky import ProcessPoolExecutor

    # It renews a worker that has grown by 300 MB, and loses no task by that.
    warnings.filterwarnings("ignore", "A worker stopped while", module="loky")
    lifeline, held = multiprocessing.Pipe(duplex=False)
    one_thread = {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}
    with lifeline, held:
        with _spawning():
            pool = ProcessPoolExecutor(count, initializer=_tether, initargs=(lifeline,), env=one_thread)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _spawning() -> Iterator[None]:
    """A process started in this block leaves Ctrl-C to its parent, even before it can ignore it."""
    with ExitStack() as undo:
        undo.enter_context(redirect_stderr(sys.__stderr__))  # Textual's stand-in has no file descriptor
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # now, because starting it lifts the mask
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _tether(lifeline: Any) -> None:
    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    place = f"--cluster {printable(address)}"
    need("--cluster", "cluster")
    import dask
    from distributed import Client

    if not address.strip():  # given none, Dask would quietly start a cluster of its own
        raise InputError("--cluster: the address is empty. Give the one that `dask scheduler` prints.")
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, AssertionError):
            raise InputError(
                f"{place}: no scheduler answers there. Start one with `dask scheduler`, and give the "
                "address that it prints, like tcp://127.0.0.1:8786."
            ) from None
        try:
            yield client
        finally:
            client.close(timeout=CONNECT_SECONDS)
