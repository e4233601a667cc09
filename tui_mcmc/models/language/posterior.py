"""A model joined to its data: the score of any guess, and what a guess means in the user's units."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.diagnostics import beyond_judging
from tui_mcmc.draws.quantities import Quantity, columns, numbered
from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.definition import Conclusion, Labelled
from tui_mcmc.models.language.dials import Dial
from tui_mcmc.models.language.rebinding import StandIn, rebound
from tui_mcmc.models.language.source import place

MOST_DIALS = 20_000  # and as many again in each returned quantity
# NumPy's usual buffer makes it copy a broadcast dial, doubling the time on wide rows. errstate restores it.
BUFFER = 256

Run = Callable[[dict[str, Any], Any], Any]  # (the dials' values, rng) -> a generator of terms
LogProb = Callable[[Any], Any]  # the score of one guess


def free_form(quantity: Quantity, dial: Dial) -> Quantity:
    """The numbers that the walker moves for a dial. They take its values' names if there are as many."""
    same = dial.free_shape == dial.shape
    return quantity if same else Quantity(f"free {quantity.name}", numbered(*dial.free_shape))


class Term(NamedTuple):
    line: int
    value: Any


class _Predicting(BaseException):
    """The model has reached its predictions, which a score has no need of."""


class _NoDice:
    def __getattribute__(self, name: str) -> NoReturn:
        raise _Predicting


