"""What a graph costs to run, judged from its shapes: a clock would make a seed's answer vary.

The unit is a pass over one value, such as an addition. The weights were timed on NumPy 2.4, and need only
be right to a factor of two.
"""

from typing import Literal

import numpy as np

from tui_mcmc.models.gradients import linear
from tui_mcmc.models.gradients.graph import Node

Order = Literal["C", "F"]  # in F, the walkers' values stand side by side in memory

_ROW = 50  # starting NumPy's loop afresh, as it must for each row when it broadcasts
_STRIDED = 4  # a value that is fetched by itself, not with its neighbours
_SPECIAL = 20  # a value of one of SciPy's special functions
_IN_A_PRODUCT = 1 / 4  # a multiply and add


def work(nodes: list[Node]) -> float:
    """For each walker."""
    return sum(map(_work, nodes)) / nodes[0].shape[0]


def best_order(nodes: list[Node]) -> Order:
    return "F" if sum(_waste(node, "F") - _waste(node, "C") for node in nodes) < 0 else "C"


def _work(node: Node) -> float:
    largest = max([node, *node.inputs()], key=lambda each: each.size)
    if _of_matrices(node):
        return largest.size * largest.shape[-1] * _IN_A_PRODUCT
    if node.function is np.matmul:
        return node.size * np.shape(node.args[0])[-1] * _IN_A_PRODUCT
    return largest.size * (_SPECIAL if node.special else 1)


def _waste(node: Node, order: Order) -> float:
    """The work that this order adds."""
    if node.function in (linear.pick, linear.scatter):
        return _STRIDED * max(node.size, node.args[0].size) * (order == "C")
    if _of_matrices(node):
        return _work(node) * (order == "F")
    if node.elementwise and any(1 < used.size < node.size for used in node.inputs()):
        return _ROW * node.size / [size for size in node.shape if size > 1][-1 if order == "C" else 0]
    return 0


def _of_matrices(node: Node) -> bool:
    """Whether it works on a matrix for each walker."""
    home = getattr(node.function, "__module__", None) or ""
    linalg = node.function in (np.matmul, linear.inverse) or "linalg" in home
    return linalg and any(used.ndim > 2 for used in node.inputs())
