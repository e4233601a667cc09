"""A recorded gradient, rewritten to pass over the rows of the data as seldom as it can.

Each rule knows one NumPy function, in the form that autograd calls it. Any other call is kept as it is.
"""

import operator
from collections import Counter
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from tui_mcmc.models.gradients import linear
from tui_mcmc.models.gradients.algebra import FLOAT, Algebra, Product, has_columns
from tui_mcmc.models.gradients.graph import Node, Shape, needed_for
from tui_mcmc.models.gradients.picking import (
    columns_of,
    once_a_count,
    picked,
    scaled_before_picking,
    scattered,
)

_LONG_EINSUM = 2**20  # the result's size times the smaller operand's
_LONG_ROW = 48  # values, from which a running sum is quicker in blocks


@np.errstate(all="ignore")
def simplified(nodes: list[Node]) -> list[Node]:
    """The same calculation, but for rounding."""
    rewriter = _Rewriter(nodes)
    uses = Counter(used for node in nodes for used in node.inputs())
    for node in nodes[1:]:
        form = rewriter.forms[node] = rewriter.rewritten(node)
        if uses[node] > 1:
            rewriter.shared.update(form.powers)
    result = rewriter.whole(nodes[-1])
    return [nodes[0], *(node for node in needed_for(result) if node is not nodes[0])]


