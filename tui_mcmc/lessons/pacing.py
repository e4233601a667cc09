"""How a scene's time is spent."""

from math import cos, expm1, log1p, pi


def through(value: float, start: float, end: float) -> float:
    """The share of the way from `start` to `end`, held between 0 and 1."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def eased(share: float) -> float:
    """Gently away and gently to rest."""
    return (1 - cos(pi * share)) / 2


def quickening(share: float, total: int, slow: float = 1.0) -> float:
    """How many of `total` steps are due. About `slow` of them go one by one, and then the pace multiplies."""
    return total if share >= 1 else slow * expm1(eased(share) * log1p(total / slow))
