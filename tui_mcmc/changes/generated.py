"""Charts with a hidden truth, and how a scan did against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tui_mcmc.changes.results import ChartResult
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.series import Series, Timeline

Shape = tuple[int, int]
NEAR = 10  # rows within which a change counts as found


def remembering(fresh: Array, memory: float) -> Array:
    """AR(1) noise along each row, with the variance of `fresh`."""
    noise = fresh.copy()
    for row in range(1, fresh.shape[1]):
        noise[:, row] = memory * noise[:, row - 1] + (1 - memory**2) ** 0.5 * fresh[:, row]
    return noise


def _spiky(rng: Generator, shape: Shape) -> Array:
    return rng.normal(size=shape) + (rng.random(shape) < 0.01) * rng.choice([-12, -8, 8, 12], shape)


def _cyclic(rng: Generator, shape: Shape) -> Array:
    turns = np.arange(shape[1]) / rng.choice([7, 24], (shape[0], 1)) + rng.random((shape[0], 1))
    return rng.normal(size=shape) + rng.uniform(1, 3, (shape[0], 1)) * np.sin(2 * np.pi * turns)


def _drifting(rng: Generator, shape: Shape) -> Array:
    rise = rng.uniform(2, 6, (shape[0], 1)) * rng.choice([-1, 1], (shape[0], 1))
    return rng.normal(size=shape) + rise * np.linspace(0, 1, shape[1]) ** rng.choice([1, 2], (shape[0], 1))


# Each kind of noise has a mean near 0 and a standard deviation near 1, apart from its spikes, cycle or drift.
KINDS: dict[str, Callable[[Generator, Shape], Array]] = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "memory": lambda rng, shape: remembering(rng.normal(size=shape), 0.7),
    "heavy tails": lambda rng, shape: rng.standard_t(3, shape) / 3**0.5,
    "skew": lambda rng, shape: (rng.lognormal(0, 0.6, shape) - 1.1972) / 0.7881,
    "spikes": _spiky,
    "counts": lambda rng, shape: (rng.poisson(2.25, shape) - 2.25) / 1.5,
    "rounding": lambda rng, shape: np.round(rng.normal(size=shape) / 1.5) * 1.5,
    "cycles": _cyclic,
    "drift": _drifting,
}
_PLACES = ("api", "auth", "cache", "db", "edge", "mail", "queue", "search", "store", "web")
_MEASURES = ("latency", "load", "traffic", "memory", "wait", "throughput")


@dataclass(frozen=True, slots=True)
class ChartTruth:
    kind: str
    changes: tuple[int, ...]


def generate(
    charts: int = 10_000, length: int = 500, seed: int = DEFAULT_SEED
) -> tuple[list[Series], list[ChartTruth]]:
    """Hourly charts of every kind of noise. One in ten changes its level or spread, some more than once."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(len(KINDS), size=charts)
    values = np.empty((charts, length))
    for kind, noise in enumerate(KINDS.values()):
        values[kinds == kind] = noise(rng, (int((kinds == kind).sum()), length))
    names, truths = list(KINDS), []
    for row, kind, times in zip(
        values, kinds, rng.choice(4, charts, p=[0.9, 0.08, 0.015, 0.005]), strict=True
    ):
        edges = np.linspace(0.1 * length, 0.98 * length, times + 1)
        cuts = [int(rng.uniform(edges[i] + 0.05 * length, edges[i + 1])) for i in range(times)]
        for cut in cuts:
            if times == 1 and names[kind] in ("normal", "rounding") and rng.random() < 0.4:
                row[cut:] *= rng.uniform(2, 4)
            else:
                row[cut:] += rng.choice([-1, 1]) * rng.uniform(1, 5)
        truths.append(ChartTruth(names[kind], tuple(cuts)))
    spread = 10 ** rng.uniform(-0.5, 1.5, (charts, 1))
    values = spread * (values + rng.uniform(15, 40, (charts, 1)))
    hours = Timeline("time", np.datetime64("2026-06-01", "us") + np.arange(length) * np.timedelta64(1, "h"))
    return [Series(_name(i), row, hours) for i, row in enumerate(values)], truths


def _name(number: int) -> str:
    host, measure = divmod(number, len(_MEASURES))
    return f"{_PLACES[host % len(_PLACES)]}-{host // len(_PLACES) + 1:03} {_MEASURES[measure]}"


def how_it_did(results: Sequence[ChartResult], truths: Sequence[ChartTruth]) -> list[str]:
    """Sentences that score unfiltered results against the hidden truth."""
    pairs = list(zip(results, truths, strict=True))
    quiet = [chart for chart, truth in pairs if not truth.changes]
    hidden = [(cut, chart.changes) for chart, truth in pairs for cut in truth.changes]
    found = sum(any(abs(change.index - cut) <= NEAR for change in listed) for cut, listed in hidden)
    held = [
        any(change.low_index <= cut <= change.high_index for cut in truth.changes)
        for chart, truth in pairs
        if truth.changes
        for change in chart.changes
    ]

    def share(part: int, whole: int) -> str:
        return f"{part:,} ({part / max(whole, 1):.1%})"

    return [
        f"These charts were generated, with {count(len(hidden), 'hidden change')}: "
        f"{share(found, len(hidden))} were found within {NEAR} rows, "
        f"and {share(sum(held), len(held))} of the intervals given for them hold the truth.",
        f"Of {count(len(quiet), 'chart')} with no change, "
        f"{share(sum(chart.p_change >= 0.95 for chart in quiet), len(quiet))} raised a confident false alarm "
        f"and {share(sum(bool(chart.review) for chart in quiet), len(quiet))} were sent for review.",
    ]
