"""Find the funnels in a target, from some footprints and the way its curvature changes around them."""

from contextlib import suppress
from functools import partial

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.adaptation.kinks import kinked_funnel
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.warps.funnel import Funnel

MOST_DIALS = 600  # the curvature is a full matrix
_MOST_FUNNELS, _MOST_SUSPECTS = 12, 4  # in all; and tried in vain before giving up
_SUSPICIOUS = 0.15  # a correlation between a dial and the log steepness along another
_LEAST_SWING = 0.15  # the sd of the log of the pull
_NUDGE = 0.125  # of a width; a gradient in single precision would lose a much smaller one
_DEPTHS = (0, 2, 5, 5)  # logs of the pull, to which each look sends the next
_ROWS = 256  # guesses in a call
_FAINT = 1e-4  # of the largest, below which a change in curvature is rounding
_WORTHWHILE = 0.05  # the gain in log density, a footprint, of a normal fitted after warping
DEEP = 0.5  # the gain of a funnel worth the name; a noise level that scales a few slopes gains far less


@np.errstate(all="ignore")
def find_funnels(target: Target, footprints: Array, least_gain: float = _WORTHWHILE) -> list[Funnel]:
    """Each is found on the ground that those before it have warped. `footprints` is (points, dials)."""
    funnels: list[Funnel] = []
    tried = np.zeros(footprints.shape[1], bool)
    if not 1 < len(tried) <= MOST_DIALS:
        return funnels
    suspicion = _suspicion(target, footprints)
    while len(funnels) < _MOST_FUNNELS and tried.sum() - len(funnels) < _MOST_SUSPECTS:
        spread = int(np.where(tried, 0, suspicion).argmax())
        if tried[spread] or not suspicion[spread] > 0:
            break
        tried[spread] = True
        with suppress(np.linalg.LinAlgError, ValueError):  # the curvature was not finite, or does not change
            funnel = _measured(target, footprints, spread)
            warped = funnel.warped(footprints)
            gain = _log_volume(footprints) - _log_volume(warped) - funnel.real(warped)[1].mean()
            if gain - np.linalg.slogdet(funnel.axes)[1] > least_gain:
                funnels.append(funnel)
                target, footprints = funnel.over(target), warped
                suspicion = _suspicion(target, footprints)
    return funnels


def _suspicion(target: Target, footprints: Array) -> Array:
    """For each dial, how much it sets the steepness along the others."""
    steepness = np.log(np.abs(_gradients(target, footprints)) + 1e-300)
    x, s = ((rows - rows.mean(axis=0)) / rows.std(axis=0) for rows in (footprints, steepness))
    correlations = np.nan_to_num(x.T @ s / len(x))
    np.fill_diagonal(correlations, 0)
    return (correlations**2 * (np.abs(correlations) > _SUSPICIOUS)).sum(axis=1)


def _measured(target: Target, footprints: Array, spread: int) -> Funnel:
    """Measured on the line of the neck, where even children with heavy tails are nearly normal.

    The steepest footprints show roughly where that is. Each look finds it better, and the next goes deeper.
    """
    with suppress(ValueError):
        return kinked_funnel(partial(_gradients, target), footprints, spread)
    origin, sd = footprints.mean(axis=0), footprints.std(axis=0)
    others, gap = np.flatnonzero(np.arange(len(sd)) != spread), min(sd[spread], 0.5)
    ends = np.array_split(footprints[np.argsort(footprints[:, spread])], 10)[::9]
    neck = max(ends, key=lambda end: np.median(np.abs(_gradients(target, end) * sd).sum(axis=1))).mean(axis=0)

    def at(level: float, rate: float) -> Array:
        point = np.where(np.arange(len(sd)) == spread, origin + level, neck)
        return _quadratic(target, point, origin, sd, others, _NUDGE * np.exp(rate * level / 2))

    rate = centre = 0.0
    for depth in _DEPTHS:
        # The curvature at three values of the spread gives the rate, and parts A from B.
        below, middle, above = (at(centre + level, rate) for level in (-gap, 0, gap))
        rate = np.log(np.linalg.norm((below - middle)[1:]) / np.linalg.norm((middle - above)[1:])) / gap
        if not abs(rate) * sd[spread] > _LEAST_SWING:
            raise ValueError("the pull hardly changes")
        tight = (below - above) / (2 * np.sinh(rate * gap)) * np.exp(rate * centre)
        funnel = _funnel(spread, rate, origin, sd, at(0, rate) - tight, tight)
        neck, centre = funnel.neck(neck), -depth / rate
    return funnel


def _funnel(spread: int, rate: float, origin: Array, sd: Array, loose: Array, tight: Array) -> Funnel:
    """From the two parts of the score, each as `_quadratic` gives it."""
    others = np.flatnonzero(np.arange(len(sd)) != spread)
    kin = _children(tight[1:])
    own = np.ix_(1 + kin, kin)
    whitened = np.linalg.inv(np.linalg.cholesky(tight[own])).T
    firmness, turn = np.linalg.eigh(whitened.T @ loose[own] @ whitened)
    axes = whitened @ turn
    lines = np.concatenate([part[:, kin] @ axes for part in (loose, tight)], axis=1)
    slopes = np.zeros((len(sd), lines.shape[1]))
    slopes[others] = -lines[1:] / sd[others, None]
    children = others[kin]
    slopes[children] = 0
    firmness = np.maximum(firmness, 0)
    return Funnel(spread, children, rate, origin, sd[children, None] * axes, firmness, slopes, lines[0])


def _quadratic(target: Target, point: Array, origin: Array, sd: Array, dials: Rows, nudge: float) -> Array:
    """The score near a point, along these dials in sds: its slope at the origin, and then its precision."""
    nudges = np.eye(len(sd))[dials] * sd * nudge
    slopes = _gradients(target, point + np.vstack([0 * sd, -nudges, nudges]))[:, dials] * sd[dials]
    precision = np.subtract(*np.split(slopes[1:], 2)) / (2 * nudge)
    precision = (precision + precision.T) / 2
    return np.vstack([slopes[0] + ((point - origin) / sd)[dials] @ precision, precision])


def _children(tight: Array) -> Rows:
    """The dials that the spread pulls on, less those that they are pulled towards, such as their mean."""
    from scipy.linalg import qr

    strength = np.diagonal(tight)
    pulled = np.flatnonzero(strength > _FAINT * strength.max())
    scale = np.sqrt(strength[pulled])
    sizes, directions = np.linalg.eigh(tight[np.ix_(pulled, pulled)] / np.outer(scale, scale))
    free = directions[:, sizes < _FAINT * sizes.max()]  # moves that the spread does not resist
    parents = qr(free.T, pivoting=True)[-1][: free.shape[1]] if free.size else np.empty(0, int)
    return np.delete(pulled, parents)


def _gradients(target: Target, guesses: Array) -> Array:
    both = target.score_and_gradient
    assert both is not None
    return np.concatenate([both(guesses[at : at + _ROWS])[1] for at in range(0, len(guesses), _ROWS)])


def _log_volume(points: Array) -> float:
    return float(np.linalg.slogdet(np.cov(points.T))[1] / 2)
