"""The walker roams the whole number line. A transform maps its free numbers on to a dial's own values."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tui_mcmc.core.arrays import Array

Shape = tuple[int, ...]
_LEAST_EIGENVALUE = 1e-13  # of a correlation matrix: just above rounding, so Cholesky's root always exists


class Transform(Protocol):
    """Works on a dial's own axes, which come last. There may be fewer free numbers than values."""

    @property
    def span(self) -> "Interval":
        """Where any one value may lie."""

    def free_shape(self, shape: Shape) -> Shape:
        """Of the free numbers that make values of this shape."""

    def constrain(self, free: Any) -> tuple[Any, Any]:
        """The values, and the terms of the log Jacobian, which are None for no stretch at all."""

    def release(self, value: Array) -> Array:
        """The inverse of `constrain`."""


@dataclass(frozen=True)
class Interval:
    """Each value by itself, strictly between two ends, either of which may be infinite."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def bounded(self) -> bool:
        """Whether a flat prior on it is a proper one."""
        return math.isfinite(self.high - self.low)

    @property
    def span(self) -> "Interval":
        return self

    def free_shape(self, shape: Shape) -> Shape:
        return shape

    def constrain(self, free: Any) -> tuple[Any, Any]:
        if self.bounded:
            log_share = -np.logaddexp(0, -free)
            width = self.high - self.low
            return self.low + width * np.exp(log_share), 2 * log_share - free + math.log(width)
        if math.isfinite(self.low):
            return self.low + np.exp(free), free
        if math.isfinite(self.high):
            return self.high - np.exp(free), free
        return free, None

    def release(self, value: Array) -> Array:
        if self.bounded:
            return np.log(value - self.low) - np.log(self.high - value)
        if math.isfinite(self.low):
            return np.log(value - self.low)
        return np.log(self.high - value) if math.isfinite(self.high) else value


@dataclass(frozen=True)
class Rising:
    """The first value, then the log of each gap."""

    span = Interval()

    def free_shape(self, shape: Shape) -> Shape:
        return shape

    def constrain(self, free: Any) -> tuple[Any, Any]:
        log_gaps = free[..., 1:]
        return np.cumsum(np.concatenate([free[..., :1], np.exp(log_gaps)], axis=-1), axis=-1), log_gaps

    def release(self, value: Array) -> Array:
        return np.concatenate([value[..., :1], np.log(np.diff(value))], axis=-1)


@dataclass(frozen=True)
class Shares:
    """The softmax of k numbers that sum to zero: the isometric log ratio (Egozcue and others, 2003).

    A reflection lays the k − 1 free numbers into that plane, so that no share is treated differently.
    """

    span = Interval(0, 1)

    def free_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] - 1)

    def constrain(self, free: Any) -> tuple[Any, Any]:
        k, total = free.shape[-1] + 1, free.sum(axis=-1, keepdims=True)
        logs = np.concatenate([free - total / (k + math.sqrt(k)), -total / math.sqrt(k)], axis=-1)
        logs = logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True)
        return np.exp(logs), logs + math.log(k) / (2 * k)

    def release(self, value: Array) -> Array:
        logs = np.log(value) - np.log(value).mean(axis=-1, keepdims=True)
        return logs[..., :-1] - logs[..., -1:] / (math.sqrt(value.shape[-1]) + 1)


@dataclass(frozen=True)
class Cosines:
    """A correlation matrix, as the cosines between the rows of a triangle with ones on its diagonal.

    Below the diagonal stands the sinh of each free number, without which its tails would be a Student t's.
    For two rows that makes the correlation a tanh. Scaling row i to length 1 stretches by the new diagonal
    to the power i + 2, and multiplying out by the power k − 1 − i, so every row has the power k + 1.
    """

    span = Interval(-1, 1)

    def free_shape(self, shape: Shape) -> Shape:
        return (*shape[:-2], math.comb(shape[-1], 2))

    def constrain(self, free: Any) -> tuple[Any, Any]:
        k = math.isqrt(2 * free.shape[-1]) + 1
        below, places = np.tri(k, k, -1), np.zeros((k, k), int)
        places[np.tril_indices(k, -1)] = np.arange(free.shape[-1])
        rows = np.sinh(free)[..., places] * below + np.eye(k)
        squares = np.square(rows).sum(axis=-1)
        root = rows / np.sqrt(squares)[..., None]
        matrix = (root @ np.swapaxes(root, -1, -2)) * ((below + below.T) * (1 - _LEAST_EIGENVALUE))
        stretch = np.concatenate([np.log(np.cosh(free)), -(k + 1) / 2 * np.log(squares)], axis=-1)
        return matrix + np.eye(k), stretch

    def release(self, value: Array) -> Array:
        root = np.linalg.cholesky(value)
        rows, columns = np.tril_indices(value.shape[-1], -1)
        return np.arcsinh(root[..., rows, columns] / root[..., rows, rows])