@dataclass(frozen=True, eq=False)
class Posterior:
    """Guesses are (walkers, dials), on the unbounded scale that the walker roams."""

    title: str
    path: str
    line: int
    last_line: int  # where a model's `return` stands
    dials: Mapping[Quantity, Dial]
    function: Callable[..., Any]  # as the user wrote it
    callers: Callable[[Callable[..., Any]], tuple[Run, LogProb | None]]  # `run` and `log_prob`, given that
    run: Run
    units: Array  # what a step of 1 in each dial of a guess is worth
    data: Data | None = None
    conclude: Conclusion | None = None
    log_prob: LogProb | None = None  # for a function written for emcee
    load_notes: tuple[str, ...] = ()
    left_out: frozenset[int] = frozenset()  # lines whose terms do not count, so as to roam the priors alone
    pointwise: str | None = None  # the last derived quantity, if it is each observation's log likelihood

    @property
    def scope(self) -> dict[str, Any]:
        """The globals of the model's file."""
        return getattr(self.function, "__globals__", {})

    def rebound(self, stand_in: StandIn) -> "Posterior":
        """The same model, calling stand-ins for library functions."""
        function = rebound(self.function, stand_in)
        run, log_prob = self.callers(function)
        return replace(self, function=function, run=run, log_prob=log_prob)

    def notes(self) -> list[str]:
        """What was done to the model's file and its data."""
        return [*self.load_notes, *(() if self.data is None else self.data.notes())]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for dial in self.dials for name in dial.names)

    @cached_property
    def free_names(self) -> tuple[str, ...]:
        """One for each place in a guess."""
        return tuple(name for each in self._free for name in each.names)

    @cached_property
    def columns(self) -> list[slice]:
        """Where each dial stands in a guess."""
        return columns(self._free)

    @cached_property
    def paired(self) -> dict[int, int]:
        """From a place in `names` to its place in a guess, for values that have a free number each."""
        places = {name: place for place, name in enumerate(self.free_names)}
        return {place: places[name] for place, name in enumerate(self.names) if name in places}

    @cached_property
    def fixed(self) -> Mask:
        """Which of `names` are the same at every guess, as the diagonal of a correlation matrix is."""
        probes = np.random.default_rng(0).uniform(-1, 1, (3, len(self.units)))
        made = ~np.isin(np.arange(len(self.names)), list(self.paired))
        return made & (np.ptp(self.constrain(probes / self.units), axis=0) == 0)

    @cached_property
    def _free(self) -> list[Quantity]:
        return [free_form(quantity, dial) for quantity, dial in self.dials.items()]

    def exempt(self, values: Array) -> Mask:
        """Which of the dials and returned quantities say nothing of convergence."""
        exempt = beyond_judging(values, len(self.names))
        exempt[: len(self.names)] = self.fixed
        return exempt

    def mistake(self, sentence: str, line: int | None = None) -> InputError:
        return InputError(f"{place(self.path, line or self.line)}: {sentence}")

    def each(self, figure: Callable[[Dial], Any]) -> NDArray[Any]:
        """A figure for each place in a guess, from the dial that it belongs to."""
        pairs = zip(self._free, self.dials.values(), strict=True)
        return np.concatenate([np.broadcast_to(figure(dial), len(free.names)) for free, dial in pairs])

    def split(self, guesses: Any) -> list[Any]:
        return [guesses[..., span] for span in self.columns]

    def values(self, parts: Sequence[Any]) -> tuple[dict[str, Any], list[Any]]:
        """Each dial in the user's units, and the log Jacobians of getting there."""
        parts = [part * unit for part, unit in zip(parts, self.split(self.units), strict=True)]
        pairs = {
            q.name: dial.constrain(part) for (q, dial), part in zip(self.dials.items(), parts, strict=True)
        }
        stretches = [stretch for _, stretch in pairs.values() if stretch is not None]
        return {name: value for name, (value, _) in pairs.items()}, stretches

    def constrain(self, guesses: Array) -> Array:
        """The dials' values side by side, one for each of `names`."""
        with np.errstate(all="ignore"):
            values = self.values(self.split(guesses))[0]
        flat = [values[q.name].reshape(*guesses.shape[:-1], len(q.names)) for q in self.dials]
        return np.concatenate(flat, axis=-1)

    def terms(self, values: dict[str, Any], rng: Any = None) -> Iterator[Term]:
        """What the model yields, with the line of each. Without `rng` it stops where the dice come in."""
        # Only a generator's frame knows which of its lines has just yielded, and every message needs that.
        running = self.run(values, _NoDice() if rng is None else rng)
        try:
            for value in running:
                if (line := self.line if self.log_prob else running.gi_frame.f_lineno) not in self.left_out:
                    yield Term(line, value)
        except _Predicting:
            return

    def score_parts(self, parts: Sequence[Any]) -> Any:
        values, stretches = self.values(parts)
        total = 0.0
        for term in [*stretches, *(term.value for term in self.terms(values))]:
            total = total + summed(term)
        return total

    def score(self, guesses: Array) -> Array:
        with np.errstate(all="ignore"):
            np.setbufsize(BUFFER)
            return np.zeros(len(guesses)) + self.score_parts(self.split(guesses))

    def derive(self, guesses: Array, rng: np.random.Generator) -> dict[Quantity, Array]:
        """What the model returns, each as (walkers, size)."""
        with np.errstate(all="ignore"):
            running = self.run(self.values(self.split(guesses))[0], rng)
            try:
                while True:
                    next(running)
            except StopIteration as stop:
                returned = {} if stop.value is None else stop.value
        if not isinstance(returned, Mapping):
            sentence = 'a model yields its terms, and may return only a dict, such as {"rate": rate}.'
            raise self.mistake(sentence, self.last_line)
        return dict(self._laid_out(str(name), value, len(guesses)) for name, value in returned.items())

    def with_derived(self, guesses: Array, rng: np.random.Generator) -> Array:
        """The dials' values, and beside them what the model returns."""
        return np.concatenate([self.constrain(guesses), *self.derive(guesses, rng).values()], axis=1)

    def _laid_out(self, name: str, value: Any, walkers: int) -> tuple[Quantity, Array]:
        labels = tuple(map(str, value.labels)) if isinstance(value, Labelled) else None
        value = np.asarray(value.values if isinstance(value, Labelled) else value, dtype=float)
        if value.shape[:1] != (walkers,):
            raise self.mistake(
                f'"{printable(name)}" has shape {value.shape}, so it has lost the walker axis. '
                "Index with [:, i], and sum with axis=-1.",
                self.last_line,
            )
        flat = value.reshape(walkers, -1)
        if flat.shape[1] > MOST_DIALS:
            sentence = (
                f'"{printable(name)}" has over {MOST_DIALS:,} values, the limit. Return a summary of it.'
            )
            raise self.mistake(sentence, self.last_line)
        if labels and len(labels) != flat.shape[1]:
            sentence = f'"{printable(name)}" has {flat.shape[1]} values a walker, but {len(labels)} labels.'
            raise self.mistake(sentence, self.last_line)
        if not labels and flat.shape[1] != 1:
            labels = numbered(*value.shape[1:])
        return Quantity(name, labels), flat

    @np.errstate(all="ignore")  # the guess may be a wild one that could not be scored
    def show(self, guess: Array, most: int = 6) -> str:
        """One guess in the user's units: 'level = 1.2, spread = 0.31'."""
        pairs = [f"{printable(n)} = {v:.6g}" for n, v in zip(self.names, self.constrain(guess), strict=True)]
        return ", ".join(pairs[:most]) + (f" and {len(pairs) - most:,} more" if len(pairs) > most else "")


def summed(term: Any) -> Any:
    """A term's score for each walker."""
    axes = getattr(term, "ndim", 0)
    return term if axes < 2 else term.sum(axis=-1 if axes == 2 else tuple(range(1, axes)))
