"""What the arrays that a model uses are called."""

import ast
import inspect
import linecache
import re
from contextlib import suppress
from itertools import islice
from types import CodeType

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.language.posterior import Posterior

_MOST_COLUMNS = 20  # of a matrix of predictors
_BEFORE_A_NAME = r"\b\w+\['(.+?)'\]|\bdata\.(?:codes\('(.+?)'.*?\))?|\bnp\."  # a column of any frame is one


def written(site: tuple[CodeType, int]) -> str:
    """A call's first argument, as the model spells it: `np.log(data["y"])` is "log(y)"."""
    code, offset = site
    first, last, start, end = next(islice(code.co_positions(), offset // 2, None))
    linecache.checkcache(code.co_filename)
    lines = [line.encode() for line in linecache.getlines(code.co_filename)[(first or 1) - 1 : last]]
    with suppress(IndexError, SyntaxError, ValueError, AttributeError):
        lines[-1] = lines[-1][:end]
        call = ast.parse(b"(" + b"".join(lines)[start:] + b")", mode="eval").body
        value = [*call.args, *(each.value for each in call.keywords)][0]  # type: ignore[attr-defined]
        text = re.sub(_BEFORE_A_NAME, r"\1\2", ast.unparse(value))
        name = re.sub(r"\[.*\]|\.(astype|to_numpy|values)\b(\(.*?\))?", "", text)
        if re.search(r"[^\W\d]", name):
            return name
    return "observed"


def columns_used(posterior: Posterior) -> dict[str, Array]:
    """The table's columns that the model has read, as numbers. Labels are given by their codes."""
    if posterior.data is None:
        return {}
    columns = {codes.column: codes for codes in posterior.data.coded()} | {
        name: column for name, column in posterior.data.read().items() if column.dtype.kind in "biuf"
    }
    return {name: np.asarray(column, float) for name, column in columns.items()}


def arrays_used(posterior: Posterior, rows: int) -> dict[str, Array]:
    """Whatever the model names that has a number for each of so many rows."""
    found = columns_used(posterior)
    with suppress(TypeError, ValueError):
        seen = inspect.getclosurevars(posterior.function)
        for name, value in {**seen.globals, **seen.nonlocals}.items():
            if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
                found.setdefault(name, value)
    arrays = {name: np.asarray(each, float) for name, each in found.items() if each.shape == (rows,)}
    for name, each in found.items():
        if each.ndim == 2 and len(each) == rows and each.shape[1] <= _MOST_COLUMNS:
            arrays |= {f"{name}[:, {place}]": column.astype(float) for place, column in enumerate(each.T)}
    return arrays
