"""Questions that a page asks without leaving the screen. While one is open, it hears each key first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events

from tui_mcmc.core.figures import printable
from tui_mcmc.views.bars import Hint, clickable, hints, spread
from tui_mcmc.views.card import Card


class Prompt:
    done = False
    rows = 0  # that its card takes, if it has one
    scripted = True  # whether a tour's keys reach it

    def hear(self, event: events.Key) -> bool:
        """Says whether it had a use for the key. Any other key goes on to the page."""
        raise NotImplementedError

    def foot(self, width: int) -> Text:
        raise NotImplementedError

    def card(self, width: int, height: int) -> Card:
        return Card("", "")


@dataclass
class Consent(Prompt):
    """It comes before any file is written, since a newcomer tries letters to see what they do."""

    question: str
    act: Callable[[], object]

    def hear(self, event: events.Key) -> bool:
        self.done = True
        if event.key == "y":  # not enter, which a newcomer presses next
            self.act()
        return event.key in ("y", "n", "escape")

    def foot(self, width: int) -> Text:
        answers = hints([Hint("y", "yes"), Hint("n", "no")])
        question = Text(f" {printable(self.question)}", "caution")
        question.truncate(max(width - answers.cell_len - 1, 1), overflow="ellipsis")
        return spread(question + " " + answers, Text(), width)


@dataclass
class Menu(Prompt):
    """`entries` are names, each with a sentence. `key`, which opened it, moves on to the next.

    If `preview` puts each entry into effect as the cursor reaches it, `cancel` must undo that.
    """

    title: str
    entries: Sequence[tuple[str, str]]
    cursor: int = 0
    choose: Callable[[int], object] = lambda index: None
    key: str = ""
    preview: Callable[[int], object] = lambda index: None
    cancel: Callable[[], object] = lambda: None

    def __post_init__(self) -> None:
        self.rows = len(self.entries) + 2

    def move_to(self, index: int) -> None:
        self.cursor = index % len(self.entries)
        self.preview(self.cursor)

    def pick(self, index: int) -> None:
        if index != self.cursor:
            self.move_to(index)
        self.done = True
        self.choose(self.cursor)

    def hear(self, event: events.Key) -> bool:
        if event.key in ("down", "j", self.key, "up", "k"):
            self.move_to(self.cursor + (-1 if event.key in ("up", "k") else 1))
        elif event.key == "enter":
            self.pick(self.cursor)
        elif event.key == "escape":
            self.done = True
            self.cancel()
        else:
            self.done = True
            return False
        return True

    def foot(self, width: int) -> Text:
        return hints([Hint("up/down", "move"), Hint("enter", "choose"), Hint("esc", "cancel")])

    def card(self, width: int, height: int, lit: bool = True) -> Card:
        names, lines = max(len(name) for name, _ in self.entries), []
        for index, (name, sentence) in enumerate(self.entries):
            chosen = lit and index == self.cursor
            line = Text.assemble(
                ("▸ " if chosen else "  ", "lit"),
                (f"{name:{names}}  ", "strong" if chosen else "text"),
                (printable(sentence), "text" if chosen else "muted"),
            )
            line.truncate(width, overflow="ellipsis", pad=True)
            if chosen:
                line.stylize("selected")
            lines.append(clickable(line, f"pick({index})"))
        top = max(self.cursor - height + 1, 0)
        return Card(self.title, Text("\n", no_wrap=True).join(lines[top:]))
