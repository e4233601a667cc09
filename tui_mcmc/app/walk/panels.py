"""The walk's panels: which are on view, how they stack, and how often each is drawn."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from time import monotonic

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.app.pane import Pane
from tui_mcmc.views.card import Card
from tui_mcmc.views.walk.data import data_card
from tui_mcmc.views.walk.decision import decision_card
from tui_mcmc.views.walk.histogram import histogram_card
from tui_mcmc.views.walk.map import map_card
from tui_mcmc.views.walk.readouts import answer_card, walk_card
from tui_mcmc.views.walk.traces import memory_card, trace_card
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.story import Beat

PLOTS, READOUTS = ("data", "trace", "map", "histogram", "memory"), ("decision", "walk", "answer")
# Seconds between repaints while walking. The map is drawn every frame, and these one a frame, in turn.
EVERY = {
    "data": 0.12,
    "trace": 0.12,
    "histogram": 0.2,
    "walk": 0.25,
    "answer": 0.4,
    "memory": 0.5,
    "words": 0.25,
}
JUDGED_EVERY = 1.0


class Panels:
    def __init__(self, player: Callable[[], Player], words: Callable[[int, int], Card]) -> None:
        def pane(name: str, card: Callable[[Player, int, int], Card]) -> Pane:
            return Pane(lambda width, height: card(player(), width, height), id=name)

        cards = {"data": data_card, "trace": trace_card, "map": map_card, "histogram": histogram_card}
        cards |= {
            "memory": memory_card,
            "decision": decision_card,
            "walk": self._walk_card,
            "answer": answer_card,
        }
        self.panes = {name: pane(name, card) for name, card in cards.items()} | {
            "words": Pane(words, id="words")
        }
        self._due = dict.fromkeys(EVERY, 0.0)
        self._judge_at = 0.0
        self._mapped: object = None
        self._carded: object = None

    def _walk_card(self, player: Player, width: int, height: int) -> Card:
        if fresh := not player.moving or monotonic() > self._judge_at:
            self._judge_at = monotonic() + JUDGED_EVERY
        return walk_card(player, width, height, fresh)

    def widgets(self) -> Iterable[Widget]:
        plots, readouts = ([self.panes[name] for name in column] for column in (PLOTS, READOUTS))
        yield Horizontal(Vertical(*plots, id="plots"), Vertical(*readouts, id="readouts"), id="stage")
        yield self.panes["words"]

    def arrange(self, player: Player, width: int, height: int, words: int, beat: Beat | None) -> None:
        """Drop panels by priority as room runs short, and join the frames of those that stack.

        `words` is the height of the story or the notes.
        """
        scenario, narrow = player.walk.scenario, width < 72
        lit, waiting = (beat.panel, beat.waiting) if beat else (None, ())
        room = height - words
        has_data = scenario.picture is not None and not player.tracing
        shown = {
            "data": has_data and room >= (22 if narrow else 17),
            "trace": player.tracing and room >= 12,
            "map": True,
            "histogram": not player.tracing and room >= (15 if narrow else 11),
            "memory": player.tracing and room >= (22 if narrow else 17),
            "decision": not narrow and room >= 13,
            "walk": not narrow and room >= 18,
            "answer": not narrow or room >= 11,
            "words": words > 0 and height >= 10,
        }
        for name, pane in self.panes.items():
            pane.display = shown[name]
            pane.set_class(name in waiting and shown["data"], "-waiting")
            pane.reframe(lit=name == lit, lit_above=False, joins_above=False, joins_below=False)
        self.panes["words"].styles.height = words
        aligned = scenario.aligned and not player.tracing
        joined = [*pairwise(name for name in READOUTS if shown[name])]
        joined += [("data", "map")] * (aligned and shown["data"])
        joined += [("map", "histogram")] * (aligned and shown["histogram"] and not player.histogram)
        for upper, lower in joined:
            self.panes[upper].reframe(joins_below=True)
            self.panes[lower].reframe(joins_above=True, lit_above=upper == lit)

    def animate(self, player: Player) -> None:
        """Repaint what is due."""
        if self._carded != (carded := (player.card_number, player.phase)):
            self._carded = carded
            self.panes["decision"].repaint()
        if self._mapped == (mapped := (player.walk.steps, player.phase)):
            return
        self._mapped, now = mapped, monotonic()
        self.panes["map"].repaint()
        due = sorted(
            (name for name, at in self._due.items() if at <= now and self.panes[name].display),
            key=self._due.__getitem__,
        )
        for name in due[: None if player.speed < 30 else 1]:
            self._due[name] = now + EVERY[name]
            self.panes[name].repaint()
