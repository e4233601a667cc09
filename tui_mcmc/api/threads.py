"""Our matrices are small, and threads that wait for a busy core make a fit several times slower."""

from contextlib import AbstractContextManager
from typing import Any

from threadpoolctl import threadpool_limits


def one_thread() -> AbstractContextManager[Any]:
    return threadpool_limits(1, "blas")
