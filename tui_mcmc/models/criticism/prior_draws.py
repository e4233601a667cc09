"""Draws from the priors alone."""

from dataclasses import replace
from functools import partial

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable, some
from tui_mcmc.logpdf import truncated
from tui_mcmc.models.criticism.anatomy import AS_DENSITY, Anatomy, singly
from tui_mcmc.models.criticism.calls import Call, batches, guesses_at
from tui_mcmc.models.language.posterior import Posterior

_DEEPEST = 8  # levels of a hierarchy
_TRIES = 40  # at a value inside a dial's range; enough for a prior that is half outside it


def check_priors(anatomy: Anatomy) -> list[str]:
    """Refuse priors that predict nothing, or that cannot be parted from the data. Gives notes on the rest."""
    if not anatomy.data_lines:
        raise anatomy.refusal("--prior")
    posterior, flat = anatomy.posterior, anatomy.flat()
    if anatomy.unsure_lines:
        sentence = f"--prior cannot tell whether this term is data or a prior. {AS_DENSITY}"
        raise posterior.mistake(sentence, min(anatomy.unsure_lines))
    bounded = np.isfinite(np.subtract(*anatomy.ranges))
    if endless := [posterior.names[place] for place in flat if not bounded[place]]:
        raise posterior.mistake(
            f"the prior is flat for {printable(some(endless))}, without end, so the priors alone predict "
            "nothing. Give each a prior as wide as you believe, such as normal(x, 0, 10)."
        )
    notes = (
        [f"The prior is flat for {some([posterior.names[p] for p in flat])}, over its range."] if flat else []
    )
    if anatomy.by_hand:
        dials = some(sorted(frozenset[str]().union(*anatomy.by_hand)))
        notes.append(f"The terms that are written by hand for {dials} were taken to be priors.")
    return notes


def without_data(anatomy: Anatomy, posterior: Posterior) -> Posterior:
    """For a walker to roam."""
    if both := anatomy.data_lines & anatomy.prior_lines:
        sentence = "this adds a prior to the data's density. For --prior, give each a `yield` of its own."
        raise posterior.mistake(sentence, min(both))
    return replace(posterior, left_out=anatomy.data_lines, conclude=None)


def draw_directly(anatomy: Anatomy, draws: int, seed: int) -> Array | None:
    """(draws, names), if each dial can be drawn given the others. A walker would stick in their funnels.

    All are drawn again and again with the same dice, and each round settles one more level of a hierarchy.
    """
    posterior, (low, high) = anatomy.posterior, anatomy.ranges
    if (
        anatomy.by_hand
        or not all(map(singly, posterior.dials.values()))
        or anatomy.densities_of_each().max() > 1
    ):
        return None
    values, flat = np.tile(posterior.constrain(anatomy.guesses[0]), (draws, 1)), anatomy.flat()
    values[:, flat] = np.random.default_rng(seed).uniform(low[flat], high[flat], (draws, len(flat)))
    for _ in range(_DEEPEST):
        before, first = values.copy(), 0
        for run in batches(posterior, guesses_at(posterior, before)):
            rows = slice(first, first := first + len(run.guesses))
            for call, places, fixed in anatomy.priors:
                rng = np.random.default_rng([seed, first, call])
                drawn = _inside(run.calls[call], low[places], high[places], fixed, rng)
                if drawn is None:
                    return None
                values[rows, places] = drawn
        if all(prior.fixed for prior in anatomy.priors) or np.array_equal(before, values):
            return values
    return None


def _inside(call: Call, low: Array, high: Array, fixed: bool, rng: np.random.Generator) -> Array | None:
    if call.score.shape != call.value.shape:
        return None
    drawn, cut = call.draw(rng).astype(float), False
    for _ in range(_TRIES):
        if not (outside := ~((low <= drawn) & (drawn <= high))).any():
            return drawn if fixed or not cut or _cut_alike(call, low, high) else None
        drawn[outside], cut = call.draw(rng)[outside], True
    return None


def _cut_alike(call: Call, low: Array, high: Array) -> bool:
    """If the share that the range cuts off varies with other dials, it is a part of their prior too."""
    if not call.family.has_tail or call.family is truncated:
        return False
    within = partial(
        truncated, low=low.reshape(call.value.shape[1:]), high=high.reshape(call.value.shape[1:])
    )
    with np.errstate(all="ignore"):
        share = within(call.value, call.family, *call.parameters, **call.named) - call.score
    return np.allclose(share, share[0], atol=1e-4)
