"""--worse: which way is bad, for all the charts or for those that a pattern names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tui_mcmc.changes.results import ChartResult
from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.table import listed, quoted

_WAYS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Worse:
    """Called on a result, it says of each change whether it is for the worse."""

    rules: tuple[tuple[str, int], ...] = ()  # a pattern and its way; the last that fits a chart holds
    otherwise: int | None = None

    @classmethod
    def of(cls, given: str | Sequence[str] | None) -> "Worse":
        rules, usual = [], set()
        for text in [given] if isinstance(given, str) else given or ():
            pattern, equals, word = (part.strip() for part in text.rpartition("="))
            if word.lower() not in _WAYS or (equals and not pattern):
                raise InputError(
                    f"--worse: {quoted(text)} names no way. Give up, down, or the like of '*rate*=down'."
                )
            if pattern:
                rules.append((pattern, _WAYS[word.lower()]))
            else:
                usual.add(_WAYS[word.lower()])
        if len(usual) > 1:
            raise InputError("--worse is both up and down. Give one a pattern, such as '*rate*=down'.")
        return cls(tuple(rules), next(iter(usual), None))

    def check(self, names: Sequence[str]) -> None:
        """A mistyped pattern would leave its charts to be judged the wrong way round."""
        for pattern, _ in self.rules:
            if not any(_fits(name, pattern) for name in names):
                raise InputError(
                    f"--worse: {quoted(pattern)} fits no chart. A * stands for any text, and the charts are "
                    f"{listed(names, 6)}."
                )

    def __call__(self, chart: ChartResult) -> ChartResult:
        if not chart.changes:
            return chart
        fitting = (way for pattern, way in reversed(self.rules) if _fits(chart.name, pattern))
        if (bad := next(fitting, self.otherwise)) is None:
            return chart
        return replace(chart, changes=tuple(replace(c, worse=c.way == bad) for c in chart.changes))


def _fits(name: str, pattern: str) -> bool:
    """The whole name, or one part of a name like web / cpu. Brackets are only text."""
    name, pattern = name.casefold(), pattern.casefold().replace("[", "[[]")
    return any(fnmatchcase(part, pattern) for part in (name, *name.split(" / ")))
