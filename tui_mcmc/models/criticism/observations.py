"""Find the densities of data in a model, and learn by experiment how each counts in its score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.logpdf import censored, mixture, truncated
from tui_mcmc.logpdf.family import Family
from tui_mcmc.models.criticism.calls import Call, Evaluation
from tui_mcmc.models.criticism.naming import columns_used, written
from tui_mcmc.models.criticism.scales import Scale, scale_of
from tui_mcmc.models.language.posterior import summed

_close = partial(np.allclose, rtol=1e-6, atol=1e-6)
_NUDGE = 1e8  # either way, so that even the faintest part of a mixture comes to rule it, or ceases to


class Piece(NamedTuple):
    """One call of a density; or, with `term`, several on the same data that are blended by hand."""

    calls: tuple[int, ...]
    kept: Mask | slice = slice(None)  # the rows that count
    term: int | None = None

    def score(self, run: Evaluation) -> Array:
        scores = run.calls[self.calls[0]].score if self.term is None else run.terms[self.term]
        return scores.reshape(len(run.guesses), -1)[:, self.kept]

    def call(self, run: Evaluation) -> Call:
        """A blend is read as a mixture: a part's weight is the term when that part alone is possible."""
        calls = [run.calls[place] for place in self.calls]
        if self.term is None:
            return calls[0]
        never = dict.fromkeys(self.calls, partial(np.full_like, fill_value=-np.inf))
        logs = [run.changed(never | {place: np.zeros_like}).terms[self.term] for place in self.calls]
        with np.errstate(over="ignore"):
            weights = np.exp(np.stack(logs, axis=-1))
        parts = [(call.family, *call.parameters) for call in calls]
        return calls[0]._replace(family=mixture, parameters=(weights, *parts), named={}, score=logs[0])


@dataclass(frozen=True, eq=False)
class Observation:
    """Data with a density. The calls that a loop makes are the pieces of one observation."""

    name: str
    line: int
    pieces: tuple[Piece, ...]
    values: Array  # flat
    shape: tuple[int, ...]
    discrete: bool
    of_vectors: bool  # so that several values share a score
    drawable: bool
    bounds: tuple[Array, Array]  # between which each real value lies; they differ only if it is censored
    column: str = ""  # of the table, if the values are one, in the units of `scale`
    scale: Scale = Scale()  # noqa: RUF009
    table_rows: Rows | None = None  # where each value stands in that column

    @property
    def censored(self) -> Mask:
        return self.bounds[0] < self.bounds[1]

    def log_likelihood(self, run: Evaluation) -> Array:
        """(guesses, points)."""
        return np.concatenate([piece.score(run) for piece in self.pieces], axis=1)

    def replicate(self, run: Evaluation, rng: np.random.Generator) -> Array:
        """(guesses, values)."""
        drawn = [_draw(piece.call(run), rng)[:, piece.kept] for piece in self.pieces]
        return np.concatenate(drawn, axis=1, dtype=float)


