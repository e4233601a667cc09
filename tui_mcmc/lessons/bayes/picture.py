"""Beliefs as hills over the chance of heads, each as tall as its panel."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count
from tui_mcmc.lessons.bayes.belief import BIAS, GUESSES, Belief
from tui_mcmc.lessons.pacing import eased, through
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.views.plot.canvas import Canvas

CHANCE, HEIGHT = Axis(0, 1, "chance of heads", "percent"), Axis(0, 1.18, kind="bare")
PRIOR, FIT, ANSWER = "prior", "footprint", "exact"  # roles
HEADS, TAILS = ("H", "walker"), ("T", "hue3")


def filled(heights: Array, role: str, width: int, height: int) -> Canvas:
    """`heights` are at the `GUESSES`. A column takes the highest in it, so that a spike is never lost."""
    canvas = Canvas(width, height, CHANCE, HEIGHT, 0)
    firsts = np.searchsorted(GUESSES, np.arange(width) / width).clip(0, len(GUESSES) - 1)
    canvas.bars(HEIGHT.share(np.maximum.reduceat(heights, firsts)), role)
    return canvas


def _mark_truth(canvas: Canvas) -> None:
    canvas.write(canvas.column(BIAS) - 6, 0, "truth ▼", "strong")


def tosses_panel(tosses: Mask) -> Panel:
    def card(width: int, height: int) -> Card:
        latest, seen = tosses[-max(width // 2, 1) :], Belief.of(tosses)
        row = Text(" ").join(Text(*(HEADS if head else TAILS)) for head in latest)
        note = Text.assemble(
            (count(int(seen.heads), "head"), HEADS[1]), "  ", (count(int(seen.tails), "tail"), TAILS[1])
        )
        return Card("Tosses", row or Text("None yet.", "faint"), note)

    return Panel("tosses", card, cells=3)


def _ramp(toss: bool) -> Array:
    return GUESSES if toss else 1 - GUESSES


def ramp_card(toss: bool, share: float, width: int, height: int) -> Card:
    role, side = (HEADS if toss else TAILS)[1], "heads" if toss else "tails"
    title = Text.assemble(("This toss", role), (f" the chance that each guess gave to {side}", "caption"))
    return Card(title, filled(_ramp(toss) * (through(share, 0, 0.25) >= GUESSES), role, width, height))


def fit_card(before: Belief, toss: bool, share: float, width: int, height: int) -> Card:
    """The fit is multiplied by the toss's ramp, and then the camera closes in again."""
    heights = before.height(GUESSES) * (1 + eased(through(share, 0.3, 0.6)) * (_ramp(toss) - 1))
    heights /= 1 + eased(through(share, 0.7, 0.9)) * (heights.max() - 1)
    title = Text.assemble(("Fit", FIT), (" of each guess at the chance of heads", "caption"))
    return Card(title, filled(heights, FIT, width, height))


def prior_card(prior: Belief, width: int, height: int) -> Card:
    title = Text.assemble(("Prior", PRIOR), (" belief in each chance of heads", "caption"))
    return Card(title, filled(prior.height(GUESSES), PRIOR, width, height), worth(prior))


def worth(prior: Belief) -> str:
    return f"worth {count(round(sum(prior)), 'toss', 'tosses')}"


def sum_layout(prior: Belief, tosses: Mask, share: float = 1, revealed: bool = False) -> Layout:
    """Prior × fit = answer, multiplied from left to right as `share` grows, and then magnified."""
    fit, swept = Belief.of(tosses), through(share, 0, 0.85)

    def card(title: str, belief: Belief, role: str, width: int, height: int) -> Card:
        heights = belief.height(GUESSES)
        if role == ANSWER and share < 1:
            heights = prior.height(GUESSES) * fit.height(GUESSES) * (swept >= GUESSES)
            heights /= 1 + eased(through(share, 0.9, 1)) * (heights.max() - 1)
        canvas = filled(heights, role, width, height)
        if 0 < swept < 1:
            factors = [part.height(np.array(swept)) for part in (prior, fit)]
            value = np.prod(factors) if role == ANSWER else belief.height(np.array(swept))
            canvas.upright(swept, "┃", "strong")
            canvas.write(min(max(canvas.column(swept) - 2, 0), width - 5), 0, f"{value:.3f}", "strong")
        elif revealed and role == ANSWER:
            _mark_truth(canvas)
        note = f"peak {belief.peak:.0%}" if any(belief) and (swept == 1 or role != ANSWER) else ""
        return Card(Text(title, role), canvas, note)

    terms = ("Prior", prior, PRIOR), ("× Fit", fit, FIT), ("= Answer", prior.times(fit), ANSWER)
    return Stack(
        [
            tosses_panel(tosses),
            Row([Panel(term[0].split()[-1].lower(), partial(card, *term)) for term in terms]),
        ]
    )


def rivals_card(priors: Sequence[tuple[str, Belief, str]], fit: Belief, width: int, height: int) -> Card:
    """A lane for each (name, prior, role)."""
    lanes = []
    for lane, (name, prior, role) in enumerate(priors):
        answer = prior.times(fit)
        lanes.append(filled(answer.height(GUESSES), role, width, max((height + lane) // len(priors), 1)))
        said = f"{name}: now {answer.peak:.0%} heads"
        lanes[-1].write(0 if answer.peak >= 0.5 else width - len(said), 0, said, role)
    for below in lanes[1:]:
        lanes[0].extend(below)
    return Card(Text.assemble("Three answers", (" for the chance of heads", "caption")), lanes[0])
