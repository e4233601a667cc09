"""What a plot shows: marks on axes, in the data's own values, with roles for colours.

Nothing here has a size or knows of characters. Later marks cover earlier ones, and whatever is off the axes
or not finite is left out, so the same marks on other axes are the same plot, zoomed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis

Symbol = Literal["ball", "bead", "ring", "small ring", "cross", "fault", "pointer", "diamond"]


@dataclass(frozen=True, eq=False)
class Dots:
    """A cloud. Given several roles, crowded places take later ones. `large` holds where there is room."""

    x: ArrayLike
    y: ArrayLike
    role: str | Sequence[str]
    large: bool = False


@dataclass(frozen=True, eq=False)
class Flock:
    """A cloud for each column of `x` and `y`, with a role each. A place takes that of the commonest."""

    x: Array
    y: Array
    roles: Sequence[str]


@dataclass(frozen=True, eq=False)
class Symbols:
    """A symbol at each, on a patch of `paper`. Those that are `held` stop at the plot's edge."""

    x: ArrayLike
    y: ArrayLike
    symbol: Symbol
    role: str
    paper: str | None = None
    held: bool = False


@dataclass(frozen=True, eq=False)
class Strays:
    """An arrow at the edge for each point that is above or below the plot."""

    x: Array
    y: Array
    role: str


@dataclass(frozen=True, eq=False)
class Line:
    """Broken at NaN. Each row of a 2-D `y` is a line. It lies over, among or behind the earlier marks."""

    x: ArrayLike
    y: ArrayLike
    role: str
    lies: Literal["over", "among", "behind"] = "over"


@dataclass(frozen=True, eq=False)
class Arrow:
    """A line between two (x, y), with a head at its `end`."""

    start: ArrayLike
    end: ArrayLike
    role: str


@dataclass(frozen=True, eq=False)
class Beyond:
    """If the (x, y) `place` is off the plot: an arrow at the edge, on the way to it from `origin`."""

    origin: ArrayLike
    place: ArrayLike
    role: str


@dataclass(frozen=True, eq=False)
class Post:
    """A thick upright bar at `x`, from the foot of the plot up to `y`."""

    x: float
    y: float
    role: str


@dataclass(frozen=True, eq=False)
class Words:
    """Centred on a point, or so many `lines` above it, and kept inside the plot."""

    x: float
    y: float
    text: str
    role: str
    lines: int = 0


@dataclass(frozen=True, eq=False)
class Band:
    """A background between two lines. `x` rises."""

    x: Array
    low: Array
    high: Array
    role: str = "band"


@dataclass(frozen=True, eq=False)
class Levels:
    """A level for each of x = 0, 1, 2..., as flat steps in a band of ± `spread`."""

    level: Array
    spread: Array
    role: str


@dataclass(frozen=True, eq=False)
class Rule:
    """An upright line, dotted unless `solid`."""

    x: float
    role: str
    solid: bool = False


@dataclass(frozen=True, eq=False)
class Pointer:
    """An arrowhead at the top, which points down at a value."""

    x: float
    role: str


@dataclass(frozen=True, eq=False)
class Terrain:
    """Shading, a role of `GROUND` brighter above each of the rising `contours`.

    `score` takes rows of (x, y). It is a function so that the ground is sharp at any size and zoom.
    """

    score: Callable[[Array], Array]
    contours: Array


def shade(contours: Array, scores: Array) -> Any:
    """The level of `GROUND` that each score has."""
    return np.searchsorted(contours, np.nan_to_num(scores, nan=-np.inf))


@dataclass(frozen=True, eq=False)
class Hill:
    """Ground seen from the side: `score` takes rows of (x,), and is drawn as a line, shaded underneath."""

    score: Callable[[Array], Array]
    contours: Array
    role: str


@dataclass(frozen=True, eq=False)
class Caption:
    text: str
    role: str
    corner: Literal["top left", "top right", "bottom right"]


@dataclass(frozen=True, eq=False)
class LineNames:
    """The (y, name, role) of lines that end at `x`, moved apart where they would overlap."""

    x: float
    names: Sequence[tuple[float, str, str]]


# Bars, on a plot with no y axis. The back end chooses the bins, and the tallest bar fills the plot.


