"""Which of the walk's panels are on view, and how they stack."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.views.walk.data import data_card
from tui_mcmc.views.walk.decision import decision_card
from tui_mcmc.views.walk.histogram import histogram_card
from tui_mcmc.views.walk.map import map_card
from tui_mcmc.views.walk.readouts import answer_card, walk_card
from tui_mcmc.views.walk.side import energy_card, hill_card
from tui_mcmc.views.walk.traces import memory_card, trace_card
from tui_mcmc.walk.player import IN_DETAIL, Player

NARROW, WIDE, TALL = 72, 110, 27  # columns, columns and rows
# name: (its card, its share of a stack, seconds between drawings at speed). Those that name a step have none.
CARDS: dict[str, tuple[Callable[[Player, int, int], Card], float, float]] = {
    "data": (data_card, 6, 0.2),
    "trace": (trace_card, 6, 0.2),
    "map": (map_card, 8, 0),
    "histogram": (histogram_card, 6, 0.2),
    "memory": (memory_card, 6, 0.5),
    "hill": (hill_card, 6, 0),
    "energy": (energy_card, 6, 0),
    "decision": (decision_card, 6, 0),
    "walk": (walk_card, 6, 0),
    "answer": (answer_card, 6, 0.3),
}


class Showing(NamedTuple):
    """Panels by name: a column of plots, and one at the side. Those that are `spare` need a tall screen."""

    plots: tuple[str, ...]
    side: tuple[str, ...] = ()
    spare: tuple[str, ...] = ()


def walk_layout(player: Player, width: int, height: int, showing: Showing | None = None) -> Layout:
    plots, side, spare = showing or _everything(player, width, height)
    if height < TALL or width < NARROW:
        plots, side = (tuple(name for name in names if name not in spare) for names in (plots, side))
    roomy = width >= WIDE and height >= TALL
    rows = {"decision": 12 if roomy else 6, "walk": 10 if roomy and height >= 34 else 5}
    aligned = player.walk.scenario.aligned

    def panel(name: str, above: str) -> Panel:
        card, share, every = CARDS[name]
        joined = name in side and above in rows
        joined |= aligned and (above, name) == ("data", "map")
        joined |= aligned and (above, name) == ("map", "histogram") and not player.histogram
        cells = 4 if name == "answer" and width < NARROW else rows.get(name, 0)
        cells += name in rows and name == side[-1]  # the last has a foot of its own
        if name == "map" and "histogram" in plots and not player.histogram:
            card = partial(map_card, dropping=True)
        if not showing and name in ("map", "walk"):  # in free play no words name the marks, so the map does
            card = partial(card, **{"keyed": True} if name == "map" else {"legend": False})
        # Plots on one axis keep together while the camera moves, and while a footprint falls between them.
        together = player.camera.easing or (player.slow and name == "histogram")
        return Panel(name, partial(card, player), share, cells, 0 if together else every, joined)

    def stack(names: tuple[str, ...], cells: int = 0) -> Stack:
        return Stack(
            [panel(name, above) for above, name in zip(("", *names), names, strict=False)], cells=cells
        )

    if width < NARROW or not side:
        return stack(plots + side[:1])
    return Row([stack(plots), stack(side, 46 if width >= WIDE else 35)])


def _everything(player: Player, width: int, height: int) -> Showing:
    """Free play. Panels drop out by priority as room runs short."""
    narrow, tracing = width < NARROW, player.tracing
    plots = {
        "data": player.walk.scenario.picture is not None and not tracing and height >= (20 if narrow else 15),
        "trace": tracing and height >= 10,
        "map": True,
        "histogram": not tracing and height >= (13 if narrow else 9),
        "memory": tracing and height >= (20 if narrow else 15),
    }
    rolls, close = player.walk.settings.rolls, player.speed <= IN_DETAIL and not narrow and height >= 17
    side = {
        "hill": close and not rolls,
        "energy": close and rolls,
        "decision": not narrow and height >= 11,
        "walk": not narrow and height >= 16,
        "answer": not close and (not narrow or height >= 9),
    }
    return Showing(*(tuple(name for name, shown in names.items() if shown) for names in (plots, side)))
