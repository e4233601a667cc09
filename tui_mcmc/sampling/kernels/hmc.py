"""The kernel of Hamiltonian Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987)."""

from dataclasses import replace

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.leapfrog import DIVERGENCE, State, Trajectory, glide
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target

_MANY = 20  # dials; with more, the energy lost by all of them together is what keeps leapfrog steps short
# Steps in pairs with uneven kicks lose far less of it (Blanes, Casas and Sanz-Serna, 2014).
_PAIRED_SHARE = 0.42
_AFRESH = 0.05  # how often a speed is drawn rather than mirrored, so that every speed can be reached


@np.errstate(all="ignore")
def hmc_step(
    target: Target,
    first: State,
    stride: Metric,
    lengths: Rows,
    rng: np.random.Generator,
    share: float = 0.5,
    show: bool = False,
    farthest: Array | None = None,
) -> tuple[Step, State]:
    """Follow the momentum for `lengths` leapfrog steps, and move to the end unless energy was lost."""
    fewest, most, path = int(lengths.min()), int(lengths.max()), [first]
    if farthest is not None and target.fenced and fewest == most:
        target = _fenced(target, first.position - farthest, first.position + farthest)
    if fewest == most:
        last = glide(target, stride, first, most, share, path if show else None)
        path.append(last)
    else:
        trajectory = Trajectory(target, stride, first, share)
        for number in range(most):
            last = trajectory.leapfrog(None if number < fewest else number < lengths, number + 1 >= fewest)
            if show:
                path.append(last)
    spent = first.kinetic() - last.kinetic()
    if farthest is not None:
        spent[(np.abs(last.position - first.position) > farthest).any(axis=1)] = -np.inf
    step = decide(first.position, first.score, last.position, last.score, rng, spent)
    # A trajectory that ends calmly outside the support has met a wall: it is refused, but has not diverged.
    climbed = np.where(np.isfinite(last.score), last.score - first.score, 0)
    diverged = ~(climbed + spent > -DIVERGENCE)
    after = first.after(step, last)
    if show:
        kinetic = np.stack([state.kinetic() for state in path], axis=1)
        step = step._replace(path=np.stack([state.position for state in path], axis=1), kinetic=kinetic)
    return step._replace(diverged=diverged, energy=-after.log_weight()), after


def _fenced(target: Target, low: Array, high: Array) -> Target:
    """Beyond the fence, the ground is as it is at the fence. A trajectory that ends there is refused."""
    feel = target.score_and_gradient
    assert feel is not None
    return replace(target, score_and_gradient=lambda guesses: feel(guesses.clip(low, high)), gradient=None)


def kick_share(dials: int) -> float:
    """The `share` that suits so many dials. Unless it is a half, lengths must be even."""
    return _PAIRED_SHARE if dials > _MANY else 0.5


def mirrored_momentum(state: State, rng: np.random.Generator) -> Array:
    """Momentum in a fresh direction, and mostly as far above the usual speed as the last was below it.

    A dial that sets the spread of many others can change only as fast as the energy does. Mirroring the
    speed moves the energy twice as far, in mean square, as drawing it afresh. It is a Metropolis move on
    the speed's own density, so the ground is sampled as before.
    """
    freedom = state.momentum.shape[1] - 1
    if freedom < _MANY:
        return rng.standard_normal(state.momentum.shape)
    fresh = _normals(len(state.momentum), freedom + 1, rng)
    speed = np.sqrt(2 * state.kinetic())
    mirrored = np.maximum(2 * np.sqrt(freedom) - speed, 1e-9)
    gain = freedom * np.log(mirrored / speed) - (mirrored**2 - speed**2) / 2
    dice, afresh = rng.random((2, len(speed)))
    speed = np.where(dice < np.exp(np.minimum(gain, 0)), mirrored, speed)
    fresh *= np.where(afresh < _AFRESH, 1, speed / np.sqrt(np.vecdot(fresh, fresh)))[:, None]
    return fresh


def _normals(walkers: int, dials: int, rng: np.random.Generator) -> Array:
    """Box and Muller's pairs, in single precision. NumPy's own normals take 2.5 times as long."""
    radius, angle = rng.random((2, walkers, (dials + 1) // 2), np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - radius)), 2 * np.pi * angle
    return np.concatenate(
        [radius * np.cos(angle), (radius * np.sin(angle))[:, : dials // 2]], axis=1, dtype=float
    )
