"""SciPy turns its arguments into plain arrays and offers no hook, so following one means standing in for it.

That is done only for the few runs of a model that check it or record its gradient.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

_TURN = RLock()  # two fits at once would each put back the other's stand-in


@contextmanager
def swapped(home: Any, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    """For a moment `name`, in a class or a dict of globals, leads to `wrap` of what it led to."""
    put = home.__setitem__ if isinstance(home, dict) else lambda name, value: setattr(home, name, value)
    with _TURN:
        original = (home if isinstance(home, dict) else vars(home))[name]
        put(name, wrap(original))
        try:
            yield
        finally:
            put(name, original)
