"""A Stan program with its data, built as far as each job needs."""

import io
import math
import re
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.models.stan.compiled import Compiled, StanError
from tui_mcmc.models.stan.data import StanData
from tui_mcmc.models.stan.errors import check_syntax, explain
from tui_mcmc.models.stan.source import StanSource

_MOST_PRINTED, _LONGEST_PRINTED = 5, 200  # lines, and characters in each
_SOLVERS = re.compile(r"\b(?:ode_|dae|integrate_|solve_|algebra_solver)\w*\s*\(")
_FACTORISES = re.compile(
    r"\b(?:cholesky_decompose|inverse|mdivide_|eigen|matrix_exp|gp_|laplace_marginal)\w*\s*\("
)


class Program:
    """Asked for any value, stanli works out all that a program has, and fails if any of it does.

    So there are three builds: `parameters`, `model`, which scores, and `whole`. None of them prints.
    """

    def __init__(self, path: str | Path, data: Any, seed: int) -> None:
        self._written = StanSource.read(path)
        check_syntax(self._written)
        self.source, self._seed = self._written.without_prints(), seed
        self.data = StanData(self.source, data)
        texts = [self.source.up_to(block) for block in ("parameters", "model", "generated quantities")]
        self.whole = self._built(texts[2])
        self.model = self.whole if texts[1] == texts[2] else self._built(texts[1])
        derives = "transformed parameters" in self.source.blocks
        self.parameters = self._built(texts[0]) if derives else self.model

    @property
    def solves(self) -> bool:
        """Whether a score runs a solver, which a wild guess can keep busy for seconds."""
        return bool(_SOLVERS.search(self.source.code, 0, len(self.source.up_to("model"))))

    @property
    def size(self) -> float:
        """A guide to the work for one guess, from the values read and made. A clock would vary the answer."""
        if self.solves or _FACTORISES.search(self.source.code):
            return math.inf
        return sum(array.size for array in self.data.arrays.values()) + len(self.whole.names)

    def explain(self, message: str, guess: Array | None = None, seed: int = 0) -> str:
        """What Stan said, at a guess if it got so far, with its line."""
        return explain(self.source, message, partial(self._complaint, guess, seed))

    def prints(self) -> list[str]:
        """A note of what the program prints for one guess. A fit makes some 100,000."""
        if self.source.text == self._written.text:
            return []
        lines = []
        with suppress(StanError), redirect_stdout(io.StringIO()) as said:
            noisy = self._compiled(self._written.text)
            noisy.complaint(np.full(noisy.dials, 0.1))
            lines = list(dict.fromkeys(filter(None, [*noisy.printed, *said.getvalue().splitlines()])))
        shown = " | ".join(printable(line[:_LONGEST_PRINTED]) for line in lines[:_MOST_PRINTED])
        more = f" and {count(len(lines) - _MOST_PRINTED, 'more line')}" if lines[_MOST_PRINTED:] else ""
        return [f"print() is silent during the walk. At one guess it gave: {shown or 'nothing'}{more}"]

    def _compiled(self, text: str) -> Compiled:
        return Compiled(text, self.data.json, self._seed)

    def _built(self, text: str) -> Compiled:
        try:
            return self._compiled(text)
        except StanError as error:
            raise InputError(self.explain(str(error))) from None

    def _complaint(self, guess: Array | None, seed: int, text: str) -> str:
        try:
            compiled = self._compiled(text)
        except StanError as error:
            return str(error)
        return compiled.complaint(guess, seed) if guess is not None and compiled.dials == len(guess) else ""
