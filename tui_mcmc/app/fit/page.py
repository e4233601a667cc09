"""The Fit screen: one of our own samplers at work on a model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.api.fit import FitJob
from tui_mcmc.app.fit.dials import TABS, DialsPage
from tui_mcmc.app.page import Page
from tui_mcmc.app.pane import Pane
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.models.criticism.checks import Check
from tui_mcmc.models.fitting.stages import FitSettings, Fitting
from tui_mcmc.models.language.loading import load
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit import checks
from tui_mcmc.views.fit.plots import waiting

_CHECKS = len(TABS)  # the place of that tab


def demo(seed: int) -> Page:
    return FitPage(FitJob(Fitting(load("fleet"), FitSettings(ess=8000, seed=seed), live=True)))


class FitPage(DialsPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "checks", "checks", tooltip="The data against the model, one observation at a time")
    ]
    job: FitJob
    observation = 0  # that is on show

    def tabs(self) -> Sequence[str]:
        return (*TABS, "Checks", *["Predictions"] * (self.job.asked.predict is not None))

    def more_panes(self) -> Iterable[Widget]:
        cards = {"replicates": checks.replicates_card, "fitted": checks.fit_card}
        pictures = [Pane(partial(self._picture, name, draw), id=name) for name, draw in cards.items()]
        yield Vertical(Horizontal(*pictures, id="pictures"), Pane(self._worst, id="worst"), id="checks")
        yield Pane(self._predictions, id="predictions")

    def _picture(self, name: str, draw: Callable[[Check, int, int], Card], width: int, height: int) -> Card:
        if not (criticism := checks.criticism_of(self.fit)) or not criticism.checks:
            return waiting(name.capitalize())
        return self._drawn(draw, criticism.checks[self.observation], width, height)

    def _worst(self, width: int, height: int) -> Card:
        if not (criticism := checks.criticism_of(self.fit)):
            return waiting("Checks", "They are made once a walk has run its course.")
        return checks.worst_card(criticism, self.observation)

    def _predictions(self, width: int, height: int) -> Card:
        if not (criticism := checks.criticism_of(self.fit)) or not criticism.predictions:
            return waiting("Predictions", "They are made once a walk has run its course.")
        return checks.predictions_card(criticism.predictions, height)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        of_the_table = action in ("order", "pin", "other", "filter")
        return not (of_the_table and self.tab >= _CHECKS) and super().check_action(action, parameters)

    def action_checks(self) -> None:
        criticism = checks.criticism_of(self.fit)
        if self.tab == _CHECKS and criticism and criticism.checks:
            self.observation = (self.observation + 1) % len(criticism.checks)
        self.action_tab(_CHECKS)

    def take(self, latest: Assessment | None) -> None:
        super().take(latest)
        if (criticism := checks.criticism_of(latest)) and criticism.checks:
            self.observation = max(
                range(len(criticism.checks)), key=lambda at: bool(criticism.checks[at].misses)
            )
            self.set_class(criticism.of_prior, "-prior")
            if (criticism.of_prior or criticism.predictions) and not self.tab:
                self.action_tab(len(self.tabs()) - 1)

    def status(self) -> Sequence[str]:
        title, seed = printable(self.job.fitting.posterior.title), f"seed {self.job.fitting.settings.seed}"
        return [f"{self.fit.progress.seconds:.1f} s", title, seed] if self.fit else [title, seed]

    def trail(self) -> tuple[Array, ...]:
        return self.job.fitting.trail
