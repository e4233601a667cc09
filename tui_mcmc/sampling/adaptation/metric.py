"""The shape of the ground, learned from footprints, so that a step is long where the ground is wide.

Walkers learn in teams of neighbours. A learner takes footprints and gradients as (teams, points, dials).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Rows

_ALWAYS_DENSE = 40  # dials; up to here a full matrix costs next to nothing
_SOON_DENSE = 128  # dials; up to here it is worth learning from barely more footprints than dials
_EVER_DENSE = 400  # dials; beyond here only the widest and narrowest directions are sought
_MOST_AXES = 24
_WORTHWHILE = 1.25  # a direction is corrected when its width is out by this factor


class Metric(NamedTuple):
    """A round step z becomes scale × (z @ turn), with turn symmetric.

    With `axes`, the matrix is I + axes @ turn, which is quicker when few directions need correcting.
    """

    scale: Array  # (walkers, dials)
    turn: Array | None = None  # (teams, dials, dials), or (teams, k, dials) with axes
    axes: Array | None = None  # (teams, dials, k)
    twice: Array | None = None  # in the place of `turn`, these make the matrix's square and its inverse
    back: Array | None = None

    def push(self, round_step: Array) -> Array:
        return self.scale * _turned(round_step, self.turn, self.axes)

    def pull(self, gradient: Array) -> Array:
        return _turned(self.scale * gradient, self.turn, self.axes)

    def rounded(self, step: Array) -> Array:
        """The inverse of `push`."""
        return _turned(step / self.scale, self.back, self.axes)

    def kicker(self, precision: Any, share: float = 1.0) -> Callable[[Array], Array]:
        """`share` of push(pull(gradient)), with one product, and in the gradient's own precision."""
        before, after = self.scale.astype(precision), (share * self.scale).astype(precision)
        twice, axes = (
            None if a is None else a.astype(precision, copy=False) for a in (self.twice, self.axes)
        )

        def kick(gradient: Array) -> Array:
            pushed = _turned(before * gradient, twice, axes)
            pushed *= after
            return pushed

        return kick

    def times(self, step_size: Array) -> "Metric":
        return Metric(self.scale * step_size[:, None], *self[1:])

    def among(self, walkers: Rows) -> "Metric":
        """For these walkers alone, who must be whole teams."""
        if self.turn is None:
            return Metric(self.scale[walkers])
        team = len(self.scale) // len(self.turn)
        teams = walkers[::team] // team
        return Metric(self.scale[walkers], *(None if part is None else part[teams] for part in self[1:]))

    def matrices(self, every: int = 1) -> Array:
        """(walkers / every, dials, dials), such that push(z) is matrix @ z. `every` must divide a team."""
        scale, turn = self.scale[::every, :, None], np.eye(self.scale.shape[1])[None]
        if self.turn is not None:
            turn = self.turn if self.axes is None else turn + self.axes @ self.turn
        return scale * np.repeat(turn, len(scale) // len(turn), axis=0)

    def widths(self) -> Array:
        """(walkers, dials): each dial's sd under a standard normal round step."""
        if self.turn is None:
            return self.scale
        squares = (self.turn**2).sum(axis=1)
        if self.axes is not None:
            squares += 1 + 2 * (self.axes * self.turn.mT).sum(axis=2)
        return self.scale * np.repeat(np.sqrt(squares), len(self.scale) // len(squares), axis=0)


def _turned(rows: Array, turn: Array | None, axes: Array | None) -> Array:
    if turn is None:
        return rows
    teams = rows.reshape(len(turn), -1, rows.shape[1])
    if axes is None:
        return (teams @ turn).reshape(rows.shape)
    turned = (teams @ axes @ turn).reshape(rows.shape)
    turned += rows
    return turned


def _stretched(scale: Array, axes: Array, stretch: Array) -> Metric:
    """The metric that stretches a round step along each of these orthogonal axes."""
    dials = scale.shape[1]
    if stretch.shape[1] == dials:
        turn, twice, back = (axes * stretch[:, None] ** power @ axes.mT for power in (1, 2, -1))
        return Metric(scale, turn, None, twice, back)
    changes = [np.ascontiguousarray((axes * (stretch[:, None] ** power - 1)).mT) for power in (1, 2, -1)]
    if dials > _ALWAYS_DENSE and 3 * stretch.shape[1] < dials:
        return Metric(scale, changes[0], axes, *changes[1:])
    turn, twice, back = (np.eye(dials) + axes @ change for change in changes)
    return Metric(scale, turn, None, twice, back)


def from_variances(old: Metric, footprints: Array) -> Metric:
    """Stan's estimate: each dial's variance, shrunk a little towards 0.001."""
    points = footprints.shape[1]
    variance = (points * footprints.var(axis=1, ddof=1) + 5e-3) / (points + 5)
    return Metric(_for_walkers(np.sqrt(variance), old))


def from_covariance(old: Metric, footprints: Array) -> Metric:
    """The footprints' covariance, blended with the old shape so that no direction can collapse."""
    teams, points, dials = footprints.shape
    before = old.matrices(every=len(old.scale) // teams)
    rounded = _centred(footprints) @ np.linalg.inv(before).mT
    learned = _covariance(rounded)
    typical = np.median(np.linalg.diagonal(learned), axis=1)[:, None, None]
    weight = points / (points + dials**2 + 10)
    blend = weight * learned + (1 - weight) * np.where(typical > 0, typical, 1) * np.eye(dials)
    root = before @ _power(blend, 0.5)
    scale = np.linalg.norm(root, axis=2)
    axes, stretch, _ = np.linalg.svd(root / scale[..., None])
    return _stretched(_for_walkers(scale, old), axes, stretch)


def enough_points(dials: int) -> float:
    """The footprints and gradients from which a full matrix is learned."""
    return dials * (1.5 if dials <= _SOON_DENSE else 3 if dials <= _EVER_DENSE else math.inf)


def from_gradients(old: Metric, footprints: Array, gradients: Array) -> Metric:
    """The shape under which footprints and gradients have the same covariance, as nutpie learns it.

    On normal ground this is exact from a handful of points, however far they are from the top.
    """
    teams, points, dials = footprints.shape
    # A walker on a cliff would drown out the rest. Weighting x and g alike keeps the estimate exact.
    squares = gradients**2
    steepness = squares @ (1 / (np.median(squares[:, :: points // 32 + 1], axis=1) + 1e-300))[..., None]
    weights = np.nan_to_num(np.minimum(6 * np.median(steepness, axis=1, keepdims=True) / steepness, 1))
    shares = (weights**2 / (weights**2).sum(axis=1, keepdims=True)).mT
    x, g = ((rows - shares @ rows) * weights for rows in (footprints, gradients))
    scale = (np.einsum("tpd,tpd->td", x, x) / np.einsum("tpd,tpd->td", g, g)) ** 0.25
    learned = np.isfinite(scale) & (scale > 0)
    scale = np.where(learned, scale, old.scale[:: len(old.scale) // teams])
    diagonal = Metric(_for_walkers(scale, old))
    x, g = (
        np.where(learned[:, None], x / scale[:, None], 0),
        np.where(learned[:, None], g * scale[:, None], 0),
    )

    span = None
    if points < enough_points(dials):
        rank = min(_MOST_AXES, points // 16, dials // 2)
        if not rank:
            return diagonal
        span = np.linalg.qr(np.concatenate([_widest(x, rank), _widest(g, rank)], axis=2)).Q
        x, g = x @ span, g @ span
    stretch, axes = _balance(_covariance(x), _covariance(g))
    if span is not None:
        axes = span @ axes

    if dials > _ALWAYS_DENSE:
        stretch = np.where(np.abs(np.log(stretch)) > np.log(_WORTHWHILE), stretch, 1)
        wanted = (stretch != 1).any(axis=0)
        stretch, axes = stretch[:, wanted], np.ascontiguousarray(axes[..., wanted])
        if not wanted.any():
            return diagonal
    return _stretched(diagonal.scale, axes, stretch)


def _balance(of_footprints: Array, of_gradients: Array) -> tuple[Array, Array]:
    """The sds and axes of the covariance S that solves S @ of_gradients @ S = of_footprints."""
    size = np.linalg.trace(of_footprints)[:, None, None]
    size = np.where(size > 0, size, 1)
    floor = 1e-13 * np.eye(of_footprints.shape[1])
    a, b = (_power(covariance / size + floor, 0.5) for covariance in (of_footprints, of_gradients))
    left, singular, _ = np.linalg.svd(a @ b)
    axes, stretch, _ = np.linalg.svd(a @ left / np.sqrt(singular[:, None]))
    return stretch, axes


def _widest(points: Array, rank: int) -> Array:
    """Roughly the `rank` directions in which the points spread most, by subspace iteration."""
    span = points[:, :: points.shape[1] // rank][:, :rank].mT
    for _ in range(3):
        span = np.linalg.qr(points.mT @ (points @ span)).Q
    return span


def _power(symmetric: Array, power: float) -> Array:
    values, axes = np.linalg.eigh(symmetric)
    return axes * np.maximum(values, 1e-16 * values[:, -1:])[:, None] ** power @ axes.mT


def _centred(points: Array) -> Array:
    return points - points.mean(axis=1, keepdims=True)


def _covariance(centred: Array) -> Array:
    return centred.mT @ centred / centred.shape[1]


def _for_walkers(of_teams: Array, like: Metric) -> Array:
    return np.repeat(of_teams, len(like.scale) // len(of_teams), axis=0)
