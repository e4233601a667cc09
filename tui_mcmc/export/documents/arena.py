"""A comparison of samplers, a target at a time."""

from collections.abc import Iterator
from dataclasses import replace

from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.words import brief
from tui_mcmc.core.figures import count
from tui_mcmc.export.document import Cell, Document, Figure, Part, Section, Subplot, TextTable
from tui_mcmc.views.arena.boxes import better, metric_plot
from tui_mcmc.views.arena.ratios import ratio_plot
from tui_mcmc.views.arena.scene import ArenaScene, give_or_take, win_cells
from tui_mcmc.views.plot.marks import Plot

_BOXED = "rmse", "rmse_squares", "ess_per_eval", "ess_per_second"


def document(comparison: Comparison) -> Document:
    scenes = [ArenaScene(problem, comparison.names) for problem in comparison.problems]
    begun = [scene for scene in scenes if any(one.finished for one in scene.problem.samplers)]
    sections = [Section(scene.problem.heading, list(_parts(scene, len(begun) > 1))) for scene in begun]
    runs = f"{count(len(comparison.names), 'sampler')} on {count(len(scenes), 'target')}"
    failures = [line for scene in scenes if scene not in begun for line in scene.problem.sentences()]
    sentences = [f"{runs}, in {count(comparison.done, 'run')}.", *failures]
    return Document("Arena", sentences, sections, comparison.notes, [str(comparison.settings)])


def _parts(scene: ArenaScene, one_of_many: bool) -> Iterator[Part]:
    problem = scene.problem
    prefix = f"{problem.name}-" * one_of_many
    yield from problem.sentences()
    yield _table(scene)
    boxes = [
        Subplot(METRICS[name].title, _unnamed(metric_plot(name, scene)), better(name)) for name in _BOXED
    ]
    caption = f"A dot is a run; the dotted line, the baseline's median. Errors are in sds; {problem.truth}."
    yield Figure(f"{prefix}boxes", [[panel] for panel in boxes], caption)
    ratios = [
        [Subplot(f"{pair.contender.title} ÷ {pair.baseline.title}", plot)]
        for pair in (pairs["rmse"] for pairs in problem.pairs)
        if (plot := ratio_plot(pair, scene))
    ]
    if ratios:
        caption = "Every pairing of one run with one of the baseline's. The triangle is their mean."
        yield Figure(f"{prefix}ratios", ratios, caption)


def _unnamed(plot: Plot) -> Plot:
    """Its title says what its axis would."""
    return replace(plot, x=replace(plot.x, name=""))


def _table(scene: ArenaScene) -> TextTable:
    rows: list[list[Cell]] = []
    for one, pairs in zip(scene.problem.samplers, [None, *scene.problem.pairs], strict=True):
        wins, _, verdict = win_cells(pairs["rmse"] if pairs else None)
        error, evals = give_or_take(one.spreads["rmse"]), brief(one.spreads["evals"].mean)
        rows.append([scene.label(one), f"{len(one.records):,}", error, evals, wins, verdict])
    return TextTable(["sampler", "runs", "error ± se", "evals", "wins (95%)", "verdict"], rows, ["verdict"])
