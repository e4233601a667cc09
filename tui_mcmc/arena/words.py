"""The arena's findings as sentences."""

import math
import statistics
from collections.abc import Iterator

from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.pairs import Pair
from tui_mcmc.arena.statistics.runs import BUDGET_TOLERANCE, SamplerRuns
from tui_mcmc.core.figures import count, figure

_SAME_WORK = math.log(1.15)
_SHORT_WARMUP = 100


def brief(value: float) -> str:
    """Two digits, or the whole number."""
    return figure(value, abs(value))


def times(log_ratio: float) -> str:
    """A ratio, whichever way up makes it at least 1."""
    factor = math.exp(min(abs(log_ratio), 700))
    return figure(factor, 0.1 if factor < 1.1 else factor) + "×"


def chance(pair: Pair, reverse: bool = False) -> str:
    """With its 95% interval. Only a clean sweep is rounded to 0% or 100%."""
    shares = (
        (1 - pair.p_better, 1 - pair.high, 1 - pair.low) if reverse else (pair.p_better, pair.low, pair.high)
    )
    share, low, high = (round(100 * one) for one in shares)
    if 0 < pair.p_better < 1:
        share = min(max(share, 1), 99)
    return f"{share}% ({min(low, share, 99)}–{max(high, share, 1)}%)"


def verdict(pairs: dict[str, Pair]) -> list[str]:
    """Who has less error and at what cost; then what qualifies that.

    Error at equal work is never the headline, because it rewards a cheap sampler that is biased or stuck.
    """
    error = pairs["rmse"]
    if missed := [_spending(side) for side in (error.contender, error.baseline) if side.missed_budget]:
        return [
            f"No winner between {error.contender.title} and {error.baseline.title}: {' and '.join(missed)}.",
            f"A fair contest needs each within {BUDGET_TOLERANCE:.0%}. Give a larger budget, or use --draws.",
        ]
    if error.reason:
        late = [side.title for side in (error.contender, error.baseline) if not side.records]
        return [f"Nothing to compare until {' and '.join(late)} {'have' if late[1:] else 'has'} made a run."]
    lost = error.p_better < 0.5
    one, other = (error.baseline, error.contender) if lost else (error.contender, error.baseline)
    if not one.finished:
        return [f"Neither {other.title} nor {one.title} finished a run."]
    if not other.finished:
        return [f"{other.title} finished no run, so it loses to {one.title}."]
    ratio, work = ((-1 if lost else 1) * pairs[name].mean_log_ratio for name in ("rmse", "evals"))
    cost = _cost(work) if math.isfinite(work) else f", for {_evals(one)} evals against {_evals(other)}"
    share = f"in {chance(error, lost)} of pairings"
    if error.verdict == "too close to call":
        lines = [f"Too close to call: {one.title} has less error than {other.title} {share}{cost}."]
    elif fault := _fault(one):
        lines = [f"{one.title} {fault}, though its means beat those of {other.title} {share}{cost}."]
    else:
        typically = f"; typically {times(ratio)} {'less' if ratio < 0 else 'more'} error"
        lines = [f"{one.title} beats {other.title} {share}{typically * math.isfinite(ratio)}{cost}."]
    if math.isfinite(work) and abs(work) >= _SAME_WORK:
        lines.append(_at_equal_work(pairs["rmse_at_equal_work"]))
    if math.isfinite(error.within):
        lines.append(
            f"One sampler's runs vary by {times(error.within)}; the two samplers differ by {times(ratio)}."
        )
    return [line for line in lines if line]


def _spending(sampler: SamplerRuns) -> str:
    assert sampler.budget
    amount, unit = sampler.budget
    used = figure(sampler.spreads[unit].mean, amount / 10)
    return f"{sampler.title} used {used} {unit} a run, against a budget of {amount:,.12g}"


def _fault(sampler: SamplerRuns) -> str | None:
    """Means alone can be won by a sampler that is wrong, such as one that sits on the peak."""
    if sampler.stuck:
        return "gets stuck"
    return "is biased" if sampler.calibration.biased or sampler.calibration.biased_squares else None


def _cost(log_ratio: float) -> str:
    if abs(log_ratio) < _SAME_WORK:
        return " for the same work" if abs(log_ratio) < 0.03 else " for about the same work"
    return f", for {times(log_ratio)} {'the' if log_ratio > 0 else 'less'} work"


def _evals(sampler: SamplerRuns) -> str:
    return brief(sampler.spreads["evals"].mean)


def _at_equal_work(pair: Pair) -> str:
    if pair.reason or any(side.calibration.biased or side.stuck for side in (pair.contender, pair.baseline)):
        return ""  # more work would not shrink their error
    if pair.verdict == "too close to call":
        return "Scaled to equal work, it is too close to call."
    lost = pair.verdict == "worse"
    winner = pair.baseline if lost else pair.contender
    return f"Scaled to equal work, {winner.title} wins {chance(pair, lost)}."


def alone(sampler: SamplerRuns) -> str:
    if not sampler.finished:
        return f"{sampler.title} has no finished runs."
    return (
        f"{sampler.title} has an error of {brief(sampler.spreads['rmse'].mean)} sd for "
        f"{_evals(sampler)} evals. Name two samplers to compare them: the first is the baseline."
    )


def cautions(sampler: SamplerRuns) -> list[str]:
    title, runs, calibration = sampler.title, count(len(sampler.records), "run"), sampler.calibration
    found = []
    if sampler.failures:
        cause = sampler.failures.most_common(1)[0][0]
        found.append(
            f"{title} failed in {sampler.failures.total():,} of {runs}, which count as losses. {cause}"
        )
    if sampler.stuck:
        found.append(f"{title} was stuck in {sampler.stuck:,} of {runs}.")
    if calibration.biased:
        found.append(
            f"{title} is biased: its runs miss alike, and each is worth {brief(calibration.with_bias)} draws."
        )
    elif calibration.biased_squares:
        found.append(f"{title} is biased in the squares: its runs get the widths wrong alike.")
    if calibration.overconfident:
        claimed, measured = brief(calibration.claimed), brief(calibration.measured)
        found.append(
            f"{title} is overconfident: its chains claim an ESS of {claimed}; their errors show {measured}."
        )
    if diverged := sum(record.divergences > 0 for record in sampler.records):
        found.append(f"{title} had divergences in {diverged:,} of {runs}.")
    if sampler.spreads["rmse"].mean < 2 * sampler.reference_error:
        found.append(f"{title} has too little error for this reference to measure.")
    return found


def budget_notes(sampler: SamplerRuns, settings: ArenaSettings) -> Iterator[str]:
    """A budget that was missed, or that left too little time to tune."""
    if not (sampler.budget and sampler.finished):
        return
    if sampler.missed_budget:
        yield f"{_spending(sampler)}."
    warmup = statistics.median_low(run.warmup for run in sampler.finished)
    if settings.warmup is None and warmup < _SHORT_WARMUP:
        yield (
            f"{sampler.title} could afford only {warmup} steps of warm-up, "
            f"which may be too few to settle. Give more --{sampler.budget.unit}."
        )
