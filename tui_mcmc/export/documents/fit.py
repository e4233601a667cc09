"""A fit, or anyone's draws."""

from dataclasses import replace

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS
from tui_mcmc.export.document import Document, Figure, Panel, Part, Section, Table
from tui_mcmc.views.fit.cells import HEADINGS, HEAVY, Dial
from tui_mcmc.views.fit.mixing import energy_plot, rank_plot
from tui_mcmc.views.fit.plots import dial_plot, pair_plot, traces_plot

SHOWN, LISTED, IN_CORNER, TRACED = 30, 1000, 5, 4  # names
_SPARK = 20  # characters
_DUSTING = 120, 14  # columns and rows of detail in a trace


def document(fit: Assessment) -> Document:
    verdict, conclusion = fit.verdict or ["It has not finished."], (fit.conclusion or "").splitlines()
    return Document(
        f"{fit.title} · {count(fit.dials, 'dial')}",
        [*conclusion, *verdict] if fit.converged else [*verdict, *conclusion],
        _sections(fit) if len(fit.sample) else [],
        fit.notes,
        [fit.account],
        doubtful=not fit.converged,
    )


def _sections(fit: Assessment) -> list[Section]:
    places = list(dict.fromkeys([*fit.digest(SHOWN), *range(min(len(fit.names), LISTED))]))
    dials = [Dial(fit, place) for place in places]
    rows = [[dial.cell(heading, _SPARK) for heading in HEADINGS] for dial in dials]
    table = Table(HEADINGS, rows, ["footprints"], len(fit.digest(SHOWN)), len(fit.names) - len(rows))
    answer: list[Part] = [table, *[HEAVY] * any(dial.heavy_tailed for dial in dials[: table.shown])]
    sections = [Section("", [*answer, _corner(_leading(fit, IN_CORNER))])]
    if len(fit.sample) >= FEWEST_DRAWS:
        sections.append(Section("How the walkers mixed", _mixing(fit)))
    return sections


def _leading(fit: Assessment, most: int) -> list[Dial]:
    """Lone dials first, since in a hierarchy they are the ones that people ask about."""
    places = sorted(range(fit.dials), key=lambda place: "[" in fit.names[place])
    return [Dial(fit, place) for place in sorted(places[:most])]


def _named(dial: Dial) -> Axis:
    return replace(dial.axis, name=dial.name)


def _corner(dials: list[Dial]) -> Figure:
    rows = []
    for place, up in enumerate(dials):
        pairs = [Panel("", replace(pair_plot(d, up), x=_named(d), y=_named(up))) for d in dials[:place]]
        found = up.estimate
        note = f"{up.say(found.median)}\n({up.say(found.low)} to {up.say(found.high)})"
        rows.append([*pairs, Panel("", replace(dial_plot(up), x=_named(up), key=()), note)])
    caption = "Each dial's median and 95% interval, and each pair's contours, which hold 50%, 80% and 95%."
    return Figure(
        "corner", rows, caption + " A cross is a divergence." * bool(dials[0].fit.divergences), True
    )


def _mixing(fit: Assessment) -> list[Part]:
    worst = [Dial(fit, int(place)) for place in fit.worst_first[:TRACED]]
    rows = [[Panel(fit.standing(dial.place), traces_plot(dial, *_DUSTING))] for dial in worst]
    caption = "The names that mixed least well."
    if fit.sample.walkers > 1:
        rows = [[*row, Panel("Ranks", rank_plot(dial))] for row, dial in zip(rows, worst, strict=True)]
        caption += " Walkers that agree keep their ranks inside the band."
    parts: list[Part] = [Figure("traces", rows, caption)]
    if "energy" in fit.sample.stats:
        caption = "If the line is far narrower than the bars, the tails are seldom reached."
        parts.append(Figure("energy", [[Panel("Energy", energy_plot(fit))]], caption))
    return parts
