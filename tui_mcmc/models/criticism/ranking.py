"""Several models of the same data, by how well each predicts the points that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import figure, printable, some
from tui_mcmc.core.result import Result
from tui_mcmc.draws.summary import plain
from tui_mcmc.models.criticism.loo import Loo, error_of_sum
from tui_mcmc.models.criticism.observations import Observation
from tui_mcmc.models.criticism.scales import scale_of
from tui_mcmc.models.fitting.result import Fit

# Under 4, the difference's error is itself unreliable: Sivula, Magnusson, Matamoros and Vehtari (2025).
_SMALL, _ERRORS = 4, 2


class Match(NamedTuple):
    """How one model's points line up with those of the first model."""

    order: tuple[str, ...]  # its observations
    log_jacobians: tuple[Array | float, ...]  # that bring each to common units
    discrete: tuple[bool, ...] = ()


class Ranked(NamedTuple):
    name: str
    fit: Fit
    loo: Loo
    elpd: float
    difference: float  # from the best, so never above zero
    difference_se: float

    @property
    def clearly_worse(self) -> bool:
        return -self.difference > max(_SMALL, _ERRORS * self.difference_se)

    def to_dict(self) -> dict[str, Any]:
        figures = {name: plain(getattr(self, name)) for name in ("elpd", "difference", "difference_se")}
        return {"name": self.name, **figures}


def matched(models: Mapping[str, Sequence[Observation]]) -> dict[str, Match]:
    """Scores can be compared only if they are of the same points. A Stan program does not show its own."""
    if not all(models.values()):
        return dict.fromkeys(models, Match((), ()))
    (first, wanted), matches = next(iter(models.items())), {}
    for name, own in models.items():
        left, pairs = list(own), []
        for each in wanted:
            found = [(other, by) for other in left if (by := _log_jacobian(other, each)) is not None]
            if found:
                pairs.append(min(found, key=lambda pair: np.any(pair[1])))
                left.remove(pairs[-1][0])
        if left or len(pairs) < len(wanted):
            raise InputError(
                f"{printable(name)} observes {_described(own)}, and {printable(first)} observes "
                f"{_described(wanted)}. Models can be compared only on the same values, in the same order."
            )
        matches[name] = Match(*zip(*((other.name, by, other.discrete) for other, by in pairs), strict=True))
    return matches


def _log_jacobian(own: Observation, wanted: Observation) -> Array | float | None:
    """What turns the log densities of one's values into those of the other's, if they are the same data."""
    if own.of_vectors != wanted.of_vectors or not np.array_equal(own.censored, wanted.censored):
        return None
    if np.array_equal(own.values, wanted.values):
        return 0.0
    if own.of_vectors or own.discrete != wanted.discrete:
        return None
    if scale := scale_of(own.values, wanted.values):
        slopes = scale.log_jacobian(wanted.values)
    elif scale := scale_of(wanted.values, own.values):
        slopes = -scale.log_jacobian(own.values)
    else:
        return None
    return 0.0 if own.discrete else np.where(own.censored, 0, slopes)  # a chance has no units


def _described(observations: Sequence[Observation]) -> str:
    return printable(" and ".join(f"{each.values.size:,} of {each.name}" for each in observations))


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """`fits` are in the order given, and `comparison` has the best first."""

    DOCUMENT = "ranking"

    fits: Mapping[str, Fit]
    matches: Mapping[str, Match]

    @cached_property
    def comparison(self) -> list[Ranked]:
        loos = {name: fit.loo for name, fit in self.fits.items() if fit.loo}
        scores = {name: self._pointwise(loo, self.matches[name]) for name, loo in loos.items()}
        if len({each.size for each in scores.values()}) > 1:
            sizes = some([f"{printable(name)} has {each.size:,}" for name, each in scores.items()])
            raise InputError(f"Models can be compared only on the same points, but {sizes}.")
        order = sorted(scores, key=lambda name: -scores[name].sum())
        gaps = {name: scores[name] - scores[order[0]] for name in order}
        return [
            Ranked(
                name,
                self.fits[name],
                loos[name],
                float(scores[name].sum()),
                float(gap.sum()),
                error_of_sum(gap),
            )
            for name, gap in gaps.items()
        ]

    @staticmethod
    def _pointwise(loo: Loo, match: Match) -> Array:
        if not match.order:
            return loo.pointwise
        parts = dict(
            zip(loo.points, np.split(loo.pointwise, np.cumsum([*loo.points.values()])), strict=False)
        )
        return np.concatenate([parts[name] + by for name, by in zip(*match[:2], strict=True)])

    @property
    def converged(self) -> bool:
        return len(self.comparison) == len(self.matches) and all(fit.converged for fit in self.fits.values())

    @property
    def sentences(self) -> list[str]:
        if len(self.comparison) < 2:
            return ["Too few of the models were fitted to compare them."]
        best, second, *_ = self.comparison
        gap = " ± ".join(
            figure(x, min(second.difference_se, 9)) for x in (-second.difference, second.difference_se)
        )
        if second.clearly_worse:
            answer = f"{best.name} predicts best: its elpd is {gap} above that of {second.name}."
        elif -second.difference > _ERRORS * second.difference_se:
            answer = f"{best.name} leads {second.name} by an elpd of {gap}, which is too little to choose by."
        else:
            answer = f"The data cannot tell {best.name} from {second.name}: their elpds differ by {gap}."
        if not self.converged:
            return ["Do not rely on this comparison: not every model converged.", answer]
        if any(each.loo.warning for each in self.comparison):
            return [answer, "Pareto k makes this unsafe: see the notes."]
        return [answer]

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{name}: {note}"
            for name, fit in self.fits.items()
            for note in (*(() if fit.converged else [" ".join(fit.verdict)]), *fit.notes)
        ]
        first, units = next(iter(self.matches.items()))
        notes += [
            f"{name} models {own}, so its elpd here is brought to the units of {wanted} in {first}."
            for name, match in self.matches.items()
            for own, by, wanted in zip(*match[:2], units.order, strict=True)
            if np.any(by)
        ]
        if not units.order:
            notes.append("The models' points are taken to be the same, in the same order and units.")
        if len({match.discrete for match in self.matches.values()}) > 1:
            notes.append("Chances of counts are set against densities, which is fair only if those are wide.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            "fits": [{"name": name} | fit.to_dict() for name, fit in self.fits.items()],
            "comparison": [each.to_dict() for each in self.comparison],
            "converged": self.converged,
            "verdict": " ".join(self.sentences),
            "notes": self.notes,
        }

    def to_columns(self) -> dict[str, Any]:
        rows = [each.loo.to_dict() | each.to_dict() for each in self.comparison]
        names = "name", "elpd", "difference", "difference_se", "p", "worst_k"
        return {name: [row[name] for row in rows] for name in names}

    def __str__(self) -> str:
        return "\n".join(map(printable, [*self.sentences, *self.notes]))

    __repr__ = __str__
