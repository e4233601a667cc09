"""The decision card: one step's arithmetic, laid out so that a reader can check it."""

from itertools import islice
from math import isfinite

from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import briefer, figure, odds
from tui_mcmc.sampling.step import Step
from tui_mcmc.views.bars import spread
from tui_mcmc.views.card import Card
from tui_mcmc.walk.player import IN_DETAIL, Phase, Player
from tui_mcmc.walk.walk import METROPOLIS

LABEL = 9  # columns
# What, beyond the two scores, goes into the chance.
_ALSO = {
    "ensemble": "with the stretch counted",
    "gibbs": "drawn by the score",
    "tempering": "with the heat counted",
    "hmc": "with momentum counted",
    "nuts": "by the path's weight",
}


def decision_card(player: Player, width: int, height: int) -> Card:
    walk, step, phase = player.walk, player.card, player.phase
    if player.hidden:
        return Card("Decision", Text("No guess yet.", "faint"))
    roomy = height >= 10
    phase = phase if player.speed <= IN_DETAIL else Phase.SETTLED

    def guess(name: str, role: str, position: Array, score: float | None) -> list[Text]:
        said = walk.scenario.say(walk.scenario.guesses(position[0]))
        figures = Text("?" if score is None else _two(score) if isfinite(score) else "none", "strong")
        room = width - LABEL - figures.cell_len - 1
        forms = [*briefer(", ".join(said)), *briefer(said[0])]
        dials = next((form for form in forms if len(form) <= room), forms[-1])
        return [spread(Text.assemble((name.ljust(LABEL), role), dials[: max(room, 0)]), figures, width)]

    lines = [spread(Text(" " * LABEL + "guess", "faint"), Text("log score", "faint"), width)] * (height >= 6)
    if not step:
        return Card("Decision", _stack([*lines, *guess("here", "walker", walk.position, walk.score[0])]))
    lines += guess("here", "walker", step.here, step.here_score[0])
    flew_off = step.diverged is not None and step.diverged[0] and not step.moved[0]
    if walk.settings.travels and not phase:
        lines.append(Text.assemble(("proposed".ljust(LABEL), "proposal"), ("on its way", "faint")))
    elif flew_off:
        lines.append(Text.assemble(("proposed".ljust(LABEL), "proposal"), ("the ball flew off", "refused")))
    else:
        lines += guess("proposed", "proposal", step.proposal, step.proposal_score[0] if phase else None)
    if phase >= Phase.SCORED and not flew_off:
        lines += _comparison(step, _ALSO.get(walk.settings.method), width, roomy)
    if phase >= Phase.ROLLED:
        lines += [Text()] * roomy + _dice(float(step.chance[0]), float(step.dice[0]), width, roomy)
    if phase == Phase.SETTLED:
        outcome = Text("✓ MOVE", "taken") if step.moved[0] else Text("✗ STAY", "refused")
        outcome.stylize("bold")
        if step.diverged is not None and step.diverged[0]:
            outcome.append(" diverged", "caution")
        lines += [Text()] * roomy + [spread(outcome, _history(player, width - outcome.cell_len - 3), width)]
    method = f" {walk.settings.title}" * (walk.settings.method != METROPOLIS)
    return Card(Text.assemble("Decision", (method, "caption")), _stack(lines), f"step {player.card_number:,}")


def _stack(lines: list[Text]) -> Text:
    return Text("\n", no_wrap=True).join(lines)


def _two(value: float, signed: bool = False) -> str:
    return figure(value, 0.1, signed=signed)


def _comparison(step: Step, also: str | None, width: int, roomy: bool) -> list[Text]:
    here, there = float(step.here_score[0]), float(step.proposal_score[0])
    if not isfinite(there):
        return [Text()] * roomy + [
            Text.assemble(("no ground".ljust(LABEL + 1), "refused"), "it is impossible")
        ]
    gain = round(there, 2) - round(here, 2)
    way = Text("uphill".ljust(LABEL), "taken") if there >= here else Text("downhill".ljust(LABEL), "refused")
    working = Text.assemble(f"e^{_two(gain)} = ", (odds(there - here), "strong"))
    words = " times as likely" if there >= here else " as likely"
    if working.cell_len + LABEL + len(words) <= width:
        working += words
    if also and not roomy:
        working = Text.assemble("chance ", (f"{step.chance[0]:.2f}", "strong"))
    if not roomy:
        return [Text.assemble(way, working)]
    lines = [spread(way + Text("by", "muted"), Text(_two(gain, signed=True), "strong"), width)]
    lines.append(Text.assemble(("ratio".ljust(LABEL), "muted"), working))
    if also:
        lines.append(
            Text.assemble(("chance".ljust(LABEL), "muted"), (f"{step.chance[0]:.2f} ", "strong"), also)
        )
    return lines


def _dice(chance: float, dice: float, width: int, roomy: bool) -> list[Text]:
    """A strip from 0 to 1 whose thick part means move, and where the dice fell on it."""
    room = max(width - LABEL - 5, 2)
    wins, at = round(chance * room), min(int(dice * room), room - 1)
    wins = max(wins, at + 1) if dice < chance else min(wins, at)
    strip = Text.assemble(("━" * wins, "taken"), ("┄" * (room - wins), "refused"))
    strip = strip[:at] + Text("◆", "strong") + strip[at + 1 :]
    lines = [Text.assemble(("dice".ljust(LABEL), "muted"), (f"{min(dice, 0.99):.2f} ", "strong"), strip)]
    if roomy:
        rule = f"under {chance:.2f} moves" if chance < 1 else "any roll moves"
        rule = "hardly any roll moves" if chance < 0.005 else rule
        lines.append(Text(" " * (LABEL + 5) + rule, "faint"))
    return lines


def _history(player: Player, room: int) -> Text:
    """The latest outcomes."""
    steps = list(islice(reversed(player.walk.recent), max(room, 0)))[::-1]
    return Text.assemble(*(("✓", "taken") if step.moved[0] else ("✗", "refused") for step in steps))
