"""What a block of a Stan program declares. stanli gives the names of values, but not their types."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tui_mcmc.models.stan.source import StanSource, closing

_SQUARE = ("cov_matrix", "corr_matrix", "cholesky_factor_cov", "cholesky_factor_corr")
_WORD = re.compile(r"\s*(\w*)\s*")
# A bound may hold a comparison, so it ends at the last `>` before the sizes or the names.
_BOUNDS = re.compile(r"<(.*)>\s*(?=\[|\w[\w\s,]*;)", re.DOTALL)


class Declaration(NamedTuple):
    name: str
    start: int  # in the source
    kind: str  # int, vector, simplex and so on
    bounds: frozenset[str]  # which of lower, upper, offset and multiplier it has
    array: tuple[str, ...]  # expressions for the sizes of the array that it is
    own: tuple[str, ...]  # and for those of each vector or matrix in it


def declarations(source: StanSource, block: str) -> list[Declaration]:
    """Of `data` or `parameters`, which hold nothing else."""
    statements = (each for each in source.statements if each.block == block)
    return [found for _, start, end, _ in statements for found in _declared(source.code[start:end], start)]


def _declared(code: str, start: int) -> Iterator[Declaration]:
    kind, code = _word(code)
    array: tuple[str, ...] = ()
    if kind == "array":
        array, code = _sizes(code)
        kind, code = _word(code)
    if kind == "tuple":
        code = code[closing(code, 0) :]
    bounds = frozenset[str]()
    if found := _BOUNDS.match(code):
        bounds, code = frozenset(re.findall(r"(\w+)\s*=(?!=)", found[1])), code[found.end() :]
    own, code = _sizes(code)
    for name in re.findall(r"\w+", code):
        yield Declaration(
            name, start, kind, bounds, array, own * 2 if kind in _SQUARE and not own[1:] else own
        )


def _word(code: str) -> tuple[str, str]:
    found = _WORD.match(code)
    assert found
    return found[1], code[found.end() :]


def _sizes(code: str) -> tuple[tuple[str, ...], str]:
    """The expressions in the square brackets that `code` may begin with, and the rest of it."""
    if not code.startswith("["):
        return (), code
    end, sizes, depth = closing(code, 0), [""], 0
    for character in code[1 : end - 1]:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            sizes.append("")
        else:
            sizes[-1] += character
    return tuple(" ".join(size.split()) for size in sizes), code[end:]
