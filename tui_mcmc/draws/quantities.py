"""The names of what is drawn: a quantity, its elements, and the dimensions that they lie along."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

_ELEMENT = re.compile(r"(.+?)\[(.+)\]", re.DOTALL)
_DOTTED = re.compile(r"([^.]+)((?:\.\d+)+)")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Quantity(NamedTuple):
    """A dial or a derived quantity. `labels` name its elements, and are None for a single number.

    An element of a matrix is labelled "row,column", and the rows come one after another.
    """

    name: str
    labels: tuple[str, ...] | None = None
    dims: tuple[str, ...] = ()  # what its dimensions are called, where that is known

    @property
    def names(self) -> list[str]:
        return [self.name] if self.labels is None else [f"{self.name}[{label}]" for label in self.labels]

    @property
    def size(self) -> int:
        return 1 if self.labels is None else len(self.labels)

    @property
    def coordinates(self) -> dict[str, list[str] | list[int]]:
        """Each dimension's labels. Labels that do not make a full grid lie along one dimension."""
        if self.labels is None:
            return {}
        axes = [self.labels] if len(self.dims) == 1 else _grid(self.labels)
        called = self.dims if len(self.dims) == len(axes) else [""] * len(axes)
        return {
            dim if dim and dim not in called[:place] else f"{self.name}_dim_{place}": _typed(axis)
            for place, (dim, axis) in enumerate(zip(called, axes, strict=True))
        }

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.coordinates.values()))


def _grid(labels: tuple[str, ...]) -> list[tuple[str, ...]]:
    parts = [tuple(label.split(",")) for label in labels]
    axes = [tuple(dict.fromkeys(axis)) for axis in zip(*parts, strict=False)]
    full = math.prod(map(len, axes)) == len(parts) and list(product(*axes)) == parts
    return axes if full and axes else [labels]


def _typed(labels: Sequence[str]) -> list[str] | list[int]:
    return [int(label) for label in labels] if all(map(_WHOLE_NUMBER.fullmatch, labels)) else list(labels)


@cache
def numbered(*shape: int) -> tuple[str, ...]:
    return tuple(",".join(map(str, index)) for index in np.ndindex(shape))


def columns(quantities: Sequence[Quantity]) -> list[slice]:
    """Where each quantity stands when they are laid side by side."""
    return [slice(*ends) for ends in pairwise(accumulate((q.size for q in quantities), initial=0))]


def gather(names: Iterable[str]) -> tuple[tuple[Quantity, ...], list[int]]:
    """The quantities that columns such as "theta[1,2]" make up, and the order to take the columns in."""
    names = list(names)
    taken = set(names)
    elements: dict[str, dict[str | None, int]] = {}
    for place, name in enumerate(names):
        found = _ELEMENT.fullmatch(name)
        base, label = found.groups() if found and found[1] not in taken else (name, None)
        elements.setdefault(base, {})[label] = place
    quantities, order = [], list[int]()
    for base, places in elements.items():
        labels = _row_major([label for label in places if label is not None])
        quantities.append(Quantity(base, labels or None))
        order += [places[label] for label in labels] or [places[None]]
    return tuple(quantities), order


def stan_name(name: str) -> str:
    """Stan's files write theta.1.2 for theta[1,2]."""
    found = _DOTTED.fullmatch(name)
    return f"{found[1]}[{found[2][1:].replace('.', ',')}]" if found else name


def _row_major(labels: list[str]) -> tuple[str, ...]:
    """Stan and R write a matrix column by column."""
    if labels and all("," in label and label.replace(",", "").isdecimal() for label in labels):
        labels = sorted(labels, key=lambda label: [int(index or 0) for index in label.split(",")])
    return tuple(labels)
