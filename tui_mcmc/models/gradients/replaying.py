"""A graph of calls as a function again: just as it was recorded, or simplified and in place."""

import operator
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.gradients import linear
from tui_mcmc.models.gradients.graph import Node, replaced
from tui_mcmc.models.gradients.work import Order, best_order

_VIEWS = (operator.getitem, np.reshape, np.transpose, np.swapaxes, np.expand_dims, np.squeeze, np.flip)
# A constant is stored broadcast up to this many values: NumPy starts its loop afresh for each row otherwise.
_MOST_SPREAD: dict[Order, int] = {"C": 2**14, "F": 2**19}


def as_recorded(nodes: list[Node]) -> Callable[[Array], Array]:
    """One flat function, in which each array is freed after its last use."""
    constants: dict[str, Any] = {}

    def spelt(thing: Any) -> str:
        if isinstance(thing, Node):
            return f"v{thing.age}"
        if type(thing) in (list, tuple):
            parts = "".join(f"{spelt(part)}," for part in thing)
            return f"[{parts}]" if isinstance(thing, list) else f"({parts})"
        constants[name := f"c{len(constants)}"] = thing
        return name

    seen, lines = set[Node](), [f"return {spelt(nodes[-1])}"]
    for node in reversed(nodes[1:]):
        lines += [f"del {spelt(used)}" for used in set(node.inputs()) - seen]
        seen.update(node.inputs())
        given = [*map(spelt, node.args), *(f"{name}={spelt(value)}" for name, value in node.named.items())]
        lines.append(f"{spelt(node)} = {spelt(node.function)}({', '.join(given)})")
    exec(f"def replay({spelt(nodes[0])}):\n " + "\n ".join(reversed(lines)), constants)
    return constants["replay"]


@np.errstate(all="ignore")
def in_place(nodes: list[Node], precision: type) -> Callable[[Array], Array]:
    """Every node has an array made beforehand, which is used again once its value is no longer needed.

    So few arrays are in the cache, and a slice of one need be taken only once. The next call overwrites
    the result.
    """
    ending, order = _last_uses(nodes), best_order(nodes)
    spare: dict[Any, list[Any]] = defaultdict(list)
    arrays: dict[Node, Any] = {}
    owners: set[Node] = set()
    steps: list[Callable[[], Any]] = []

    def make(node: Node) -> Any:
        if node.dtype is None:
            return []
        owners.add(node)
        dtype = np.dtype(precision if node.dtype.kind == "f" else node.dtype)
        return (spare[node.shape, dtype] or [np.zeros(node.shape, dtype, order)]).pop()

    def release(node: Node) -> None:
        for dead in ending.pop(node, []):
            if dead in owners:
                spare[dead.shape, arrays[dead].dtype].append(arrays[dead])

    def fitted(constant: Any, node: Node) -> Any:
        if isinstance(dtype := getattr(constant, "dtype", None), np.dtype) and dtype.kind == "f":
            constant = constant.astype(precision)
        if node.elementwise and np.ndim(constant) and node.size <= _MOST_SPREAD[order]:
            return np.array(np.broadcast_to(constant, node.shape), order=order)
        return constant

    arrays[nodes[0]] = make(nodes[0])
    for node in nodes[1:]:
        function = node.function

        def bound(thing: Any, node: Node = node) -> Any:
            return arrays[thing] if isinstance(thing, Node) else fitted(thing, node)

        args = replaced(node.args, object, bound)
        named = {name: replaced(each, object, bound) for name, each in node.named.items()}
        if _may_be_a_view(node) and np.may_share_memory(view := function(*args, **named), args[0]):
            arrays[node] = view
        else:
            if node.elementwise:
                release(node)  # it may write over its own input
            out = arrays[node] = make(node)
            if function in (*linear.STEPS, np.concatenate) or getattr(function, "nout", 0) == 1:
                steps.append(partial(function, *args, **named, out=out))
            else:
                steps.append(partial(_stored, partial(function, *args, **named), out))
        release(node)
    given, result = arrays[nodes[0]], arrays[nodes[-1]]

    def replay(guesses: Array) -> Array:
        given[...] = guesses
        for step in steps:
            step()
        return result

    return replay


def _stored(call: Callable[[], Any], out: Any) -> None:
    out[slice(None) if isinstance(out, list) else ...] = call()


def _last_uses(nodes: list[Node]) -> dict[Node, list[Node]]:
    """For each node, those that are not needed after it. An array is needed for as long as a view of it."""
    last: dict[Node, Node | None] = {nodes[-1]: None}
    for node in reversed(nodes):
        until = last.get(node, node) if _may_be_a_view(node) else node
        for used in node.inputs():
            before = last.get(used, node)
            last[used] = before and until and max(before, until, key=lambda each: each.age)
    ending = defaultdict(list)
    for node, user in last.items():
        if user:
            ending[user].append(node)
    return ending


def _may_be_a_view(node: Node) -> bool:
    return node.function in _VIEWS and node.of_its_first and node.args[0].dtype is not None
