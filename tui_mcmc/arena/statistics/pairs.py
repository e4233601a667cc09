"""A contender against the baseline: every run of one against every run of the other."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from tui_mcmc.arena.statistics.metrics import RunMetric, Spread, unit_means
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.arrays import Array, thinned

FALSE_WINS = 0.05  # at most this often, one of two identical samplers is declared the winner on a metric
_Z = NormalDist().inv_cdf(1 - FALSE_WINS / 2)
_MOST_RUNS_PAIRED = 400

Verdict = Literal["better", "worse", "too close to call", "not compared"]


@dataclass(frozen=True, eq=False)
class Pair:
    """Ratios are the contender's figure over the baseline's, in natural logs."""

    contender: SamplerRuns
    baseline: SamplerRuns
    metric: RunMetric
    verdict: Verdict = "not compared"
    reason: str | None = None  # why not
    p_better: float = math.nan
    low: float = math.nan  # its 95% interval
    high: float = math.nan
    mean_log_ratio: float = math.nan
    log_ratio_se: float = math.nan
    within: float = math.nan  # the sd of the log figure among one sampler's runs, pooled over the two

    def log_ratios(self) -> Array:
        """Of every pairing. Very many runs are first thinned evenly, by rank."""
        ours, theirs = (np.sort(_logs(side, self.metric)) for side in (self.contender, self.baseline))
        ours, theirs = (logs[np.isfinite(logs)] for logs in (ours, theirs))
        ours, theirs = (thinned(logs, _MOST_RUNS_PAIRED) for logs in (ours, theirs))
        return np.empty(0) if self.reason else np.subtract.outer(ours, theirs).ravel()

    def to_dict(self) -> dict[str, Any]:
        return {
            "contender": self.contender.name,
            "baseline": self.baseline.name,
            "metric": self.metric.name,
            "p_better": self.p_better,
            "p_better_low": self.low,
            "p_better_high": self.high,
            "mean_log_ratio": self.mean_log_ratio,
            "mean_log_ratio_se": self.log_ratio_se,
            "sd_within": self.within,
            "verdict": self.verdict,
            "reason": self.reason,
        }


def pair(contender: SamplerRuns, baseline: SamplerRuns, metric: RunMetric) -> Pair:
    sides = contender, baseline
    if not (contender.records and baseline.records):
        return Pair(*sides, metric, reason="no baseline yet" if contender.records else "no runs yet")
    if contender.missed_budget or baseline.missed_budget:
        return Pair(*sides, metric, reason="budget missed")
    if metric.timed and contender.batch_size != baseline.batch_size:
        return Pair(*sides, metric, reason="not run alike")
    ours, theirs = (_merits(side, metric) for side in sides)
    if np.isnan(ours).any() or np.isnan(theirs).any():
        return Pair(*sides, metric, reason="no evals counted")

    # Each run's share of wins. These are independent where pairings are not (DeLong and others, 1988).
    wins, losses = _share_beaten(ours, theirs), 1 - _share_beaten(theirs, ours)
    chance = float(wins.mean())
    wins, losses = unit_means(wins, contender.units(metric)), unit_means(losses, baseline.units(metric))
    se = math.hypot(*(np.nan_to_num(Spread.of(shares).se) for shares in (wins, losses)))
    low, high = _interval(chance, se, len(wins), len(losses))
    # The verdict is read off the interval, so that the two cannot disagree.
    verdict: Verdict = "better" if low > 0.5 else "worse" if high < 0.5 else "too close to call"

    top, bottom = (Spread.of(_logs(side, metric), side.units(metric)) for side in sides)
    ratio, within = top.mean - bottom.mean, math.hypot(top.sd, bottom.sd) / math.sqrt(2)
    ratio_se = math.hypot(top.se, bottom.se)
    return Pair(*sides, metric, verdict, None, chance, low, high, ratio, ratio_se, within)


def _interval(chance: float, se: float, ours: int, theirs: int) -> tuple[float, float]:
    """Wilson's (1927), as if the pairings were so many tosses of a coin. A clean sweep is not certainty."""
    tosses = 3 * ours * theirs / (ours + theirs + 1)  # what twins' are worth (Mann and Whitney, 1947)
    if se:
        tosses = min(tosses, chance * (1 - chance) / se**2)
    pull = _Z**2 / tosses

    def lower(share: float) -> float:
        share = max(share - 0.5 / (ours * theirs), 0)  # less half a pairing, since they are whole
        return max(share + pull / 2 - math.sqrt(pull * share * (1 - share) + pull**2 / 4), 0) / (1 + pull)

    return lower(chance), 1 - lower(1 - chance)


def _merits(side: SamplerRuns, metric: RunMetric) -> Array:
    """Higher is better, and a failed run is worst of all."""
    failed = [record.failure is not None for record in side.records]
    return np.where(failed, -np.inf, side.values[metric.name] * (1 if metric.higher_is_better else -1))


def _share_beaten(ours: Array, theirs: Array) -> Array:
    ordered = np.sort(theirs)
    return (ordered.searchsorted(ours, "left") + ordered.searchsorted(ours, "right")) / (2 * len(theirs))


@np.errstate(divide="ignore")
def _logs(side: SamplerRuns, metric: RunMetric) -> Array:
    return np.log(side.values[metric.name])
