"""The arena's printed report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from tui_mcmc.arena import words
from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.core.figures import count, printable
from tui_mcmc.views.arena import boxes, clock, ess, ratios, waiting
from tui_mcmc.views.arena.scene import ArenaScene
from tui_mcmc.views.arena.verdict import cautions, coloured
from tui_mcmc.views.bars import spread
from tui_mcmc.views.card import Card
from tui_mcmc.views.report import report


def arena_report(
    comparison: Comparison, width: int, brief: bool = False, saved: Sequence[Path] = ()
) -> Group:
    """`brief` is for the scrollback of someone who has just seen the rest on the screen."""
    parts: list[RenderableType] = []
    for problem in comparison.problems:
        if any(one.records for one in problem.samplers):
            scene = ArenaScene(problem, comparison.names)
            heading = Text.assemble(
                ("━━ ", "frame"), (problem.heading, "lit"), (f" · {printable(problem.truth)}", "muted")
            )
            parts += [heading, _verdicts(scene)]
            short = brief or not any(one.finished for one in problem.samplers)
            cards = [boxes.metric_table("rmse", scene, width)] if short else _cards(scene, width)
            parts += [_printed(card, width) for card in cards]
    parts += [Text(f"The runs are in {printable(str(path))}.", "muted") for path in saved]
    title = (
        f"Arena · {count(len(comparison.names), 'sampler')} on {count(len(comparison.problems), 'target')}"
    )
    return report(title, *parts, notes=comparison.notes, method=str(comparison.settings))


def _verdicts(scene: ArenaScene) -> Group:
    lines = []
    verdicts = [words.verdict(pairs) for pairs in scene.problem.pairs]
    for first, *rest in verdicts or [[words.alone(scene.chosen)]]:
        lines += [
            coloured(scene, first, "strong"),
            *([coloured(scene, " ".join(rest), "muted")] if rest else []),
        ]
    return Group(*lines, *cautions(scene.problem.samplers))


def _cards(scene: ArenaScene, width: int) -> Iterator[Card]:
    rows = len(scene.problem.samplers)
    for name in ("rmse", "rmse_squares", "ess_per_eval", "ess_per_second", "seconds"):
        yield boxes.metric_card(name, scene, width, 2 * rows)
        yield replace(boxes.metric_table(name, scene, width), title="")
    scenes = [replace(scene, place=place) for place in range(rows)]
    for each in scenes[1:]:
        if each.chosen.finished and scenes[0].chosen.finished:
            yield ratios.ratio_card("rmse", each, width, 5)
            yield ratios.ratio_table(each, width)
    yield ess.ess_table(scene, width)
    yield ess.dials_card(scene, width, 2 * rows)
    yield ess.dials_table(scene, width)
    yield waiting.waiting_table(scene, width)
    if any(one.clock for one in scene.problem.samplers):
        yield Card("Against the clock", Text(clock.STORY))
        yield from (clock.clock_table(each, width) for each in scenes)


def _printed(card: Card, width: int) -> RenderableType:
    if not card.title:
        return card.body
    title, note = Text.assemble(card.title, style="strong"), Text.assemble(card.note, style="faint")
    return Group(spread(title, note, width) if title.cell_len + note.cell_len < width else title, card.body)
