"""The arena's words: the verdict, and the help."""

import math
from collections.abc import Iterable

from rich.console import Console, Group
from rich.text import Text

from tui_mcmc.arena import words
from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.arena.problems.problem import UNEVEN_COST
from tui_mcmc.arena.statistics.pairs import FALSE_WINS
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.figures import printable
from tui_mcmc.views.arena.clock import STORY
from tui_mcmc.views.arena.scene import ArenaScene
from tui_mcmc.views.bars import clickable, spread
from tui_mcmc.views.glyphs import meter

_GLOSSARY = {
    "run": "Several chains with their own warm-up, independent of every other run. Each dot is one.",
    "error": "How far a run's means, or its squares, are from the truth: their RMSE, in true sds.",
    "evals": "The work, counted by the target for each chain, warm-up included.",
    "wins": "The share of all pairings of one run with one baseline run. "
    "Its 95% interval counts runs, not pairings, and a winner's lies above 50%. "
    f"Of two identical samplers, one is called better at most {FALSE_WINS:.0%} of the time. "
    "A failed run loses.",
    "equal work": "Error scaled as if it fell with the root of the work. For the real thing, use --evals.",
    "ESS": "What a run is worth in independent draws. Chains claim it from their autocorrelation; it is "
    "measured as 1 / variance of the error across runs, and with bias as 1 / mean squared error.",
    "waiting": "With a core for each chain, the slowest sets the time. A wait marked ○ is likely too low.",
}


def target_bar(comparison: Comparison, chosen: int, running: bool, width: int) -> Text:
    """The targets to choose among, and how far the contest has got."""
    done, planned = comparison.done, comparison.planned
    right = Text(f"{done:,} runs " if done == planned else f" {done:,} of {planned:,} runs ", "muted")
    if done < planned:
        right = (
            meter(done / planned, width // 8, "footprint") if running else Text("stopped ·", "caution")
        ) + right
    names = []
    for place, problem in enumerate(comparison.problems):
        role = (
            "lit" if place == chosen else "muted" if any(one.records for one in problem.samplers) else "faint"
        )
        name = Text(f" {'▸' if place == chosen else ' '}{printable(problem.title)} ", role)
        names.append(clickable(name, f"target({place - chosen})"))
    if sum(name.cell_len for name in names) + right.cell_len >= width:
        names = [names[chosen], Text(f"{chosen + 1} of {len(names)}", "muted")]
    return spread(Text().join(names), right, width)


def verdict_lines(scene: ArenaScene) -> list[Text]:
    """The chosen contender against the baseline, then what is wrong with either."""
    baseline = scene.problem.samplers[0]
    first, *rest = words.verdict(scene.pairs) if scene.pairs else [words.alone(baseline)]
    sides = dict.fromkeys((scene.pairs["rmse"].contender if scene.pairs else baseline, baseline))
    return [coloured(scene, first, "strong"), *cautions(sides), *(coloured(scene, line) for line in rest)]


def cautions(samplers: Iterable[SamplerRuns]) -> list[Text]:
    found = (caution for sampler in samplers for caution in words.cautions(sampler))
    return [Text.assemble(("! ", "caution"), printable(caution)) for caution in found]


def waiting_lines(scene: ArenaScene) -> list[Text]:
    title, sure = scene.chosen.title, [wait for wait in scene.chosen.waits if not wait.thin]
    if len(sure) < 2:
        return [Text("Too few chains have been seen to say how long the slowest takes.", "muted")]
    if not sure[0].sd:
        return [
            coloured(scene, f"Every {title} chain does the same work, so none waits for another.", "strong")
        ]
    longer = words.times(math.log(sure[-1].mean / sure[0].mean))
    first = f"The slowest of {sure[-1].chains:,} {title} chains takes {longer} as long as one."
    return [coloured(scene, first, "strong"), Text("With a core for each chain, that is how long you wait.")]


def ess_lines(scene: ArenaScene) -> list[Text]:
    one, title = scene.chosen.calibration, scene.chosen.title
    if not math.isfinite(one.claimed + one.measured):
        return cautions([scene.chosen]) or [Text("It takes two runs or more to measure an ESS.", "muted")]
    claimed, measured, low, high = map(words.brief, (one.claimed, one.measured, one.low, one.high))
    first = f"A run of {title} claims an ESS of {claimed}. Its errors show {measured} ({low} to {high})."
    how = Text("The claim comes from autocorrelation; the measure, from the spread of errors across runs.")
    return [coloured(scene, first, "strong"), *(cautions([scene.chosen]) or [how])]


def clock_lines(scene: ArenaScene) -> list[Text]:
    return [Text(STORY)] if scene.problem.name == UNEVEN_COST else verdict_lines(scene)


def fitted(texts: list[Text], console: Console, width: int, height: int) -> tuple[list[Text], bool]:
    """Lines for a card, and whether they say it all. Only a caution is cut rather than left out."""
    first, *rest = texts
    if len(lines := [line for text in texts for line in text.wrap(console, width)]) <= height:
        return lines, True
    for kept in range(len(rest), -1, -1):
        lines = [
            *first.wrap(console, width),
            *(Text(" ").join(rest[:kept]).wrap(console, width) if kept else ()),
        ]
        if len(lines) <= height or (kept == 1 and rest[0].plain.startswith("!")):
            break
    return lines, kept == len(rest) and len(lines) <= height


def coloured(scene: ArenaScene, sentence: str, role: str = "") -> Text:
    text = Text(printable(sentence), role)
    for one in sorted(scene.problem.samplers, key=lambda one: len(one.title)):
        text.highlight_words([printable(one.title)], scene.hue(one))
    return text


def explanation(comparison: Comparison, scene: ArenaScene) -> Group:
    found = [coloured(scene, sentence) for sentence in (*scene.problem.sentences(), *comparison.notes)]
    method = Text(f"{printable(scene.problem.truth)} · {comparison.settings}", "muted")
    terms = [Text.assemble((term, "lit"), f"  {meaning}") for term, meaning in _GLOSSARY.items()]
    return Group(*terms, Text(), Text(scene.problem.heading, "strong"), *found, method)
