"""The ESS that a sampler's errors really show, beside the ESS that its chains claim."""

import math

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from tui_mcmc.core.arrays import Array

_ALARM = 0.002  # how often an honest sampler may be accused
_LEAST_FREEDOM = 2  # the interval then reaches down to a fortieth
_SLACK = 1.2  # claims are estimates too: a smaller excess is not worth an accusation


class Calibration(Struct, frozen=True):
    """Each is the ESS of one run, as a harmonic mean over the dials. The names are the JSON's."""

    claimed: float = field(name="ess_estimated")
    measured: float = field(name="ess_empirical", default=math.nan)  # 1 / var(error), which is blind to bias
    low: float = field(name="ess_empirical_low", default=math.nan)  # its 95% interval
    high: float = field(name="ess_empirical_high", default=math.nan)
    with_bias: float = field(name="ess_with_bias", default=math.nan)  # 1 / mean(error²)
    overconfident: bool = False
    biased: bool = False
    biased_squares: bool = False  # the widths are wrong, whatever the means


def calibration(
    errors: Array, square_errors: Array, claims: Array, reference_error: float, kurtosis: float = 3.0
) -> Calibration:
    """From the standardised errors, (runs, dials), and each run's claimed ESS, NaN where it was stuck."""
    from scipy.special import chdtri

    claims = claims[np.isfinite(claims)]
    claimed = float(1 / np.mean(1 / claims)) if len(claims) else math.nan
    if len(errors) < 2:
        return Calibration(claimed)
    variance, square = float(errors.var(axis=0, ddof=1).mean()), float(np.mean(errors**2))
    found = Calibration(
        claimed,
        with_bias=1 / square if square else math.nan,
        biased=_biased(errors, claimed, reference_error),
        biased_squares=_biased(square_errors, claimed, 2 * reference_error),
    )
    if not variance > 1e-24 * square:  # every run gave the same answer
        return found
    freedom = (len(errors) - 1) * _independent_dials(errors)
    # Errors with heavy tails, as when a few runs are trapped, pin their variance down less well.
    shares = ((errors - errors.mean(axis=0)) ** 2).mean(axis=1) / variance
    freedom = min(freedom, 2 * (len(errors) - 1) / max(shares.var(), 1e-12))
    # Most sets of runs miss a target's rare far draws, and then show no sign of what they missed.
    unseen = max(kurtosis - 3, 0) / (len(errors) * np.fmax(claimed, 1 / variance))
    freedoms = np.array([max(2 / (2 / freedom + unseen), min(freedom, _LEAST_FREEDOM)), freedom, freedom])
    low, high, most = (chdtri(freedoms, [0.975, 0.025, _ALARM]) / freedoms / variance).tolist()
    return replace(found, measured=1 / variance, low=low, high=high, overconfident=claimed > _SLACK * most)


def _biased(errors: Array, claimed: float, reference_error: float) -> bool:
    """Whether the runs' mean error is more than chance allows, by an F test."""
    from scipy.special import fdtri

    runs, dials = len(errors), _independent_dials(errors)
    # Under heavy tails most runs miss the rare large draws alike, and their variance is too small.
    variance = np.fmax(errors.var(axis=0, ddof=1).mean(), 1 / claimed)
    by_chance = fdtri(dials, (runs - 1) * dials, 1 - _ALARM) * (variance / runs + reference_error**2)
    return bool(np.mean(errors.mean(axis=0) ** 2) > by_chance)


def _independent_dials(errors: Array) -> float:
    """How many independent dials these are worth: (tr C)² / tr C², after Satterthwaite (1946)."""
    (runs, dials), centred = errors.shape, errors - errors.mean(axis=0)
    if runs < 5 or not centred.any():
        return 1.0
    centred /= np.abs(centred).max()
    gram = centred @ centred.T if runs < dials else centred.T @ centred
    # Chance alone adds about 1 / runs to the sample's tr C² / (tr C)².
    return float(1 / np.clip((gram**2).sum() / np.trace(gram) ** 2 - 1 / runs, 1 / dials, 1))
