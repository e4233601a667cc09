"""All that is learnt about a model once it has draws."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count, figure, percent, some
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.quantities import Quantity, columns, numbered
from tui_mcmc.models.checks.mistakes import WALKERS
from tui_mcmc.models.criticism.anatomy import Anatomy, anatomy_of
from tui_mcmc.models.criticism.calls import Evaluation, batches, guesses_at
from tui_mcmc.models.criticism.checks import Check, check_all, why_unjudged
from tui_mcmc.models.criticism.loo import Loo
from tui_mcmc.models.criticism.observations import Observation
from tui_mcmc.models.criticism.predicting import Prediction
from tui_mcmc.models.criticism.priors import priors_behind
from tui_mcmc.models.language.posterior import Posterior

_PICKED, _PICKED_VALUES = 8000, 4 * 10**6  # the most draws that anything here needs
_AGAINST_PRIOR, _AGAINST_PRIOR_VALUES = 4000, 10**6
_EXPORTED = 16 * 10**6  # values in each of ArviZ's groups: 128 MB


@dataclass(frozen=True, eq=False)
class Criticism:
    checks: tuple[Check, ...] = ()
    unchecked: str = ""  # why there are no checks, or why they pass no judgement
    prior_curves: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    unmoved: tuple[str, ...] = ()
    of_prior: bool = False
    loo: Loo | None = None
    predictions: tuple[Prediction, ...] = ()
    anatomy: Anatomy | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A model's code cannot be pickled."""
        return vars(self) | {"anatomy": None}

    @property
    def missed(self) -> list[str]:
        return [f"The model misses: {'; '.join(check.misses)}." for check in self.checks if check.misses]

    @property
    def warnings(self) -> list[str]:
        found = self.missed
        if self.unmoved:
            found.append(f"The data hardly moved {some(self.unmoved)}: that answer is the prior's.")
        return [*found, *([self.loo.warning] if self.loo and self.loo.warning else [])]

    @property
    def findings(self) -> list[str]:
        """What was asked for, in words."""
        found = [_prior_predicts(check) for check in self.checks] if self.of_prior else []
        return [*found, *([self.loo.sentence] if self.loo else [])]

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "prior": self.of_prior,
            "checks": {check.name: check.to_dict() for check in self.checks},
            "unmoved": list(self.unmoved),
        }
        if self.loo:
            found["loo"] = self.loo.to_dict()
        if self.predictions:
            found["predictions"] = {
                each.name: [row.to_dict() for row in each.estimates] for each in self.predictions
            }
        return found

    def with_groups(self, sample: Draws, seed: int) -> Draws:
        """The draws, with all that ArviZ asks for. A long table gets only each walker's first draws."""
        groups = dict(sample.groups)
        if self.predictions:
            groups["predictions"] = _predictions(self.predictions)
        if not (anatomy := self.anatomy) or not anatomy.observations:
            return replace(sample, groups=groups)
        posterior, observations, rng = anatomy.posterior, anatomy.observations, np.random.default_rng(seed)
        steps = max(_EXPORTED // (sample.walkers * sum(each.values.size for each in observations)), 1)
        values = sample.values[:steps, :, : len(posterior.names)]
        drawable = [each for each in observations if each.drawable]
        scores, replicates = [], []
        for run in batches(posterior, guesses_at(posterior, values.reshape(-1, values.shape[2]))):
            own = [each.log_likelihood(run) for each in observations]
            scores.append(np.hstack(own))
            replicates += [np.hstack([each.replicate(run, rng) for each in drawable])] if drawable else []

        def group(quantities: list[Quantity], parts: list[Array]) -> Draws:
            return Draws(tuple(quantities), np.concatenate(parts).reshape(*values.shape[:2], -1))

        if drawable:
            name = "prior_predictive" if self.of_prior else "posterior_predictive"
            groups[name] = group([_quantity(each, each.values.size) for each in drawable], replicates)
        if self.of_prior:
            groups["prior"] = sample
        else:
            points = [_quantity(each, part.shape[1]) for each, part in zip(observations, own, strict=True)]
            groups["log_likelihood"] = group(points, scores)
        observed = {_quantity(each, each.values.size): _typed(each) for each in observations}
        return replace(sample, groups=groups, observed=observed)


def picked(posterior: Posterior, sample: Draws, seed: int) -> Array:
    """Guesses from the draws, in no order, so that the first few stand for all."""
    dials = len(posterior.names)
    most = int(np.clip(_PICKED_VALUES // dials, 1000, _PICKED))
    chosen = np.random.default_rng(seed).choice(sample.size, min(sample.size, most), replace=False)
    return guesses_at(posterior, sample.values[*np.divmod(chosen, sample.walkers), :dials])


def criticise(
    posterior: Posterior, guesses: Array, seed: int, anatomy: Anatomy | None, of_prior: bool, trusted: bool
) -> Criticism:
    """Draws that are not `trusted` are pictured, but the model is not blamed for them."""
    anatomy = anatomy or anatomy_of(posterior, guesses[:WALKERS])
    judge, few = trusted and not of_prior, Evaluation(anatomy.posterior, guesses[:WALKERS])
    rng = np.random.default_rng([seed, 3])
    checks = check_all(anatomy, guesses, few, judge, rng)
    if not checks:
        unchecked = (
            "its data's density cannot be drawn from" if anatomy.observations else anatomy.why_unobserved
        )
    else:
        unchecked = why_unjudged(anatomy) if trusted else "the walkers have not converged"
    found = Criticism(checks, unchecked, of_prior=of_prior, anatomy=anatomy)
    if of_prior:
        return found
    draws = guesses[: np.clip(_AGAINST_PRIOR_VALUES // guesses.shape[1], 1000, _AGAINST_PRIOR)]
    priors = priors_behind(anatomy, few, posterior.constrain(draws), rng)
    unmoved = _named(posterior, set(priors.unmoved)) if judge and anatomy.observations else ()
    return replace(found, prior_curves=priors.curves, unmoved=unmoved)


def _named(posterior: Posterior, places: set[int]) -> tuple[str, ...]:
    """A whole dial goes by its own name."""
    names = []
    for dial, span in zip(posterior.dials, columns(list(posterior.dials)), strict=True):
        own = [posterior.names[place] for place in range(span.start, span.stop) if place in places]
        names += [dial.name] if len(own) == np.count_nonzero(~posterior.fixed[span]) else own
    return tuple(names)


def _prior_predicts(check: Check) -> str:
    expected, low, high = check.predicted, check.values.min(), check.values.max()

    def say(value: float) -> str:
        return figure(value, 10) if check.discrete and value < 1000 else figure(float(f"{value:.3g}"))

    sentence = (
        f"The priors alone put {check.name} between {say(expected.low)} and {say(expected.high)} (95%). "
        f"The data {f'run from {say(low)} to {say(high)}' if low < high else f'are {say(low)}'}."
    )
    if check.discrete and (expected.low, expected.high, low, high) == (0, 1, 0, 1):
        least, most = map(percent, np.nanquantile(check.replicates.mean(axis=1), [0.025, 0.975]))
        sentence = (
            f"The priors alone make {check.name} 1 in {least} to {most} of the rows (95%). "
            f"In the data it is {percent(check.values.mean())}."
        )
    if lost := int((~np.isfinite(check.replicates).all(axis=1)).sum()):
        sentence += f" Numbers overflowed in {lost} of {count(len(check.replicates), 'replicate')}."
    return sentence


def _quantity(observation: Observation, size: int) -> Quantity:
    shape = observation.shape if size == observation.values.size else (size,)
    dims = ("row",) if len(shape) < 2 else ()
    return Quantity(observation.name, numbered(*(shape or (1,))), dims)


def _typed(observation: Observation) -> Any:
    """ArviZ draws counts as counts if their type says so."""
    return observation.values.astype(int) if observation.discrete else observation.values


def _predictions(predictions: tuple[Prediction, ...]) -> Draws:
    quantities = [Quantity(each.name, numbered(each.draws.shape[1]), ("new_row",)) for each in predictions]
    return Draws(tuple(quantities), np.hstack([each.draws for each in predictions])[:, None])
