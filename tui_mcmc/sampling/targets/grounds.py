"""The classic hard grounds, each with its gradient by hand and its exact answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.target import Target


@dataclass(frozen=True)
class Truth:
    """Each dial's mean, and its second and fourth moments about that."""

    mean: Array
    second: Array
    fourth: Array

    @classmethod
    def of_points(cls, points: Array, weights: Array | None = None) -> "Truth":
        """From draws, or from a grid with each point's share of the posterior."""
        mean = np.average(points, axis=0, weights=weights)
        squares = (points - mean) ** 2
        return cls(mean, *(np.average(power, axis=0, weights=weights) for power in (squares, squares**2)))

    @property
    def kurtosis(self) -> float:
        """Averaged over the dials. A normal's is 3."""
        return float(np.mean(self.fourth / self.second / self.second))

    def standardised(self, draws: Array) -> tuple[Array, Array]:
        """The dials and their squares, each scaled so that its true mean is 0 and its true sd 1."""
        dials = (draws - self.mean) / np.sqrt(self.second)
        return dials, (dials**2 - 1) / np.sqrt(self.fourth / self.second**2 - 1)


@dataclass(frozen=True)
class Ground:
    """A target whose answer is known. `draw(count, rng)` gives exact, independent draws."""

    title: str
    target: Target
    truth: Truth
    draw: Callable[[int, np.random.Generator], Array]


def normal(dials: int = 10) -> Ground:
    return independent("Standard normal", np.ones(dials))


def stretched(dials: int = 10) -> Ground:
    """Ill-conditioned: the widest dial has a hundred times the sd of the narrowest."""
    return independent("Ill-conditioned normal", np.geomspace(0.1, 10, dials))