class _Rewriter(Algebra):
    """A rule takes a node and its arguments, and gives its new form, or None if it does not apply."""

    def __init__(self, nodes: list[Node]) -> None:
        super().__init__()
        given = nodes[0]
        self.forms = {given: Product.of(given)}  # of each recorded node, short of broadcasting
        self._inverted = {node.args[0] for node in nodes if node.function is np.linalg.inv}
        self._rules: dict[Any, Callable[..., Product | None]] = {
            np.add: lambda _, a, b: self.add([self.form(a), self.form(b)]),
            np.subtract: lambda _, a, b: self.add([self.form(a), self.form(b).scaled(-1)]),
            np.negative: lambda _, a: self.form(a).scaled(-1),
            np.multiply: lambda _, a, b: self.multiply(self.form(a), self.form(b)),
            np.divide: lambda _, a, b: self.multiply(self.form(a), self.form(b).raised(-1)),
            np.square: lambda _, a: self.multiply(self.form(a), self.form(a)),
            np.broadcast_to: lambda _, a, *__, **___: self.form(a),
            np.power: self._raised,
            np.sum: self._sum,
            np.cumsum: self._cumsum,
            np.matmul: self._matmul,
            np.einsum: self._einsum,
            np.linalg.inv: lambda _, a: Product.of(self._inverse(a)),
            np.linalg.solve: self._solve,
            np.reshape: self._reshape,
            np.take: self._picked,
            operator.getitem: self._picked,
        }

    def rewritten(self, node: Node) -> Product:
        function, is_ufunc = node.function, isinstance(node.function, np.ufunc)
        plain = not (is_ufunc and node.named) and node.dtype is not None and node.size > 0
        rule = self._rules.get(function) if plain and node.dtype == FLOAT else None
        if rule and (form := rule(node, *node.args, **node.named)):
            return form
        if plain and node.elementwise:
            return self._elementwise(node, function)
        return Product.of(self.once(Node(function, *node.arguments(self.whole), node.shape, node.dtype)))

    def form(self, arg: Any) -> Product:
        """As floats, since a mask does not add or negate as a number does."""
        if not isinstance(arg, Node):
            return Product.of(arg)
        if arg.dtype == FLOAT:
            return self.forms[arg]
        return Product.of(self.each(np.multiply, self.value(self.forms[arg]), np.ones(())))

    def whole(self, recorded: Node) -> Node:
        return self.spread(self.forms[recorded], recorded.shape)

    def value(self, product: Product) -> Any:
        return super().value(scaled_before_picking(self, product))

    def _elementwise(self, node: Node, ufunc: Any) -> Product:
        args: list[Any] = [
            self.value(self.forms[a]) if isinstance(a, Node) else np.asarray(a) for a in node.args
        ]
        alone = len(args) == 1 and isinstance(args[0], Node)
        if node.special and alone and (form := once_a_count(self, ufunc, args[0])):
            return form
        return Product.of(self.each(ufunc, *args, dtype=node.dtype))

    def _raised(self, _: Node, base: Any, exponent: Any) -> Product | None:
        power = self.form(exponent)
        if power.powers or power.constant.ndim or not 0 < abs(power.constant) <= 4 or power.constant % 0.5:
            return None
        if power.constant % 1:
            root = self.each(np.sqrt, self.value(self.form(base)))
            return Product.of(root).raised(int(2 * power.constant))
        return self.multiply(self.form(base).raised(int(power.constant)), Product.of(1.0))

    def _sum(self, node: Node, source: Node, axis: Any = None, *more: Any, **named: Any) -> Product | None:
        if axis is None or more or named.keys() - {"keepdims"}:
            return None
        form, shape = self.form(source), list(source.shape)
        for each in normalize_axis_tuple(axis, source.ndim):
            form, shape[each] = self._sum_along(form, tuple(shape), each), 1
        return self.reshaped(form, tuple(shape), node.shape)

    def _sum_along(self, form: Product, shape: Shape, axis: int) -> Product:
        back, length = axis - len(shape), shape[axis]
        inside, outside = form.split(lambda own: len(own) >= -back and own[back] > 1)
        if inside.size == 1:
            return form.scaled(length)
        if not inside.powers:
            return outside.scaled(inside.constant.sum(axis=back, keepdims=True))
        for node, power in inside.powers.items():
            if node.function is linear.pick and power == 1 and back == -1 and len(shape) == 2:
                groups, columns = node.args  # the rows' sum for each group is needed anyway
                rest = scattered(self, inside.times(Product.of(node).raised(-1)), columns, groups.shape)
                return self._sum_along(rest.times(Product.of(groups)), groups.shape, 1).times(outside)
        own = inside.shape
        kept = tuple(1 if place == len(own) + back else size for place, size in enumerate(own))
        last = Product.of(max(inside.powers, key=lambda node: (inside.powers[node] > 0, node.size)))
        rest = inside.times(last.raised(-1))
        if back == -1 and rest.powers and max(inside.powers.values()) > 0:
            total = self.call(linear.row_dot, self.value(rest), self.value(last), shape=kept)
            return Product.of(total).times(outside)
        weights = np.ones(length)
        if inside.constant.size == length:
            weights, inside = inside.constant.ravel(), Product(np.ones(()), inside.powers)
        rows = self.spread(inside, own)
        if len(own) == 2 and back == -1:
            return Product.of(self.call(np.matmul, rows, weights[:, None], shape=kept)).times(outside)
        total = self.call(linear.weighted_sum, rows, weights, len(own) + back, shape=kept)
        return Product.of(total).times(outside)

    def _cumsum(self, node: Node, source: Node, axis: Any = None, **named: Any) -> Product | None:
        if named or source.ndim != 2 or axis not in (1, -1):
            return None
        (rows, each_walker), length = self.form(source).split(has_columns), node.shape[1]
        if length < _LONG_ROW:
            return self._matmul(node, source, np.triu(np.ones((length, length))))
        total = self.call(linear.running_sum, self.spread(rows, source.shape), shape=node.shape)
        return Product.of(total).times(each_walker)

    def _matmul(self, _: Node, source: Any, matrix: Any) -> Product | None:
        if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or source.ndim != 2:
            return None
        rows, each_walker = self.form(source).split(has_columns)
        weights, rows = rows.weighted(len(matrix))
        shape = (source.shape[0], matrix.shape[1])
        product = self.call(
            np.matmul, self.spread(rows, source.shape), weights[:, None] * matrix, shape=shape
        )
        return Product.of(product).times(each_walker)

    def _einsum(self, node: Node, subscripts: Any, *operands: Any, **named: Any) -> Product | None:
        """NumPy's own loop is ten times slower than a matrix product, which it takes long to find."""
        if subscripts == "...ij,...jk->...ik" and not named:
            first, second = operands
            if np.shape(first)[-1] == 1:
                return self.multiply(self.form(first), self.form(second))
            return Product.of(self.call(np.matmul, *node.arguments(self.whole)[0][1:], shape=node.shape))
        if len(operands) > 1 and node.size * min(map(np.size, operands)) > _LONG_EINSUM:
            return Product.of(
                self.call(np.einsum, *node.arguments(self.whole)[0], shape=node.shape, optimize=True)
            )
        return None

    def _inverse(self, matrix: Node) -> Node:
        return self.call(linear.inverse, self.whole(matrix), shape=matrix.shape)

    def _solve(self, node: Node, matrix: Any, right: Any) -> Product | None:
        """By the inverse, if that is a constant or is needed anyway."""
        if not isinstance(right, Node | np.ndarray) or right.ndim < 2:
            return None
        if not isinstance(matrix, Node):
            inverse: Any = np.linalg.inv(matrix)
        else:
            turned = matrix.function is np.swapaxes and set(matrix.args[1:]) == {-1, -2}
            if (upright := matrix.args[0] if turned else matrix) not in self._inverted:
                return None
            inverse = self._inverse(upright)
            inverse = self.call(np.swapaxes, inverse, -1, -2, shape=matrix.shape) if turned else inverse
        return Product.of(self.call(np.matmul, inverse, node.arguments(self.whole)[0][1], shape=node.shape))

    def _reshape(self, node: Node, source: Node, *_: Any, **named: Any) -> Product | None:
        if named.get("order", "C") != "C":
            return None
        return self._unpicked(source, node.shape) or self.reshaped(
            self.form(source), source.shape, node.shape
        )

    def _unpicked(self, count: Node, shape: Shape) -> Product | None:
        """The gradient of picking arrives as reshape(bincount(origins, ravel(rows), size), shape)."""
        if count.function is not np.bincount or len(count.args) != 3:
            return None
        origins, flat, _size = count.args
        if not (isinstance(origins, np.ndarray) and isinstance(flat, Node) and flat.function is np.ravel):
            return None
        rows = flat.args[0]
        if (columns := columns_of(origins, shape, rows.shape)) is None:
            return None
        groups = shape[0], prod(shape[1:])
        if np.array_equal(columns, np.arange(groups[1])):
            return self.reshaped(self.form(rows), rows.shape, shape)
        table = self.reshaped(self.form(rows), rows.shape, (shape[0], len(columns)))
        return self.reshaped(scattered(self, table, columns, groups), groups, shape)

    def _picked(self, node: Node, source: Any, *args: Any, **named: Any) -> Product | None:
        if not node.of_its_first or min(source.ndim, node.ndim) < 2:
            return None
        places = np.arange(source.size).reshape(source.shape)
        origins = node.function(places, *args, **named)
        columns = columns_of(origins, source.shape, node.shape)
        if columns is None or np.may_share_memory(origins, places):  # a slice is free as it is
            return None
        flat = source.shape[0], prod(source.shape[1:])
        groups = self.spread(self.reshaped(self.form(source), source.shape, flat), flat)
        return Product.of(picked(self, groups, columns.reshape(node.shape[1:])))
