"""Indexing, as in level[:, group], and its gradient, which adds each row of the data back to its group."""

from math import prod

import numpy as np

from tui_mcmc.core.arrays import Rows
from tui_mcmc.models.gradients import linear
from tui_mcmc.models.gradients.algebra import Algebra, Product, has_columns
from tui_mcmc.models.gradients.graph import Node, Shape

_SMALL_MATRIX = 8192  # entries, up to which a dense product beats the cost of calling a sparse one


def columns_of(origins: Rows, source: Shape, result: Shape) -> Rows | None:
    """From each value's place in the flat source, its place in its own row, if that is alike in every row."""
    if not (source and source[:1] == result[:1] and origins.size == prod(result) > 0):
        return None
    rows, width = source[0], prod(source[1:])
    columns = origins.reshape(rows, -1) - width * np.arange(rows)[:, None]
    return columns[0].copy() if (columns == columns[0]).all() and columns.max() < width else None


def picked(algebra: Algebra, groups: Node, columns: Rows) -> Node:
    return algebra.call(linear.pick, groups, columns, shape=(groups.shape[0], *columns.shape))


def scattered(algebra: Algebra, form: Product, columns: Rows, shape: Shape) -> Product:
    """A table of this shape, with each of the form's columns added to its place."""
    length, (walkers, width) = len(columns), shape
    if length == 1:
        return form.scaled(1.0 * (np.arange(width) == columns[0]))
    rows, each_walker = form.split(has_columns)
    small = length * width <= _SMALL_MATRIX
    if not small and (np.diff(columns) == 1).all():
        made = algebra.call(linear.pad, algebra.spread(rows, (walkers, length)), int(columns[0]), shape=shape)
        return Product.of(made).times(each_walker)
    weights, rows = rows.weighted(length)
    table = algebra.spread(rows, (walkers, length))
    if small:
        made = algebra.call(
            np.matmul, table, weights[:, None] * (columns[:, None] == range(width)), shape=shape
        )
    else:
        from scipy.sparse import csc_array

        sparse = csc_array((weights, columns, np.arange(length + 1)), shape=(width, length))
        made = algebra.call(linear.scatter, table, sparse, shape=shape)
    return Product.of(made).times(each_walker)


def scaled_before_picking(algebra: Algebra, product: Product) -> Product:
    """A factor for each walker goes on the few groups, and not on the many rows that pick from them."""
    rows, each_walker = product.split(has_columns)
    if not each_walker.powers or list(rows.powers.values()) != [1] or len(product.shape) != 2:
        return product
    (node,) = rows.powers
    if node.function is not linear.pick or node.args[0].size >= node.size:
        return product
    groups, columns = node.args
    scaled = algebra.value(each_walker.times(Product.of(groups)))
    return Product(rows.constant, {picked(algebra, scaled, columns): 1})


def once_a_count(algebra: Algebra, special: np.ufunc, arg: Node) -> Product | None:
    """A slow function of counts plus a dial, such as digamma(k + shape), for each different count."""
    terms = algebra.terms.get(arg, []) if arg.ndim == 2 else []
    rows = [term for term in terms if has_columns(term.shape)]
    if len(rows) != 1 or rows[0].powers or rows[0].size != arg.shape[1]:
        return None
    counts, columns = np.unique(rows[0].constant.ravel(), return_inverse=True)
    if 2 * len(counts) > len(columns):
        return None
    few = algebra.add(Product.of(counts) if term is rows[0] else term for term in terms)
    return Product.of(picked(algebra, algebra.each(special, algebra.value(few)), columns))