def correlated(dials: int = 10, correlation: float = 0.9) -> Ground:
    """Each dial follows its neighbour, as in an AR(1) series."""
    fresh = math.sqrt(1 - correlation**2)

    def both(x: Array) -> tuple[Array, Array]:
        shocks = x.copy()
        shocks[:, 1:] = (x[:, 1:] - correlation * x[:, :-1]) / fresh
        gradient = -shocks
        gradient[:, 1:] /= fresh
        gradient[:, :-1] -= correlation * gradient[:, 1:]
        return -0.5 * np.vecdot(shocks, shocks), gradient

    def draw(count: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((count, dials))
        for dial in range(1, dials):
            x[:, dial] = correlation * x[:, dial - 1] + fresh * x[:, dial]
        return x

    return _ground("Correlated normal", both, draw, *_moments(dials))


def banana(dials: int = 2, bend: float = 1.0, width: float = 0.5) -> Ground:
    """The second dial is normal about the parabola bend × (first² − 1). Any others are standard normal."""

    def both(x: Array) -> tuple[Array, Array]:
        z = x.copy()
        z[:, 1] = (x[:, 1] - bend * (x[:, 0] ** 2 - 1)) / width
        gradient = -z
        gradient[:, 1] /= width
        gradient[:, 0] -= 2 * bend * x[:, 0] * gradient[:, 1]
        return -0.5 * np.vecdot(z, z), gradient

    def draw(count: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((count, dials))
        x[:, 1] = bend * (x[:, 0] ** 2 - 1) + width * x[:, 1]
        return x

    first, second, fourth = _moments(dials)
    second[1], fourth[1] = 2 * bend**2 + width**2, 60 * bend**4 + 12 * (bend * width) ** 2 + 3 * width**4
    return _ground("Banana", both, draw, first, second, fourth)


def funnel(dials: int = 10, spread: float = 3.0) -> Ground:
    """Neal's (2003): the first dial, with sd `spread`, is the log variance of all the others."""

    def both(x: Array) -> tuple[Array, Array]:
        level, precision = x[:, 0], np.exp(-np.maximum(x[:, 0], -200))
        squares = precision * np.vecdot(x[:, 1:], x[:, 1:])
        gradient = -precision[:, None] * x
        gradient[:, 0] = 0.5 * (squares - (dials - 1)) - level / spread**2
        return -0.5 * ((level / spread) ** 2 + (dials - 1) * level + squares), gradient

    def draw(count: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((count, dials))
        x[:, 0] *= spread
        x[:, 1:] *= np.exp(x[:, :1] / 2)
        return x

    first, second, fourth = _moments(dials)
    second[0], fourth[0] = spread**2, 3 * spread**4
    second[1:], fourth[1:] = math.exp(spread**2 / 2), 3 * math.exp(2 * spread**2)
    return _ground("Funnel", both, draw, first, second, fourth)


def student(dials: int = 10, freedom: float = 5.0) -> Ground:
    """Independent Student t dials. Over four degrees of freedom, their squares have a finite sd."""

    def both(x: Array) -> tuple[Array, Array]:
        swell = 1 + x * x / freedom
        return -(freedom + 1) / 2 * np.log(swell).sum(axis=1), -(freedom + 1) / freedom * x / swell

    first, second, fourth = _moments(dials)
    second *= freedom / (freedom - 2)
    fourth *= freedom**2 / ((freedom - 2) * (freedom - 4))
    return _ground(
        "Student t", both, lambda count, rng: rng.standard_t(freedom, (count, dials)), first, second, fourth
    )


def hills(dials: int = 2, gap: float = 6.0, share: float = 0.7) -> Ground:
    """Two unit normals, `gap` apart on the first dial. The right one holds `share` of the answer."""
    half, odds = gap / 2, math.log(share / (1 - share))

    def both(x: Array) -> tuple[Array, Array]:
        lean = half * x[:, 0] + odds / 2
        gradient = -x
        gradient[:, 0] += half * np.tanh(lean)
        return np.logaddexp(lean, -lean) - 0.5 * (np.vecdot(x, x) + half**2), gradient

    def draw(count: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((count, dials))
        x[:, 0] += np.where(rng.random(count) < share, half, -half)
        return x

    first, second, fourth = _moments(dials)
    first[0] = half * (2 * share - 1)
    offsets, shares = np.array([half, -half]) - first[0], np.array([share, 1 - share])
    second[0], fourth[0] = shares @ (1 + offsets**2), shares @ (3 + 6 * offsets**2 + offsets**4)
    return _ground("Two hills", both, draw, first, second, fourth)


def ring(dials: int = 2, radius: float = 3.0, width: float = 0.3) -> Ground:
    """A circular ridge, or in more dials a shell: the distance from the centre is normal about `radius`."""

    def both(x: Array) -> tuple[Array, Array]:
        distance = np.sqrt(np.vecdot(x, x) + 1e-300)
        off = (distance - radius) / width
        return -0.5 * off**2, -(off / width)[:, None] * (x / distance[:, None])

    distances = np.linspace(1e-9, radius + width * (10 + math.sqrt(dials)), 20_001)
    logs = (dials - 1) * np.log(distances) - 0.5 * ((distances - radius) / width) ** 2
    weights = np.exp(logs - np.logaddexp.reduce(logs))

    def draw(count: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((count, dials))
        return x * (rng.choice(distances, count, p=weights) / np.linalg.norm(x, axis=1))[:, None]

    first, second, fourth = _moments(dials)
    second *= weights @ distances**2 / dials
    fourth *= weights @ distances**4 / (dials * (dials + 2))
    return _ground("Ring", both, draw, first, second, fourth)


def independent(title: str, sd: Array) -> Ground:
    pull = -(sd**-2)

    def both(x: Array) -> tuple[Array, Array]:
        gradient = x * pull
        return 0.5 * np.vecdot(x, gradient), gradient

    return _ground(
        title, both, lambda count, rng: sd * rng.standard_normal((count, len(sd))), 0 * sd, sd**2, 3 * sd**4
    )


def _moments(dials: int) -> tuple[Array, Array, Array]:
    """The mean and the second and fourth moments of standard normal dials."""
    return np.zeros(dials), np.ones(dials), np.full(dials, 3.0)


def _ground(
    title: str,
    both: Callable[[Array], tuple[Array, Array]],
    draw: Callable[[int, np.random.Generator], Array],
    *moments: Array,
) -> Ground:
    names = tuple(f"x[{dial}]" for dial in range(len(moments[0])))
    return Ground(title, Target(names, lambda x: both(x)[0], both), Truth(*moments), draw)
