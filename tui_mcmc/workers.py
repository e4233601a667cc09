"""Where work runs: in this process, on local cores, or on a Dask cluster. Callers cannot tell which."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager, redirect_stderr
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 3.0
DESERTED_SECONDS = 15.0  # how long a cluster may have no workers before the run is given up
_THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
)
_between_tasks = threading.Lock()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """`jobs` local processes (0 for every core), or the cluster whose scheduler is at `cluster`.

    One job runs in this process, unless it is to be kept `apart`, so that it cannot slow a screen.
    Leaving the `with` block, for whatever reason, ends every local worker and cancels the cluster's tasks.
    """

    def __init__(self, jobs: int = 1, cluster: str | None = None, apart: bool = False) -> None:
        if jobs < 0:
            raise InputError(f"--jobs {jobs}: it cannot be negative. Give 1 or more, or 0 for every core.")
        self.count = min(jobs or cores(), max(cores(), 8))  # more than that only costs memory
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
        running: dict[Future[Result], int] = {}
        try:
            while True:
                for place, task in islice(waiting, max(0, 2 * self.count - len(running))):
                    with self._spawning():  # bound, so that Dask does not search the task for futures
                        running[self._executor.submit(partial(function, task))] = place
                if not running:
                    return
                done, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                if not done and self._client is not None:
                    self.count = self._await_workers()
                for future in done:
                    yield running.pop(future), future.result()
        except self._losses() as error:
            raise InputError(self._lost(error)) from None

    def _await_workers(self) -> int:
        """The cluster's threads. Dask itself would wait for ever when there are none."""
        deadline = time.monotonic() + DESERTED_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                address = printable(str(self._address))
                raise InputError(f"--cluster {address}: it has no workers. Start some: dask worker {address}")
            time.sleep(0.1)
        return threads

    def _losses(self) -> tuple[type[BaseException], ...]:
        if self._client is None:
            return (BrokenExecutor,)
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        return (CancelledError, KilledWorker, ClosedClientError, OSError, ModuleNotFoundError)

    def _lost(self, error: BaseException) -> str:
        if self._client is None:
            return (
                "--jobs: a worker process died, perhaps for lack of memory. Try fewer jobs. "
                'In a script, put the call under `if __name__ == "__main__":`.'
            )
        return (
            f"--cluster {printable(str(self._address))}: the work was lost ({type(error).__name__}). "
            "Check that the scheduler is up, and that it and every worker have mcmc-tui installed."
        )

    @contextmanager
    def _spawning(self) -> Iterator[None]:
        """A process started in this block has one BLAS thread, and leaves Ctrl-C to its parent."""
        with ExitStack() as undo:
            if self._client is None:
                for name in set(_THREAD_LIMITS) - set(os.environ):
                    os.environ[name] = "1"
                    undo.callback(os.environ.pop, name, None)
                if hasattr(signal, "pthread_sigmask"):
                    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                    undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield


class _Pool(ProcessPoolExecutor):
    def submit(self, function: Any, /, *arguments: Any, **options: Any) -> Future[Any]:
        return super().submit(_interruptible, partial(function, *arguments, **options))


@contextmanager
def _local_pool(count: int) -> Iterator[Executor]:
    """Workers hold one end of a pipe, and end when the other closes: also when this process is killed."""
    context = multiprocessing.get_context("spawn")  # a fork would copy Polars' and Textual's held locks
    lifeline, held = context.Pipe(duplex=False)
    with redirect_stderr(sys.__stderr__):  # Textual's stand-in has no file descriptor to hand down
        pool = _Pool(count, context, initializer=_tether, initargs=(lifeline,))
    try:
        yield pool
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _tether(lifeline: Any) -> None:
    def end_with_parent() -> None:
        lifeline.poll(None)
        _between_tasks.acquire(timeout=1)  # half a result in the pipe would hang the parent
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _between_tasks.acquire()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _interruptible(call: Callable[[], Result]) -> Result:
    _between_tasks.release()
    try:
        return call()
    finally:
        _between_tasks.acquire()


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    place = f"--cluster {printable(address)}"
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError(f"{place}: Dask is not installed. Install it: pip install distributed") from None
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
