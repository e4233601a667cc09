"""How far to believe a normal AR(1) score about a chart whose noise is not quite that."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import RUN, Singles
from tui_mcmc.changes.prepare.outliers import Noise, differences, scaled
from tui_mcmc.core.arrays import Array

BELIEVED = 0.9  # of the evidence about spread, at best


class Trust(NamedTuple):
    variance: Array  # half the mean squared difference, with steps clipped
    memory: Array  # as the differences suggest it
    temper: Array
    discount: Array
    roughness: Array  # each point's squared distance from the line between its neighbours, with mean 1


def trust(noise: Noise, lengths: Rows) -> Trust:
    count, width = noise.scored.shape
    fresh = scaled(differences(noise.scored), noise.local)
    relative = (noise.local / noise.typical[:, None]).astype(np.float32) ** 2
    floor = (2 * noise.grain / noise.typical**2 + 1e-9).astype(np.float32)

    roughness = np.roll(differences(fresh), 1, axis=1)
    np.minimum(np.square(roughness, out=roughness), 64, out=roughness)
    roughness *= np.repeat(relative, RUN, axis=1)
    roughness += 3 * floor[:, None]
    roughness *= 1 / roughness.mean(axis=1, keepdims=True)

    chart, row = np.divmod(np.flatnonzero(np.abs(fresh) > 4), width)
    jumps = np.bincount(chart[row < lengths[chart] - 1], minlength=count)
    runs = np.clip(fresh, -5, 5, out=fresh).reshape(count, -1, RUN)
    energy = np.einsum("crt,crt->cr", runs, runs).astype(float) / RUN * relative
    memory, temper = _temper(np.clip(fresh, -3, 3, out=fresh), jumps, floor, lengths)
    discount = 1 - BELIEVED / np.clip((noise.kurtosis - 1) / 2, 1, 3)  # heavy tails make the spread vary
    return Trust(energy.mean(axis=1) * noise.typical**2 / 2, memory, temper, discount, roughness)


def long_memory(fitted: Array, suggested: Array, lengths: Rows) -> Array:
    """A point's worth where the values show more memory than their differences do: it outlasts any AR(1)."""
    return 1 / (1 + 3 * np.maximum(fitted - suggested - 1.5 / np.sqrt(lengths), 0))


def _temper(steps: Singles, jumps: Rows, floor: Singles, lengths: Rows) -> tuple[Array, Array]:
    """The memory that the scaled differences suggest, and a point's worth beside one of AR(1) noise."""
    steps -= steps.mean(axis=1, keepdims=True)
    energy = np.einsum("ct,ct->c", steps, steps).astype(float) + steps.shape[1] * floor
    echo = np.einsum("ct,ct->c", steps[:, 1:], steps[:, :-1]) / energy
    # In a chart that remembers, a heavy tail is a jump that stays. One or two more than normal
    # noise has are news; many are its noise.
    memory = np.clip(1 + 2 * echo, 0, 1)
    tails = 1 + memory**2 * np.maximum(jumps - 2 - lengths / 200, 0) / lengths * 150
    # Differences that echo each other are smoother than any AR(1), and say the same thing many times.
    echo = np.clip(echo - 1 / np.sqrt(lengths), 0, 0.8)
    return memory, (1 - echo) / (1 + echo) / tails
