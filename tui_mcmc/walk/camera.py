"""What part of the map is on view, and the easing from one view to the next.

A view is [[left, right], [bottom, top]], in the data's units.
"""

from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.walk.walk import Walk

EASING = 0.8  # seconds
HILL = 20  # the depth of log score that a one-dial map shows
REACH = 2  # the ring about the walker, in sds of its nudge: on two dials it holds 86% of proposals
WORTHWHILE = 0.6  # the camera closes on the answer only if that leaves less than this share of an axis
LOOSE = 2.5  # a view is kept until it is this many times larger than it need be
FEWEST_ROWS, READABLE = 8, 0.4  # of a series: the rows in any view, and the share in a wide one


class Shot(Enum):
    WHOLE = auto()
    STEP = auto()  # the walker and its proposal
    ANSWER = auto()  # where the footprints gather
    WIDE = auto()  # the same, but with enough of a series around it for the data to be read


@lru_cache(maxsize=4)
def whole_map(scenario: Scenario) -> tuple[Axis, Axis]:
    """On one dial, the height is the score."""
    if len(scenario.axes) > 1:
        return scenario.axes[0], scenario.axes[1]
    summit = exact(scenario).summit
    return scenario.axes[0], Axis(summit - HILL, summit + 1.5, "log score")


class Camera:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self._shot = scenario, Shot.WHOLE
        self._whole = np.array([[axis.low, axis.high] for axis in whole_map(scenario)])
        self._start = self._goal = self._whole
        self._eased = 1.0

    @property
    def easing(self) -> bool:
        return self._eased < 1

    @property
    def view(self) -> Array:
        """Widths change by a steady factor, which the eye takes for a steady zoom."""
        if not self.easing:
            return self._goal
        share = self._eased**2 * (3 - 2 * self._eased)
        zoom = np.diff(self._goal) / np.diff(self._start) + 1e-9
        return self._start + (self._goal - self._start) * (zoom**share - 1) / (zoom - 1)

    @property
    def axes(self) -> tuple[Axis, Axis]:
        (x, y), (across, up) = whole_map(self.scenario), self.view.tolist()
        return replace(x, low=across[0], high=across[1]), replace(y, low=up[0], high=up[1])

    def advance(self, seconds: float) -> None:
        self._eased = min(self._eased + seconds / EASING, 1)

    def cut(self) -> None:
        self._eased = 1.0

    def follow(self, other: "Camera") -> None:
        """Start from another's view, if it is of the same map."""
        if other is not self and other.scenario is self.scenario:
            self._start, self._eased = other.view, float(np.array_equal(other.view, self._goal))

    def aim(self, shot: Shot, walk: Walk, step: Step | None) -> None:
        """Hold still for as long as the view serves: a camera that follows every step is hard to watch."""
        if shot == Shot.STEP and step:
            needed, wanted = _about_the_step(walk, step)
        elif shot in (Shot.ANSWER, Shot.WIDE):
            needed, wanted = _about_the_answer(walk)
        else:
            needed = wanted = self._whole
        needed, goal = (
            self._fitted(needed, Shot.ANSWER if shot == Shot.WIDE else shot),
            self._fitted(wanted, shot),
        )
        if (np.diff(goal) > WORTHWHILE * np.diff(self._whole)).all() and shot != Shot.STEP:
            goal = self._whole
        holds = (self._goal[:, 0] <= needed[:, 0]).all() and (needed[:, 1] <= self._goal[:, 1]).all()
        serves = shot == self._shot and holds and (np.diff(self._goal) < LOOSE * np.diff(goal)).all()
        self._shot = shot
        if not serves and not np.array_equal(goal, self._goal):
            self._start, self._goal, self._eased = self.view, goal, 0.0

    def _fitted(self, view: Array, shot: Shot) -> Array:
        """No larger than the map, and inside it unless that would cut off part of a step."""
        fitted = self._whole.copy()
        for dial, axis in enumerate(self.scenario.axes):
            rows = max(FEWEST_ROWS, READABLE * (axis.high - axis.low) * (shot == Shot.WIDE))
            width = max(view[dial, 1] - view[dial, 0], rows if axis.timeline else 0)
            if 0 < width < axis.high - axis.low:
                low = view[dial].mean() - width / 2
                low = low if shot == Shot.STEP else np.clip(low, axis.low, axis.high - width)
                fitted[dial] = low, low + width
        return fitted


def _around(guesses: Array, times: Array | float = 1.0) -> Array:
    """The view that just holds some guesses, made so many `times` as large."""
    low, high = guesses.min(0), guesses.max(0)
    return ((low + high) / 2 + np.multiply.outer([-1, 1], times * (high - low) / 2)).T


def _about_the_step(walk: Walk, step: Step) -> tuple[Array, Array]:
    """The least that must be seen, and the view to take when it is not."""
    reach, here = walk.reach(step), step.here[0]
    room = 1.6 if reach is None else REACH * np.linalg.norm(reach, axis=1)
    ends = np.array([here, step.proposal[0]])
    near, ring = [*(ends - room / 5), *(ends + room / 5)], [here - room, here + room]
    wider = np.array([1.4, 1.05])[: len(here)]  # a map is wider than it is tall
    return _around(walk.scenario.guesses(np.array(near))), _around(
        walk.scenario.guesses(np.array(near + ring)), wider
    )


def _about_the_answer(walk: Walk) -> tuple[Array, Array]:
    """The true answer holds the camera steady, and footprints that lie elsewhere draw it back."""
    ends = _answer(walk.scenario)
    if len(walk.footprints):
        some = walk.footprints.some(64)
        trodden = np.sort(np.column_stack([some[axis.name] for axis in walk.scenario.axes]), axis=0)
        strays = len(trodden) // 10
        ends = np.vstack([ends, trodden[[strays, -1 - strays]]])
    return _around(ends), _around(ends, 1.3)


@lru_cache(maxsize=4)
def _answer(scenario: Scenario) -> Array:
    """Its two corners. As data grows or a prior changes the scale is kept, so that the change shows."""
    if scenario.has_priors:
        return np.array([[axis.low, axis.high] for axis in scenario.axes]).T
    ends = [np.quantile(exact(scenario).quantities[axis.name], [0.005, 0.995]) for axis in scenario.axes]
    return _around(np.array(ends).T, 1.15 * max(scenario.size, 1) ** 0.5).T
