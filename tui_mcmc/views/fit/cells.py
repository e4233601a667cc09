"""One dial as a row of a table, for the report and the screen alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array, jitter
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, RHAT_LIMIT, ess_text, rhat_text
from tui_mcmc.draws.summary import Estimate, estimate, quantiles
from tui_mcmc.views.glyphs import RISING

HEADINGS = ("dial", "mean", "sd", "95% from", "to", "footprints", "ESS", "R-hat")
HEAVY = "~ is the median of a quantity whose tail is too heavy for its mean and sd to say much."
_HUGE = 1e150  # beyond this, drawing would overflow
_DRAWN, _DRAWN_LIVE = 16_384, 4096  # footprints enough for any picture, and for one that is soon redrawn


@dataclass(frozen=True, eq=False)
class DialView:
    """One name of a fit. `trail` is the latest of the warm-up, shown until there are draws."""

    fit: Assessment
    place: int
    trail: tuple[Array, ...] = ()

    @property
    def name(self) -> str:
        return printable(self.fit.names[self.place])

    @property
    def warming(self) -> bool:
        return not len(self.fit.values)

    @cached_property
    def stride(self) -> int:
        return self.fit.values[..., 0].size // (_DRAWN if self.fit.verdict else _DRAWN_LIVE) + 1

    @cached_property
    def footprints(self) -> Array:
        """(steps, walkers), thinned."""
        if self.warming and self.trail and self.place < self.fit.dials:
            return np.array([step[:, self.place] for step in self.trail])
        return np.ascontiguousarray(self.fit.values[:: self.stride, :, self.place])

    @cached_property
    def estimate(self) -> Estimate:
        if self.fit.verdict:
            return self.fit.estimates[self.fit.names[self.place]]
        return estimate([] if self.warming else self.footprints)

    @cached_property
    def axis(self) -> Axis:
        """All but the farthest footprints, so that a long tail cannot squash the rest."""
        finite = self.spread[len(self.spread) // 2 * self.warming :]
        if not finite.size:
            return Axis(0, 1)
        least, low, high, most = quantiles(np.sort(finite), [0.0005, 0.025, 0.975, 0.9995])
        room = (high - low) * 0.6 or math.inf
        ends = np.array([max(least, low - room), min(most, high + room)])
        return Axis.around(ends if np.ptp(ends) > 1e-12 * abs(most) else ends[:1], margin=0.03)

    @property
    def heavy_tailed(self) -> bool:
        return len(self.fit.sample) >= FEWEST_DRAWS and self.estimate.heavy_tailed

    def say(self, value: float) -> str:
        found = self.estimate
        return figure(value, (found.high - found.low) / 30 if self.heavy_tailed else found.sd)

    @cached_property
    @np.errstate(all="ignore")
    def spread(self) -> Array:
        """All the footprints. Whole numbers are smeared a half either way, so that their bars touch."""
        values = self.footprints[np.abs(self.footprints) < _HUGE]
        whole = (values == np.round(values)).all() and values.size and np.ptp(values) > 0
        return values + jitter(values.size) if whole else values

    def _sparkline(self, width: int) -> Text:
        """A histogram one row high, bright inside the central 95%."""
        shares, found = self.axis.histogram(self.spread, width), self.estimate
        levels = np.ceil(6 * shares / (shares.max() or 1) - 0.05).astype(int)
        first, last = np.nan_to_num(self.axis.share([found.low, found.high]) * width, nan=-1).clip(0, width)
        line = Text("".join(RISING[level] for level in levels), "warmup" if self.warming else "heat0")
        line.stylize("footprint", int(first), math.ceil(last))
        return line

    def cell(self, heading: str, width: int) -> Text:
        found, checked, place = self.estimate, self.fit.diagnostics, self.place
        if heading == "dial":
            return Text(self.name, "strong" if place < self.fit.dials else "")
        if heading == "footprints":
            return self._sparkline(width)
        if heading in ("ESS", "R-hat"):
            ess, rhat = checked.ess_bulk[place], checked.rhat[place]
            if np.isnan(rhat):
                return Text("stuck", "refused") if checked.stuck[place] else Text("–", "faint")
            if heading == "ESS":
                return Text(ess_text(ess), "muted" if ess >= self.fit.goal else "caution")
            role = "taken" if self.fit.passes[place] else "caution" if rhat < 1.1 else "refused"
            mark = {"taken": " ✓", "caution": " !", "refused": " ✗"}[role]
            return Text.assemble((rhat_text(rhat), "muted" if rhat < RHAT_LIMIT else role), (mark, role))
        if self.heavy_tailed and heading in ("mean", "sd"):
            return Text(f"~{self.say(found.median)}") if heading == "mean" else Text("heavy", "caution")
        value = {"mean": found.mean, "sd": found.sd, "95% from": found.low, "to": found.high}[heading]
        return Text(self.say(value), "faint" if self.warming else "" if heading == "mean" else "muted")
