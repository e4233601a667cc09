"""The Draws screen: another sampler's files, finished or growing."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from tui_mcmc.app.fit.dials import DialsPage
from tui_mcmc.app.pane import Pane
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.reading import Reading
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit.chains import chains_card, following_lines
from tui_mcmc.views.fit.plots import waiting
from tui_mcmc.views.fit.verdict import verdict_lines


class ReadingPage(DialsPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "K", "stop", "judge now", tooltip="Stop watching, and judge the draws so far. The run goes on"
        )
    ]

    fit: Reading | None

    def body(self) -> Iterable[Widget]:
        self.chains = Pane(self._chains, id="chains")
        yield self.chains
        yield from super().body()

    def status(self) -> Sequence[str]:
        return [self.fit.method, printable(self.fit.title)] if self.fit else []

    def lines(self, width: int) -> list[Text]:
        if self._over and not self.fit:
            return [Text("Stopped before the draws were read.", "refused")]
        return (
            verdict_lines(self.fit, width)
            if self.fit and self.fit.verdict
            else following_lines(self.fit, width)
        )

    def _chains(self, width: int, height: int) -> Card:
        return (
            chains_card(self.fit, width, height)
            if self.fit
            else waiting("Chains", "Nothing has been read yet.")
        )

    def rows_above(self, height: int) -> int:
        """The chains have their own tab, and come to the front while they are running."""
        fit, tab = self.fit, self.tabs()[self.tab]
        running = fit and not fit.verdict and fit.progress.stage in ("Warming up", "Walking")
        shown = fit and height >= 20 and (tab == "Chains" or (running and tab == "Overview"))
        self.chains.display = bool(shown)
        self.chains.styles.height = rows = 3 + min(len(fit.chains), height // 5) if fit and shown else 0
        return rows
