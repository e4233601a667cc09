"""Whether a model plainly misses, from where each value falls in its own density.

At any one draw of a true model those places are independent and uniform, however many dials it has
(Johnson 2007, "Bayesian model diagnostics using pivotal quantities"). As normal scores they are residuals
with known tests. Each test is made at a few draws, and the middle result stands.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.figures import count, percent
from tui_mcmc.core.normal import in_sds, normal_quantile, share_below
from tui_mcmc.logpdf import censored, normal
from tui_mcmc.logpdf.arithmetic import special
from tui_mcmc.models.criticism.calls import Call, Evaluation
from tui_mcmc.models.criticism.observations import Observation, bounds_of

PREDICTION = "the prediction"
_RANKED_AMONG = 15  # replicates, for a density that has no distribution function
_LEAST = 1e-300
# A miss must be beyond chance, and large enough to see: with 100,000 rows every model is wrong.
_CHANCE = 1e-3
_SHIFT, _WIDER, _SKEW, _GAP, _EXPLAINED, _ZEROS = 0.25, 1.2, 0.4, 0.05, 0.02, 0.03
_FAR, _FAR_SHARE = 3.0, 0.01  # sds, beyond which 0.27% belong; and the share that is plainly more
_CLIPPED = 4.0  # sds, so that one wild value is not also told as a skew and a spread
_MEMORY = 0.25  # a correlation between neighbours, at which a mean's interval should be 30% wider
_SORTED = 0.25  # with fewer rises than this, or fewer falls, the rows may have been sorted
_BINS, _A_BIN = 8, 5


class Miss(NamedTuple):
    sentence: str
    along: str = ""  # the predictor that shows it


def residuals(observation: Observation, run: Evaluation, rng: np.random.Generator) -> Array:
    """(guesses, values). A count or a censored value spans a range of places, and takes one at random."""
    scores = [
        _scores(piece.call(run), observation.discrete, rng)[:, piece.kept] for piece in observation.pieces
    ]
    return np.concatenate(scores, axis=1)


@np.errstate(all="ignore")
def _scores(call: Call, discrete: bool, rng: np.random.Generator) -> Array:
    family, parameters, named, guesses = call.family, call.parameters, call.named, len(call.score)
    if family is normal:
        return np.broadcast_to(in_sds(call.value, *parameters, **named), call.score.shape).reshape(
            guesses, -1
        )
    low, high = bounds_of(call, limits=True)
    if family is censored:
        family, *parameters = parameters  # type: ignore[assignment]
        named = {k: v for k, v in named.items() if k not in ("left", "right", "floor", "ceiling", "until")}
    if not family.has_tail:
        value, below, same = call.value.ravel(), np.zeros(1), np.ones(1)
        for _ in range(_RANKED_AMONG):
            drawn = call.draw(rng)
            below, same = below + (drawn < value), same + (drawn == value)
        return normal_quantile((below + same * rng.random(drawn.shape)) / (_RANKED_AMONG + 1))
    luck, ends = rng.random(call.score.shape), (low - discrete, high)

    def chance(side: int) -> Array:
        first, last = (np.exp(family.tail(side, end, *parameters, **named)) for end in ends)
        first, last = np.where(low == -np.inf, side > 0, first), np.where(high == np.inf, side < 0, last)
        return np.maximum(first + luck * (last - first), _LEAST).reshape(guesses, -1)

    under, over = chance(-1), chance(1)
    return np.sign(under - over) * -normal_quantile(np.minimum(under, over))


def misses(name: str, scores: Array, predictors: Mapping[str, Array]) -> Iterator[Miss]:
    """The most telling first. A predictor is (values,), or (guesses, values) if it is the model's own."""
    rows, z = scores.shape[1], np.clip(scores, -_CLIPPED, _CLIPPED)
    centred = z - z.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True) + _LEAST
    if along := _pattern(centred / spread, predictors):
        yield Miss(f"{name} follows {along} in a way that the model does not", along)
        return  # a missed curve would also show as a spread and a skew
    size = np.abs(centred) - np.abs(centred).mean(axis=1, keepdims=True)
    if along := _pattern(size / (size.std(axis=1, keepdims=True) + _LEAST), predictors):
        yield Miss(f"the spread of {name} changes with {along}, and the model's does not keep up", along)
    shift, square = np.median(z.mean(axis=1)), np.median(np.mean(centred**2, axis=1))
    if _beyond_chance(shift * np.sqrt(rows)) and abs(shift) > _SHIFT:
        yield Miss(f"{name} is {'higher' if shift > 0 else 'lower'} than the model expects")
    unlikely = rows > 1 and _beyond_chance(_ratio_in_sds(square * rows / (rows - 1), rows - 1, np.inf))
    if unlikely and square > _WIDER**2:
        yield Miss(f"{name} varies more than the model allows")
    if unlikely and square < _WIDER**-2:
        yield Miss(f"{name} varies less than the model expects")
    skew = np.median(np.mean((centred / spread) ** 3, axis=1))
    if _beyond_chance(skew * np.sqrt(rows / 6)) and abs(skew) > _SKEW:
        yield Miss(f"{name} has a longer tail {'above' if skew > 0 else 'below'} than the model's")
    far = np.median((np.abs(scores) > _FAR).sum(axis=1))
    many = far > _FAR_SHARE * rows and special().pdtrc(far - 1, rows * 2 * share_below(-_FAR)) < _CHANCE
    wild = int((2 * rows * share_below(-np.median(np.abs(scores), axis=0)) < _CHANCE).sum())
    if many or wild:
        far = max(int(far) * many, wild)
        yield Miss(f"{count(far, 'value')} of {name} {'is' if far == 1 else 'are'} too far out for the model")
    places = share_below(np.sort(z, axis=1))
    gap = np.median(np.abs(places - (np.arange(rows) + 0.5) / rows).max(axis=1))
    if 2 * np.exp(-2 * rows * gap**2) < _CHANCE and gap > _GAP:  # Kolmogorov's test
        yield Miss(f"{name} has another shape than the model's")


