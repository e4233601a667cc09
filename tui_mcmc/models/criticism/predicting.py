"""What each observation would be at new rows of the table."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.summary import Estimate, estimates
from tui_mcmc.models.checks.watching import watch
from tui_mcmc.models.criticism.anatomy import Anatomy
from tui_mcmc.models.criticism.calls import Evaluation, batches
from tui_mcmc.models.criticism.new_rows import LongerData, given
from tui_mcmc.models.criticism.observations import Observation, find_observations
from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.labels import folded, listed
from tui_mcmc.models.language.posterior import Posterior

_DRAWS, _VALUES = range(200, 8001), 2 * 10**7  # as many as fit in so many values


@dataclass(frozen=True, eq=False)
class Prediction:
    """New values of one observation, noise and all, in the units of its column."""

    name: str
    draws: Array  # (draws, new rows)

    @cached_property
    def estimates(self) -> list[Estimate]:
        blocks = range(0, self.draws.shape[1], 1024)  # since each is sorted in a copy
        return [each for first in blocks for each in estimates(self.draws[:, first : first + 1024])]


class Predictor:
    """Made before the fit, so that rows which cannot be predicted are refused at once."""

    def __init__(self, anatomy: Anatomy, original: Posterior, table: Mapping[str, Any]) -> None:
        self._anatomy, self._where = anatomy, printable(str(getattr(table, "name", "the new rows")))
        if not anatomy.observations:
            raise anatomy.refusal("--predict")
        if original.data is None or "data" not in inspect.signature(original.function).parameters:
            raise original.mistake(
                "--predict gives new rows to the parameter `data`, which this model does not read. "
                'Move its arrays to a table, use them as data["x"], and add --data FILE.'
            )
        self._old, self._new = original.data, Data(table)
        used = [*self._old.read(), *(codes.column for codes in self._old.coded())]
        self._used = [name for name in dict.fromkeys(used) if self._old._text(name).ndim]
        if not (self._used and len(table) and (rows := len(self._new._text(next(iter(table)))))):
            raise InputError(f"{self._where}: there are no rows to predict.")
        self.rows, self._fitted = rows, len(self._old._text(self._used[0]))
        outcomes = {each.column for each in anatomy.observations}
        self._lacking = [name for name in self._used if not self._has(name, name in outcomes)]
        worded = [name for name, column in self._old.read().items() if column.dtype.kind in "OU"]
        self._check_labels([*worded, *(codes.column for codes in self._old.coded())], Data._text)
        self._posterior = self._longer({})
        self.notes: list[str] = []
        self._observations = self._predictable(original)

    def predict(self, guesses: Array, rng: np.random.Generator) -> tuple[Prediction, ...]:
        size = len(self._observations) * (self.rows + self._fitted // 10)  # old rows cost time, not room
        runs = batches(self._posterior, guesses[: np.clip(_VALUES // size, _DRAWS[0], _DRAWS[-1])])
        drawn = ([self._draw(each, run, rng) for each in self._observations] for run in runs)
        return tuple(
            Prediction(each.name, each.scale.back(np.concatenate(parts)))
            for each, parts in zip(self._observations, zip(*drawn, strict=True), strict=True)
        )

    def _draw(self, observation: Observation, run: Evaluation, rng: np.random.Generator) -> Array:
        return observation.replicate(run, rng)[:, -self.rows :].copy()

    def _has(self, name: str, outcome: bool) -> bool:
        """Whether the new rows can be used for this column. An outcome is often left blank."""
        if name.casefold() not in (str(each).casefold() for each in self._new):
            return False
        blanks = np.flatnonzero(self._new._text(name) == "")
        kind = self._old[name].dtype.kind if name in self._old.read() else "U"
        readable = kind in "OU" or (self._new[name].dtype.kind in "biuf") == (kind in "biuf")
        if outcome or len(blanks) == self.rows:
            return readable and not len(blanks)
        if len(blanks):
            raise InputError(f'{self._where}: row {blanks[0] + 1} has no "{printable(name)}". Fill it in.')
        if not readable:
            raise InputError(f'{self._where}: "{printable(name)}" is not of the kind that was fitted.')
        return True

    def _check_labels(self, names: Iterable[str], cells: Callable[[Data, str], Any]) -> None:
        for name in [name for name in names if name in self._used and name not in self._lacking]:
            old, new = (set(np.asarray(cells(data, name)).tolist()) for data in (self._old, self._new))
            if unseen := sorted(map(str, new - old)):
                raise InputError(
                    f'{self._where}: the fit never saw {listed(unseen)} in "{printable(name)}", so it has '
                    "no dial for that group. Leave out those rows, or draw a new group's effect with "
                    "`rng` and return it."
                )

    def _longer(self, highest: Mapping[str, bool], posterior: Posterior | None = None) -> Posterior:
        """What the new rows lack is filled with the column's lowest value, or else its highest."""
        fills = {}
        for name in self._lacking:
            text = self._old._text(name)
            order = np.argsort(np.asarray(self._old.read().get(name, text)), kind="stable")
            fills[name] = int(order[text[order] != ""][-highest.get(name, False)])
        data = LongerData(self._old, self._new, fills, (self._fitted, self.rows))
        return given(posterior or self._anatomy.posterior, data)

    def _predictable(self, original: Posterior) -> list[Observation]:
        guesses, longer_data = self._anatomy.guesses, cast(LongerData, self._posterior.data)
        try:
            before, run = Evaluation(self._anatomy.posterior, guesses), Evaluation(self._posterior, guesses)
        except InputError as error:
            raise InputError(
                f"{self._where}: the model cannot take these rows. It may have a dial for each row, or none "
                f"for a new group. {error}"
            ) from error
        self._check_labels(longer_data.used_as_numbered_labels(), _as_compared)
        self._check_picks(self._longer({}, original))
        if len(run.calls) != len(before.calls):
            raise original.mistake(
                "--predict needs the rows in one density, and not a density for each in a loop."
            )
        longer = {each.pieces[0].calls: each for each in find_observations(run)}
        found, reasons = list[Observation](), []
        for old in self._anatomy.observations:
            new = _lengthened(old, run) or longer.get(old.pieces[0].calls, old)
            if reason := self._obstacle(old, new, before, run):
                reasons.append((old.line, f"{printable(old.name)} cannot be predicted: {reason}."))
                continue
            taken = any(each.name == old.column for each in found)
            name = old.column if old.column and not taken else old.name
            found.append(replace(new, name=name, scale=old.scale))
            if not old.scale.same:
                self.notes.append(f"The predictions are of {old.column} itself, not of {old.name}.")
        if not found:
            raise original.mistake(reasons[0][1], reasons[0][0])
        self.notes += [reason for _, reason in reasons]
        return found

    def _obstacle(self, old: Observation, new: Observation, before: Evaluation, run: Evaluation) -> str:
        if not old.drawable or old.of_vectors:
            return "its density gives no single value for a row"
        if new.values.size != old.values.size + self.rows:
            return "it does not have one value for each row of the table"
        if not np.allclose(old.log_likelihood(before), new.log_likelihood(run)[:, : -self.rows], rtol=1e-6):
            return (
                "new rows change what the model makes of the old, as when it ranks a column or numbers "
                "the groups itself. Make that a column of both tables"
            )
        usual = self._draw(new, run, np.random.default_rng(0))
        for name in self._lacking:
            other = Evaluation(self._longer({name: True}), run.guesses)
            same_rows = all(
                a.score.shape == b.score.shape
                for a, b in zip(run.calls, other.calls, strict=False)
                if a.term == run.calls[new.pieces[0].calls[0]].term
            )
            constant = name != old.column and len(set(self._old._text(name).tolist())) == 1
            if (
                constant
                or not same_rows
                or not np.array_equal(usual, self._draw(new, other, np.random.default_rng(0)), True)
            ):
                return f'it depends on "{printable(name)}", which {self._where} lacks'
        if (lost := np.flatnonzero(np.isnan(usual).all(axis=0))).size:
            return f"the model gives no number for row {lost[0] + 1} of {self._where}"
        return ""

    def _check_picks(self, posterior: Posterior) -> None:
        """NumPy reads group −1 as the last."""
        seen = watch(posterior, self._anatomy.guesses)
        for _, index, _ in seen.whole_numbers if seen else ():
            picks = np.asarray(index)
            if picks.dtype.kind == "i" and picks[-self.rows :].min(initial=0) < min(
                picks[: -self.rows].min(initial=0), 0
            ):
                raise InputError(f"{self._where}: a row's group is numbered below any that was fitted.")


def _as_compared(data: Data, name: str) -> Any:
    """Yes and true are both 1, but a model that asks for "yes" would take "true" for no."""
    column: Any = data[name]
    return [folded(cell) for cell in column.spelling.text] if column.spelling.yes_or_no else column


def _lengthened(old: Observation, run: Evaluation) -> Observation | None:
    """One plain call needs no experiment, which a stand-in outcome that is impossible would spoil."""
    piece, *others = old.pieces
    if others or not isinstance(piece.kept, slice):
        return None
    return replace(old, values=run.calls[piece.calls[0]].value.ravel())
