"""Several models side by side."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Group
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, figure, printable
from tui_mcmc.models.criticism.ranking import Ranking
from tui_mcmc.views.card import Card, Printed
from tui_mcmc.views.fit.checks import grid
from tui_mcmc.views.plot.marks import Lanes, Mark, Named, Pin, Plot, Rule, Whiskers
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.report import report, sentences

HEADINGS = ("model", "elpd", "difference", "its error", "effective dials", "worst k")
METHOD = "elpd is the log score of each point when it is left out, by Pareto smoothed importance sampling."
CAPTION = "elpd less the best, with two errors either way"


def ranking_cells(ranking: Ranking) -> list[list[Text]]:
    return [
        [
            Text(printable(each.name), "" if place else "strong"),
            *(Text(figure(x, 1)) for x in (each.elpd, each.difference, each.difference_se, each.loo.p)),
            Text(
                figure(each.loo.worst_k, 0.1) + " !" * bool(each.loo.warning),
                "caution" if each.loo.warning else "",
            ),
        ]
        for place, each in enumerate(ranking.comparison)
    ]


def ranking_plot(ranking: Ranking) -> Plot:
    marks: list[Mark] = [Rule(0, "muted")]
    ends, names = [0.0], []
    for lane, each in enumerate(ranking.comparison):
        role, reach = "muted" if each.clearly_worse else "footprint", 2 * each.difference_se
        ends += [each.difference - reach, each.difference + reach]
        marks += [Whiskers(lane, *ends[-2:], role)] * bool(lane)  # type: ignore[call-arg, arg-type]
        marks.append(Pin(lane, each.difference, "ball", role))
        names.append(Named(printable(each.name), role))
    return Plot(Axis.around(ends, "elpd less the best"), Lanes(names), marks)


def ranking_report(ranking: Ranking, width: int, saved: Sequence[Path] = ()) -> Group:
    lanes = len(ranking.comparison)
    picture = Printed([Card(CAPTION, draw(ranking_plot(ranking), width - 4, lanes))], width, lanes + 2)
    written = [Text(f"The comparison is in {printable(str(path))}.", "muted") for path in saved]
    parts = sentences(ranking.sentences), grid(HEADINGS, ranking_cells(ranking)), picture
    return report(
        count(len(ranking.fits), "model"),
        *parts[: 3 if lanes else 1],
        *written,
        notes=ranking.notes,
        method=METHOD,
    )
