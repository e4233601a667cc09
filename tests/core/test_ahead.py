import os
import time
from contextlib import closing
from itertools import count, islice

import psutil
import pytest

from tui_mcmc.core import ahead
from tui_mcmc.core.ahead import CAN_FORK, Ahead, safe_to_copy

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="there is no fork here")


def test_another_process_makes_the_items_and_ends_with_them():
    with closing(Ahead((number, os.getpid()) for number in count())) as items:
        numbers, makers = zip(*islice(items, 5), strict=True)
    assert numbers == (0, 1, 2, 3, 4)
    assert os.getpid() not in makers
    assert not psutil.pid_exists(makers[0])


@pytest.mark.parametrize("mishap", [lambda: os._exit(1), lambda: 1 / 0, lambda: time.sleep(99)])
def test_no_item_is_lost_or_repeated_when_the_copy_dies_or_hangs(monkeypatch, mishap):
    monkeypatch.setattr(ahead, "_PATIENCE", 0.2)
    parent = os.getpid()

    def numbers():
        for number in count():
            if number == 3 and os.getpid() != parent:
                mishap()
            yield number

    with closing(Ahead(numbers())) as items:
        assert list(islice(items, 6)) == [0, 1, 2, 3, 4, 5]
        assert not items.apart


def test_a_copy_that_only_sleeps_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(ahead, "_PATIENCE", 1e6)
    parent = os.getpid()
    with closing(Ahead(time.sleep(60 * (os.getpid() != parent)) for _ in count())) as items:
        next(items)
        assert not items.apart


def test_work_that_reads_or_writes_is_not_copied(tmp_path):
    assert safe_to_copy(lambda: sum(range(1000)))
    assert not safe_to_copy(lambda: (tmp_path / "guess").write_text("1"))
    assert not safe_to_copy((tmp_path / "guess").read_text)


def test_an_error_is_raised_here_in_its_turn():
    with closing(Ahead(6 // number for number in count(2, -1))) as items:
        assert [next(items), next(items)] == [3, 6]
        with pytest.raises(ZeroDivisionError):
            next(items)
