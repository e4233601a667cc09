"""The printed answers to the four questions."""

import numpy as np
from rich.console import Group
from rich.text import Text

from tui_mcmc.figures import printable
from tui_mcmc.scenarios.checked import Checked
from tui_mcmc.scenarios.exact import axis_for
from tui_mcmc.views.report import report, sentences
from tui_mcmc.views.walk.data import FAN, label, over_fan, points_plot
from tui_mcmc.views.walk.histogram import histogram_plot


def checked_report(checked: Checked, width: int) -> Group:
    scenario, footprints = checked.scenario, checked.footprints
    assert scenario.picture
    shown, gutter = scenario.shown[0], None
    values = footprints[shown.name]
    plots: list[Group] = []
    if scenario.picture.y:
        fan = {
            name: column[np.linspace(0, len(values) - 1, FAN, dtype=int)]
            for name, column in footprints.items()
        }
        plot = label(over_fan(points_plot(scenario.picture, width, 9), scenario, fan), scenario.picture)
        plots.append(Group(Text(printable(scenario.picture.caption), "faint"), plot))
        gutter = plot.gutter
    bars = histogram_plot(values, axis_for(scenario, shown, values), width, 6, gutter, shown.split)
    plots.append(Group(Text(shown.name, "faint"), bars))
    answer = sentences(scenario.conclusion(footprints))
    return report(scenario.question, *plots, answer, notes=checked.notes, method=checked.method)
