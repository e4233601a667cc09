"""Typing a formula. A Textual Input would get the focus too late for a quick typist."""

from collections.abc import Callable
from textwrap import shorten

import numpy as np
from rich.text import Text
from textual import events

from tui_mcmc.app.prompts import Prompt
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.formula.arithmetic import LONGEST, OF_ONE, OF_SEVERAL, Slip, read_formula
from tui_mcmc.scenarios.formula.ground import Formula
from tui_mcmc.views.bars import Hint, hints
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Panel
from tui_mcmc.views.plot.marks import Plot, Terrain
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS

EXAMPLES = (
    "-(x^2 + y^2) / 2",
    "-(x^2 + y^2) / 8 + 2 cos(2x) + 2 cos(2y)",
    "-(y - sin(2x))^2 / 0.1 - x^2 / 8",
    "-(x^2 + (1.2y - sqrt(abs(x)))^2 - 1)^2 * 12",
    "-(x*y)^2 - (x^2 + y^2) / 10",
)
LABEL = "log score = "
ARITHMETIC = f"+ - * / ^ ( )  {' '.join(name for name in (*OF_ONE, *OF_SEVERAL) if name != 'ln')}"
BARE = Axis(-6, 6, "x"), Axis(-4, 4, "y")  # the map of a ground that has no mass to fit it to


class Editor(Prompt):
    """`show` is given each ground that can be walked. What is first offered goes as soon as one types."""

    rows = 4

    def __init__(
        self, text: str | None, show: Callable[[Formula], object], cancel: Callable[[], object]
    ) -> None:
        self.text, self._offered, self._example = text or EXAMPLES[0], not text, 0
        self._show, self._cancel, self.cursor = show, cancel, len(self.text)
        self._read: str | None = None
        self._trouble: InputError | None = None
        self.massless: Panel | None = None  # the ground, if it can be drawn but not walked

    def catch_up(self) -> bool:
        """Called once a frame, so that keys which come in a burst cost one look. Says whether it had to."""
        if self._read == self.text:
            return False
        self._read = self.text
        try:
            ground = Formula(self.text)
        except Slip as slip:
            self._trouble = slip
        except InputError as error:
            self._trouble, self.massless = error, _bare_map(read_formula(self.text))
        else:
            self._trouble = self.massless = None
            self._show(ground)
        return True

    def insert(self, text: str) -> None:
        """One character too many is kept, to be pointed out."""
        before, after = ("", "") if self._offered else (self.text[: self.cursor], self.text[self.cursor :])
        text = "".join(c if c.isprintable() else "?" for c in text[: LONGEST + 1 - len(before + after)])
        self.text, self.cursor, self._offered = before + text + after, len(before + text), False

    def hear(self, event: events.Key) -> bool:
        text, at = self.text, self.cursor
        moves = {
            "left": at - 1,
            "right": at + 1,
            "home": 0,
            "ctrl+a": 0,
            "end": len(text),
            "ctrl+e": len(text),
        }
        if event.is_printable and event.character:
            self.insert(event.character)
        elif event.key in moves:
            self.cursor = min(max(moves[event.key], 0), len(text))
        elif event.key == "backspace":
            self.text, self.cursor = text[: max(at - 1, 0)] + text[at:], max(at - 1, 0)
        elif event.key == "delete":
            self.text = text[:at] + text[at + 1 :]
        elif event.key == "ctrl+u":
            self.text, self.cursor = "", 0
        elif event.key in ("tab", "down", "up"):
            self._example = (self._example + (-1 if event.key == "up" else 1)) % len(EXAMPLES)
            self.text = EXAMPLES[self._example]
            self.cursor = len(self.text)
        elif event.key == "enter":
            self.catch_up()
            self.done = not self._trouble
        elif event.key == "escape":
            self.done = True
            self._cancel()
        self._offered = event.key in ("tab", "down", "up")
        return True

    def foot(self, width: int) -> Text:
        keys = [Hint("tab", "an example"), Hint("ctrl+u", "clear"), Hint("esc", "cancel")]
        return hints(keys if self._trouble else [Hint("enter", "keep it"), *keys], width)

    def card(self, width: int, height: int) -> Card:
        line, trouble = Text(self.text + " ", "strong"), self._trouble if self._read == self.text else None
        said = Text(shorten(ARITHMETIC, max(width, 5), placeholder=" …"), "faint")
        if self._offered:
            line.stylize("selected", 0, len(self.text))
        if isinstance(trouble, Slip):
            unfinished = trouble.start >= len(self.text)
            line.stylize("refused", trouble.start, trouble.stop)
            line.stylize("underline", trouble.start, trouble.stop)
            said = Text(str(trouble), "muted" if unfinished else "refused")
        elif trouble:
            said = Text(str(trouble), "caution")
        line.stylize("tab", self.cursor, self.cursor + 1)
        scrolled = max(self.cursor + 1 - max(width - len(LABEL), 1), 0)
        lines = [Text.assemble((LABEL, "muted"), line[scrolled:]), said]
        return Card("Your own ground", Text("\n", no_wrap=True, overflow="crop").join(lines), "in x and y")


def _bare_map(surface: Callable[[Array, Array], Array]) -> Panel:
    x, y = (axis.at(np.linspace(0, 1, 60)) for axis in BARE)
    scores = surface(x[:, None], y)
    top = np.max(scores, where=np.isfinite(scores), initial=-1e300)
    ground = (Terrain(lambda guesses: surface(*guesses.T), top - DEPTHS),)
    title, note = (
        Text.assemble("Map", (" x across, y up", "caption")),
        Text("no walker can cover it", "caution"),
    )
    return Panel("map", lambda w, h: Card(title, draw(Plot(*BARE, backdrop=ground), w, h), note))
