"""A calculation as a graph of NumPy calls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from math import prod
from typing import Any

import numpy as np

Shape = tuple[int, ...]


@dataclass(eq=False, slots=True)
class Node:
    """One call. Its arguments are constants and earlier nodes, perhaps inside lists and tuples."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    named: dict[str, Any]
    shape: Shape
    dtype: Any  # None for a tuple of arrays
    age: int = field(default_factory=count().__next__)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def elementwise(self) -> bool:
        return isinstance(self.function, np.ufunc) and self.function.signature is None

    @property
    def special(self) -> bool:
        """Whether it is one of SciPy's special functions."""
        return self.elementwise and not hasattr(np, self.function.__name__)

    @property
    def of_its_first(self) -> bool:
        """Whether its first argument is a node, and the rest are constants."""
        return len(self.inputs()) == 1 and isinstance(self.args[0], Node)

    def inputs(self) -> list["Node"]:
        return list(_nodes_in([self.args, list(self.named.values())]))

    def arguments(self, replace: Callable[["Node"], Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """`args` and `named`, with something else in the place of each node."""
        named = {name: replaced(each, Node, replace) for name, each in self.named.items()}
        return replaced(self.args, Node, replace), named


def needed_for(result: Node) -> list[Node]:
    """The nodes that the result depends on, oldest first, so that the input leads and the result is last."""
    found, waiting = {result}, [result]
    while waiting:
        fresh = set(waiting.pop().inputs()) - found
        found |= fresh
        waiting += fresh
    return sorted(found, key=lambda node: node.age)


def replaced(thing: Any, kind: type, replace: Callable[[Any], Any]) -> Any:
    """The same nest of lists and tuples, with each thing of this kind replaced."""
    if type(thing) in (list, tuple):
        return type(thing)([replaced(part, kind, replace) for part in thing])
    return replace(thing) if isinstance(thing, kind) else thing


def _nodes_in(things: Any) -> Iterator[Node]:
    for thing in things:
        if isinstance(thing, Node):
            yield thing
        elif type(thing) in (list, tuple):
            yield from _nodes_in(thing)
