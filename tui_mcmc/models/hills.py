"""Scouts that look for a far hill which no walker found. Walkers can all agree and still have missed one."""

from itertools import islice

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.models.preparing import Prepared
from tui_mcmc.sampling.catalogue import Method
from tui_mcmc.sampling.gradient import with_gradient
from tui_mcmc.sampling.target import Array, Mask, Rows, Target

_REACHES = 3.0 ** np.arange(1, 9)  # how far pairs of scouts are dropped, on opposite sides
_CLIMB, _TRIAL = 24, 120  # steps
_NEGLIGIBLE = 9.0  # a hill with e^-9 of the weight is not worth a word
_MOST_WEIGHED = 64  # dials
# Past e^20 times its usual size, a dial swallows the numbers added to it, and rounding makes false hills.
_FARTHEST_LOG = 20.0


@np.errstate(all="ignore")
def far_hill(prepared: Prepared, method: Method, draws: Array, rng: np.random.Generator) -> Array | None:
    """A guess well outside the draws, with weight of its own, from which walkers do not come back."""
    try:
        return _scout(prepared, method, draws, rng)
    except InputError:  # the model was never meant for such guesses, and no walker went there
        return None


def _scout(prepared: Prepared, method: Method, draws: Array, rng: np.random.Generator) -> Array | None:
    target, posterior = prepared.target, prepared.posterior
    reach = posterior.each(lambda dial: np.inf if dial.free else _FARTHEST_LOG) / posterior.units
    flat = draws.reshape(-1, draws.shape[2])
    flat = flat[:: len(flat) // 2048 + 1]
    low, high, middle, sd = flat.min(axis=0), flat.max(axis=0), flat.mean(axis=0), flat.std(axis=0)

    def outside(guesses: Array) -> Mask:
        return (np.abs(guesses - middle) > high - low).any(axis=1)

    offsets = _REACHES[:, None] * rng.standard_normal((len(_REACHES), len(sd)))
    offsets[::2] *= np.maximum(sd, 1)
    offsets[1::2] *= sd
    offsets = offsets.clip(-reach / 2, reach / 2)
    scouts, scores = _climb(target, middle + np.concatenate([offsets, -offsets]), middle, sd)
    typical = target.score(flat[:: len(flat) // 8 + 1])
    hopeful = outside(scouts) & (scores > typical.min() - 3 * _NEGLIGIBLE)
    hopeful &= (np.abs(scouts - middle) < reach).all(axis=1)
    if not hopeful.any():
        return None
    dials = rng.permutation(len(sd))[:_MOST_WEIGHED]
    home = typical[0] + len(sd) / 2 + _log_volume(target, flat[0], sd, dials)
    for scout in np.flatnonzero(hopeful)[np.argsort(-scores[hopeful])][:3]:
        if scores[scout] + _log_volume(target, scouts[scout], sd, dials) > home - _NEGLIGIBLE:
            walk = method.walk(target, np.tile(scouts[scout], (8, 1)), rng, warmup=_TRIAL)
            if all(outside(step.position).all() for step in islice(walk, _TRIAL)):
                return scouts[scout]
    return None


def _climb(target: Target, scouts: Array, middle: Array, sd: Array) -> tuple[Array, Array]:
    """Steepest ascent, with each step's length from the curvature met by the last (Barzilai and Borwein)."""
    feel = with_gradient(target).score_and_gradient
    assert feel is not None
    for _ in range(4):
        lost = ~np.isfinite(target.score(scouts))
        scouts[lost] = middle + (scouts[lost] - middle) / 4
    scores, slopes = feel(scouts)
    lengths = np.ones(len(scouts))
    for _ in range(_CLIMB):
        moves = lengths[:, None] * sd**2 * slopes
        active = np.flatnonzero((np.vecdot(moves, slopes) > 1e-3) & np.isfinite(scores))
        if not len(active):
            break
        moves = moves[active]
        new_scores, new_slopes = feel(scouts[active] + moves)
        better = new_scores > scores[active]
        secant = np.vecdot(moves, slopes[active]) / np.vecdot(moves, slopes[active] - new_slopes)
        secant = np.where(secant > 0, secant, np.where(better, 4, 0))
        lengths[active] *= np.where(better, np.minimum(secant, 30), np.clip(secant, 0.03, 0.5))
        moved = active[better]
        scouts[moved] += moves[better]
        scores[moved], slopes[moved] = new_scores[better], new_slopes[better]
    return scouts, scores


def _log_volume(target: Target, guess: Array, sd: Array, dials: Rows) -> float:
    """Roughly the log of a hill's breadth: along each dial, how far it takes for the score to bend by 1."""
    here, log_widths = target.score(guess[None]), np.zeros(len(dials))
    for change in 8 / 2 ** np.arange(8):
        nudges = (dials[:, None] == np.arange(len(sd))) * sd * np.exp(log_widths)[:, None]
        up, down = np.split(target.score(np.concatenate([guess + nudges, guess - nudges])), 2)
        log_widths += np.where(np.abs(2 * here - up - down) < 1, change, -change)
    return float(log_widths.mean() * len(sd))
