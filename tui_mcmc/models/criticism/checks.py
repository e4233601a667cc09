"""The data against what the model says they might have been."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.normal import share_below
from tui_mcmc.draws.summary import Estimate, estimate, plain
from tui_mcmc.models.criticism.anatomy import Anatomy
from tui_mcmc.models.criticism.calls import Evaluation, batches
from tui_mcmc.models.criticism.naming import arrays_used
from tui_mcmc.models.criticism.observations import Observation
from tui_mcmc.models.criticism.residuals import (
    PREDICTION,
    Miss,
    drift_missed,
    misses,
    residuals,
    zeros_missed,
)
from tui_mcmc.models.criticism.scales import scale_of

_REPLICATES, _VALUES = range(20, 301), 200_000  # as many as fit in so many values
_WORST, _TOLD = 5, 2  # points, and misses
_PLOTTED = 5000  # rows that are kept for the pictures
_ALONE = 0.9  # the correlation with the predictions at which one predictor tells their whole story
_VARIED = 0.5  # that between two halves of the replicates, at which the predictions differ by row


class Point(NamedTuple):
    """A value, what the model expected of it, and the chance of one so far out on either side."""

    place: int
    label: str
    value: float
    expected: Estimate
    chance: float

    def to_dict(self) -> dict[str, Any]:
        found = {"index": self.place, "value": self.value, "expected": self.expected.to_dict()}
        return found | {"chance": plain(self.chance)}


@dataclass(frozen=True, eq=False)
class Check:
    """One observation. Of a long one, the arrays hold a sample of the rows, with the worst among them."""

    name: str
    size: int
    discrete: bool
    values: Array
    completed: Array  # with a replicate's value in place of each that is only a bound
    replicates: Array  # (replicates, rows)
    rows: Array  # the place of each among all
    along: str  # what the fit is best drawn against
    x: Array
    worst: tuple[Point, ...]
    misses: tuple[str, ...]
    judged: bool

    @property
    def predicted(self) -> Estimate:
        """Of any one value."""
        return estimate(self.replicates[np.isfinite(self.replicates)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "size": self.size,
            "predicted": self.predicted.to_dict(),
            "judged": self.judged,
            "misses": list(self.misses),
            "worst": [point.to_dict() for point in self.worst],
        }


def why_unjudged(anatomy: Anatomy) -> str:
    """Rows that were chosen by their own values, as failures are, would seem to miss when taken alone."""
    if lines := anatomy.unread_lines:
        return f"line {min(lines)} may hold more of the data's density"
    bounds = [each.name for each in anatomy.observations if each.censored.all()]
    return f"{bounds[0]} holds only bounds" if bounds else ""


def check_all(
    anatomy: Anatomy, guesses: Array, few: Evaluation, judge: bool, rng: np.random.Generator
) -> tuple[Check, ...]:
    """`few` is the model at the guesses where the residuals are tested."""
    observations = [each for each in anatomy.observations if each.drawable and not each.censored.all()]
    if not observations:
        return ()
    wanted = np.clip(
        _VALUES // sum(each.values.size for each in observations), _REPLICATES[0], _REPLICATES[-1]
    )
    runs = batches(anatomy.posterior, guesses[:wanted])
    drawn = zip(*([each.replicate(run, rng) for each in observations] for run in runs), strict=True)
    return tuple(
        _check(anatomy, each, np.concatenate(parts), few, judge, rng)
        for each, parts in zip(observations, drawn, strict=True)
    )


@np.errstate(all="ignore")
def _check(
    anatomy: Anatomy,
    observation: Observation,
    replicates: Array,
    few: Evaluation,
    judge: bool,
    rng: np.random.Generator,
) -> Check:
    name, values, predictors = observation.name, observation.values, _predictors(anatomy, observation)
    found, worst = list[Miss](), list[Point]()
    judged = judge and not observation.of_vectors and not why_unjudged(anatomy)
    if judge:
        scores = residuals(observation, few, rng)
        worst = _worst(observation, replicates, scores, few)
    if judged:
        if observation.discrete and not observation.censored.any():
            found += zeros_missed(name, values, replicates)
        found += misses(name, scores, predictors | _own_predictor(observation, few))
        found += drift_missed(name, values, scores)
    sample = rng.choice(values.size, min(values.size, _PLOTTED), replace=False)
    rows = np.union1d(sample, [point.place for point in worst]).astype(int)
    kept = replicates[:, rows]
    along, x = _along(kept, {name: each[rows] for name, each in predictors.items()}, found, rows)
    possible = (observation.bounds[0][rows] <= kept) & (kept <= observation.bounds[1][rows])
    completed = np.where(
        possible.any(axis=0), kept[possible.argmax(axis=0), np.arange(len(rows))], values[rows]
    )
    sentences = tuple(miss.sentence for miss in found[:_TOLD])
    return Check(
        name, values.size, observation.discrete, values[rows], completed, kept, rows, along, x,
        tuple(worst), sentences, judged,
    )  # fmt: skip


def _predictors(anatomy: Anatomy, observation: Observation) -> dict[str, Array]:
    """Not an outcome in any form, nor the flags that say which are bounds: residuals do follow those."""
    outcomes = [each for each in anatomy.observations if each.line >= observation.line]
    bounded, named = observation.censored, re.findall(r"\w+", " ".join(each.name for each in outcomes))
    return {
        name: each
        for name, each in arrays_used(anatomy.posterior, observation.values.size).items()
        if np.isfinite(each).all()
        and len(np.unique(each)) > 1 + bounded.any()
        and not (bounded.any() and np.array_equal(each[bounded], observation.bounds[1][bounded]))
        and name not in named
        and not any(scale_of(outcome.values, each) or scale_of(each, outcome.values) for outcome in outcomes)
    }


def _own_predictor(observation: Observation, few: Evaluation) -> dict[str, Array]:
    """The first parameter that differs from row to row, which as a rule is the mean."""
    piece, *others = observation.pieces
    call = few.calls[piece.calls[0]]
    varying = [
        each for each in call.parameters if isinstance(each, np.ndarray) and each.shape == call.score.shape
    ]
    if others or not varying:
        return {}
    return {PREDICTION: varying[0].reshape(len(call.score), -1)[:, piece.kept]}


def _worst(observation: Observation, replicates: Array, scores: Array, few: Evaluation) -> list[Point]:
    values, calls = observation.values, [few.calls[piece.calls[0]] for piece in observation.pieces]
    exact = all(call.family.has_tail for call in calls) and observation.pieces[0].term is None
    if exact:
        under = share_below(scores).mean(axis=0), share_below(-scores).mean(axis=0)
        chances = 2 * np.minimum(*under)
    else:
        beyond = np.minimum((replicates <= values).sum(axis=0), (replicates >= values).sum(axis=0))
        chances = np.minimum(2 * (beyond + 1) / (len(replicates) + 1), 1)
    ties = -np.abs(values - replicates.mean(axis=0)) / (replicates.std(axis=0) + 1e-300)
    order = [int(place) for place in np.lexsort((ties, chances, observation.censored))[:_WORST]]
    return [
        Point(
            place,
            _label(observation, place),
            float(values[place]),
            estimate(replicates[:, place]),
            float(chances[place]),
        )
        for place in order
        if not observation.censored[place]
    ]


def _label(observation: Observation, place: int) -> str:
    """A table's rows count from 1, and an array's from 0."""
    if observation.table_rows is not None:
        return f"row {observation.table_rows[place] + 1:,}"
    index = ",".join(map(str, np.unravel_index(place, observation.shape or (1,))))
    return f"{observation.name}[{index}]"


def _along(
    replicates: Array, predictors: Mapping[str, Array], found: Sequence[Miss], rows: Array
) -> tuple[str, Array]:
    """The predictor that shows a miss; or that the predictions follow; or they themselves; or the row."""
    if shown := next((miss.along for miss in found if miss.along in predictors), ""):
        return shown, predictors[shown]
    ranks = np.nan_to_num(replicates).argsort(axis=1).argsort(axis=1)
    halves = [half.mean(axis=0) for half in (ranks[::2], ranks[1::2])]
    if len(rows) > 2:
        follows = {
            name: abs(np.corrcoef(each.argsort().argsort(), sum(halves))[0, 1])
            for name, each in predictors.items()
        }
        best = max(follows, key=follows.__getitem__, default="")
        if best and (len(follows) == 1 or follows[best] > _ALONE):
            return best, predictors[best]
        if np.corrcoef(*halves)[0, 1] > _VARIED:
            return PREDICTION, _middle(replicates)
        if best:
            return best, predictors[best]
    return "row", rows.astype(float)


def _middle(replicates: Array) -> Array:
    """The mean, which for a count says more than the median does, with the wildest drawn in."""
    low, high = np.quantile(np.nan_to_num(replicates), [0.02, 0.98], axis=0)
    return np.clip(np.nan_to_num(replicates), low, high).mean(axis=0)
