"""The fitted table with new rows beneath it, so that a model treats them just as it did the old.

A column's mean, range and groups stay those of the rows that were fitted.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partialmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.labels import DataColumn
from tui_mcmc.models.language.posterior import Posterior

_SUMMARIES = ("mean", "std", "var", "min", "max", "sum")
_OF_ROWS = {
    *_SUMMARIES, *(f"nan{name}" for name in _SUMMARIES),
    "amin", "amax", "ptp", "median", "nanmedian", "quantile", "percentile", "nanquantile", "nanpercentile",
}  # fmt: skip


class Lengthened(DataColumn):
    """A column, or anything made from one, whose summaries leave out the new rows."""

    fitted: ClassVar[int]
    rows: ClassVar[int]
    compared: ClassVar[set[str]]  # the columns that were used as labels, by `==`

    def __eq__(self, other: Any) -> Any:
        if self.spelling and np.ndim(other) == 0:
            self.compared.add(self.spelling.name)
        return super().__eq__(other)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array).view(type(self))

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        if function.__name__ in _OF_ROWS and args and args[0] is self:
            return self._summary(function, *args[1:], **named)
        result = super().__array_function__(function, types, args, named)
        return result.view(type(self)) if type(result) is np.ndarray and self.rows in result.shape else result

    def _summary(self, function: Any, *args: Any, **named: Any) -> Any:
        whole = function(np.asarray(self), *args, **named)
        if self.rows in np.shape(whole):
            return whole.view(type(self))
        old = tuple(slice(self.fitted if length == self.rows else None) for length in self.shape)
        return function(np.asarray(self)[old], *args, **named)


for _name in _SUMMARIES:
    setattr(Lengthened, _name, partialmethod(Lengthened._summary, getattr(np, _name)))


class LongerData(Data):
    """In a column that is `lacking`, every new row repeats the fitted row that is given for it."""

    def __init__(self, old: Data, new: Data, lacking: Mapping[str, int], sizes: tuple[int, int]) -> None:
        super().__init__(old)
        self._old, self._new, self._lacking, self._added = old, new, lacking, sizes[1]
        self._compared: set[str] = set()
        shared = {"fitted": sizes[0], "rows": sum(sizes), "compared": self._compared}
        self._column = type("Column", (Lengthened,), shared)

    def used_as_numbered_labels(self) -> Collection[str]:
        return [name for name in self._compared if self._old[name].dtype.kind in "biuf"]

    def _values(self, name: str) -> NDArray[Any]:
        old = self._old._values(name)
        read = self._new._text if old.dtype.kind in "OU" else self._new._values
        return self._joined(name, old, read)

    def _text(self, name: str) -> NDArray[np.str_]:
        return self._joined(name, self._old._text(name), self._new._text)

    def _joined(self, name: str, old: NDArray[Any], read: Any) -> NDArray[Any]:
        if not old.ndim:
            return old
        return np.concatenate(
            [old, old[[self._lacking[name]] * self._added] if name in self._lacking else read(name)]
        )

    def _order(self, name: str, text: list[str]) -> tuple[Sequence[str], bool]:
        return self._old.levels(name), True


def given(posterior: Posterior, data: Data) -> Posterior:
    """The same model and dials, on other data."""

    def callers(function: Any) -> Any:
        return posterior.callers(lambda **named: function(**named | {"data": data}))

    return replace(posterior, callers=callers, run=callers(posterior.function)[0], data=data)
