"""When did the level and the spread shift, and from what to what?"""

from itertools import count
from typing import Self

import numpy as np

from tui_mcmc.changes.model.priors import MEMORIES, MEMORY_LOG_PRIOR
from tui_mcmc.changes.model.segments import SegmentPosterior, Segments
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import briefer, figure, percent
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.draws.summary import estimate
from tui_mcmc.scenarios.scenario import (
    Dice,
    MarkNames,
    Picture,
    Quantities,
    Scenario,
    Shown,
    Sketch,
    normalised,
    pick,
    summed,
)
from tui_mcmc.scenarios.words import SURE

MOST_CELLS = 5_000  # positions told apart; beyond this, neighbouring rows share a score
TRAP = 2.0  # a dip in log score that a lone walker is slow to cross
NARROWEST = 160  # rows on the screen


class ChangePoint(Scenario):
    """Walks on position × level after. The level before, the spreads and the memory are integrated out."""

    title = "Change point"
    question = "When did the level and the spread shift?"
    smooth, aligned = False, True

    def __init__(self, series: Series, cleaned: Array | None = None, rows: range | None = None) -> None:
        """Looks for one change among `rows`, in the `cleaned` values if there are any."""
        rows = rows or range(len(series.values))
        values = (series.values if cleaned is None else cleaned)[rows.start : rows.stop]
        present = np.flatnonzero(np.isfinite(values))
        self.series, self.notes = series, series.notes
        self._segments, self._offset, self._length = Segments.of(values), rows.start, len(values)

        margin = 3 if len(present) >= 12 else 2
        allowed = first, last = int(present[margin - 1]) + 1, int(present[-margin])
        for _ in range(2):  # close in on where the answer is: a long series hides it in one column
            self._tabulate(first, last)
            low, high = self._rows[np.searchsorted(self._curve.cumsum(), [1e-6, 1 - 1e-6])]
            room = max(NARROWEST, (high - low) // 2, 2 * self._stride)
            first, last = max(low - room, allowed[0]), min(high + room, allowed[1])
        self._tabulate(first, last)
        seen = range(0 if first == allowed[0] else first, len(values) if last == allowed[1] else last + 1)
        self._frame(values, seen)

    def _tabulate(self, first: int, last: int) -> None:
        """For each position and memory, the terms of log score = base − power · log(rate + pull · miss²)."""
        self._stride = (last - first) // MOST_CELLS + 1
        self._rows = np.arange(first, last + 1, self._stride)
        halves = self._segments.flat(0, self._rows), self._segments.flat(self._rows, self._length)
        self._before, self._after = before, after = [
            SegmentPosterior(*(a.T for a in half)) for half in halves
        ]
        evidence = MEMORY_LOG_PRIOR + before.evidence + after.evidence
        self._weights = normalised(evidence)
        self._curve, self._profile = self._weights.sum(1), summed(evidence)

        # The level after is Student's t. The series is log Γ(a + ½) − log Γ(a), good to 1e-5 for a ≥ 3.
        # SciPy has the function, but importing it would delay the first frame.
        a, pull = after.shape, after.precision / 2
        gammas = np.log(a) / 2 - 1 / (8 * a) + 1 / (192 * a**3)
        base = evidence + gammas + a * np.log(after.rate) + np.log(pull / np.pi) / 2
        centre, scale = self._segments.centre, self._segments.scale
        terms = np.stack([base, a + 0.5, after.rate, pull / scale**2, centre + scale * after.mean])
        self._terms = np.pad(terms, ((0, 0), (1, 1), (0, 0)), "edge")
        self._terms[0, [0, -1]] = -np.inf  # off either end
        self._left = self._offset + first - 0.5 - self._stride

    def _frame(self, values: Array, seen: range) -> None:
        """Choose the axes and the walker's units from the exact curve."""
        least, low, row, high, most = self._rows[
            np.searchsorted(self._curve.cumsum(), [0.005, 0.15, 0.5, 0.85, 0.995])
        ]
        # A step is long enough to leave a lesser hill.
        stride = max(0.8 * (high - low), min(0.3 * (most - least), 3), 1.2)
        centre, scale = self._segments.centre, self._segments.scale
        before, after = (centre + scale * (self._weights * h.mean).sum() for h in (self._before, self._after))
        doubts = np.sqrt(self._after.rate / self._after.shape / self._after.precision)
        doubt = scale * np.exp((self._weights * np.log(doubts)).sum())
        self.origin, self.unit = np.array([self._offset + row, after]), np.array([stride, 1.6 * doubt])

        timeline, first = self.series.timeline, self._offset + seen.start
        x = Axis(first - 0.5, first + len(seen) - 0.5, timeline.name, timeline=timeline)
        toward = np.clip((before - after) / doubt, -9, 9)
        levels = after + doubt * np.array([min(toward, -6), max(toward, 6)])
        self.axes = (
            Axis(x.low, x.high, "change", timeline=timeline),
            Axis(levels[0], levels[1], "level after"),
        )
        names = ("change", "level after", "level before", "spread after", "spread before")
        self.shown = [*map(Shown, names), Shown("shift", split=0.0)]

        caption = self.series.name
        if len(seen) < len(self.series.values):
            caption += f", {len(seen):,} of {len(self.series.values):,} points"
        values = values[seen.start : seen.stop]
        points = first + np.arange(len(seen), dtype=float), values
        self.picture = Picture(caption, x, Axis.around(values, margin=0.02), points, key=MarkNames("data"))

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        rng = np.random.default_rng([seed, 1])
        days = round(120 * size)
        change = round(days * rng.uniform(0.4, 0.65))
        levels = 10 + np.array([0, rng.choice([-1, 1]) * rng.uniform(1.25, 1.5)])
        spreads = np.array([1.0, rng.uniform(0.9, 1.4)])
        late = (np.arange(days) >= change).astype(int)
        values = next(filter(_is_plainly_a_step, (rng.normal(levels[late], spreads[late]) for _ in count())))
        scenario = cls(Series("made-up data", values, Timeline.counting(days, "day", 1)))
        scenario.size, scenario.truth = size, {"change": change, "shift": levels[1] - levels[0]}
        for name, pair in (("level", levels), ("spread", spreads)):
            scenario.truth |= {f"{name} before": pair[0], f"{name} after": pair[1]}
        return scenario

    def _by_memory(self, guesses: Array) -> tuple[Array, Array]:
        cells = ((guesses[:, 0] - self._left) / self._stride).astype(np.intp)
        base, power, rate, pull, mean = self._terms.take(cells, axis=1, mode="clip")
        miss = guesses[:, 1:] - mean
        rate += pull * miss * miss
        return base - power * np.log(rate), rate

    def score(self, guesses: Array) -> Array:
        return summed(self._by_memory(guesses)[0])

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        scores, rates = self._by_memory(guesses)
        memory = pick(scores, dice[0])
        at = ((guesses[:, 0] - self._left) / self._stride).astype(np.intp) - 1, memory
        before, scale = self._before, self._segments.scale
        early = before.rate[at] / dice[1].standard_gamma(before.shape[at])
        late = rates[np.arange(len(memory)), memory] / dice[2].standard_gamma(self._after.shape[at] + 0.5)
        level = before.mean[at] + np.sqrt(early / before.precision[at]) * dice[3].standard_normal(len(memory))
        level = self._segments.centre + scale * level
        spreads = scale * np.sqrt(np.array([early, late]) / (1 - MEMORIES[memory] ** 2))
        named = {"spread before": spreads[0], "spread after": spreads[1]}
        return {"level before": level, "shift": guesses[:, 1] - level} | named

    def cells(self) -> list[Array]:
        rows = self._left + self._stride * np.arange(1.0, len(self._rows) + 2)
        return [rows, super().cells()[1][:: 2 if len(rows) < 1000 else 4]]

    def starts(self, walkers: int, rng: np.random.Generator) -> Array:
        """Within a few hundred steps of the summit, and short of any lesser hill that would trap a walker."""
        positions, summit, ends = super().starts(walkers, rng), int(self._profile.argmax()), []
        for way in (-1, 1):
            outward = self._profile[summit::way]
            trapped = np.append(outward - np.minimum.accumulate(outward) > TRAP, True).argmax()
            ends.append(self._offset + self._rows[summit + way * outward[:trapped].argmin()])
        reach = np.clip(0.8 * (np.array(ends) - self.origin[0]) / self.unit[0], -20, 20)
        positions[:, 0] = np.interp(self.axes[0].share(self.guesses(positions)[:, 0]), [0, 1], reach)
        return positions

    def when(self, row: float) -> str:
        name, label = self.series.timeline.name, self.axes[0].say(row)
        return f"{name} {label}" if name.lower() in ("day", "row", "week", "step") else label

    def say(self, guess: Array) -> list[str]:
        inside = self.axes[0].low <= guess[0] < self.axes[0].high
        return [self.when(guess[0]) if inside else "outside", super().say(guess)[1]]

    def sketch(self, guesses: Quantities) -> Sketch:
        row, (first, last) = guesses["change"], (self.axes[0].low, self.axes[0].high)
        x = np.column_stack([np.full_like(row, first), row, row, row, np.full_like(row, last)])

        def steps(name: str) -> Array:
            before, after = guesses[f"{name} before"], guesses[f"{name} after"]
            return np.column_stack([before, before, np.full_like(row, np.nan), after, after])

        return Sketch(x, steps("level"), steps("spread"))

    def answer(self, footprints: Quantities) -> list[str]:
        rows = np.rint(footprints["change"]).astype(int)
        likeliest, interval = rows.min() + np.bincount(rows - rows.min()).argmax(), estimate(rows)
        span = briefer(f"95% from {self.when(interval.low)} to {self.axes[0].say(interval.high)}")[1]
        when = [
            f"Most likely change: {self.when(likeliest)}",
            span if interval.low < interval.high else "95% sure of it",
        ]
        sides, rose = [], {}
        for name in ("Level", "Spread"):
            before, after = (footprints[f"{name.lower()} {side}"] for side in ("before", "after"))
            precision = 10 * (np.std(after) or self.unit[1])
            sides.append(
                f"{name} {' → '.join(figure(float(np.median(v)), precision) for v in (before, after))}"
            )
            rose[name] = float(np.mean(after > before))
        surest = max(rose, key=lambda name: min(abs(rose[name] - 0.5), 0.499))
        if 1 - SURE < rose[surest] < SURE:
            return ["Probably no change", "No clear jump where it stands", *sides]
        way, sure = ("rose", rose[surest]) if rose[surest] > 0.5 else ("fell", 1 - rose[surest])
        return [*when, *sides, f"{surest} {way}: {percent(sure)} sure"]


def _is_plainly_a_step(values: Array) -> bool:
    """Whether a step fits far better than a slope. Made-up data is redrawn until so, or it may be a drift."""
    n, y = len(values), values - values.mean()
    rows, x = np.arange(1, n), np.arange(n) - (n - 1) / 2
    step, slope = (y.cumsum()[:-1] ** 2 * n / rows / (n - rows)).max(), (x @ y) ** 2 / (x @ x)
    return bool(n * np.log((y @ y - slope) / (y @ y - step)) > min(n / 8, 15))
