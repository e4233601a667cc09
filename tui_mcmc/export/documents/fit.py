"""A fit, or anyone's draws."""

from dataclasses import replace

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS
from tui_mcmc.export.document import Document, Figure, Part, Section, Subplot, TextTable
from tui_mcmc.models.criticism.criticism import Criticism
from tui_mcmc.models.criticism.predicting import Prediction
from tui_mcmc.views.fit.cells import HEADINGS, HEAVY, DialView
from tui_mcmc.views.fit.checks import (
    PREDICTED,
    WORST,
    criticism_of,
    fit_plot,
    predicted_cells,
    replicates_plot,
    standing,
    worst_cells,
)
from tui_mcmc.views.fit.mixing import energy_plot, rank_plot
from tui_mcmc.views.fit.plots import dial_plot, pair_plot, traces_plot

SHOWN, LISTED, IN_CORNER, TRACED, WITH_PRIOR, CHECKED = 30, 1000, 5, 4, 9, 4  # names
_SPARK = 20  # characters
_DUSTING = 120, 14  # columns and rows of detail in a trace


def document(fit: Assessment) -> Document:
    verdict, conclusion = fit.verdict or ["It has not finished."], (fit.conclusion or "").splitlines()
    criticism = criticism_of(fit)
    if not fit.converged:
        sentences = [*verdict, *conclusion, *fit.findings]
    elif criticism and criticism.of_prior:
        sentences = [*fit.findings, *verdict]
    else:
        sentences = [*conclusion, *verdict, *fit.findings]
    return Document(
        f"{fit.title} · {count(fit.dials, 'dial')}",
        sentences,
        _sections(fit) if len(fit.sample) else [],
        fit.notes,
        [fit.account],
        doubtful=not fit.converged,
    )


def dials_table(fit: Assessment) -> TextTable:
    shown = fit.digest(SHOWN)
    places = list(dict.fromkeys([*shown, *range(min(len(fit.names), LISTED))]))
    dials = [DialView(fit, place) for place in places]
    rows = [[dial.cell(heading, _SPARK) for heading in HEADINGS] for dial in dials]
    return TextTable(HEADINGS, rows, ["footprints"], len(shown), len(fit.names) - len(rows))


def _sections(fit: Assessment) -> list[Section]:
    heavy = any(DialView(fit, place).heavy_tailed for place in fit.digest(SHOWN))
    criticism = criticism_of(fit)
    answer: list[Part] = [dials_table(fit), *[HEAVY] * heavy, _corner(_leading(fit, IN_CORNER))]
    sections = [Section("", answer)]
    if criticism:
        sections += _criticised(fit, criticism)
    if len(fit.sample) >= FEWEST_DRAWS and not (criticism and criticism.of_prior and fit.converged):
        sections.append(Section("How the walkers mixed", _mixing(fit)))
    return sections


def _criticised(fit: Assessment, criticism: Criticism) -> list[Section]:
    sections = [
        Section(f"Predictions of {printable(each.name)}", [_predicted(each)])
        for each in criticism.predictions
    ]
    title = "What the priors predict" if criticism.of_prior else "Is the model any good?"
    sections.append(Section(title, check_parts(criticism)))
    if dials := [dial for dial in _leading(fit, fit.dials) if dial.place in criticism.prior_curves]:
        dials = sorted(dials, key=lambda dial: "[" in dial.name)[:WITH_PRIOR]
        panels = [Subplot(dial.name, replace(dial_plot(dial), key=())) for dial in dials]
        across = 2 if len(panels) == 4 else 3
        rows = [panels[first : first + across] for first in range(0, len(panels), across)]
        caption = (
            "The dashed line is the shape of the prior. Bars that follow it learnt little from the data."
        )
        sections.append(Section("Priors and answers", [Figure("priors", rows, caption)]))
    return sections


def _predicted(prediction: Prediction) -> TextTable:
    rows = predicted_cells(prediction, LISTED)
    return TextTable(PREDICTED, rows, unlisted=len(prediction.estimates) - len(rows))


def check_parts(criticism: Criticism | None) -> list[Part]:
    if not criticism:
        return []
    checks = sorted(criticism.checks, key=lambda check: not check.misses)[:CHECKED]
    told = [*filter(None, [standing(criticism)]), *criticism.missed]
    rows = [
        [
            Subplot("Data and replicates", replicates_plot(check)),
            Subplot("The fit over the data", fit_plot(check)),
        ]
        for check in checks
    ]
    caption = "A replicate is the data made up afresh by the model. The real data should look like one more."
    worst = [row for check in checks for row in worst_cells(check)]
    return [*told, *[Figure("checks", rows, caption)] * bool(rows), *[TextTable(WORST, worst)] * bool(worst)]


def _leading(fit: Assessment, most: int) -> list[DialView]:
    """Lone dials first, since in a hierarchy they are the ones that people ask about."""
    places = sorted(range(fit.dials), key=lambda place: "[" in fit.names[place])
    return [DialView(fit, place) for place in sorted(places[:most])]


def _named(dial: DialView) -> Axis:
    return replace(dial.axis, name=dial.name)


def _corner(dials: list[DialView]) -> Figure:
    rows = []
    for place, up in enumerate(dials):
        pairs = [Subplot("", replace(pair_plot(d, up), x=_named(d), y=_named(up))) for d in dials[:place]]
        found = up.estimate
        note = f"{up.say(found.median)}\n({up.say(found.low)} to {up.say(found.high)})"
        rows.append(
            [*pairs, Subplot("", replace(dial_plot(up, with_prior=False), x=_named(up), key=()), note)]
        )
    caption = "Each dial's median and 95% interval, and each pair's contours, which hold 50%, 80% and 95%."
    return Figure(
        "corner", rows, caption + " A cross is a divergence." * bool(dials[0].fit.divergences), True
    )


def _mixing(fit: Assessment) -> list[Part]:
    worst = [DialView(fit, int(place)) for place in fit.worst_first[:TRACED]]
    rows = [[Subplot(fit.standing(dial.place), traces_plot(dial, *_DUSTING))] for dial in worst]
    caption = "The names that mixed least well."
    if fit.sample.walkers > 1:
        rows = [[*row, Subplot("Ranks", rank_plot(dial))] for row, dial in zip(rows, worst, strict=True)]
        caption += " Walkers that agree keep their ranks inside the band."
    parts: list[Part] = [Figure("traces", rows, caption)]
    if "energy" in fit.sample.stats:
        caption = "If the line is far narrower than the bars, the tails are seldom reached."
        parts.append(Figure("energy", [[Subplot("Energy", energy_plot(fit))]], caption))
    return parts
