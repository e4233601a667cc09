"""Run a model on a batch of guesses, and keep every density that it calls."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.logpdf import dirichlet, multinomial, multivariate_normal
from tui_mcmc.logpdf.family import Family, watched_by
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.rebinding import distribution_through
from tui_mcmc.models.language.running import explained

Changes = Mapping[int, Callable[[Array], Array]]  # to the scores of the calls at these places
_VALUE = ("x", "k", "counts")
_OURS = ("tui_mcmc.logpdf", "tui_mcmc.models")
_VALUES_A_BATCH, _MOST_A_BATCH = 2**19, 256  # the latter, in guesses, for the work that no density shows


class Call(NamedTuple):
    family: Family
    value: Array
    parameters: tuple[Any, ...]
    named: dict[str, Any]
    score: Array
    site: tuple[CodeType, int]  # the code that made the call, and how far into it
    term: int  # the place of the next term that the model yields

    @property
    def of_vectors(self) -> bool:
        return self.family in (dirichlet, multinomial, multivariate_normal)

    def draw(self, rng: np.random.Generator) -> Array:
        """Values that might have been in place of this one: (guesses, elements)."""
        parameters, named = self.parameters, self.named
        if self.family is multinomial:
            named = named | {"total": self.value.sum(axis=-1)}
        elif self.family is dirichlet:
            parameters, named = ([*parameters, *named.values()][0] + np.zeros(self.value.shape[-1]),), {}
        return self.family.draw(rng, self.score.shape, *parameters, **named).reshape(len(self.score), -1)


class Evaluation:
    """The terms that a model yields at some guesses, and the densities that it calls on the way."""

    def __init__(self, posterior: Posterior, guesses: Array, changes: Changes | None = None) -> None:
        self.posterior, self.guesses, self._changes = posterior, guesses, changes or {}
        self.calls: list[Call] = []
        self.terms: list[Array] = []
        self.lines: list[int] = []
        with explained(posterior), watched_by(self._note):
            for line, value in posterior.terms(posterior.values(posterior.split(guesses))[0]):
                self.terms.append(np.array(value, float))
                self.lines.append(line)

    @cached_property
    def calls_a_term(self) -> Counter[int]:
        return Counter(call.term for call in self.calls)

    def changed(self, changes: Changes) -> "Evaluation":
        return Evaluation(self.posterior, self.guesses, changes)

    def _note(self, _: str, family: Family, *args: Any, **named: Any) -> Array:
        score = np.asarray(family(*args, **named))
        value = args[0] if args else next(named.pop(key) for key in _VALUE if key in named)
        # Copies, since a loop may go on to change them in place.
        parameters = tuple(np.array(each) if isinstance(each, np.ndarray) else each for each in args[1:])
        change = self._changes.get(len(self.calls), np.copy)
        self.calls.append(
            Call(family, np.array(value, float), parameters, named, score, _site(), len(self.terms))
        )
        return change(score)


def batches(posterior: Posterior, guesses: Array) -> Iterator[Evaluation]:
    """A few guesses at a time, so that a long table does not fill the memory."""
    yield (first := Evaluation(posterior, guesses[:2]))
    values = sum(call.score.size for call in first.calls) // 2
    step = int(np.clip(_VALUES_A_BATCH // (values + 1), 2, _MOST_A_BATCH))
    for start in range(2, len(guesses), step):
        yield Evaluation(posterior, guesses[start : start + step])


def with_families(posterior: Posterior) -> Posterior:
    """The same model, in which a density of scipy.stats is a family like ours.

    The copy keeps the globals as they are now, whatever a notebook later gives those names to.
    """

    def through(distribution: Any, method: str, *args: Any, **named: Any) -> Any:
        scores = method in ("logpdf", "logpmf")
        return (_family(distribution, method) if scores else getattr(distribution, method))(*args, **named)

    return posterior.rebound(partial(distribution_through, through))


@cache
def _family(distribution: Any, method: str) -> Family:
    def draw(rng: np.random.Generator, size: tuple[int, ...], *args: Any, **named: Any) -> Any:
        if method == "logpmf":  # SciPy draws counts only from parameters that are typed as whole
            args = tuple(each.astype(int) if (each % 1 == 0).all() else each for each in args)
        return distribution.rvs(*args, **named, size=size, random_state=rng)

    def tail(side: int, *args: Any, **named: Any) -> Any:
        return (distribution.logcdf if side < 0 else distribution.logsf)(*args, **named)

    return Family(getattr(distribution, method), draw, tail, method == "logpmf", False)


def guesses_at(posterior: Posterior, values: Array) -> Array:
    """The guesses that give these values of the dials, which are (draws, names)."""
    parts, first = [], 0
    with np.errstate(all="ignore"):
        for quantity, dial in posterior.dials.items():
            own = values[:, first : first + quantity.size].reshape(-1, *dial.shape)
            parts.append(dial.transform.release(own).reshape(len(values), -1))
            first += quantity.size
    return np.concatenate(parts, axis=1) / posterior.units


def _site() -> tuple[CodeType, int]:
    """Only the stack knows which of the model's calls this is, and so what its value was called."""
    frame: Any = inspect.currentframe()
    while frame.f_globals.get("__name__", "").startswith(_OURS):
        frame = frame.f_back
    return frame.f_code, frame.f_lasti
