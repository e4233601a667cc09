"""Quicker forms of the linear steps in a gradient. Each writes to `out`, in either order of memory."""

from functools import cache
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Rows

_BLOCK = 16  # values of a running sum that one matrix product does at a time


def pick(source: Array, columns: Rows, out: Array) -> None:
    """source[:, columns]. With the walkers side by side in memory, each column is one short copy."""
    if out.flags.c_contiguous:
        source.take(columns, 1, out, "clip")
    else:
        source.T.take(columns.T, 0, out.T, "clip")


def scatter(source: Array, sparse: Any, out: Array) -> None:
    """source @ sparse.T, which adds each row of the data to its group."""
    out.T[...] = sparse @ source.T


def pad(source: Array, first: int, out: Array) -> None:
    out.fill(0)
    out[:, first : first + source.shape[1]] = source


def weighted_sum(source: Array, weights: Array, axis: int, out: Array) -> None:
    """Along one axis, which is kept. A matrix product does it several times faster than np.sum."""
    if not out.flags.c_contiguous:
        source, out, axis = source.T, out.T, source.ndim - 1 - axis
    if axis == source.ndim - 1:
        np.matmul(source.reshape(-1, len(weights)), weights, out.reshape(-1))
    else:
        np.matmul(weights, source.swapaxes(axis, -2), out.swapaxes(axis, -2)[..., 0, :])


def row_dot(first: Array, second: Array, out: Array) -> None:
    """The sum of their product along the last axis, which is kept."""
    if first.strides[-1] == first.itemsize:
        np.vecdot(first, second, out[..., 0])
    else:
        np.matmul(first * second, _ones(first.shape[-1], out.dtype), out)


def running_sum(source: Array, out: Array) -> None:
    """Along each row. np.cumsum waits for each addition to end before it begins the next."""
    walkers, length = source.shape
    padded = np.zeros((walkers, length + -length % _BLOCK), out.dtype)
    padded[:, :length] = source
    blocks, triangle = padded.reshape(-1, _BLOCK), _triangle(out.dtype)
    totals = blocks.dot(triangle[0]).reshape(walkers, -1)
    padded[:, _BLOCK::_BLOCK] += totals[:, :-1].cumsum(axis=1)
    out[...] = blocks.dot(triangle).reshape(walkers, -1)[:, :length]


def inverse(matrices: Array, out: Array) -> None:
    """NaN for a matrix that is singular, so that one wild guess does not fail the others."""
    try:
        out[...] = np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        out.fill(np.nan)
        regular = np.linalg.slogdet(matrices).sign != 0
        out[regular] = np.linalg.inv(matrices[regular])


@cache
def _triangle(dtype: Any) -> Array:
    return np.triu(np.ones((_BLOCK, _BLOCK), dtype))


@cache
def _ones(length: int, dtype: Any) -> Array:
    return np.ones((length, 1), dtype)


STEPS = (pick, scatter, pad, weighted_sum, row_dot, running_sum, inverse)
