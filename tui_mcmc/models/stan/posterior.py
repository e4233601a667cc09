"""A Stan program as a posterior. Stan does the transforms, so its dials here only describe them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.draws.quantities import Quantity, columns, gather
from tui_mcmc.models.language.dials import Between, Dial, Positive, Real
from tui_mcmc.models.language.posterior import MOST_DIALS, Posterior
from tui_mcmc.models.language.source import place
from tui_mcmc.models.stan.declarations import Declaration, declarations
from tui_mcmc.models.stan.errors import is_mistake
from tui_mcmc.models.stan.program import Program
from tui_mcmc.models.stan.refusals import Refusals

LOG_LIK = "log_lik"  # by the custom of Stan's users, each observation's log likelihood
_ONE_FOR_ONE = ("real", "vector", "row_vector", "matrix", "ordered", "positive_ordered")
_OPEN_ENDED = ("ordered", "positive_ordered", "cov_matrix", "cholesky_factor_cov")
_UNBOUNDED = ("real", "vector", "row_vector", "matrix", "sum_to_zero_vector", "sum_to_zero_matrix")


@dataclass(frozen=True, eq=False, kw_only=True)
class StanPosterior(Posterior):
    """Here a matrix is laid out row by row, as everywhere else. Stan has two other orders."""

    program: Program
    free: list[Quantity]
    stan_order: Rows | slice  # of the places in a guess
    dial_columns: Rows  # among the program's values
    derived: dict[Quantity, Rows]  # likewise
    unmade: Refusals  # draws at which the generated quantities failed

    @cached_property
    def _free(self) -> list[Quantity]:
        return self.free

    def values(self, parts: Sequence[Any]) -> tuple[dict[str, Any], list[Any]]:
        return {"guesses": np.concatenate(parts, axis=-1)[..., self.stan_order]}, []

    def score(self, guesses: Array) -> Array:
        return self.program.model.score(guesses[:, self.stan_order])

    def score_and_gradient(self, guesses: Array) -> tuple[Array, Array]:
        if isinstance(self.stan_order, slice):
            return self.program.model.score_and_gradient(guesses)
        scores, slopes = self.program.model.score_and_gradient(guesses[:, self.stan_order])
        slopes[:, self.stan_order] = slopes.copy()
        return scores, slopes

    def constrain(self, guesses: Array) -> Array:
        values = self.program.parameters.values(guesses.reshape(-1, guesses.shape[-1])[:, self.stan_order])
        return values[:, self.dial_columns].reshape(*guesses.shape[:-1], len(self.dial_columns))

    def derive(self, guesses: Array, rng: np.random.Generator) -> dict[Quantity, Array]:
        values = self._all_values(guesses, rng)
        return {quantity: values[:, places] for quantity, places in self.derived.items()}

    def with_derived(self, guesses: Array, rng: np.random.Generator) -> Array:
        return self._all_values(guesses, rng).take(self._wanted, axis=1)

    @cached_property
    def _wanted(self) -> Rows:
        return np.concatenate([self.dial_columns, *self.derived.values()])

    def _all_values(self, guesses: Array, rng: np.random.Generator) -> Array:
        """As in CmdStan, a draw whose generated quantities fail is kept, with NaN for them."""
        program, seed = self.program, int(rng.integers(2**32))
        values = program.whole.values(guesses[:, self.stan_order], seed)
        if len(failed := np.flatnonzero(np.isnan(values[:, 0]))):
            self.unmade.add(guesses[failed], self._why_unmade)
            values[failed, : len(program.model.names)] = program.model.values(
                guesses[failed][:, self.stan_order]
            )
        return values

    def why_refused(self, guess: Array) -> str:
        guess = guess[self.stan_order]
        return self.program.explain(self.program.model.complaint(guess), guess)

    def _why_unmade(self, guess: Array) -> str:
        """The fault may come only with some throws of the dice."""
        guess = guess[self.stan_order]
        for seed in range(64):
            if message := self.program.whole.complaint(guess, seed):
                if is_mistake(message):
                    raise InputError(self.program.explain(message, guess, seed))
                return self.program.explain(message, guess, seed)
        return f"{place(self.path)}: a random number was out of range."


def is_stan(source: Any) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() == ".stan"


def load_stan(path: str | Path, data: Any, seed: int) -> StanPosterior:
    """`data` is a JSON file or a dict. `seed` is for any random numbers in `transformed data`."""
    need("A Stan program", "stan")
    program = Program(path, data, seed)
    if not 0 < program.model.dials <= MOST_DIALS:
        sentence = f"it has {program.model.dials:,} parameters. Give a program with 1 to {MOST_DIALS:,}."
        raise InputError(f"{place(path)}: {sentence}")
    declared = {each.name: each for each in declarations(program.source, "parameters")}
    outputs = _outputs(program.whole.names)
    dials = {quantity: _dial(declared[quantity.name]) for quantity in outputs if quantity.name in declared}
    derived = {q: places for q, places in outputs.items() if q not in dials and q.size <= MOST_DIALS}
    notes = [
        f"{quantity.name} is left out, as it has over {MOST_DIALS:,} values."
        for quantity in outputs
        if quantity not in dials and quantity not in derived
    ]
    free, order = _free_places(program.model.free_names, [declared[dial.name] for dial in dials])
    _, file, line = program.source.origin(next(iter(declared.values())).start)
    line = line if file == str(path) else 0

    def run(values: dict[str, Any], rng: Any) -> Iterator[Array]:
        yield program.model.score(values["guesses"])

    def log_prob(guess: Array) -> float:
        return program.model.score(guess[None, order])[0]

    return StanPosterior(
        title=Path(path).stem,
        path=str(path),
        line=line,
        last_line=line,
        dials=dials,
        function=log_prob,
        callers=lambda _: (run, log_prob),
        run=run,
        units=np.ones(program.model.dials),
        log_prob=log_prob,
        load_notes=(*notes, *program.prints()),
        pointwise=LOG_LIK if any(quantity.name == LOG_LIK for quantity in derived) else None,
        program=program,
        free=free,
        stan_order=order,
        dial_columns=np.concatenate([outputs[quantity] for quantity in dials]),
        derived=dict(sorted(derived.items(), key=lambda item: item[0].name == LOG_LIK)),
        unmade=Refusals(),
    )


def _outputs(names: list[str]) -> dict[Quantity, Rows]:
    """Each quantity, and its columns among `names`. A matrix declares its dimensions, and so keeps them."""
    quantities, order = gather(names)
    return {
        quantity._replace(dims=("",) * len(quantity.shape)): np.array(order[span])
        for quantity, span in zip(quantities, columns(quantities), strict=True)
    }


def _dial(declared: Declaration) -> Dial:
    """One with as many open ends, which is all that the checks and the scouts ask."""
    ends = len(declared.bounds & {"lower", "upper"})
    if ends == 1 or declared.kind in _OPEN_ENDED:
        return Positive()
    return Real() if declared.kind in _UNBOUNDED and not ends else Between(0, 1)


def _free_places(names: list[str], declared: list[Declaration]) -> tuple[list[Quantity], Rows | slice]:
    """The numbers that the walker moves, and the order in which Stan takes them.

    That is one element of an array after another, and each matrix in it column by column.
    """
    free, order = [], []
    found = {quantity.name: quantity for quantity in gather(names)[0]}
    quantities = [found.get(each.name, Quantity(each.name, ())) for each in declared]  # a simplex[1] has none
    for quantity, span, each in zip(quantities, columns(quantities), declared, strict=True):
        places, kind = np.arange(span.start, span.stop), each.kind
        if kind == "matrix":
            places = places.reshape(quantity.shape).swapaxes(-1, -2).ravel()
        if kind not in _ONE_FOR_ONE:
            quantity = Quantity(f"free {quantity.name}", tuple(map(str, range(1, quantity.size + 1))))
        free.append(quantity)
        order.append(places)
    places = np.concatenate(order)
    return free, slice(None) if (np.diff(places) == 1).all() else places
