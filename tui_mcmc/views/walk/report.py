"""The checked answers to the four questions: as plots, and as printed."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.core.figures import printable
from tui_mcmc.core.series import Series
from tui_mcmc.scenarios.checked import Checked
from tui_mcmc.scenarios.exact import axis_for
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.views.plot.marks import Lanes, Plot
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.report import report, sentences
from tui_mcmc.views.walk.data import data_plot
from tui_mcmc.views.walk.histogram import histogram_plot


def fan_plot(checked: Checked) -> Plot:
    """The data, with the plausible guesses."""
    return data_plot(checked.scenario, checked.footprints)


def answer_plot(checked: Checked) -> Plot:
    shown = checked.scenario.shown[0]
    values = checked.footprints[shown.name]
    axis = axis_for(checked.scenario, shown, values)
    return histogram_plot(values, axis, shown.split, above=checked.scenario.chance_above)


def checked_plots(checked: Checked) -> dict[str, Plot]:
    """The data and the answer, each under its title."""
    scenario = checked.scenario
    assert scenario.picture
    return {f"Data: {scenario.picture.caption}": fan_plot(checked), scenario.subject: answer_plot(checked)}


def charts_behind(checked: Checked) -> list[Series]:
    return [checked.scenario.series] if isinstance(checked.scenario, Trend) else []


def checked_report(checked: Checked, width: int) -> Group:
    (caption, data), (subject, answer) = checked_plots(checked).items()
    above = draw(data, width, 1 + len(data.y.names) if isinstance(data.y, Lanes) else 11)
    below = draw(answer, width, 6, None if isinstance(data.y, Lanes) else above.gutter)
    parts: list[RenderableType] = [
        Group(Text(printable(caption), "faint"), above),
        Group(Text(printable(subject), "faint"), below),
        sentences(checked.sentences),
        *([_table(*checked.table)] if checked.table else []),
    ]
    charts = charts_behind(checked)
    return report(
        checked.scenario.question, *parts, notes=checked.notes, method=checked.method, charts=charts
    )


def _table(heading: list[str], *rows: list[str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="faint")
    for place, name in enumerate(heading):
        table.add_column(name, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table
