"""What a scan returns: changes, charts and the whole."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from tui_mcmc.core.figures import count, figure, percent, printable
from tui_mcmc.core.series import Series
from tui_mcmc.draws.summary import Estimate, plain

PRESSING, CALM = ("needs a look", "changed"), ("drifting", "steady", "skipped")
GROUPS = (*PRESSING, *CALM)
NOISELESS = 1e-6  # of a shift; less than this is rounding in the sums
PROVISIONAL = 0.25  # of its weight, until later points confirm it: in a large fleet, most are spikes
SPREAD_SHOWS = 20  # points since, at which a new spread has half its weight: a few spikes can pass for one
FOR_THE_BETTER = 0.25  # of a change's weight, if --worse says that it is no harm
WANDERS = 0.5  # standard deviations from end to end, under which a drift has no direction
_CHANGES, _DOUBTS, _DRIFTS, _STEADY, _SKIPPED = range(5)  # the order in which charts are ranked
_HASH = re.compile(r"[0-9a-f]{32,64}")


@dataclass(frozen=True, slots=True)
class Change:
    """`at` is the first point at the new level; `low` and `high` bound the central 95%."""

    at: str
    low: str
    high: str
    index: int
    low_index: int
    high_index: int
    probability: float
    level_before: Estimate
    level_after: Estimate
    spread_before: Estimate
    spread_after: Estimate
    kind: str  # what changed most plainly: "level", "spread" or "slope"
    size: float  # in standard deviations of the noise
    time: Any  # `at` as the timeline holds it
    parted: float = 0.0  # how far the line after it ends from where the line before was heading
    doubt: str | None = None  # why a person should look at it
    provisional: bool = False  # it rests on the last one or two points
    label: str | None = None  # of its first row, such as a commit
    label_before: str | None = None  # of the row before
    worse: bool | None = None  # None where nobody has said which way is worse
    growth: tuple[float, float] | None = None  # where a turn is a step in the gains: before, and after
    growth_unit: str = ""  # the time that a gain takes: "day", "year", "row"

    @property
    def sides(self) -> tuple[Estimate, Estimate]:
        """Before and after: the spreads where the spread changed, and otherwise the levels."""
        if self.kind == "spread":
            return self.spread_before, self.spread_after
        return self.level_before, self.level_after

    @property
    def shift(self) -> float:
        before, after = self.sides
        return after.median - before.median

    @property
    def way(self) -> int:
        """1 if the chart's values went up, -1 if down, and 0 if only their spread plainly moved."""
        before, after = self.level_before, self.level_after
        moved = self.parted if self.kind == "slope" else after.median - before.median
        blurred = before.low <= after.median <= before.high or after.low <= before.median <= after.high
        return 0 if self.kind == "spread" and blurred else 1 if moved > 0 else -1

    @property
    def between(self) -> str:
        """Where it lies among the rows' labels, if they have any: between c27d209 and 78cbf48."""
        surely = "" if self.low_index == self.high_index else "most likely "
        if not (self.label and self.label_before) or self.label == self.label_before:
            return f"{surely}in {short_label(self.label)}" if self.label else ""
        return f"{surely}between {short_label(self.label_before)} and {short_label(self.label)}"

    def is_near(self, other: "Change") -> bool:
        """Whether their intervals meet, as two sightings of one change do."""
        return self.low_index <= other.high_index and other.low_index <= self.high_index

    @property
    def noiseless(self) -> bool:
        """Whether it went from one exact value to another, as a price or a setting does."""
        return max(self.spread_before.median, self.spread_after.median) < NOISELESS * abs(self.shift)

    @property
    def figures(self) -> tuple[str, str]:
        """Before and after, with enough digits to differ and no more than are known."""
        doubt = max(side.high - side.low for side in self.sides)
        precision = min(3 * doubt, abs(self.shift))
        if self.noiseless:
            tolerance = NOISELESS * abs(self.shift)
            places = range(math.floor(-math.log10(abs(self.shift))), 330)
            exact = (
                p for p in places if all(abs(round(s.median, p) - s.median) <= tolerance for s in self.sides)
            )
            precision = 50 * 10.0 ** -next(exact)
        elif all(side.low * side.high > 0 for side in self.sides):  # so neither may be rounded to zero
            precision = min(precision, *(abs(side.median) for side in self.sides))
        before, after = (figure(side.median, precision or None) for side in self.sides)
        return before, after

    def to_dict(self) -> dict[str, Any]:
        return {
            "at": self.at,
            "low": self.low,
            "high": self.high,
            "index": self.index,
            "low_index": self.low_index,
            "high_index": self.high_index,
            "probability": self.probability,
            "kind": self.kind,
            "provisional": self.provisional,
            "worse": self.worse,
            "growth_before": self.growth and self.growth[0],
            "growth_after": self.growth and self.growth[1],
            "growth_unit": self.growth_unit or None,
            "label": self.label,
            "label_before": self.label_before,
            "level_before": self.level_before.to_dict(),
            "level_after": self.level_after.to_dict(),
            "spread_before": self.spread_before.to_dict(),
            "spread_after": self.spread_after.to_dict(),
        }

    def __str__(self) -> str:
        when = self.at if self.low == self.high else f"{self.at} (95% between {self.low} and {self.high})"
        when += f", {self.between}" * bool(self.between) + " (provisional)" * self.provisional
        before, after = self.figures
        if self.growth:
            was, now = (figure(gain, abs(self.growth[1] - self.growth[0]) or None) for gain in self.growth)
            verb, per = "rose" if self.growth[1] > self.growth[0] else "fell", self.growth_unit
            return f"The growth {verb} from {was} to {now} {'an' if per == 'hour' else 'a'} {per} at {when}."
        if self.kind == "slope":
            return f"The trend turned at {when}, at a level near {after}."
        return f"The {self.kind} {'rose' if self.shift > 0 else 'fell'} from {before} to {after} at {when}."


