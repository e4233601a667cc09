"""Measure a funnel whose effects have a kink, as under a Laplace prior, where there is no curvature to go by.

Such an effect is drawn to its kink with the same force from anywhere, and the spread alone sets that force.
"""

from collections.abc import Callable

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.warps.funnel import Funnel

_DEEP = 8.0  # on the spread's own scale, which is a log: far enough down that the data's force is nothing
_STEADY = 0.02  # the sd of the log of a force that is the same from anywhere
_LEAST_GROWTH = 0.2  # of the log force, for each unit down
_HALVINGS, _BRACKET = 32, 12.0  # in finding a kink, within this many sds


def kinked_funnel(gradients: Callable[[Array], Array], footprints: Array, spread: int) -> Funnel:
    """A ValueError if the spread has no such effects."""
    origin, sd = footprints.mean(axis=0), footprints.std(axis=0)
    points = footprints[:: max(1, len(footprints) // (2 * len(sd) + 32))]

    def sunk(depth: float) -> Array:
        return np.where(np.arange(len(sd)) == spread, origin - depth, points)

    deep, deeper = gradients(sunk(_DEEP)), gradients(sunk(_DEEP + 1))
    growth = np.median(np.log(np.abs(deeper / deep)), axis=0)
    steady = np.log(np.abs(deeper)).std(axis=0) < _STEADY
    steady[spread] = False
    children = np.flatnonzero(steady & (growth > _LEAST_GROWTH))
    if not len(children):
        raise ValueError("nothing is drawn with a steady force")
    rate = float(np.median(growth[children]))
    force = np.median(np.abs(deeper[:, children]), axis=0) * np.exp(-rate * (_DEEP + 1))
    width = np.sqrt(2) / force  # the sd of a Laplace density

    kinks = _kinks(gradients, sunk(_DEEP), children, _BRACKET * sd[children])
    by_data = gradients(sunk(0))[:, children] - force * np.sign(deeper[:, children])
    offsets = points - origin
    others = np.delete(np.arange(len(sd)), [spread, *children])
    tight = _lines(offsets, others, (kinks - origin[children]) / width)
    loose = _lines(offsets, np.append(others, children), by_data * width)
    firmness = np.maximum(-loose[1 + children, np.arange(len(children))] * width, 0)
    loose[1 + children] = 0
    lines = np.hstack([loose, tight])
    return Funnel(spread, children, 2 * rate, origin, np.diag(width), firmness, lines[1:], lines[0])


def _kinks(gradients: Callable[[Array], Array], points: Array, children: Rows, reach: Array) -> Array:
    """Where each child's force changes sign, found by halving."""
    for halving in range(1, _HALVINGS):
        points[:, children] += np.sign(gradients(points)[:, children]) * reach / 2**halving
    return points[:, children]


def _lines(offsets: Array, dials: Rows, heights: Array) -> Array:
    """By least squares on these dials: a row of intercepts, and then a row of slopes for every dial."""
    lines = np.zeros((1 + offsets.shape[1], heights.shape[1]))
    predictors = np.column_stack([np.ones(len(offsets)), offsets[:, dials]])
    lines[np.append(0, 1 + dials)] = np.linalg.lstsq(predictors, heights)[0]
    return lines
