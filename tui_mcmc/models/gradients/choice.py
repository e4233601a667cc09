"""The quickest gradient that agrees with the model's own scores.

A gradient only steers. Whether a walker moves is always decided by the user's code, run as written.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable
from tui_mcmc.models.gradients.graph import Node
from tui_mcmc.models.gradients.recording import TooLong, record
from tui_mcmc.models.gradients.replaying import as_recorded, in_place
from tui_mcmc.models.gradients.simplifying import simplified
from tui_mcmc.models.gradients.work import work
from tui_mcmc.models.language.posterior import BUFFER, Posterior
from tui_mcmc.models.language.source import line_of, place
from tui_mcmc.sampling.targets.gradient import finite_differences

OnGuesses = Callable[[Array], Array]

FEW_DIALS = 12
# Recorded calls. A long loop over few dials is quicker run once, with its nudged guesses stacked as walkers.
_LONGEST_FOR_FEW, _LONGEST = 600, 60_000
_SOON_SIMPLIFIED = 1000  # calls, at about 50 µs each
_VERIFIED = 4  # guesses; so few are replayed just as they were recorded
_MOST_WORK = 2_000_000  # in one call; past it, more guesses come no cheaper and only take memory
_ROUNDING = 1e-6
_HALVINGS, _CLIFF = 30, 0.05
_AXES = 16  # dials checked one by one; the rest are checked together, along random directions


class Gradient(NamedTuple):
    how: str
    at: OnGuesses | None
    recorded: bool = False
    note: str = ""
    shortcuts: tuple[OnGuesses, ...] = ()  # as a Target has them
    work: float = 0.0  # of a recorded gradient for one walker, in passes over a value


def find_gradient(
    posterior: Posterior, score: OnGuesses, guesses: Array, rng: np.random.Generator
) -> Gradient:
    """Verified at `guesses`, which must have finite scores."""
    found = _quickest(posterior, score, guesses, rng)
    if found.at and jumps(found.at, score, guesses):
        return Gradient("no gradients, as the score moves in jumps", None)
    return found


def _quickest(posterior: Posterior, score: OnGuesses, guesses: Array, rng: np.random.Generator) -> Gradient:
    dials, nudged = guesses.shape[1], finite_differences(score)

    def differences(guesses: Array) -> Array:
        return np.nan_to_num(nudged(guesses)[1], posinf=0, neginf=0)  # beyond an edge, coast

    where, obstacle = place(posterior.path, posterior.line), "its gradient did not match the scores"
    try:
        replay = _Replay(posterior, guesses)
        if agrees(replay(guesses), score, guesses, rng):
            exact = _or_else(replay, differences)
            found = Gradient("gradients by autograd", exact, recorded=True)
            if posterior.log_prob:
                return found
            graph = replay.graph(_VERIFIED)
            # A difference of digammas is all rounding in single precision, out in a tail that no check sees.
            precisions = [np.float64] if any(node.special for node in graph) else [np.float32, np.float64]
            quick = tuple(_or_else(partial(replay.quickly, each), exact) for each in precisions)
            return found._replace(shortcuts=quick, work=replay.work)
    except TooLong:
        obstacle = "it takes too many steps to record"
    except Exception as error:  # whatever autograd cannot follow, the plain score has already been run
        where, obstacle = place(posterior.path, line_of(error, posterior.path) or posterior.line), str(error)
    if not agrees(differences(guesses), score, guesses, rng):
        return Gradient("no gradients, as none could be verified", None)
    note = f"{where}: autograd was no use ({printable(obstacle)}), and finite differences are slower."
    return Gradient(
        "gradients by finite differences", differences, note=note if dials > 2 * FEW_DIALS else ""
    )


@np.errstate(all="ignore")
def agrees(slopes: Array, score: OnGuesses, guesses: Array, rng: np.random.Generator) -> bool:
    """Whether the slopes match central differences of some width, at each guess and in each direction."""
    if not slopes.any(axis=0).all():
        return False  # a dial that is level everywhere may move the score in jumps
    dials = guesses.shape[1]
    axes = rng.permutation(dials)[:_AXES, None] == np.arange(dials)
    directions = np.concatenate([axes, rng.choice([-1.0, 1.0], (4 * (dials > _AXES), dials))])
    rows, ways = np.indices((len(guesses), len(directions))).reshape(2, -1)
    claimed, size = (slopes @ directions.T).ravel(), np.sqrt(slopes**2 @ directions.T**2).ravel()
    for width in (3e-5, 1e-3, 1e-6, 1e-8):
        nudges = width * directions[ways]
        up, down = np.split(score(np.concatenate([guesses[rows] + nudges, guesses[rows] - nudges])), 2)
        rounding = 1e-14 * (np.abs(up) + 1) / width
        wrong = ~(np.abs((up - down) / (2 * width) - claimed) <= 1e-3 * size + rounding) | np.isinf(up)
        rows, ways, claimed, size = rows[wrong], ways[wrong], claimed[wrong], size[wrong]
        if not len(rows):
            return True
    return False


@np.errstate(all="ignore")
def jumps(gradient: OnGuesses, score: OnGuesses, guesses: Array) -> bool:
    """Whether there is a cliff between the guesses, which no gradient can see.

    Each line is halved again and again, keeping the half whose climb the slopes explain worst. On smooth
    ground what is unexplained soon vanishes.
    """
    points = np.column_stack([guesses, gradient(guesses), score(guesses)])
    ends = points[np.array(np.triu_indices(len(guesses), 1))]  # (2, lines, guess + slopes + score)
    dials = guesses.shape[1]
    for _ in range(_HALVINGS):
        middle = ends[..., :dials].mean(axis=0)
        middle = np.column_stack([middle, gradient(middle), score(middle)])
        run, slopes = (ends - middle)[..., :dials], (ends + middle)[..., dials:-1] / 2
        unexplained = np.abs((ends - middle)[..., -1] - np.vecdot(run, slopes))
        ends = np.stack([ends[unexplained.argmax(axis=0), np.arange(len(middle))], middle])
        worst = unexplained.max(axis=0)
        ends = ends[:, np.isfinite(worst) & (worst > _CLIFF + 1e-9 * np.abs(middle[:, -1]))]
        if not ends.size:
            return False
    return True


class _Replay:
    """autograd's work on the model, recorded once for each number of walkers."""

    def __init__(self, posterior: Posterior, guesses: Array) -> None:
        self._posterior, self._guesses = posterior, guesses[:_VERIFIED]
        few = guesses.shape[1] <= FEW_DIALS and not posterior.log_prob
        self._longest = _LONGEST_FOR_FEW if few else _LONGEST
        self.graph = cache(self._record)
        self._exact = cache(self._for_rows)
        self._simple = cache(lambda rows: simplified(self.graph(rows)))
        self._quick = cache(self._in_place)

    @np.errstate(all="ignore")
    def __call__(self, guesses: Array) -> Array:
        np.setbufsize(BUFFER)
        if self._posterior.log_prob:
            replay = self._exact(0)
            return np.array([replay(guess) for guess in guesses])
        walkers = len(guesses)
        rows = 1 << (max(walkers, _VERIFIED) - 1).bit_length()  # few recordings serve every count
        while rows > 2 * _VERIFIED and rows * self.work > _MOST_WORK:
            rows //= 2
        replay = self._exact(rows)
        if rows == walkers:
            return replay(guesses)
        batches = np.arange(walkers + -walkers % rows).reshape(-1, rows)
        padded = np.concatenate([replay(guesses.take(batch, axis=0, mode="clip")) for batch in batches])
        return padded[:walkers]

    @cached_property
    def work(self) -> float:
        return work(self.graph(_VERIFIED))

    def quickly(self, precision: type, guesses: Array) -> Array:
        return self._quick(len(guesses), precision)(guesses)

    def _for_rows(self, rows: int) -> OnGuesses:
        """Simplified, if that is soon done and gives what the recording does at the verified guesses."""
        graph = self.graph(rows)
        if rows > _VERIFIED and len(graph) < _SOON_SIMPLIFIED:
            with suppress(Exception):
                quick, given = in_place(self._simple(rows), np.float64), self._guesses
                known = np.resize(self(given), (rows, given.shape[1]))
                error = np.abs(quick(np.resize(given, known.shape)) - known)
                if (error <= _ROUNDING * (np.abs(known) + 1)).all():
                    return lambda guesses: np.array(quick(guesses), order="C")
        return as_recorded(graph)

    def _in_place(self, rows: int, precision: type) -> OnGuesses:
        try:
            return in_place(self._simple(rows), precision)
        except Exception:  # a call in a form that no rule foresaw costs speed, and nothing else
            return self

    @np.errstate(all="ignore")
    def _record(self, rows: int) -> list[Node]:
        example = np.tile(self._guesses[0], (rows, 1)) if rows else self._guesses[0]
        nodes, self._longest = record(self._gradient, example, self._longest), _LONGEST
        return nodes

    def _gradient(self, guesses: Any) -> Any:
        from tui_mcmc.models.gradients.derivatives import differentiate

        return differentiate(self._posterior, guesses)


def _or_else(first: OnGuesses, second: OnGuesses) -> OnGuesses:
    def gradient(guesses: Array) -> Array:
        try:
            slopes = first(guesses)
        except Exception:  # a singular matrix at one wild guess, say, which the guarded score can step around
            return second(guesses)
        if math.isnan(slopes.item(slopes.argmax())):  # the first NaN counts as the largest
            slopes[np.isnan(slopes)] = 0  # beyond an edge, as under a square root, coast
        return slopes

    return gradient
