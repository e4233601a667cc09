"""One doubling of a NUTS path, and the test for a U-turn."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.leapfrog import DIVERGENCE, Flight, Puck
from tui_mcmc.sampling.target import Array, Mask


class Span(NamedTuple):
    """The momenta of a stretch of path: at the end flown first, at the end flown last, and in total."""

    first: Array
    last: Array
    total: Array


def join(old: Span, new: Span) -> tuple[Span, Mask]:
    """The two as one, and whether it still runs onwards: as a whole, and across the seam as Stan asks."""
    whole = Span(old.first, new.last, old.total + new.total)
    onwards = _onwards(*whole)
    if new.first is not new.last:
        onwards &= _onwards(old.first, new.first, old.total + new.first)
        onwards &= _onwards(old.last, new.last, old.last + new.total)
    return whole, onwards


def _onwards(first: Array, last: Array, total: Array) -> Mask:
    return np.minimum(np.vecdot(first, total), np.vecdot(last, total)) > 0


class Branch:
    """New leaps from one end of the path, and a point picked among them in proportion to exp(energy)."""

    def __init__(self, flight: Flight, energy: Array, rng: np.random.Generator, show: bool) -> None:
        self._flight, self._energy, self._rng, self._show = flight, energy, rng, show
        self.sound = np.ones(len(energy), bool)  # it has neither turned back on itself nor diverged
        self.diverged = np.zeros(len(energy), bool)
        self.weight = np.full(len(energy), -np.inf)  # a log, with the walker's own point weighing 0
        self.ease, self.leaps = np.zeros((2, len(energy)))
        self.pick = flight.puck
        self.trail: list[tuple[Array, Mask]] = []
        self._points = 0

    def grow(self, doublings: int) -> Span:
        """Fly 2**doublings leaps, or fewer for the walkers whose branch is found unsound."""
        if not doublings:
            momentum = self._leap().momentum
            return Span(momentum, momentum, momentum)
        old = self.grow(doublings - 1)
        if not np.count_nonzero(self.sound):
            return old
        whole, onwards = join(old, self.grow(doublings - 1))
        self.sound = self.sound & onwards
        return whole

    def _leap(self) -> Puck:
        flying = self.sound
        puck = self._flight.leap(None if np.count_nonzero(flying) == len(flying) else flying)
        weight = np.fmax(puck.energy() - self._energy, -np.inf)
        self.sound = flying & (weight > -DIVERGENCE)
        self.diverged |= flying ^ self.sound
        self.ease += flying * np.exp(np.minimum(weight, 0))
        self.leaps += flying
        self.weight = np.logaddexp(self.weight, weight)
        if self._points:
            won = (self._rng.random(len(weight)) < np.exp(weight - self.weight)).nonzero()[0]
            if len(won):
                self.pick.put(won, puck.among(won))
        else:
            self.pick = Puck._make([part.copy() for part in puck])
        self._points += 1
        if self._show:
            self.trail.append((puck.position, flying))
        return puck
