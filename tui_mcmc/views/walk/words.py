"""The walk's words: the story's card, the notes and the status."""

from collections.abc import Sequence

from rich.text import Text

from tui_mcmc.core.figures import printable
from tui_mcmc.views.bars import clickable
from tui_mcmc.views.card import Card
from tui_mcmc.walk.player import Player

DRIVING = (
    "You are driving. [key]enter[/] goes on, [key]b[/] replays this beat, and [key]esc[/] leaves the lesson."
)


def beat_card(title: str, words: str, index: int, beats: int) -> Card:
    heading = Text.assemble((f"{index + 1} of {beats} ", "caption"), (title, "lit"))
    dots = Text.assemble(("●" * (index + 1), "lit"), ("·" * (beats - index - 1), "faint"))
    onward = clickable(Text(" Next " if index + 1 < beats else " Drive ", "tab"), "turn_beat(1)")
    return Card(heading, Text.from_markup(words, emoji=False), dots, onward)


def try_card(words: str) -> Card:
    onward = clickable(Text(" More lessons: L ", "tab"), "lessons")
    return Card(Text("Try this", "lit"), Text.from_markup(words, emoji=False), foot=onward)


def notes_card(notes: Sequence[str]) -> Card:
    return Card(Text("Notes", "caution"), Text(printable(" ".join(notes))))


def speed(player: Player) -> Text:
    """The speed asked for, or what the machine manages if that is clearly less."""
    lagging = player.speed >= 300 and 0 < player.pace < 0.8 * player.speed
    pace = float(f"{player.pace:.1g}") if lagging else float(f"{player.speed:.2g}")
    return Text(f"{pace:,g}/s", "caption") if player.moving else Text("paused", "caution")
