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
# Seconds between repaints while walking. The map is drawn every frame, and these one group a frame, in turn.
COUNTS = ("walk", "answer", "words")  # together, so that their numbers agree
EVERY = {("data", "trace"): 0.12, ("histogram",): 0.2, COUNTS: 0.3, ("memory",): 0.5}
CARDS = {
    "data": data_card,
    "trace": trace_card,
    "map": map_card,
    "histogram": histogram_card,
    "memory": memory_card,
    "decision": decision_card,
    "answer": answer_card,
}
JUDGED_EVERY = 1.0


class Panels:
    def __init__(self, player: Callable[[], Player], words: Callable[[int, int], Card]) -> None:
        def pane(name: str, card: Callable[[Player, int, int], Card]) -> Pane:
            return Pane(lambda width, height: card(player(), width, height), id=name)

        self.panes = {name: pane(name, card) for name, card in (CARDS | {"walk": self._walk_card}).items()}
        self.panes["words"] = Pane(words, id="words")
        self._plots = Vertical(*(self.panes[name] for name in PLOTS), id="plots")
        self._readouts = Vertical(*(self.panes[name] for name in READOUTS), id="readouts")
        self._due = dict.fromkeys(EVERY, 0.0)
        self._judge_at = 0.0
        self._mapped: object = None
        self._carded: object = None

    def _walk_card(self, player: Player, width: int, height: int) -> Card:
        if fresh := not player.moving or monotonic() > self._judge_at:
            self._judge_at = monotonic() + JUDGED_EVERY
        return walk_card(player, width, height, fresh)

    def widgets(self) -> Iterable[Widget]:
        yield Horizontal(self._plots, self._readouts, id="stage")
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
        if lit and not shown[lit] and not player.tracing:  # the story's subject takes another panel's place
            rivals = PLOTS if lit in PLOTS or (narrow and room < 16) else ()
            shown |= dict.fromkeys([*rivals, *READOUTS * (lit in READOUTS)], False) | {lit: True}
        self._plots.display = any(shown[name] for name in PLOTS)
        for name, pane in self.panes.items():
            pane.display = shown[name]
            pane.set_class(name in waiting and shown["data"], "-waiting")
            pane.reframe(lit=name == lit, lit_above=False, joins_above=False, joins_below=False)
        for name, least in (("decision", 27), ("walk", 34)):
            self.panes[name].set_class(width >= 110 and room >= least, "-roomy")
        self._readouts.set_class(not shown["answer"], "-alone")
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
            self._due[COUNTS] = 0.0
            self.panes["decision"].repaint()
        if self._mapped == (mapped := (player.walk.steps, player.phase)):
            return
        self._mapped, now = mapped, monotonic()
        self.panes["map"].repaint()
        due = sorted((group for group, at in self._due.items() if at <= now), key=self._due.__getitem__)
        for group in EVERY if player.speed < 10 else due[:1]:
            self._due[group] = now + EVERY[group]
            for name in group:
                self.panes[name].repaint()
