"""A Stan program's data, from CmdStan's JSON or from Python, held to what the program declares."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import in_a_list, printable
from tui_mcmc.models.language.source import place
from tui_mcmc.models.stan.compiled import Compiled, StanError
from tui_mcmc.models.stan.declarations import Declaration, declarations
from tui_mcmc.models.stan.source import StanSource

_EXAMPLE = '{"N": 2, "y": [1.5, 0.3]}'
_LARGEST_INT = 2**31 - 1


class StanData:
    """Only what is declared is kept, so a file may hold labels and notes too."""

    def __init__(self, source: StanSource, given: Any) -> None:
        self._source, self._declared = source, declarations(source, "data")
        self._title = place(given) if isinstance(given, str | Path) else "the data"
        held = {} if given is None else _read(given)
        if held and not self._declared:
            raise InputError(
                f"{place(source.path)}: it would ignore the data. Add a data block, or drop --data."
            )
        held = {**{each.name: [] for each in self._declared if _is_empty(each, held)}, **held}
        self._check_present(held, given is not None)
        self.arrays = {each.name: self._numbers(each, held[each.name]) for each in self._declared}
        self._check_shapes()
        self.json = _json(self.arrays)

    def _mistake(self, declared: Declaration, sentence: str) -> InputError:
        return InputError(f"{self._source.place(declared.start)}: {sentence}")

    def _check_present(self, held: Mapping[str, Any], given: bool) -> None:
        if not (lacking := [each for each in self._declared if each.name not in held]):
            return
        names, them = in_a_list([each.name for each in lacking]), "them" if lacking[1:] else "it"
        if not given:
            raise self._mistake(lacking[0], f"the program needs {names}. Give {them} with --data FILE.json.")
        spare = {str(name).lower(): name for name in held.keys() - {each.name for each in self._declared}}
        near = get_close_matches(lacking[0].name.lower(), spare, 1)
        mend = f'Is "{printable(str(spare[near[0]]))}" meant?' if near else f"Add {them}."
        raise self._mistake(lacking[0], f"{self._title} lacks {names}. {mend}")

    def _numbers(self, declared: Declaration, value: Any) -> NDArray[Any]:
        what = f"{declared.name} in {self._title}"
        if declared.kind == "tuple" or declared.kind.startswith("complex"):
            raise self._mistake(
                declared, f"stanli cannot read a {declared.kind}. Declare its parts one by one."
            )
        try:
            array = np.asarray(value)
        except ValueError:
            raise self._mistake(declared, f"{what} has rows of different lengths. Make them alike.") from None
        if array.dtype.kind not in "biuf":  # JSON writes "NaN" and "Inf" as text
            for index, each in np.ndenumerate(array.astype(object)):
                if not _is_number(each):
                    shown = "null" if each is None else printable(repr(each)[:40])
                    raise self._mistake(
                        declared, f"{self._element(declared, index)} is {shown}. Give a number."
                    )
        array = array.astype(float)
        if declared.kind != "int":
            return array
        if (odd := ~(np.abs(array) <= _LARGEST_INT) | (array != np.round(array))).any():
            index = np.unravel_index(odd.argmax(), odd.shape)
            sentence = (
                f"{self._element(declared, index)} is {array[index]:.12g}, which is not one of Stan's ints."
            )
            raise self._mistake(declared, f"{sentence} Mend it, or declare it real.")
        return array.astype(int)

    def _element(self, declared: Declaration, index: tuple[Any, ...]) -> str:
        label = f"[{','.join(str(each + 1) for each in index)}]" if index else ""
        return f"{declared.name}{label} in {self._title}"

    def _check_shapes(self) -> None:
        """stanli only counts the values, and would read a transposed matrix as another matrix."""
        for declared in self._declared:
            sizes, array = (*declared.array, *declared.own), self.arrays[declared.name]
            shape = tuple(self._size(size, declared) for size in sizes)
            if None in shape or min(shape, default=0) < 0:
                return  # building the program will say what is wrong
            if array.shape == shape or array.size == 0 in shape:
                continue
            if array.size == 1 and set(shape) <= {1}:  # R writes these alike
                self.arrays[declared.name] = array.reshape(shape)
                continue
            written = " × ".join(sizes)
            wanted = _shown(shape) + (f" ({written})" if written != " × ".join(map(str, shape)) else "")
            mend = "Transpose it." if array.shape == shape[::-1] else "Make them agree."
            sentence = f"{declared.name} should be {wanted}, but {self._title} has {_shown(array.shape)}."
            raise self._mistake(declared, f"{sentence} {mend}")

    def _size(self, expression: str, of: Declaration) -> Any:
        if expression.isdecimal():
            return int(expression)
        if expression in self.arrays:
            return int(self.arrays[expression])
        earlier = {each.name: self.arrays[each.name] for each in self._declared if each.start < of.start}
        asking = f"{self._source.text[: of.start]}}} transformed data {{ print({expression}); }}"
        try:
            return int(Compiled(asking, _json(earlier), 0).printed[-1])
        except StanError:
            return None


def _read(given: Any) -> Mapping[str, Any]:
    if isinstance(given, Mapping):
        return given
    if not isinstance(given, str | Path):
        raise InputError(f"A Stan program's data is a JSON file or a dict, such as {_EXAMPLE}. Give one.")
    try:
        held = json.loads(Path(given).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"{place(given)}: {error.strerror}. Check the path.") from None
    except json.JSONDecodeError as error:
        if error.doc.lstrip().startswith("{"):
            cause = f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}"
            raise InputError(f"{place(given, error.lineno)}: {cause}. Mend it, or save it again.") from None
        held = None
    except (ValueError, RecursionError):
        held = None
    if not isinstance(held, dict):
        raise InputError(f"{place(given)}: a Stan program's data is JSON. Write it as {_EXAMPLE}.")
    return held


def _is_empty(declared: Declaration, held: Mapping[str, Any]) -> bool:
    """CmdStan lets such a one be left out."""
    return any(
        size == "0" or np.array_equal(held.get(size, 1), 0) for size in (*declared.array, *declared.own)
    )


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _shown(shape: tuple[int, ...]) -> str:
    return f"{' × '.join(map(str, shape))} value{'s' * (shape != (1,))}" if shape else "a single number"


def _json(arrays: Mapping[str, NDArray[Any]]) -> str:
    def listed(array: NDArray[Any]) -> str:
        text = json.dumps(array.tolist() if array.size else [])
        return text if np.isfinite(array).all() else re.sub("NaN|-?Infinity", r'"\g<0>"', text)

    return "{" + ", ".join(f'"{name}": {listed(array)}' for name, array in arrays.items()) + "}"
