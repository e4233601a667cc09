"""How the walk is going, and the answer so far."""

from itertools import accumulate
from math import inf, log10
from textwrap import wrap

import numpy as np
from rich.text import Text

from tui_mcmc.core.figures import count, figure, printable
from tui_mcmc.draws.diagnostics import RHAT_LIMIT, rhat_text
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.bars import spread
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import slider, sparkline
from tui_mcmc.views.walk.words import speed
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import METROPOLIS, Walk

STEP_SIZES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 8, 12, 20, 50, 100)
SLIDER_LABEL, SLIDER_VALUE = 10, 5  # columns either side of the slider
STICKS, CRAWLS = 0.1, 0.7  # shares of proposals taken
FEWEST = 10  # footprints worth counting
DISAGREE = 1.05  # R-hat
TRUSTED = 30  # independent guesses
LEGEND = [("●", "walker", "walker"), ("○", "proposal", "proposal"), ("×", "refused", "refused")]
LEGEND += [("⣿", "footprint", "footprints"), ("∘", "warmup", "warm-up, not counted")]


def size_at(column: int, width: int) -> float:
    """The step size under a column of the slider."""
    share = (column - SLIDER_LABEL) / max(width - SLIDER_LABEL - SLIDER_VALUE - 1, 1)
    return min(STEP_SIZES, key=lambda size: abs(_share(size) - share))


def _share(size: float) -> float:
    return log10(size / STEP_SIZES[0]) / log10(STEP_SIZES[-1] / STEP_SIZES[0])


def _slider(walk: Walk, width: int) -> Text:
    label = ("step size".ljust(SLIDER_LABEL), "muted")
    if not walk.settings.size:
        return Text.assemble(label, "tunes itself")
    size, room = walk.settings.size, max(width - SLIDER_LABEL - SLIDER_VALUE, 2)
    return Text.assemble(label, slider(_share(size), room), (f"{size:g}".rjust(SLIDER_VALUE), "strong"))


def _health(walk: Walk, brief: bool) -> Text:
    if not walk.tried:
        return Text("nothing decided yet", "faint")
    share = walk.taken / walk.tried
    taken = f"{share:.0%} taken · "
    if walk.diverged:
        return Text.assemble(taken, (count(walk.diverged, "divergence"), "caution"))
    if walk.tried < 40 or walk.settings.method != METROPOLIS:
        return Text(taken[:-3])
    if STICKS <= share <= CRAWLS:
        return Text.assemble(taken, ("healthy", "taken"))
    size, fault = ("big", "sticks") if share < STICKS else ("small", "crawls")
    return Text.assemble(
        taken, (f"too {size}: {fault}" if brief else f"steps too {size}: it {fault}", "caution")
    )


def _worth(walk: Walk, fresh: bool, brief: bool) -> list[Text]:
    judged = walk.diagnostics(fresh)
    if not judged:
        return [Text("warming up" if walk.warming else "too soon to judge", "faint")] * bool(walk.steps)
    if judged.stuck.any():
        return [Text("stuck: it has not moved", "caution")]
    worth = (f"{judged.worst_ess:,.0f}", "strong")
    lines = [
        Text.assemble(
            "worth ",
            worth,
            " independent" * (not brief),
            " guess" + "es" * (worth[0] != "1"),
            (" (ESS)", "faint"),
        )
    ]
    if walk.settings.walkers > 1:
        rhat = judged.worst_rhat
        words = ("agree", "taken") if rhat < RHAT_LIMIT else ("nearly agree", "text")
        words = words if rhat < DISAGREE else ("disagree", "caution")
        lines.append(
            Text.assemble(
                "walkers " * (rhat < RHAT_LIMIT or rhat >= DISAGREE)
                if brief
                else f"{walk.settings.walkers} walkers ",
                words,
            )
        )
        lines[-1].append(f" (R-hat {rhat:.{2 if brief else 3}f})", "faint")
    return lines


