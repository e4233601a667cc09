"""The kinds of noise that a line may lie in. An answer is averaged over them all, by their evidence.

A kind is AR(1) with memory φ, under a share of plain white noise. Real series often wander slowly under their
scatter, which AR(1) alone takes for a short memory, and then it trusts a slope too far.
"""

from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array

MEMORY_STEPS, WANDER_STEPS = 19, 7
WHITE_SHARES = (0.15, 0.4, 0.7, 0.9)
WANDER_PRIOR = 0.5  # against 1 for no memory, and 1 for AR(1)
WANDER_NEEDS = 50  # points; with fewer, the two parts cannot be told apart


class Whitened(NamedTuple):
    """Columns seen through each kind of noise."""

    gram: Array  # (kinds, columns, columns): their products, with the memory taken out
    base: Array  # each kind's log prior, less the log of its volume
    carried: Array  # (kinds, columns): how much of each column's last value is the part that lingers
    carried_doubt: Array  # (kinds,): its standard deviation, in spreads


class Noises:
    """Points at one time have no order, so ties switch the memory off."""

    def __init__(self, t: Array, memory: bool = True) -> None:
        spacing = np.diff(t)
        self._gaps = np.clip(np.rint(spacing / np.median(spacing[spacing > 0])), 1, None)
        kinds = [(0.0, 0.0, 1.0)]
        if memory and spacing.all():
            phi = np.exp(-1 / np.geomspace(0.5, len(t), MEMORY_STEPS))  # the prior is even in φ
            kinds += zip(phi, 0 * phi, np.gradient(phi) / np.gradient(phi).sum(), strict=True)
            if len(t) >= WANDER_NEEDS:
                slow = np.exp(-1 / np.geomspace(4, len(t), WANDER_STEPS))
                each = WANDER_PRIOR / WANDER_STEPS / len(WHITE_SHARES)
                kinds += [(phi, white, each) for phi in slow for white in WHITE_SHARES]
        self.phi, self.white, self._prior = np.array(kinds).T

    def weigh(self, columns: Array) -> Whitened:
        each = [self._through(columns, *kind) for kind in zip(self.phi, self.white, strict=True)]
        gram, volume, carried, doubt = map(np.array, zip(*each, strict=True))
        return Whitened((gram + gram.mT) / 2, np.log(self._prior) - volume, carried, doubt)

    def _through(self, columns: Array, phi: float, white: float) -> tuple[Array, float, Array, float]:
        """AR(1) has a tridiagonal precision Q. Under white noise w, the precision is (wQ + 1 − w)⁻¹ Q."""
        kept = np.append(0.0, phi**self._gaps)  # memory fades across a gap
        fresh = 1 - kept**2
        pulled = (columns - kept[:, None] * np.roll(columns, 1, 0)) / fresh[:, None]
        pulled[:-1] -= kept[1:, None] * pulled[1:]
        volume = np.log(fresh).sum() / 2
        if not white:
            return columns.T @ pulled, volume, columns[-1], 0.0
        from scipy.linalg.lapack import dptsv

        diagonal = white * (1 / fresh + np.roll(kept**2 / fresh, -1)) + 1 - white
        pivots, _, solved, _ = dptsv(diagonal, -white * (kept / fresh)[1:], pulled)
        carried, doubt = columns[-1] - white * solved[-1], (white * (1 - white) / pivots[-1]) ** 0.5
        return columns.T @ solved, volume + np.log(pivots).sum() / 2, carried, doubt
