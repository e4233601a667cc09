"""The Arena screen: a verdict, above every run that it rests on."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.api.compare import ArenaJob
from tui_mcmc.app.arena.tabs import COLUMNS, SAYINGS, TABS, TabView, run_cell
from tui_mcmc.app.page import Page, Report
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.rows import Rows
from tui_mcmc.app.watching import JobPage
from tui_mcmc.arena.comparison import Comparison, ProblemResult
from tui_mcmc.arena.problems.problem import UNEVEN_COST
from tui_mcmc.arena.running.contest import Contest
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.figures import printable
from tui_mcmc.views.arena.scene import ArenaScene
from tui_mcmc.views.arena.verdict import explanation, fitted, target_bar, verdict_lines
from tui_mcmc.views.card import Card

ASIDES = 3


def demo(seed: int) -> Page:
    contest = Contest((), (), ArenaSettings(seed=seed))
    return ArenaPage(ArenaJob(contest))


class ArenaPage(JobPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "target(1)", "target", key_display="←→", tooltip="Another target"),
        Binding("down", "choose(1)", "sampler", key_display="↑↓", tooltip="Another sampler"),
        Binding("x", "view(1)", "plot", tooltip="Another plot"),
        Binding("o", "order", "order", tooltip="Order the runs another way"),
        Binding("b", "baseline", "baseline", tooltip="Make the chosen sampler the baseline"),
        Binding("s", "save", "save", tooltip="Save every run, to reopen and as a table"),
        Binding("left", "target(-1)", show=False),
        Binding("up", "choose(-1)", show=False),
        Binding("X", "view(-1)", show=False),
    ]
    AUTO_FOCUS = ""
    place_name = "arena"

    def __init__(self, job: ArenaJob) -> None:
        super().__init__(job)
        self.result: Comparison = job.look()
        names = self.result.names
        self.target, self.baseline, self.chosen = 0, names[0], names[-1]
        self.turns = dict.fromkeys(TABS, 0)  # which of each tab's views is the large one
        self.listed: list[tuple[SamplerRuns, Record]] = []
        self.rows = Rows(list(COLUMNS.values()), self._cell, id="runs")
        self.verdict, self.figures = Pane(self._verdict, id="headline"), Pane(self._figures, id="figures")
        self.plots = [Pane(partial(self._plot, slot), id=f"plot{slot}") for slot in range(1 + ASIDES)]
        self._rebased, self._drawn = (
            lru_cache(16)(ProblemResult.with_baseline),
            lru_cache(64)(lambda f, *a: f(*a)),
        )

    # What is on the screen

    def body(self) -> Iterable[Widget]:
        yield Pane(self._targets, framed=False, id="targets")
        yield self.verdict
        yield Horizontal(self.plots[0], Vertical(*self.plots[1:], id="asides"), id="plots")
        yield self.figures
        yield self.rows

    def tabs(self) -> Sequence[str]:
        return list(TABS)

    def status(self) -> Sequence[str]:
        settings = self.result.settings
        return [f"a gradient is {settings.gradient_cost:g} evals", settings.budget, f"seed {settings.seed}"]

    def explain(self) -> RenderableType:
        return explanation(self.result, self.scene)

    def report(self) -> Report | None:
        from tui_mcmc.views.arena.report import arena_report

        self.job.finish()
        return partial(arena_report, self.job.result, brief=True) if self.job.result else None

    @property
    def tab_name(self) -> str:
        return self.tabs()[self.tab]

    @property
    def scene(self) -> ArenaScene:
        problem = self._rebased(self.result.problems[self.target], self.baseline)
        names = [one.name for one in problem.samplers]
        place = names.index(self.chosen) if self.chosen in names else len(names) - 1
        return ArenaScene(problem, self.result.names, place, pointer=len(names) > 1)

    def _view(self, slot: int) -> TabView:
        views = TABS[self.tab_name] or TABS["Runs"]
        return views[(self.turns[self.tab_name] + slot) % len(views)]

    def _targets(self, width: int, height: int) -> Text:
        return target_bar(self.result, self.target, not self._over, width)

    def _plot(self, slot: int, width: int, height: int) -> Card:
        return self._drawn(self._view(slot).plot, self.scene, width, height)

    def _figures(self, width: int, height: int) -> Card:
        return self._drawn(self._view(0).table, self.scene, width)

    def _lines(self, width: int, height: int) -> tuple[list[Text], bool]:
        texts = SAYINGS.get(self.tab_name, verdict_lines)(self.scene)
        if self.tab_name == "Table" and self.listed and (cause := self.listed[self.rows.cursor][1].failure):
            texts = [Text(printable(cause), "refused")]
        return fitted(texts, self.app.console, width, height)

    def _verdict(self, width: int, height: int) -> Card:
        (lines, whole), problem = self._lines(width, height), self.scene.problem
        unfinished = any(len(one.records) < self.result.settings.runs for one in problem.samplers)
        title = Text.assemble("Verdict" + " so far" * unfinished, (f" · {problem.heading}", "caption"))
        return Card(title, Group(*lines), printable(problem.truth), "" if whole else "? for the rest")

    def _cell(self, row: int, column: int, width: int) -> Text:
        sampler, record = self.listed[row]
        return run_cell(record, list(COLUMNS)[column]) if column else self.scene.label(sampler)

    def _list_runs(self) -> None:
        """In the order run; or else by a metric, the worst first."""
        self.listed = [(one, record) for one in self.scene.problem.samplers for record in one.records]
        metric = [None, *METRICS.values()][self.turns["Table"] % (len(METRICS) + 1)]
        if metric:
            sign = 1 if metric.higher_is_better else -1
            self.listed.sort(key=lambda row: (1, sign * v) if (v := metric.value(row[1])) == v else (0, 0))
        rows = self.rows
        rows.count, rows.cursor = len(self.listed), max(min(rows.cursor, len(self.listed) - 1), 0)
        rows.title, rows.empty = "Every run", "No run has finished yet."
        rows.note = f"{metric.title}, worst first" if metric else "as they were run"

    def _arrange(self) -> None:
        """Share out the height: first the verdict, then a row for each sampler, then the figures."""
        (width, height), samplers = self.app.size, len(self.scene.problem.samplers)
        views = TABS[self.tab_name]
        self.rows.display, self.query_one("#plots").display = not views, bool(views)
        self.set_focus(None if views else self.rows)
        if not views:
            self._list_runs()
        self.verdict.styles.height = headline = 5 if height >= 18 else 4 if height >= 12 else 3
        room = self.room.height - 1 - headline
        table = len(str(self._figures(max(width - 4, 1), 0).body).splitlines()) + 2
        self.figures.display = bool(views) and room >= table + min(samplers, 4) + 2
        self.figures.styles.height = table
        room -= table * self.figures.display
        asides = min(len(views) - 1, room // (max(samplers, 4) + 2)) if width >= 110 else 0
        self.query_one("#asides").display = asides > 0
        for slot, plot in enumerate(self.plots):
            plot.display = slot <= asides

    def paint(self, afresh: bool = False) -> None:
        self._arrange()
        super().paint(afresh)

    # The contest in the background

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def take(self, latest: Comparison | None) -> None:
        self.result = latest or self.result

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "save": self.result.done > 0,
            "target": len(self.result.problems) > 1,
            "choose": len(self.result.names) > 1 and self.tab_name != "Table",
            "baseline": self.scene.place > 0 and self.tab_name != "Table",
            "view": len(TABS[self.tab_name]) > 1,
            "order": self.tab_name == "Table",
        }.get(action, super().check_action(action, parameters))

    def on_rows_moved(self) -> None:
        self.verdict.repaint()

    def action_tab(self, index: int) -> None:
        """The clock has something to show on the toll road alone."""
        super().action_tab(index)
        if self.tab_name == "Clock":
            self.target = next(
                (i for i, problem in enumerate(self.result.problems) if problem.name == UNEVEN_COST),
                self.target,
            )

    def action_target(self, by: int) -> None:
        self.target = (self.target + by) % len(self.result.problems)

    def action_choose(self, by: int) -> None:
        samplers = self.scene.problem.samplers
        self.chosen = samplers[(self.scene.place + by) % len(samplers)].name

    def action_view(self, by: int) -> None:
        self.turns[self.tab_name] += by

    def action_order(self) -> None:
        self.action_view(1)

    def action_baseline(self) -> None:
        self.baseline, self.chosen = self.scene.chosen.name, self.scene.problem.samplers[0].name
