"""Whether a run's footprints are enough yet, found with as little work as possible."""

import math
import time
from collections.abc import Callable

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.draws.diagnostics import RHAT_LIMIT, Diagnostics, diagnose, suspects
from tui_mcmc.draws.store import Store

# Until the worst few dials pass, the others need not be looked at.
_MOST_SUSPECTS, _SUSPECT_SHARE = 8, 1 / 4
_MARGIN = 1.1  # on the length foretold, since a check that just fails costs as much as many steps


class Judge:
    """Judges one warm-up's footprints, or what `watch` makes of them, against R-hat and a wanted ESS."""

    def __init__(
        self, kept: Store, ensemble: int, ess: float, watch: Callable[[Array], Array] | None
    ) -> None:
        self._kept, self._ensemble, self._ess, self._watch = kept, ensemble, ess, watch
        self.latest: Diagnostics | None = None
        self.seconds = 0.0  # what `latest` took to work out
        self._judged_steps, self._renew_at = 0, 0.0
        self._suspects: Rows | None = None

    @property
    def passed(self) -> bool:
        return self.latest is not None and bool(self.latest.passes(self._ess).all())

    def shortfall(self) -> tuple[float, float]:
        """How many times longer the run should be (1 when it is long enough), and the worst R-hat."""
        values = self._values()
        if self._suspects is None:
            self._suspects = suspects(
                values, min(math.ceil(_SUSPECT_SHARE * values.shape[2]), _MOST_SUSPECTS)
            )
        found = diagnose(values[:, :, self._suspects], self._ensemble)
        if whole := found.passes(self._ess).all():
            found = self.renew(values)
            if self.passed:
                return 1.0, found.worst_rhat
        if whole or not found.worst_rhat < RHAT_LIMIT:
            self._suspects = None  # the worst R-hat changes hands by chance, but a slow dial stays slow
        times = found.shortfall(self._ess).max()
        return float(np.nan_to_num(np.clip(_MARGIN * times, _MARGIN, 1e6), nan=2)), found.worst_rhat

    def renew(self, values: Array | None = None) -> Diagnostics:
        """Bring every dial's diagnostics up to date."""
        if self.latest is None or self._judged_steps < self._kept.steps:
            began = time.perf_counter()
            self.latest = diagnose(self._values() if values is None else values, self._ensemble)
            self._judged_steps, now = self._kept.steps, time.perf_counter()
            self.seconds = now - began
            self._renew_at = now + max(0.25, 6 * self.seconds)
        return self.latest

    def renew_if_due(self) -> None:
        """For a live display: often, but taking no more than a seventh of the time."""
        if time.perf_counter() > self._renew_at:
            self.renew()

    def _values(self) -> Array:
        draws = self._kept["position"]
        return draws if self._watch is None else self._watch(draws)
