import json
import operator
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest

from tui_mcmc.core import workers
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.workers import Workers


class Unloadable:
    def __reduce__(self):
        return __import__, ("not_there",)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_task_comes_back_with_its_place(jobs):
    with Workers(jobs) as pool:
        assert dict(pool.stream(abs, range(0, -20, -1))) == {n: n for n in range(20)}
        with pytest.raises(TypeError):
            list(pool.stream(abs, ["the task's own error is raised as it is"]))


def test_tasks_are_taken_lazily_and_workers_use_one_thread(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    names = iter(["OPENBLAS_NUM_THREADS"] * 100)
    with Workers(2) as pool:
        assert next(pool.stream(os.getenv, names))[1] == "1"
    assert len(list(names)) == 96
    assert "OPENBLAS_NUM_THREADS" not in os.environ


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (partial(abs, threading.Lock()), "could not pass between processes.*cannot pickle"),
        (lambda: os._exit(3), r"died, of EXIT\(3\)\. Look for a crash"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "died, of SIGKILL.*lack of memory"),
        (partial(abs, Unloadable()), r"could not pass between processes \(ModuleNotFoundError.*not_there"),
    ],
)
def test_a_lost_local_worker_is_a_message_with_its_own_cause(task, cause):
    with pytest.raises(InputError, match=cause), Workers(apart=True) as pool:
        list(pool.stream(operator.call, [task]))


def test_an_error_that_cannot_travel_keeps_its_words():
    def fail(_):
        class Picky(Exception):
            def __init__(self, what, why):
                super().__init__(f"{what} {why}")

        raise Picky("no", "luck")

    with pytest.raises(RuntimeError, match="Picky: no luck"), Workers(apart=True) as pool:
        list(pool.stream(fail, [0]))


def test_jobs_are_as_many_as_asked_or_refused():
    assert Workers(32).count == 32
    with pytest.raises(InputError, match="--jobs 100000: it is out of range"):
        Workers(100_000)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(ending):
    script = (
        "import time\nfrom tui_mcmc.core.workers import Workers\n"
        "try:\n"
        "    with Workers(2) as pool:\n"
        "        for _ in pool.stream(time.sleep, [0, 600, 600, 600]): print(flush=True)\n"
        "except KeyboardInterrupt: raise SystemExit(130)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes, start_new_session=True) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        assert len(children) >= 2
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if ending == signal.SIGINT else os.kill)(parent.pid, ending)
        until(lambda: not any(map(alive, children)))
        if ending == signal.SIGINT:
            assert (parent.wait(), parent.stderr.read()) == (130, b"")


def test_an_unreachable_scheduler_is_a_message(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match="no scheduler answers"), Workers(cluster=address):
            pass


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Starts a scheduler, which picks its own port, and so many workers. Gives the address and processes."""
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 60)
    monkeypatch.setattr(workers, "DESERTED_SECONDS", 60)
    started, card = [], tmp_path / "scheduler.json"

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        started.append(subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=tmp_path))

    def start(count):
        dask("scheduler", "--port", "0", "--scheduler-file", card)
        until(lambda: card.exists() and card.read_text().endswith("\n}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(count):
            dask("worker", address, "--nthreads", "1", "--no-nanny")
        return address, *started

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_finishes_the_work_when_a_worker_is_killed(cluster, monkeypatch):
    address, _, *pair = cluster(2)

    def slowly(task):
        time.sleep(0.05)
        return task, os.getpid()

    with Workers(cluster=address) as pool:
        until(lambda: len({pid for _, (_, pid) in pool.stream(slowly, range(6))}) == 2)
        results = {}
        for place, (task, _) in pool.stream(slowly, range(100, 130)):
            results[place] = task
            if len(results) == 5:
                pair[0].kill()
        assert results == dict(enumerate(range(100, 130)))

        with pytest.raises(FileNotFoundError, match="not_there"):
            list(pool.stream(open, ["not_there"]))

        pair[1].kill()
        monkeypatch.setattr(workers, "DESERTED_SECONDS", 0.1)
        with pytest.raises(InputError, match="it has no workers"):
            list(pool.stream(slowly, [1]))


def test_a_scheduler_that_dies_midway_is_a_message(cluster):
    address, scheduler, _ = cluster(1)
    with pytest.raises(InputError, match="the work was lost"), Workers(cluster=address) as pool:
        for _ in pool.stream(time.sleep, [0.05] * 100):
            scheduler.kill()