def short_label(label: str) -> str:
    """A whole hash is cut as git cuts it."""
    return label[:7] if _HASH.fullmatch(label) else label


@dataclass(frozen=True, slots=True)
class ChartResult:
    """One chart's verdict. `n` counts its rows, blanks included."""

    name: str
    n: int
    verdict: str
    p_change: float = math.nan
    review: str | None = None
    notes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    drift: float = 0.0  # from the first point to the last, in standard deviations of the noise
    converged: bool | None = None  # only a checked answer has one
    outliers: int = 0  # points set aside
    bursts: bool = False  # its noise swells or comes in bursts
    unread: bool = False  # it was skipped because it could not be read, and not for being words or short
    stopped: str | None = None  # the time of its last value, if other charts have gone on without it
    left_out: int = 0  # changes that a filter took off the list
    focus: Change | None = None  # the change to show, where marks put it before the weightiest

    @property
    def group(self) -> str:
        """Which of GROUPS the chart is filed under. A doubt about a lesser, older change does not count."""
        if self.review and not self._is_sure_lately():
            return "needs a look"
        if self.changes:
            return "changed"
        return {"drift": "drifting", "skipped": "skipped"}.get(self.verdict, "steady")

    def _is_sure_lately(self) -> bool:
        if not (head := self.headline) or head.doubt:
            return False
        return any(change.doubt == self.review for change in self.changes) and not any(
            change.doubt for change in self.changes if change.index > head.index
        )

    def labelled(self, series: Series) -> "ChartResult":
        """With each change named by the labels of its rows."""
        if (labels := series.labels) is None or not self.changes:
            return self
        named = (
            replace(change, label=labels[change.index] or None, label_before=labels[change.index - 1] or None)
            for change in self.changes
        )
        return replace(self, changes=tuple(named))

    def weight(self, change: Change) -> float:
        """Large, sure and recent changes weigh most. Weight falls fourfold from the last row to the first."""
        sure = change.probability**4  # so that at 80% even a huge change weighs less than a plain, sure one
        harm = FOR_THE_BETTER if change.worse is False else 1
        if change.kind == "spread":
            sure *= 1 - SPREAD_SHOWS / (self.n - change.index + SPREAD_SHOWS)
        if change.provisional:
            sure *= PROVISIONAL
        return sure * harm * math.log1p(change.size) * 4 ** (change.index / self.n - 1)

    @property
    def headline(self) -> Change | None:
        """The change that matters most."""
        return self.focus or max(self.changes, key=self.weight, default=None)

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key, lowest first."""
        if head := self.headline:
            return _CHANGES, -self.weight(head)
        if self.group == "drifting":
            return _DRIFTS, -abs(self.drift)
        if self.verdict == "skipped":
            return _SKIPPED, -self.unread
        return (_DOUBTS if self.review else _STEADY, -self.p_change)

    @property
    def reason(self) -> str:
        """The verdict in a sentence."""
        if self.verdict == "skipped":
            return f"Skipped: {self.notes[-1]}"
        if len(self.changes) > 1:
            return f"{len(self.changes)} changes; above all, t{str(self.headline)[1:]}"
        if self.changes:
            return str(self.changes[0])
        chance = f"the chance of an abrupt change is {percent(self.p_change)}"
        if self.verdict == "steady":
            return f"Steady: {chance}."
        if self.verdict == "drift":
            way = "wanders" if abs(self.drift) < WANDERS else "drifts up" if self.drift > 0 else "drifts down"
            return f"It {way} gradually: {chance}."
        return f"No change is listed, though {chance}."

    def to_dict(self) -> dict[str, Any]:
        checked = {} if self.converged is None else {"converged": self.converged}
        return {
            "name": self.name,
            "n": self.n,
            "verdict": self.verdict,
            "p_change": plain(self.p_change),
            "review": self.review,
            "notes": list(self.notes),
            "changes": [change.to_dict() for change in self.changes],
            "left_out": self.left_out,
            "unread": self.unread,
            "stopped": self.stopped,
            **checked,
        }

    def __str__(self) -> str:
        sentences = [*map(str, self.changes)] or [self.reason]
        name = f"Chart {self.name}" if self.name.isdigit() else self.name
        return printable(" ".join([f"{name}:", *sentences, *filter(None, [self.review])]))


@dataclass(frozen=True)
class ScanResult:
    """Every chart, in input order. `seconds` has "read" and "scan"."""

    charts: tuple[ChartResult, ...] = field(repr=False)
    seed: int
    seconds: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def ranked(self) -> list[ChartResult]:
        """Large and recent changes first."""
        return sorted(self.charts, key=lambda chart: chart.rank)

    @property
    def counts(self) -> dict[str, int]:
        """How many charts are in each of GROUPS."""
        found = Counter(chart.group for chart in self.charts)
        return {group: found[group] for group in GROUPS}

    @property
    def changed(self) -> bool:
        return any(change.worse is not False for chart in self.charts for change in chart.changes)

    @property
    def unjudged(self) -> str | None:
        """Why the scan cannot vouch for the data, if it cannot."""
        if unread := [chart for chart in self.charts if chart.unread]:
            return f"{count(len(unread), 'chart')} could not be read. {unread[0].name}: {unread[0].notes[-1]}"
        if all(chart.verdict == "skipped" for chart in self.charts):
            return " ".join(
                ["No chart could be judged.", *(f"{c.name}: {c.notes[-1]}" for c in self.charts[:1])]
            )
        return None

    @property
    def exit_status(self) -> int:
        """That of --fail-on-change: 1 for a change, or else 2 if something is `unjudged`, or else 0."""
        return 1 if self.changed else 2 if self.unjudged else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "charts": [chart.to_dict() for chart in self.charts],
            "seconds": dict(self.seconds),
            "seed": self.seed,
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        counts = ", ".join(f"{number:,} {group}" for group, number in self.counts.items() if number)
        first = [str(chart) for chart in self.ranked()[:10] if chart.changes or chart.review]
        return "\n".join(
            [f"{count(len(self.charts), 'chart')}: {counts}.", *first, *map(printable, self.notes)]
        )