def zeros_missed(name: str, values: Array, replicates: Array) -> Iterator[Miss]:
    seen, expected = np.mean(values == 0), np.mean(replicates == 0, axis=1)
    gap, noise = seen - expected.mean(), max(expected.std(), 1 / len(values))
    if values.max() > 1 and abs(gap) > _ZEROS and _beyond_chance(gap / noise / _WIDER):
        yield Miss(f"{percent(seen)} of {name} is zero, where the model expects {percent(expected.mean())}")


def drift_missed(name: str, values: Array, scores: Array) -> Iterator[Miss]:
    """Rows that were sorted by the outcome, wholly or within groups, are like their neighbours anyway."""
    steps = np.diff(values)
    if not len(steps) or min(np.mean(steps > 0), np.mean(steps < 0)) < _SORTED:
        return
    z = np.clip(scores, -_CLIPPED, _CLIPPED)
    z = z - z.mean(axis=1, keepdims=True)
    memory = np.median(np.vecdot(z[:, 1:], z[:, :-1]) / (np.vecdot(z, z) + _LEAST))
    if memory > _MEMORY and _beyond_chance(memory * np.sqrt(len(values))):
        yield Miss(f"neighbouring rows of {name} stray together, so the intervals are likely too narrow")


def _beyond_chance(score: float | np.floating) -> bool:
    return bool(2 * share_below(-abs(float(score))) < _CHANCE)


def _pattern(scores: Array, predictors: Mapping[str, Array]) -> str:
    """The predictor whose bins' means differ most surely, if any do. The scores have mean 0 and sd 1."""
    rows, chances = scores.shape[1], {}
    for name, predictor in predictors.items():
        bins = [bins_of(each, min(_BINS, rows // _A_BIN)) for each in np.atleast_2d(predictor)]
        tests = [_between(each, bins[guess % len(bins)]) for guess, each in enumerate(scores)]
        explained, chance = np.median(tests, axis=0)
        if explained > _EXPLAINED and chance < _CHANCE / len(predictors):
            chances[name] = (name == PREDICTION, -explained)
    return min(chances, key=chances.__getitem__, default="")


def _between(scores: Array, bins: Rows) -> tuple[float, float]:
    """The share of the variance that lies between the bins, and the chance of so much."""
    sizes, totals, rows = np.bincount(bins), np.bincount(bins, scores), len(scores)
    explained, used = np.sum(totals**2 / np.maximum(sizes, 1)) / rows, int(np.count_nonzero(sizes))
    if not 1 < used < rows:
        return 0.0, 1.0
    ratio = explained / (used - 1) / (max(1 - explained, _LEAST) / (rows - used))
    return explained, float(share_below(-_ratio_in_sds(ratio, used - 1, rows - used)))


def _ratio_in_sds(ratio: float, above: float, below: float) -> float:
    """A ratio of two variances, with these degrees of freedom, as a normal score (Paulson, 1942)."""
    root, top, bottom = np.cbrt(ratio), 2 / (9 * above), 2 / (9 * below)
    return float(((1 - bottom) * root - (1 - top)) / np.sqrt(top + bottom * root**2))


def bins_of(values: Array, most: int) -> Rows:
    """Each value's bin. The bins are about equally full, and equal values share one."""
    ordered = np.sort(values)
    edges = np.unique(ordered)
    if len(edges) > most:
        edges = np.unique(ordered[np.arange(max(most, 1)) * len(values) // max(most, 1)])
    return np.searchsorted(edges, values, "right") - 1
