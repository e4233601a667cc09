"""How a fit is going, or how it ended."""

from rich.console import Group
from rich.text import Text

from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.views.fit.cells import HEAVY
from tui_mcmc.views.glyphs import meter


def verdict(fit: Assessment) -> Text:
    opening, *more = map(printable, fit.verdict)
    between = "\n" if len(more) > 2 else " "  # many faults are easier to read as a list
    word, colon, rest = f"{opening} {between.join(more)}".rstrip().partition(":")
    mark, role = ("✓", "taken") if fit.converged else ("✗", "refused")
    return Text.assemble((f"{mark} {word}{colon}", role), rest)


def conclusion(fit: Assessment) -> Text:
    return Text("\n".join(map(printable, (fit.conclusion or "").split("\n"))), "strong")


def verdict_lines(fit: Assessment | None, width: int) -> list[Text]:
    if fit is None:
        return [
            progress_line("Checking", 0, width),
            Text("Looking for mistakes, and for a gradient.", "muted"),
        ]
    if fit.verdict:
        found = [Text(printable(sentence)) for sentence in fit.findings]
        notes = [Text.assemble(("! ", "caution"), (printable(note), "muted")) for note in fit.notes]
        return [*([conclusion(fit)] if fit.conclusion else []), verdict(fit), *found, *notes]
    run, walkers = fit.progress, count(fit.values.shape[1], "walker")
    if run.stage == "Warming up":
        doing = f"{walkers} are learning the ground. These steps are not counted."
        return [progress_line("Warming up", run.share, width), Text(doing, "muted")]
    if run.stage == "Scouting":
        return [
            progress_line("Scouting", 1, width),
            Text("Looking for any far hill that was missed.", "muted"),
        ]
    doing = f"{walkers} have left {fit.sample.size:,} footprints."
    if fit.has_figures and not fit.passes.all():
        doing += f" Waiting for {printable(fit.standing(fit.worst_first[0]))}."
    line = Text(doing, "muted")
    if fit.divergences:
        line.append(f" {count(fit.divergences, 'step')} diverged.", "caution")
    return [progress_line("Walking", run.share, width, "footprint"), line]


def progress_line(doing: str, share: float, width: int, role: str = "warmup") -> Text:
    return Text.assemble((f"{doing:11}", "strong"), meter(share, max(width - 16, 0), role), f"{share:5.0%}")


def explanation(fit: Assessment | None) -> Group:
    ideas = {
        "Footprints": "Many walkers roam the model's dials. Where they spend their time is the answer (the "
        "posterior), and the lit part of a histogram holds 95% of it. Names in bold are dials; the others "
        "are worked out from them.",
        "ESS": "How many independent draws the footprints are worth (bulk effective sample size). "
        "At 1,000, a mean is good to about 3% of its sd.",
        "R-hat": "How much the walkers disagree: the spread of them all over the spread of each "
        "(rank-normalised and split). Under 1.01, they tell one story.",
        "Diverged": "A step that flew off where the ground narrows, marked × on the map. "
        "Many in one place mean that the walkers cannot go there.",
        "Ranks": "All the draws are put in order, and a walker's line is its excess share below each rank. "
        "Walkers that mix stay in the band. An arch keeps low, a dip high, and a wave has another width.",
        "Energy": "A Hamiltonian step should change the energy by about as much as it varies. When the line "
        "is far narrower than the bars (E-BFMI under 0.3), the tails are seldom reached.",
        "Checks": "A replicate is the data made up afresh by the fitted model. The real data should look "
        "like one more of them. A point's chance is that of one so far out, on either side.",
        "Prior": "The line behind a histogram is what the model believed before the data. If the bars "
        "follow it, the data said little about that dial.",
        "Heavy": HEAVY,
    }
    if fit:
        ideas["This fit"] = printable(" ".join([f"{fit.method}.", *fit.verdict, *fit.notes]))
    paragraphs = [Text.assemble((f"{idea}  ", "strong"), meaning) for idea, meaning in ideas.items()]
    return Group(Text("\n\n").join(paragraphs))
