"""A named range of values: how to say one of them, and where its round ticks fall."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from tui_mcmc.core.figures import SIZES, figure, moment
from tui_mcmc.core.series import Timeline

Ticks = list[tuple[float, str]]

# Calendar steps from fine to coarse: a NumPy unit, how many of it, and the part of its ISO form to show.
_CLOCK, _SECONDS, _WHOLE = slice(11, 16), slice(11, None), slice(None)
_CALENDAR: list[tuple[Any, int, slice]] = [
    *(("ms", n, _SECONDS) for n in (1, 10, 100)),
    *(("s", n, _SECONDS) for n in (1, 5, 15, 30)),
    *(("m", n, _CLOCK) for n in (1, 5, 15, 30, 60, 180, 360, 720)),
    *(("D", n, _WHOLE) for n in (1, 2, 7, 14)),
    *(("M", n, _WHOLE) for n in (1, 2, 3, 6)),
    *(("Y", n, _WHOLE) for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000)),
]


@dataclass(frozen=True)
class Axis:
    """With a `timeline`, values are its row numbers. On a "log" axis they are base-10 logs.

    A "bare" one has no ticks.
    """

    low: float
    high: float
    name: str = ""
    kind: Literal["number", "percent", "log", "bare"] = "number"
    timeline: Timeline | None = None

    @classmethod
    def around(cls, values: Any, name: str = "", margin: float = 0.05, **options: Any) -> "Axis":
        """An axis that holds every finite value, and has a width even when they are all alike."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        room = margin * (high - low) if high > low else abs(high) / 10 or 1.0
        return cls(low - room, high + room, name, **options)

    def share(self, values: Any) -> Any:
        """How far along the axis each value lies, from 0 to 1."""
        return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def at(self, share: Any) -> Any:
        return self.low + share * (self.high - self.low)

    def histogram(self, values: Any, bins: int) -> Any:
        """The share of the values in each bin."""
        places = np.clip(self.share(values) * bins + 1, 0, bins + 1).astype(int)
        return np.bincount(places, minlength=bins + 2)[1:-1] / max(len(values), 1)

    def say(self, value: float, precision: float | None = None) -> str:
        if self.timeline:
            return moment(self.timeline.label(min(max(round(value), 0), len(self.timeline.times) - 1)))
        if self.kind == "log":
            return figure(10**value)
        precision = precision or (self.high - self.low) / 10
        if self.kind == "percent":
            return figure(100 * value, 100 * precision) + "%"
        return figure(value, precision)

    def ticks(self, most: int) -> Ticks:
        return [] if self.kind == "bare" else _ticks(self, max(most, 1))


@lru_cache(maxsize=64)
def _ticks(axis: Axis, most: int) -> Ticks:
    if axis.timeline:
        return _time_ticks(axis, axis.timeline, most)
    if axis.kind == "log":
        return _log_ticks(axis, most)
    scale, suffix = (100, "%") if axis.kind == "percent" else (1, "")
    values, step = _round_values(axis.low * scale, axis.high * scale, most)
    return [(value / scale, _short(value, step) + suffix) for value in values]


def _round_values(low: float, high: float, most: int) -> tuple[list[float], float]:
    """The finest multiples of 1, 2 or 5 that number at most `most`."""
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    for step in (decade * factor for factor in (1, 2, 5, 10, 20, 50)):
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(multiples) <= most:
            break
    return [multiple * step for multiple in multiples], step


def _short(value: float, step: float) -> str:
    for size, suffix in SIZES:
        if 0 < abs(value) < 1e15 and step >= max(size / 10, 1000):
            return figure(value / size, 10.1 * step / size) + suffix
    return figure(value, 10.1 * step)


def _log_ticks(axis: Axis, most: int) -> Ticks:
    decades = range(math.floor(axis.low), math.ceil(axis.high) + 1)
    for factors, stride in (((1, 1.5, 2, 3, 5, 7), 1), ((1, 2, 5), 1), *(((1,), n) for n in (1, 2, 5, 20))):
        values = [f * 10.0**d for d in decades if d % stride == 0 for f in factors]
        values = [value for value in values if axis.low <= math.log10(value) <= axis.high]
        if len(values) <= most:
            break
    return [(math.log10(v), _short(v, v / 10 if f"{v:e}"[2] == "5" else v)) for v in values]


def _time_ticks(axis: Axis, timeline: Timeline, most: int) -> Ticks:
    first = max(math.floor(axis.low), 0)
    times = timeline.times[first : math.ceil(axis.high) + 1]
    if len(times) < 2 or times[0] == times[-1]:
        return [(first, timeline.label(first))]
    if timeline.dated:
        for unit, step, shown in _CALENDAR:
            low, high = times[[0, -1]].astype(f"M8[{unit}]").astype(np.int64)
            if (high - low) / step <= most:
                marks = np.arange(low // step * step, high + 1, step).astype(f"M8[{unit}]")
                marks = marks[marks >= times[0]]
                labels = [m[:10] if m[11:] == "00:00" else m[shown] for m in map(str, marks)]
                break
        values, times = marks.astype(times.dtype).astype(float), times.astype(float)
    else:
        values = np.array(_round_values(times[0], times[-1], min(most, max(len(times), 4)))[0])
        labels = [f"{value:.12g}" for value in values]
    rows = np.interp(values, times, np.arange(first, first + len(times)))
    return list(zip(rows.tolist(), labels, strict=True))
