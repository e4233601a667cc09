"""What a chart may do without changing: noise, memory, drift and wandering, each as a spectrum.

All of them are nearly independent from one cosine of a chart to the next, so there each is only a list of
variances. Cosine k of a chart of n points has the frequency θ = πk/n.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import GM, CMAX, CDIV
from tui_mcmc.changes.model.segments import MEMORIES, MEMORY_LOG_PRIOR, Rows
from tui_mcmc.core.arrays import Array, Mask

BANDS = 20  # of cosines, evenly spaced in log frequency, over each of which a spectrum is constant
NONE = 1e-9  # the variance of a slope or a curve that is not there


class Background(NamedTuple):
    """Variances are over that of the fresh noise."""

    kind: str
    weight: float  # its prior, beside others of its kind
    power: Array  # in each band
    memory: float  # the AR(1) that is nearest to it over a few rows
    corner: float = 0.0  # the cosine at which its drift sinks below its noise
    slope: float = NONE  # the variance of the rise of a straight line, from the middle to an end
    curve: float = NONE  # and of a parabola
    ends: float = NONE


class Backgrounds(NamedTuple):
    """Those of some kinds, for charts of one length."""

    starts: Rows  # each band's first cosine
    sizes: Rows
    weights: Array  # (backgrounds, bands): one over the power
    costs: Array  # in log prior × evidence
    trends: Array  # (2, cosines): a slope and a curve
    stiffness: Array  # (2, backgrounds): the prior precision of each
    spread: Array  # the standard deviation of its noise over a few rows
    memory: Array
    corner: Array
    drifts: Mask


@lru_cache(maxsize=512)
def backgrounds(n: int, prior: tuple[tuple[str, float], ...]) -> Backgrounds:
    """`prior` pairs each kind that is wanted with its chance."""
    edges = np.unique(np.append(np.geomspace(1, n, BANDS), np.linspace(1, n, 7)).round().astype(np.intp))
    k, sizes, chances = np.sqrt(edges[:-1] * (edges[1:] - 1)), np.diff(edges), dict(prior)
    wanted = [background for background in _every(k, n) if background.kind in chances]
    kind, weight, power, memory, corner, slope, curve, ends = map(np.array, zip(*wanted, strict=True))
    for name, chance in prior:
        weight[kind == name] *= chance / weight[kind == name].sum()
    costs = (np.log(power) @ sizes + np.log(slope * curve * ends**2)) / 2 - np.log(weight)
    trends = cosines(np.linspace(-1, 1, n) ** np.array([[1], [2]]))
    trends = np.vstack([trends, cosines(np.eye(2)[:, [0, *[0] * (n - 2), 1]] * (np.arange(n) % (n - 1) == 0))])
    spread, drifts = (1 - np.minimum(memory, 0.9) ** 2) ** -0.5, ~np.isin(kind, ["still", "layered", "plain", "undone"])
    stiffness = 1 / np.stack([slope, curve, ends, ends])
    if "undone" not in chances:
        trends, stiffness = trends[:2], stiffness[:2]
    return Backgrounds(edges[:-1] - 1, sizes, 1 / power, costs, trends, stiffness, spread, memory, corner, drifts)


def _every(k: Array, n: int) -> Iterator[Background]:
    turn = np.cos(np.pi * k / n)

    def noise(phi: float) -> Array:
        return 1 / (1 + phi**2 - 2 * phi * turn)

    corners = 2.0 ** np.arange(1, np.log2(n) - 0.5)
    for phi, weight in zip(MEMORIES[:-1], np.exp(MEMORY_LOG_PRIOR), strict=False):
        yield Background("still", weight, noise(phi), phi)
        yield Background("ramp", weight, noise(phi), phi, slope=9 / (1 - phi) ** 2)
        for corner in corners * (phi < 0.9):
            if corner and corner < n * (1 - phi):
                rough = noise(phi) + (corner / k / (1 - phi)) ** 2
                yield Background("rough", weight, rough, phi, corner, slope=(3 * corner / (1 - phi)) ** 2 / n)
    for phi, weight in ((0, 0.7), (0.55, 0.2), (0.96, 0.1)):
        for corner in corners[:5]:
            smooth, bend = noise(phi) + noise(phi)[0] * (corner / k) ** 6, noise(phi)[0] * corner**6 / n
            yield Background("smooth", weight / corner, smooth, phi, corner, 9 + 4 * bend, bend / 2)
    for slope in (NONE, n**2 / 4, 100 * n**2):
        yield Background("walk", 1.0, noise(1), MEMORIES[-1], slope=slope)
    for phi in (0.75, 0.88, 0.96):
        for share in (0.25, 1, 4):
            yield Background("layered", 1.0, 1 + share * (1 - phi**2) * noise(phi), share / (1 + share) * phi)
    for echo in (0.3, 0.6, 0.85):
        yield Background("momentum", 1.0, noise(1) * noise(echo), MEMORIES[-1], slope=n**2 / (1 - echo) ** 2)
        yield Background("momentum", 1.0, noise(0.75) * noise(echo), 0.88)
    for phi, weight in GM:
        yield Background("plain", weight, noise(phi), phi)
        yield Background("parabola", weight, noise(phi), phi, slope=25.0)
    for phi in (0, 0.55):
        undone = noise(phi) / noise(1)
        for kept in (0, *4.0 ** -np.arange(0, np.log2(n) / 2 * (phi == 0))):
            yield Background("undone", 1.0 if kept else 3.0, undone + kept, 0, ends=1.0)
        for corner in 2.0 ** np.arange(0.5, min(CMAX, np.log2(max(n / CDIV, 1.5))), 0.5):
            for steep in (6, 12):
                height = (np.pi * corner / n / (1 - phi)) ** 2
                bend = height * corner**6 / n
                yield Background("curving", 1 / corner, undone + height * (corner / k) ** steep, 0, corner, 4 * bend, bend, 1.0)


def cosines(values: Array) -> Array:
    """The orthonormal cosine transform of each row, less its level."""
    n = values.shape[1]
    steps = np.zeros((len(values), 2 * n))
    np.subtract(values[:, 1:], values[:, :-1], out=steps[:, 1:n])
    return np.fft.rfft(steps).imag[:, 1:n] * -step_size(n)


@lru_cache(maxsize=512)
def step_size(n: int) -> Array:
    """Cosine k of a unit step at row r is this times sin(πkr/n)."""
    return -((2 * n) ** -0.5) / np.sin(np.pi / 2 / n * np.arange(1, n))


def steps_at(rows: Rows, n: int) -> Array:
    """The cosines of a unit step at each of `rows`, along a new last axis."""
    return _sines(n).take(rows[..., None] * np.arange(1, n) % (2 * n)) * step_size(n)


@lru_cache(maxsize=512)
def _sines(n: int) -> Array:
    return np.sin(np.pi / n * np.arange(2 * n))
