"""The printed answers to the four questions."""

import numpy as np
from rich.console import Group
from rich.text import Text

from tui_mcmc.core.figures import printable
from tui_mcmc.scenarios.checked import Checked
from tui_mcmc.scenarios.exact import axis_for
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.views.plot.marks import Plot
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.report import report, sentences
from tui_mcmc.views.walk.data import FAN, data_plot
from tui_mcmc.views.walk.histogram import histogram_plot


def fan_plot(checked: Checked) -> Plot:
    """The data, with a fan of plausible guesses."""
    fan = {
        name: column[np.linspace(0, len(column) - 1, FAN, dtype=int)]
        for name, column in checked.footprints.items()
    }
    return data_plot(checked.scenario, fan)


def answer_plot(checked: Checked) -> Plot:
    shown = checked.scenario.shown[0]
    values = checked.footprints[shown.name]
    return histogram_plot(values, axis_for(checked.scenario, shown, values), shown.split)


def checked_report(checked: Checked, width: int) -> Group:
    scenario, footprints = checked.scenario, checked.footprints
    assert scenario.picture
    plots: list[Group] = []
    gutter = None
    if scenario.picture.y:
        canvas = draw(fan_plot(checked), width, 9)
        plots.append(Group(Text(printable(scenario.picture.caption), "faint"), canvas))
        gutter = canvas.gutter
    plots.append(Group(Text(scenario.shown[0].name, "faint"), draw(answer_plot(checked), width, 6, gutter)))
    answer = sentences(scenario.conclusion(footprints))
    charts = [scenario.series] if isinstance(scenario, Trend) else []
    return report(
        scenario.question, *plots, answer, notes=checked.notes, method=checked.method, charts=charts
    )