def walk_card(player: Player, width: int, height: int, legend: bool = True) -> Card:
    walk, scenario, brief = player.walk, player.walk.scenario, width < 38
    lines = [_slider(walk, width), _health(walk, brief), *_worth(walk, not player.moving, brief)]
    if walk.settings.method == "hmc" and walk.settings.size:
        length = (str(walk.settings.leapfrog_steps), "strong")
        lines.insert(1, Text.assemble(("length".ljust(SLIDER_LABEL), "muted"), length, " leapfrog steps"))
    if height >= 8:
        if walk.settings.method == METROPOLIS:
            nudges = zip(scenario.axes, walk.settings.step_size * scenario.unit, strict=True)
            said = [f"±{figure(n, n)} rows" if a.timeline else f"±{a.say(n, n)}" for a, n in nudges]
            lines.insert(1, Text(f"{'nudges':{SLIDER_LABEL}}{' and '.join(said)}", "faint"))
        lines += [Text()] * (height - len(lines) - 1 - 2 * legend)
        scores = [step.score[0] for step in walk.recent][SLIDER_LABEL - width :]
        summit = exact(scenario).summit
        climb = sparkline(scores, len(scores), min([*scores, summit - 6]), summit)
        lines.append(Text.assemble(("score".ljust(SLIDER_LABEL), "muted"), (climb, "trail.old")))
        keys = [Text.assemble((glyph, role), (f" {name}", "faint")) for glyph, role, name in LEGEND]
        lines += [Text("  ").join(keys[:3]), Text("  ").join(keys[3:])] * legend
    note = f"step {player.card_number:,}" if player.card_number > walk.steps else count(walk.steps, "step")
    return Card(Text.assemble("Walk ", speed(player)), Text("\n", no_wrap=True).join(lines), note)


def answer_card(player: Player, width: int, height: int) -> Card:
    footprints, scenario, warning = player.walk.footprints, player.walk.scenario, ""
    if len(footprints) < FEWEST:
        lines = [
            Text(scenario.question, "strong"),
            Text("The answer will be counted from the footprints.", "faint"),
        ]
    else:
        lines = _lines(scenario.answer(footprints.quantities), "text")
        lines[0].stylize("strong")
        warning, reason = _doubt(player.walk)
        lines[2:2] = [Text(reason, "caution")] * bool(reason)
    if player.revealed:
        known = _lines(scenario.answer(exact(scenario).quantities), "exact")
        truth = [Text(f"▼ Truth: {_truth(player)}", "exact")] if _truth(player) else []
        if height >= 8:
            known = [Text(), Text("Exact, the slow way", "faint"), *known[: (height - 3) // 2]]
        else:
            known = [Text("Exact: ", "exact") + known[1]]
        lines = _whole(lines, width, height - len(known) - len(truth)) + known + truth
    elif len(footprints) >= FEWEST and height > len(lines) + len(scenario.shown):
        lines += [Text(), *_every_dial(player, width)]
    unlisted = width < 38 and scenario.truth and player.stop_at == inf  # the key bar has no room for these
    more = Text.from_markup("[key]d[/] new [key]][/] more [key]w[/] walkers") if unlisted else ""
    note: Text | str = count(len(footprints), "footprint") if footprints else ""
    if warning:  # here too, where no lack of room can cut it off
        note = Text(warning, "caution")
    return Card("Answer so far", Text("\n").join(_whole(lines, width, height)), note, more)


def _doubt(walk: Walk) -> tuple[str, str]:
    """Why the answer should not be trusted yet, in a word and in a line."""
    judged = walk.diagnostics(fresh=False)
    if judged and walk.settings.walkers > 1 and judged.worst_rhat >= DISAGREE:
        return f"R-hat {rhat_text(judged.worst_rhat)}", "Walkers disagree: do not trust"
    if not (judged and judged.worst_ess >= TRUSTED):
        return "", "Too few guesses to trust yet"
    if judged.worst_rhat >= DISAGREE:
        return "unsettled", "Unsettled: do not trust it yet"
    return ("divergences", "Divergences: it may be wrong") if walk.diverged else ("", "")


def _whole(lines: list[Text], width: int, height: int) -> list[Text]:
    """The lines that fit without being cut, and always the first."""
    rows = accumulate(len(wrap(line.plain, width)) or 1 for line in lines)
    return [line for line, row in zip(lines, rows, strict=True) if row <= height] or lines[:1]


def _every_dial(player: Player, width: int) -> list[Text]:
    """A small histogram of each quantity that `x` can bring up."""
    quantities, lines = player.walk.footprints.quantities, []
    for name, axis in exact(player.walk.scenario).axes.items():
        middle = axis.say(float(np.median(quantities[name])))
        shares = axis.histogram(quantities[name], max(width - 26, 1))
        bars = sparkline(np.where(shares > shares.max() / 50, shares, np.nan), len(shares), 0)
        chosen = name == player.shown.name
        left = Text.assemble(
            (f"{name:15}", "text" if chosen else "muted"), (bars, "footprint" if chosen else "heat0")
        )
        lines.append(spread(left, Text(middle[:10]), width))
    return lines


def _lines(sentences: list[str], role: str) -> list[Text]:
    return [Text(printable(sentence), role) for sentence in sentences]


def _truth(player: Player) -> str:
    scenario, name = player.walk.scenario, player.shown.name
    if not scenario.truth or name not in scenario.truth:
        return ""
    value, axis = scenario.truth[name], exact(scenario).axes[name]
    return (
        scenario.say(np.array([value, *scenario.origin[1:]]))[0]
        if axis.timeline
        else f"{name} {axis.say(value)}"
    )