@dataclass(frozen=True, eq=False)
class Histogram:
    """Bars take `role` between the two ends of `lit`, and `dim` elsewhere.

    `bracket` is the central 95%, marked under the bars. `exact` is the exact answer's points, binned
    alike and drawn as a line. `prior` is the x and the height of a line, on a scale of its own.
    With `bricks`, a few values pile up visibly, and do not fill the plot. `falling` is the x of one more,
    and the share of the way that it has dropped. Values that take turns among `owners` have their roles.
    """

    values: Array
    role: str
    dim: str = ""
    lit: tuple[float, float] | None = None
    bracket: tuple[float, float] | None = None
    exact: Array | None = None
    prior: tuple[Array, Array] | None = None
    bricks: bool = False
    falling: tuple[float, float] | None = None
    owners: Sequence[str] = ()


class Named(NamedTuple):
    name: str
    role: str


@dataclass(frozen=True, eq=False)
class Balance:
    """A histogram that no bin straddles zero in. Each side is the wins of someone named."""

    values: Array
    mean: float
    left: Named
    right: Named


@dataclass(frozen=True, eq=False)
class Chances:
    """The chance that something begins at each of x = 0, 1, 2..., bright in the (first, last) of `lit`.

    The bars nearest each (x, height) of `peaks` are scaled to reach that height, out of 1.
    """

    chances: Array
    peaks: Sequence[tuple[int, float]]
    lit: Sequence[tuple[int, int]]
    role: str
    dim: str

    def scaled(self, heights: Array, starts: Any) -> Array:
        """Bars that begin at these x, each scaled with the others that are nearest its peak."""
        places, peaks = np.array(self.peaks).T
        nearest, heights = np.searchsorted((places[1:] + places[:-1]) / 2, starts), heights.copy()
        for peak in np.unique(nearest):
            heights[nearest == peak] *= peaks[peak] / (heights[nearest == peak].max() or 1)
        return heights


# Marks in lanes, on a plot whose y is `Lanes`.


@dataclass(frozen=True, eq=False)
class Lanes:
    """An axis of names, from the top down. With `depth`, each lane holds that many stems."""

    names: Sequence[Named]
    chosen: int | None = None
    depth: int = 0


class Box(NamedTuple):
    values: Array
    role: str
    remark: str = ""
    remark_role: str = "faint"


@dataclass(frozen=True, eq=False)
class Boxes:
    """A box plot a lane, with a dot for each value. Whiskers reach the furthest within 1.5 box lengths."""

    boxes: Sequence[Box]


@dataclass(frozen=True, eq=False)
class Whiskers:
    lane: int
    low: float
    high: float
    role: str


@dataclass(frozen=True, eq=False)
class Pin:
    """A symbol in a lane. A pointer stands just above the others."""

    lane: int
    x: float
    symbol: Symbol
    role: str


@dataclass(frozen=True, eq=False)
class Stem:
    """A labelled bar from zero to `x`, at a `place` from the top of its lane."""

    lane: int
    place: int
    x: float
    label: str
    role: str


Mark = (
    Dots | Symbols | Strays | Line | Band | Levels | Rule | Pointer | Terrain | Hill
    | Flock | Arrow | Beyond | Post | Words
    | Caption | LineNames
    | Histogram | Balance | Chances
    | Boxes | Whiskers | Pin | Stem
)  # fmt: skip


class KeyEntry(NamedTuple):
    """What one kind of mark stands for."""

    look: Symbol | Literal["line", "whiskers", "band"]
    text: str
    role: str


@dataclass(frozen=True, eq=False)
class Plot:
    """`backdrop` goes under `marks`. A back end may keep its drawing, while it is given the very same marks.

    `below` is a strip under the plot, on the same x axis. `key` is its legend, the most needed first.
    """

    x: Axis
    y: Axis | Lanes | None = None
    marks: Sequence[Mark] = ()
    backdrop: tuple[Mark, ...] = ()
    below: "Plot | None" = None
    key: Sequence[KeyEntry] = ()

    def plus(self, *marks: Mark) -> "Plot":
        return replace(self, marks=(*self.marks, *marks))
