"""A challenge to pick the broken trace out of four. Every trace is a real walk of two walkers."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import count, islice
from math import inf
from typing import NamedTuple

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.diagnostics import diagnose, rhat_text
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.play.outcome import Outcome
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.target import Target
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.views.palette import WALKERS
from tui_mcmc.views.plot.marks import Line, Plot
from tui_mcmc.views.plot.terminal import draw

STEPS, CHOICES, ROUNDS, PASS = 300, 4, 4, 4
SOUND, BROKEN = 60, 30  # the least ESS of a sound trace, and the most of a broken one


class Ailment(NamedTuple):
    said: str
    step_size: float = 2.4
    start: float = 0.0  # of one walker, and minus that of the other
    apart: float = 0.0  # the ground has a hill at plus and minus this


HEALTHY = Ailment("")
AILMENTS = (
    Ailment("its steps are too small, so it crawls", step_size=0.3),
    Ailment("its steps are too big, so it sticks", step_size=30),
    Ailment("its warm-up was not thrown away", step_size=1.0, start=25),
    Ailment("each walker is trapped on a hill of its own", step_size=1.5, start=5, apart=5),
)


def _trace(ailment: Ailment, rng: np.random.Generator) -> Array:
    """(steps, walkers). It is walked again until it is plainly sound, or plainly broken."""
    ground = Target(("x",), lambda guesses: -0.5 * (abs(guesses[:, 0]) - ailment.apart) ** 2)
    start = ailment.start * np.array([[1.0], [-1.0]])
    walks = (islice(metropolis(ground, start, rng, ailment.step_size), STEPS) for _ in count())
    traces = (np.array([step.position for step in walk]) for walk in walks)
    if ailment is HEALTHY:
        return next(trace for trace in traces if diagnose(trace).passes(SOUND).all())[..., 0]
    return next(trace for trace in traces if diagnose(trace).worst_ess < BROKEN)[..., 0]


class TraceQuestion:
    def __init__(self, ailment: Ailment, rng: np.random.Generator) -> None:
        self.ailment, self.broken, self._rng = ailment, int(rng.integers(CHOICES)), rng

    @cached_property
    def traces(self) -> list[Array]:
        return [_trace(self.ailment if n == self.broken else HEALTHY, self._rng) for n in range(CHOICES)]


class BrokenTraces:
    name, task = "traces", "Which trace is broken? Four rounds"

    def begin(self, seed: int) -> "Quiz":
        return Quiz(seed)

    def mark(self, seed: int, answer: str) -> Outcome:
        if len(answer) != ROUNDS or not set(answer) <= set("1234"):
            raise InputError(f'--answer "{printable(answer[:60])}": give a digit a round, such as 3142.')
        quiz = Quiz(seed)
        quiz.picked = [int(digit) - 1 for digit in answer]
        return quiz.verdict()


class Quiz(Scene):
    """`round` is the one on view, which has been answered if there are more `picked` than that."""

    lasts = 2.0  # in which the traces are drawn

    def __init__(self, seed: int) -> None:
        rng, self.seed, self.round = np.random.default_rng(seed), seed, 0
        order = rng.permutation(len(AILMENTS))
        self.questions = [
            TraceQuestion(AILMENTS[n], die) for n, die in zip(order, rng.spawn(ROUNDS), strict=True)
        ]
        self.picked: list[int] = []

    @property
    def _answered(self) -> bool:
        return len(self.picked) > self.round

    def verdict(self) -> Outcome:
        right = sum(pick == each.broken for pick, each in zip(self.picked, self.questions, strict=False))
        answer = "".join(str(pick + 1) for pick in self.picked)
        return Outcome(BrokenTraces.name, self.seed, answer, right, PASS, f"{right} of {ROUNDS} right")

    def outcome(self) -> Outcome | None:
        return self.verdict() if len(self.picked) == ROUNDS else None

    def status(self) -> Sequence[str]:
        return [f"challenge: {BrokenTraces.name}", f"seed {self.seed}"]

    def keys(self) -> Sequence[Key]:
        if self._answered:
            return [Key("enter", "next", "The next round", self._next)] * (self.round + 1 < ROUNDS)
        picks = [
            Key(str(n + 1), "", f"Trace {n + 1} is broken", partial(self._pick, n)) for n in range(CHOICES)
        ]
        return [picks[0]._replace(label="this one is broken", display="1-4"), *picks[1:]]

    def _pick(self, choice: int) -> None:
        self.picked.append(choice)
        self.advance(inf)

    def _next(self) -> None:
        self.round, self.seconds, self.playing = self.round + 1, 0.0, True

    def layout(self, width: int, height: int) -> Layout:
        traces = [Panel(f"trace {n + 1}", partial(self._trace_card, n)) for n in range(CHOICES)]
        return Stack([Row(traces[:2]), Row(traces[2:]), Panel("task", self._task, cells=4)])

    def _trace_card(self, number: int, width: int, height: int) -> Card:
        question = self.questions[self.round]
        trace, drawn = question.traces[number], max(round(STEPS * self.seconds / self.lasts), 2)
        lines = [
            Line(np.arange(drawn), x[:drawn], role, "among")
            for x, role in zip(trace.T, WALKERS, strict=False)
        ]
        title, note = Text.assemble((str(number + 1), "key"), (" x, step by step", "caption")), Text()
        if self._answered:
            judged, broken = diagnose(trace[..., None]), number == question.broken
            title = Text.assemble(
                (str(number + 1), "key"), (" broken", "refused") if broken else (" sound", "taken")
            )
            note = Text(f"ESS {judged.worst_ess:.0f} · R-hat {rhat_text(judged.worst_rhat)}")
        return Card(title, draw(Plot(Axis(0, STEPS), Axis.around(trace), lines), width, height), note)

    def _task(self, width: int, height: int) -> Card:
        question, title = self.questions[self.round], Text("Which trace is broken?", "lit")
        note = f"round {self.round + 1} of {ROUNDS}"
        if not self._answered:
            told = "Each plot shows two walkers. One plot cannot be trusted: press its number."
            return Card(title, Text(told), note)
        right = self.picked[self.round] == question.broken
        said = Text.assemble(
            ("✓ Yes. ", "taken") if right else ("✗ No. ", "refused"),
            f"It is {question.broken + 1}: {question.ailment.said}. ",
        )
        if outcome := self.outcome():
            return Card(title, said + outcome.card_text(), note)
        return Card(title, said, note)
