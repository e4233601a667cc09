"""What is known of each arm's mean, and what follows for the choice among them."""

from math import erf
from typing import NamedTuple, Protocol

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import two_digits
from tui_mcmc.scenarios.words import SURE

LIKELY = 0.9  # the chance of being best at which an arm "is probably" best
TRIFLE = 0.01  # of the leader's mean: a loss too small to wait for
FUTURES = 4000  # imagined continuations of a test, which count a chance to within 0.7 points
LONGEST = 1e6  # times the visitors so far

_SCORES = np.linspace(-6, 6, 601)
_NORMAL = np.array([(1 + erf(z / 2**0.5)) / 2 for z in _SCORES])  # SciPy's import would stall a frame


class Means(Protocol):
    """Independent posteriors, one for each arm's mean. The control is the first."""

    visitors: Array
    seen: Array  # each arm's mean in the data, over the same mix of days
    centre: Array
    doubt: Array  # about a standard deviation
    limits: tuple[float, float]  # of any mean
    within_days: bool

    @property
    def thin(self) -> bool:
        """Whether an arm has seen too little to speak for itself."""

    def ends(self, reach: float) -> Array:
        """The least and the greatest of each mean, as (2, arms), about so many doubts from its centre."""

    def score(self, means: Array, arms: list[int]) -> Array:
        """Log scores of (guesses, `arms`)."""

    def draw(self, die: np.random.Generator, guesses: int, arms: list[int]) -> Array:
        """(guesses, `arms`)."""

    def below(self, values: Array) -> Array:
        """The chance that each arm's mean is below each value, as (arms, values)."""


class Standing(NamedTuple):
    p_best: Array
    loss: Array  # what choosing each arm gives up against the best, averaged over the doubt
    p_beats_control: Array
    p_trifling: float  # the chance that the leader is within a trifle of the best

    @property
    def leader(self) -> int:
        return int(self.p_best.argmax())

    @property
    def decided(self) -> bool:
        return bool(self.p_best.max() > SURE)

    @property
    def not_worth_waiting(self) -> bool:
        return bool(self.p_best.max() <= LIKELY and self.p_trifling > SURE)


def standing(means: Means, better: int = 1) -> Standing:
    """By quadrature: decisions hang on small tails, which 20,000 footprints cannot count to two digits.

    `better` is 1 where more is better, and −1 where less is.
    """
    arms = len(means.centre)
    spaced = 1.6 * np.sinh(np.linspace(-4.5, 4.5, max(8000 // arms, 60)))
    x = np.unique(np.clip(means.centre[:, None] + means.doubt[:, None] * spaced, *means.limits))[::better]

    def worse_than(values: Array) -> Array:
        return means.below(values) if better > 0 else 1 - means.below(values)

    def rivals(each: Array, arm: int) -> Array:
        return np.delete(each, arm, 0).prod(0)

    each = worse_than(x)
    p_best = np.array([np.trapezoid(rivals(each, arm), each[arm]) for arm in range(arms)])
    loss = np.array([better * np.trapezoid(each[arm] * (1 - rivals(each, arm)), x) for arm in range(arms)])
    leader = int(p_best.argmax())
    excused = worse_than(np.clip(x + better * TRIFLE * abs(means.centre[leader]), *means.limits))
    return Standing(
        p_best / p_best.sum(),
        loss.clip(0),
        np.trapezoid(each[0], each).clip(0, 1),
        float(np.trapezoid(rivals(excused, leader), each[leader])),
    )


def more_visitors(means: Means, chance: float, better: int = 1) -> int:
    """How many more in all, split as before, give this `chance` that one arm is then surely the best.

    Each future draws true means from today's posteriors, and adds data. To a normal approximation, a test
    that has grown by a factor of 1 + r has moved each estimate by its doubt times Normal(0, r / (1 + r)).
    """
    luck = np.random.default_rng(0).standard_normal((FUTURES, len(means.centre)))

    def settled(growth: float) -> float:
        centres = better * means.centre + means.doubt * luck * (growth / (1 + growth)) ** 0.5
        doubts = np.hypot(means.doubt, means.doubt[centres.argmax(1), None]) / (1 + growth) ** 0.5
        leads = (centres.max(1, keepdims=True) - centres) / doubts
        return float(np.mean(2 * np.interp(leads, _SCORES, _NORMAL).prod(1) > SURE))  # its own lead gave ½

    low, high = 0.01, LONGEST
    while high > 1.02 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if settled(middle) >= chance else (middle, high)
    return max(int(two_digits(high * means.visitors.sum())), 1)
