"""The ESS that a sampler's errors really show, beside the ESS that its chains claim."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.sampling.target import Array

_ALARM = 0.002  # how often an honest sampler may be accused
_SLACK = 1.2  # claims are estimates too: a smaller excess is not worth an accusation


@dataclass(frozen=True)
class Honesty:
    """Each is the ESS of one run, as a harmonic mean over the dials."""

    claimed: float
    measured: float = math.nan  # 1 / var(error) across runs, which is blind to bias
    low: float = math.nan  # its 95% interval
    high: float = math.nan
    with_bias: float = math.nan  # 1 / mean(error²)
    overconfident: bool = False
    biased: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {
            "ess_estimated": self.claimed,
            "ess_empirical": self.measured,
            "ess_empirical_low": self.low,
            "ess_empirical_high": self.high,
            "ess_with_bias": self.with_bias,
            "overconfident": self.overconfident,
            "biased": self.biased,
        }


def honesty(errors: Array, claims: Array, reference_error: float) -> Honesty:
    """From the standardised errors, (runs, dials), and each run's claimed ESS, NaN where it was stuck."""
    from scipy.special import chdtri, fdtri

    claims = claims[np.isfinite(claims)]
    claimed = float(1 / np.mean(1 / claims)) if len(claims) else math.nan
    if len(errors) < 2:
        return Honesty(claimed)
    runs, bias = len(errors), errors.mean(axis=0)
    variance, square = float(errors.var(axis=0, ddof=1).mean()), float(np.mean(errors**2))
    if not variance > 1e-24 * square:  # every run gave the same answer
        return Honesty(
            claimed, with_bias=1 / square if square else math.nan, biased=square > 9 * reference_error**2
        )
    dials = _independent_dials((errors - bias) / math.sqrt(variance))
    freedom = (runs - 1) * dials
    low, high, most = chdtri(freedom, [0.975, 0.025, _ALARM]) / freedom / variance
    by_chance = fdtri(dials, freedom, 1 - _ALARM) * (variance / runs + reference_error**2)
    return Honesty(
        claimed,
        1 / variance,
        float(low),
        float(high),
        1 / square,
        overconfident=bool(claimed > _SLACK * most),
        biased=bool(np.mean(bias**2) > by_chance),
    )


def _independent_dials(centred: Array) -> float:
    """How many independent dials these are worth: (tr C)² / tr C², after Satterthwaite (1946)."""
    freedom, dials = len(centred) - 1, centred.shape[1]
    if freedom < 4:
        return 1.0
    gram = centred @ centred.T if len(centred) < dials else centred.T @ centred
    # Chance alone adds about 1 / freedom to the sample's tr C² / (tr C)².
    concentration = (gram**2).sum() / np.trace(gram) ** 2 - 1 / (freedom + 1)
    return float(1 / np.clip(concentration, 1 / dials, 1))
