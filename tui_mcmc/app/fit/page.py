"""The Fit screen: one of our own samplers at work on a model."""

from collections.abc import Sequence

from tui_mcmc.api.fit import FitJob
from tui_mcmc.app.fit.dials import DialsPage
from tui_mcmc.app.page import Page
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable
from tui_mcmc.models.fitting.stages import Fitting, Settings
from tui_mcmc.models.language.loading import load


def demo(seed: int) -> Page:
    return FitPage(FitJob(Fitting(load("fleet"), Settings(ess=8000, seed=seed), live=True)))


class FitPage(DialsPage):
    job: FitJob

    def status(self) -> Sequence[str]:
        title, seed = printable(self.job.fitting.posterior.title), f"seed {self.job.fitting.settings.seed}"
        return [f"{self.fit.progress.seconds:.1f} s", title, seed] if self.fit else [title, seed]

    def trail(self) -> tuple[Array, ...]:
        return self.job.fitting.trail
