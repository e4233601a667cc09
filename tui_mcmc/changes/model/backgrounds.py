"""What a chart may do without changing: noise, memory, drift and wandering, each as a spectrum.

All of them are nearly independent from one cosine of a chart to the next, so there each is only a list of
variances. Cosine k of a chart of n points has the frequency θ = πk/n.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.cosines import cosines
from tui_mcmc.changes.model.priors import FAINT_DRIFT, FEWEST_FORGETTINGS, HEIGHT, MEMORIES, MEMORY_LOG_PRIOR
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array, Mask

BANDS = 20  # of cosines, evenly spaced in log frequency, over each of which a spectrum is constant
NONE = 1e-9  # the variance of a term that is not there
LEVEL_KINDS = ("white", "still", "layered", "undone")  # those that keep to one level
RESTLESS_KINDS = ("rough", "layered")


class Background(NamedTuple):
    """Variances are over that of the fresh noise."""

    kind: str
    weight: float  # its prior, beside others of its kind
    power: Array  # in each band
    memory: float = 0.0  # the AR(1) that is nearest to it over a few rows
    corner: float = 0.0  # the cosine at which its drift sinks below its noise
    slope: float = NONE  # the variance of a straight line's rise, from the middle to an end
    curve: float = NONE  # and of a parabola's
    ends: float = NONE  # and of the first point and the last, each by itself


class Backgrounds(NamedTuple):
    """Those of some kinds, for charts of one length. From `costs` on, there is an entry for each."""

    starts: Rows  # each band's first cosine
    sizes: Rows
    trends: Array  # (terms, cosines): a slope, a curve and perhaps the two ends
    stiffness: Array  # (terms, backgrounds): the prior precision of each
    weights: Array  # (backgrounds, bands): one over the power
    costs: Array  # in log evidence
    log_prior: Array
    height: Array  # the scale of a step's prior
    memory: Array
    corner: Array
    drifts: Mask
    restless: Mask


@lru_cache(maxsize=256)
def backgrounds(n: int, prior: tuple[tuple[str, float], ...]) -> Backgrounds:
    """`prior` pairs each kind that is wanted with its chance."""
    edges = np.unique(np.append(np.geomspace(1, n, BANDS), np.linspace(1, n, 7)).round().astype(np.intp))
    k, sizes, chances = np.sqrt(edges[:-1] * (edges[1:] - 1)), np.diff(edges), dict(prior)
    wanted = [background for background in _every(k, n) if background.kind in chances]
    kind, weight, power, memory, corner, slope, curve, ends = map(np.array, zip(*wanted, strict=True))
    for name in set(kind):
        weight[kind == name] *= chances[name] / weight[kind == name].sum()

    line = np.linspace(-1, 1, n)
    shapes, variances = [line, line**2], [slope, curve]
    if ends.max() > NONE:
        shapes, variances = [*shapes, 1.0 * (line == -1), 1.0 * (line == 1)], [*variances, ends, ends]
    costs = (np.log(power) @ sizes + np.log(variances).sum(axis=0)) / 2
    restless = np.isin(kind, RESTLESS_KINDS)
    height = HEIGHT * (1 + restless) / np.sqrt(1 - np.minimum(memory, 0.9) ** 2)
    drifts = ~np.isin(kind, LEVEL_KINDS) | (memory > 0.5) & (n * (1 - memory) < FEWEST_FORGETTINGS)
    drifts |= (kind == "layered") & (corner < 2 * FEWEST_FORGETTINGS)
    trends, stiffness = cosines(np.array(shapes)), 1 / np.array(variances)
    each = costs, np.log(weight), height, memory, corner, drifts, restless
    return Backgrounds(edges[:-1] - 1, sizes, trends, stiffness, 1 / power, *each)


def _every(k: Array, n: int) -> Iterator[Background]:
    """At cosines `k`. Each kind is a grid, close enough that any chart of that kind is near one of them."""
    turn, walk = np.cos(np.pi * k / n), MEMORIES[-1]

    def noise(phi: float) -> Array:
        return 1 / (1 + phi**2 - 2 * phi * turn)

    corners = 2.0 ** np.arange(1, np.log2(n) - 0.5)
    faint = np.where(corners > 2, 1, FAINT_DRIFT)
    yield Background("white", 1.0, noise(0))
    yield Background("parabola", 1.0, noise(0), slope=25.0)  # a ramp in the gains
    for phi, weight in zip(MEMORIES[:-1], np.exp(MEMORY_LOG_PRIOR), strict=False):
        yield Background("still", weight, noise(phi), phi)
        yield Background("ramp", weight, noise(phi), phi, slope=9 / (1 - phi) ** 2)
        for corner, share in zip(corners, faint, strict=True):  # noise on a random walk
            if phi < 0.8 and corner < n * (1 - phi):
                pace = (corner / (1 - phi)) ** 2
                yield Background("rough", weight * share, noise(phi) + pace / k**2, phi, corner, 9 * pace / n)
    # Noise on a curve: one with corners, or a smoother one.
    for phi, steepness, weight in ((0, 4, 0.3), (0, 8, 0.45), (0.55, 6, 0.17), (0.96, 6, 0.08)):
        for corner, share in zip(corners[:5], faint, strict=False):
            power = noise(phi) + noise(phi)[0] * (corner / k) ** steepness
            bend = noise(phi)[0] * corner**steepness / n
            yield Background("smooth", weight * share / corner, power, phi, corner, 9 + 4 * bend, bend / 2)
    for slope in (NONE, n**2 / 4, 100 * n**2):  # with no heading, a faint one, or a counter's
        yield Background("walk", 1.0, noise(1), walk, slope=slope)
    for phi in (0.75, 0.88, 0.96):  # white noise on slow noise
        for share in (0.25, 1, 4):
            power = 1 + share * (1 - phi**2) * noise(phi)
            yield Background("layered", 1.0, power, share / (1 + share) * phi, n * (1 - phi))
    for echo in (0.3, 0.6, 0.85):  # each move carries on into the next
        yield Background("momentum", 1.0, noise(1) * noise(echo), walk, slope=n**2 / (1 - echo) ** 2)
        yield Background("momentum", 1.0, noise(0.75) * noise(echo), 0.88)

    # In a chart's gains, the noise of a reading is undone by the next, except at the two ends.
    for kept in 4.0 ** -np.arange(0, np.log2(n) / 2):  # the share that accumulates
        yield Background("undone", 1.0, 1 / noise(1) + kept, ends=1.0)
    for phi in (0, 0.55):
        undone = noise(phi) / noise(1) + 2 / n  # and what is left of a step that was taken out
        yield Background("undone", 3.0, undone, ends=1.0)
        for corner in 2.0 ** np.arange(0.5, np.log2(np.clip(n / 10, 1.5, 17)), 0.5):  # on a smooth curve
            level = (np.pi * corner / n / (1 - phi)) ** 2
            for steepness in (6, 12):
                power, bend = undone + level * (corner / k) ** steepness, level * corner**6 / n
                yield Background("curving", 1 / corner, power, 0, corner, 4 * bend, bend, 1.0)
