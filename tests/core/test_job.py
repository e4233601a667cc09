"""Finished work is on the disk, and unfinished work replaces nothing."""

import random
import signal
import threading
import time

import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.job import Job
from tui_mcmc.core.out import Destination, atomic


class Counting(Job):
    """Counts to `goal`, and before each number does whatever `events` has for it."""

    UNIT, USUAL_FILES = "number", ("numbers.csv",)

    def __init__(self, goal, events, names):
        super().__init__(Destination(names))
        self.goal, self.events, self.done = goal, events, 0

    def _steps(self):
        while self.done < self.goal:
            for event in self.events.get(self.done, ()):
                event(self)
            self.done += 1
            yield self.done

    def _so_far(self):
        return self.done

    def _size(self, result):
        return result

    def _is_whole(self, result):
        return result == self.goal

    def _write(self, result, path):
        with atomic(path) as file:
            file.write(f"{result} of {self.goal}".encode())

    def progress(self):
        return "Counting", self.done / self.goal


def raising(error):
    def event(_):
        raise error

    return event


ENDINGS = [None, Job.finish, raising(KeyboardInterrupt), raising(InputError), raising(MemoryError)]


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("seed", range(25))
def test_however_runs_end_whole_work_is_in_its_file_and_the_rest_is_named(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for goal in range(10, 16):
        monkeypatch.chdir(tmp_path)
        before, names = files(tmp_path), rng.sample(["a.csv", "a.json", "b.csv"], rng.randint(1, 2))
        ending, events = rng.choice(ENDINGS), {}
        for event in (lambda _: monkeypatch.chdir(elsewhere), rng.choice([None, Job.save]), ending):
            events.setdefault(rng.randrange(1, goal - 1), []).extend([event] if event else [])
        job = Counting(goal, events, names)
        assert (job.start() if rng.random() < 0.5 else job.run()).wait(60)

        after, saved = files(tmp_path), [str(path) for path in job.saved]
        assert [after[name] for name in saved] == [f"{job.result} of {goal}"] * len(names)
        assert not files(elsewhere) and job.whole == (ending is None)
        if job.whole:
            assert saved == names
        else:
            assert before.items() <= after.items()
            assert saved == names or all(name in job.set_aside for name in saved)


def test_ctrl_c_waits_for_a_save(tmp_path, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))

    class Slow(Counting):
        def _write(self, result, path):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            deadline = time.monotonic() + 60
            while not self.error and time.monotonic() < deadline:
                time.sleep(0.01)
            super()._write(result, path)

    job = Slow(3, {}, [tmp_path / "a.csv"]).run()
    assert isinstance(job.error, KeyboardInterrupt) and files(tmp_path) == {"a.csv": "3 of 3"}


def test_a_file_that_cannot_be_written_costs_no_other_and_can_be_tried_again(tmp_path):
    (folder := tmp_path / "goes").mkdir()
    job = Counting(3, {1: [lambda _: folder.rmdir()]}, [folder / "a.csv", tmp_path / "b.csv"]).run()
    with pytest.raises(InputError, match="its folder has gone"):
        job.outcome()
    assert files(tmp_path) == {"b.csv": "3 of 3"}
    folder.mkdir()
    assert job.save().startswith("3 numbers to ") and job.outcome() == 3


def test_saving_by_key_in_a_folder_that_has_gone_says_so(tmp_path, monkeypatch):
    (folder := tmp_path / "goes").mkdir()
    monkeypatch.chdir(folder)
    begun_before = Counting(3, {}, []).run()
    folder.rmdir()
    for job in (begun_before, Counting(3, {}, []).run()):
        with pytest.raises(InputError, match="its folder has gone"):
            job.save()
