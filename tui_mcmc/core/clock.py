"""The clock by which work is timed. It stands still for a thread while a person has that work paused."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import local


class _Pauses(local):
    seconds = 0.0


_pauses = _Pauses()


def now() -> float:
    return time.perf_counter() - _pauses.seconds


@contextmanager
def stopped() -> Iterator[None]:
    began = time.perf_counter()
    yield
    _pauses.seconds += time.perf_counter() - began