def _draw(call: Call, rng: np.random.Generator) -> Array:
    """NumPy refuses a whole batch for one wild parameter, as a vague prior gives. That guess draws NaN."""
    try:
        return call.draw(rng)
    except ValueError:
        if (guesses := len(call.score)) == 1:
            return np.full((1, call.value.size), np.nan)

    def part(each: Any, rows: slice) -> Any:
        if isinstance(each, list | tuple):
            return [part(inner, rows) for inner in each]
        return each[rows] if np.ndim(each) > 1 and len(each) == guesses else each

    halves = [
        call._replace(
            parameters=tuple(part(call.parameters, rows)),
            named={name: part(each, rows) for name, each in call.named.items()},
            score=call.score[rows],
        )
        for rows in (slice(guesses // 2), slice(guesses // 2, None))
    ]
    return np.concatenate([_draw(half, rng) for half in halves])


def find_observations(run: Evaluation) -> list[Observation]:
    """A value is data if it is the same at other guesses, while its score is not."""
    other = Evaluation(run.posterior, run.guesses[:0:-1])
    columns, by_site = columns_used(run.posterior), dict[Any, list[int]]()
    for place, (call, again) in enumerate(zip(run.calls, other.calls, strict=False)):
        of_data = np.array_equal(call.value, again.value, equal_nan=True) and call.value.size
        if of_data and call.score.shape != again.score.shape and call.term < len(run.terms):
            column = next((name for name, each in columns.items() if np.array_equal(each, call.value)), "")
            by_site.setdefault((run.lines[call.term], call.site, column), []).append(place)
    found, tangled = [], list[int]()
    for places in by_site.values():
        if pieces := _summed(run, places):
            found.append(pieces)
        else:
            tangled += places
    found += [[piece] for piece in _blended(run, tangled)]
    observations: dict[str, Observation] = {}
    for pieces in sorted(found, key=lambda pieces: pieces[0].calls):
        each = _observation(run, pieces, columns)
        names = (each.name, *(f"{each.name} {number}" for number in range(2, len(found) + 2)))
        name = next(name for name in names if name not in observations)
        observations[name] = replace(each, name=name)
    return list(observations.values())


def _summed(run: Evaluation, places: Sequence[int]) -> list[Piece]:
    """The pieces, if a nudge to each row's score moves the model's by as much, or else not at all."""
    calls, rng = [run.calls[place] for place in places], np.random.default_rng(0)
    if any(not call.of_vectors and call.score[0].size != call.value.size for call in calls):
        return []
    by_guess = _NUDGE * (-1) ** np.arange(len(run.guesses))
    nudges = [np.multiply.outer(by_guess, rng.uniform(1, 2, call.score.shape[1:])) for call in calls]
    nudged = run.changed({place: partial(np.add, by) for place, by in zip(places, nudges, strict=True)})
    with np.errstate(all="ignore"):
        moves = [after - before for after, before in zip(nudged.terms, run.terms, strict=True)]
    pieces, expected = [], 0.0
    for place, call, nudge in zip(places, calls, nudges, strict=True):
        move = moves[call.term]
        kept = np.ravel(move[0] != 0 if move.shape == call.score.shape else ~np.isnan(call.score[0]))
        if move.shape == call.score.shape and _has_more(run, call, kept):
            return []
        expected += nudge.reshape(len(nudge), -1)[:, kept].sum(axis=1)
        if kept.all() or (kept.any() and not call.of_vectors):
            pieces.append(Piece((place,), slice(None) if kept.all() else kept))
    return pieces if _close(sum(summed(np.nan_to_num(move)) for move in moves), expected) else []


def _has_more(run: Evaluation, call: Call, kept: Mask) -> bool:
    """Whether the rows' term moves with the dials beyond this density, as in censoring written by hand."""
    term, score = (each.reshape(len(run.guesses), -1) for each in (run.terms[call.term], call.score))
    alone = run.calls_a_term[call.term] == 1
    rest = (term - np.where(kept, score, 0))[:, ~kept | alone]
    return not _close(rest, rest[0], equal_nan=True)


def _blended(run: Evaluation, places: Sequence[int]) -> Iterator[Piece]:
    """Terms that still have a score for each row of the one set of data that their densities share."""
    for term in {run.calls[place].term for place in places}:
        # A part may have no dial, as when outliers come from one wide density.
        own = tuple(place for place, call in enumerate(run.calls) if call.term == term)
        value = run.calls[own[0]].value
        if run.terms[term].shape[1:] == value.shape != () and all(
            np.array_equal(run.calls[place].value, value) for place in own
        ):
            yield Piece(own, term=term)


def _observation(run: Evaluation, pieces: Sequence[Piece], columns: dict[str, Array]) -> Observation:
    calls = [piece.call(run) for piece in pieces]
    first, whole = calls[0], len(calls) == 1 and isinstance(pieces[0].kept, slice)
    parts = [np.stack([call.value, *bounds_of(call)]).reshape(3, -1) for call in calls]
    values, low, high = np.hstack([part[:, piece.kept] for part, piece in zip(parts, pieces, strict=True)])
    drawable = pieces[0].term is None or _is_mixture(first, pieces[0].score(run))
    name = written(first.site)
    column, scale = _column(values, columns, name)
    if column and (scale.same or not name.isidentifier()):
        name = f"{scale.link.name}({column})" if scale.link.name else column if scale.same else name
    return Observation(
        name,
        run.lines[first.term],
        tuple(pieces),
        values,
        first.value.shape if whole else values.shape,
        _discrete([first.family, *first.parameters]),
        first.of_vectors,
        drawable,
        (low, high),
        column,
        scale,
        np.flatnonzero(~np.isnan(columns[column])) if column else None,
    )


def _column(values: Array, columns: dict[str, Array], name: str) -> tuple[str, Scale]:
    """The column that the values are made from, less its blanks. One that the call names comes first."""
    for column in sorted(columns, key=lambda column: column not in name):
        cells = columns[column]
        if scale := scale_of(values, cells[~np.isnan(cells)]):
            return column, scale
    return "", Scale()


def _is_mixture(call: Call, score: Array) -> bool:
    try:
        return _close(np.reshape(mixture(call.value, *call.parameters), score.shape), score)
    except (TypeError, InputError):  # a part has named parameters, which a mixture cannot hand on
        return False


def _discrete(parts: Sequence[Any]) -> bool:
    flat = [inner for part in parts for inner in (part if isinstance(part, list | tuple) else [part])]
    families = [each for each in flat if isinstance(each, Family)]
    return all(each.discrete for each in families if each not in (censored, truncated, mixture))


def bounds_of(call: Call, limits: bool = False) -> tuple[Array, Array]:
    """Where each real value lies. Replicates share a floor and a ceiling, which count only as `limits`."""
    low = high = value = call.value
    if call.family is censored:
        told = {name: np.asarray(each, float) for name, each in call.named.items() if each is not None}
        high = np.where(told.get("right", 0) == 1, np.inf, np.fmax(value, told.get("until", value)))
        low = np.where(told.get("left", 0) == 1, -np.inf, value)
        if limits:
            floor, ceiling = told.get("floor", -np.inf), told.get("ceiling", np.inf)
            low = np.where(value <= floor, -np.inf, np.minimum(low, ceiling))
            high = np.where(value >= ceiling, np.inf, np.maximum(high, floor))
    return np.broadcast_arrays(low, high)  # type: ignore[return-value]
