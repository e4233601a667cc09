"""Products and sums of a graph's nodes, kept as formulas until their numbers are needed.

An array is held as constant × node^power × ..., with nothing broadcast. So constants meet and fold, factors
cancel, and a factor that is one number for each walker is multiplied in before a row of data is touched.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.gradients.graph import Node, Shape

FLOAT = np.dtype(float)
_ONE = np.ones(())
# A loop would make formulas grow without end. Past these sizes they are worked out.
_MOST_FACTORS, _MOST_TERMS, _HIGHEST_POWER = 8, 6, 6

broadcast = lru_cache(4096)(np.broadcast_shapes)


class Product(NamedTuple):
    constant: Array
    powers: dict[Node, int]

    @classmethod
    def of(cls, thing: Any) -> "Product":
        return cls(_ONE, {thing: 1}) if isinstance(thing, Node) else cls(_compact(thing), {})

    @property
    def shape(self) -> Shape:
        return broadcast(self.constant.shape, *(node.shape for node in self.powers))

    @property
    def size(self) -> int:
        return prod(self.shape)

    def times(self, other: "Product") -> "Product":
        powers = dict(self.powers)
        for node, power in other.powers.items():
            powers[node] = powers.get(node, 0) + power
        return Product(self.constant * other.constant, {node: p for node, p in powers.items() if p})

    def scaled(self, factor: Array | float) -> "Product":
        return Product(self.constant * factor, self.powers)

    def raised(self, power: int) -> "Product":
        return Product(self.constant**power, {node: power * p for node, p in self.powers.items()})

    def weighted(self, length: int) -> tuple[Array, "Product"]:
        """A weight for each of so many columns, and what is left: a matrix can take the weights in."""
        if self.constant.shape in ((length,), (1, length)):
            return self.constant.ravel(), Product(_ONE, self.powers)
        return np.ones(length), self

    def split(self, inside: Callable[[Shape], bool]) -> tuple["Product", "Product"]:
        """The factors whose shapes pass the test, and the rest."""
        passed = {node: power for node, power in self.powers.items() if inside(node.shape)}
        rest = {node: power for node, power in self.powers.items() if node not in passed}
        if inside(self.constant.shape):
            return Product(self.constant, passed), Product(_ONE, rest)
        return Product(_ONE, passed), Product(self.constant, rest)


class Algebra:
    """Builds a graph in which no call is made twice. A node that nothing comes to use costs nothing."""

    def __init__(self) -> None:
        self.terms: dict[Node, list[Product]] = {}  # of each node that is a sum
        self.shared: set[Node] = set()  # wanted in several places, so not to be taken apart
        self._made: dict[Any, Node] = {}

    def call(self, function: Any, *args: Any, shape: Shape, dtype: Any = FLOAT, **named: Any) -> Node:
        return self.once(Node(function, args, named, shape, dtype))

    def once(self, node: Node) -> Node:
        return self._made.setdefault(_key((node.function, node.shape, node.args, *node.named.items())), node)

    def each(self, ufunc: np.ufunc, *args: Any, dtype: Any = FLOAT) -> Node:
        """A call that goes element by element."""
        return self.call(ufunc, *args, shape=broadcast(*(arg.shape for arg in args)), dtype=dtype)

    def multiply(self, first: Product, second: Product) -> Product:
        product = first.times(second)
        for node, power in product.powers.items():
            if power == 1 and any(_cancels(term, product, node.size) for term in self.terms.get(node, ())):
                rest = product.times(Product(_ONE, {node: -1}))  # (k / m - 1) × m is k - m
                return self.add([term.times(rest) for term in self.terms[node]])
        powers = product.powers.values()
        if len(powers) > _MOST_FACTORS or max(map(abs, powers), default=0) > _HIGHEST_POWER:
            return Product.of(self.value(product))
        return product

    def add(self, given: Iterable[Product]) -> Product:
        terms = _collected(part for term in given for part in self._opened(term))
        if len(terms) > 1:
            terms = self._factored(terms)
        if len(terms) <= 1:
            return terms[0] if terms else Product.of(0.0)
        terms.sort(key=lambda term: (term.size, bool(term.powers)))
        largest = terms[-1].constant
        common = 1.0 if largest.ndim or not np.isfinite(largest) else abs(float(largest))
        if all(_is_negative(term) for term in terms):
            common = -common
        terms = [Product(term.constant / common, term.powers) for term in terms]
        total, negated = self._signed(terms[0])
        for term in terms[1:]:
            value, negative = self._signed(term)
            if negative == negated:
                total = self.each(np.add, total, value)
            else:
                total, negated = (
                    self.each(np.subtract, *((value, total) if negated else (total, value))),
                    False,
                )
        self.terms[total] = terms
        return Product.of(total).scaled(common)

    def value(self, product: Product) -> Any:
        """A node or a constant, not yet broadcast. The smallest factors are multiplied first."""
        factors = sorted(product.powers.items(), key=lambda pair: (pair[0].size, pair[0].age))
        parts: list[tuple[Any, bool]] = [(self._power(node, abs(p)), p < 0) for node, p in factors]
        constant = _compact(product.constant)
        if constant.ndim or constant != 1 or all(below for _, below in parts):
            parts.insert(sum(part.size < constant.size for part, _ in parts), (constant, False))
        total, inverted = parts[0]
        for part, below in parts[1:]:
            if below == inverted:
                total = self.each(np.multiply, total, part)
            else:
                total, inverted = self.each(np.divide, *((part, total) if inverted else (total, part))), False
        return total

    def spread(self, product: Product, shape: Shape) -> Node:
        """Its value, broadcast."""
        value = self.value(product)
        if isinstance(value, Node) and value.shape == shape:
            return value
        return self.call(np.positive, value, shape=shape, dtype=value.dtype)

    def reshaped(self, product: Product, old: Shape, new: Shape) -> Product:
        if old == new:
            return product
        rest, number = product.split(lambda own: own != ())
        return Product.of(self.call(np.reshape, self.spread(rest, old), new, shape=new)).times(number)

    def _power(self, node: Node, power: int) -> Node:
        if power == 1:
            return node
        square = self.each(np.square, self._power(node, power // 2))
        return self.each(np.multiply, square, node) if power % 2 else square

    def _signed(self, term: Product) -> tuple[Any, bool]:
        negative = _is_negative(term)
        return self.value(term.scaled(-1) if negative else term), negative

    def _opened(self, term: Product) -> list[Product]:
        """The terms of a sum within a sum, unless that would mean working them out twice."""
        if term.constant.ndim or list(term.powers.values()) != [1]:
            return [term]
        (node,) = term.powers
        parts = self.terms.get(node, [])
        cheap = all(not part.powers or part.size < node.size for part in parts)
        if 0 < len(parts) < _MOST_TERMS and (cheap or node not in self.shared):
            return [part.scaled(term.constant) for part in parts]
        return [term]

    def _factored(self, terms: list[Product]) -> list[Product]:
        """a × r + b × r is (a + b) × r, where r is the large part."""
        whole = prod(broadcast(*(term.shape for term in terms)))
        groups = defaultdict(list)
        for term in terms:
            groups[frozenset(pair for pair in term.powers.items() if pair[0].size == whole)].append(term)
        factored = groups.pop(frozenset(), [])
        for pairs, group in groups.items():
            large = Product(_ONE, {node: p for node, p in group[0].powers.items() if (node, p) in pairs})
            rest = [term.times(large.raised(-1)) for term in group]
            factored += group if len(group) == 1 else [self.add(rest).times(large)]
        return factored


def has_columns(shape: Shape) -> bool:
    return shape[-1:] not in ((), (1,))


def _collected(terms: Iterable[Product]) -> list[Product]:
    """With like terms added together, and zeros left out."""
    found: dict[Any, Product] = {}
    for term in terms:
        like = found.get(key := frozenset(term.powers.items()))
        found[key] = Product(_compact(like.constant + term.constant), like.powers) if like else term
    return [term for term in found.values() if term.constant.any()]


def _cancels(term: Product, product: Product, size: int) -> bool:
    return any(node.size == size and p * product.powers.get(node, 0) < 0 for node, p in term.powers.items())


def _is_negative(term: Product) -> bool:
    return not term.constant.ndim and bool(term.constant < 0)


def _compact(given: Any) -> Array:
    """The same numbers, without the axes along which they merely repeat."""
    constant = np.asarray(given, float)
    for axis in range(constant.ndim):
        first = constant[(slice(None),) * axis + (slice(1),)]
        if constant.shape[axis] > 1 and (constant == first).all():
            constant = first
    return constant.reshape(()) if constant.size == 1 else constant


def _key(thing: Any) -> Any:
    """Equal for equal arguments."""
    if type(thing) in (list, tuple):
        return type(thing), *map(_key, thing)
    if isinstance(thing, np.ndarray | np.generic):
        return thing.shape, thing.dtype, thing.tobytes()
    if hasattr(thing, "indptr"):  # a sparse matrix
        return _key((thing.shape, thing.indptr, thing.indices, thing.data))
    if isinstance(thing, slice):
        return slice, repr(thing)
    return (type(thing), thing) if isinstance(thing, int | float | str) else id(thing)
