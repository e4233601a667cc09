"""What is wrong with a run, and where, in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.figures import capital, count, figure
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, diagnose, rhat_text
from tui_mcmc.draws.draws import Draws

MOST_DIVERGENT = 0.002  # of the steps
LOW_BFMI = 0.3  # the level at which Stan and ArviZ warn
_APART = 1.05  # an R-hat that is more than chance, even in a short run
_EXPLAINED = 0.75  # of R-hat's excess over 1, which must go with a chain for that chain to be blamed
_STILL, _FEWEST_STILL = 0.1, 50  # of a chain's draws, and draws, in one place, for it to be called stuck
_DRIFT = 0.5  # sds between the first half and the second
_MOST_COMPARED = 256  # divergent draws, and twice as many others
_HELD = 0.8  # of the divergences, by the interval that is named
_NARROW = 2 / 3  # of that share, for the share of all the draws that the interval holds
_CHANCE = 0.01  # that divergences scattered anywhere would seem to gather, on any of the dials


class Gathering(NamedTuple):
    """An interval of one dial that holds most of the divergences, and only `share` of all the draws."""

    place: int
    low: float
    high: float
    share: float

    def where(self, sample: Draws) -> str:
        name, precision = sample.names[self.place], float(sample.values[..., self.place].std()) / 3
        if np.isinf(self.low):
            return f"{name} is below {figure(self.high, precision)}"
        if np.isinf(self.high):
            return f"{name} is above {figure(self.low, precision)}"
        return f"{name} is between {figure(self.low, precision)} and {figure(self.high, precision)}"


def gatherings(sample: Draws) -> list[Gathering]:
    """The one or two dials on which the divergences are most closely gathered, if they are."""
    from scipy.special import bdtrc

    # A chain that is caught diverges again and again from one place, which counts once.
    walkers, steps = np.nonzero(sample.diverged.T)
    _, firsts = np.unique(np.cumsum(_moved(sample).T)[sample.diverged.T.ravel()], return_index=True)
    walkers, steps = walkers[firsts], steps[firsts]
    if len(steps) < 4:
        return []
    some = slice(None, None, (len(steps) - 1) // _MOST_COMPARED + 1)
    bad = np.sort(sample.values[steps[some], walkers[some]], axis=0)
    usual = sample.values[:: sample.size // (2 * _MOST_COMPARED) + 1].reshape(-1, bad.shape[1])
    held = int(np.ceil(_HELD * len(bad)))
    spare, endless = len(bad) - held, np.full(bad.shape[1], np.inf)
    lows = np.array([-endless, bad[spare // 2], bad[spare]])
    highs = np.array([bad[held - 1], bad[spare // 2 + held - 1], endless])
    shares = np.array([((usual >= a) & (usual <= b)).mean(axis=0) for a, b in zip(lows, highs, strict=True)])
    shares[:, ~(np.isfinite(usual).all(axis=0) & np.isfinite(bad).all(axis=0))] = 1
    shares = np.maximum(shares, 1 / len(usual))
    best, found = shares.argmin(axis=0), list[Gathering]()
    for place in np.argsort(shares.min(axis=0), kind="stable")[:2].tolist():
        side = best[place]
        # The interval's two ends were chosen to fit, so they are no evidence.
        by_chance = bdtrc(held - 3, len(bad), shares[side, place]) * len(lows) * bad.shape[1]
        if by_chance < _CHANCE and shares[side, place] < _NARROW * _HELD:
            found.append(Gathering(place, lows[side, place], highs[side, place], shares[side, place]))
    return found


def how_many_diverged(divergences: int, steps: int, too_many: bool) -> str:
    harm = "too many to trust the answer" if too_many else "too few to matter much"
    return f"{divergences:,} of {steps:,} steps diverged, {harm}."


def where_divergences_gather(sample: Draws) -> list[str]:
    if not (found := gatherings(sample)):
        return []
    also = f", and where {found[1].where(sample)}" if found[1:] else ""
    return [f"They gather where {found[0].where(sample)} (only {found[0].share:.0%} of the draws){also}."]


@np.errstate(all="ignore")
def bfmi(energy: Array) -> Array:
    """For each chain, how far a step moves the energy against how far it has to go (Betancourt, 2016)."""
    return np.square(np.diff(energy, axis=0)).mean(axis=0) / energy.var(axis=0, ddof=1)


def sampler_strains(sample: Draws, chains: Sequence[str]) -> Iterator[str]:
    """Signs that a Hamiltonian sampler found the ground hard."""
    if deepest := np.count_nonzero(sample.stats.get("reached_max_treedepth", 0)):
        yield (
            f"{deepest:,} of {sample.size:,} steps were cut off at the greatest tree depth. "
            "That costs time and not truth: put the dials on like scales, or raise the depth."
        )
    if "energy" in sample.stats and len(sample) >= _FEWEST_STILL:
        fractions = bfmi(sample.stats["energy"])
        if len(low := np.flatnonzero(fractions < LOW_BFMI)):
            worst = low[fractions[low].argmin()]
            others = f" and {count(len(low) - 1, 'other')}" if len(low) > 1 else ""
            yield (
                f"The energy moves slowly in {chains[worst]} (E-BFMI {fractions[worst]:.2f}){others}, "
                "so the tails may be missed."
            )


def twins(sample: Draws, chains: Sequence[str]) -> Iterator[str]:
    """Chains that were given one seed agree perfectly, and prove nothing."""
    seen: dict[bytes, int] = {}
    for walker in range(sample.walkers):
        own = sample.values[:: len(sample) // 16 + 1, walker]
        first = seen.setdefault(own.tobytes(), walker)
        whole = sample.values[:, walker]
        same = first != walker and np.array_equal(whole, sample.values[:, first], equal_nan=True)
        if same and (own != own[0]).any():
            yield f"{capital(chains[walker])} is a copy of {chains[first]}. Give each chain its own seed."
            return


def odd_chains(sample: Draws, place: int, rhat: float, chains: Sequence[str]) -> Iterator[str]:
    """Why the chains disagree on the dial at `place`: one is stuck, one keeps apart, or all are drifting."""
    draws, name = sample.values[..., place], sample.names[place]
    if len(draws) < 2 * FEWEST_DRAWS or not np.isfinite(draws).all():
        return
    walker, first, length = _longest_stay(sample, draws)
    if length >= min(max(_STILL * len(draws), _FEWEST_STILL), len(draws)):
        span = "throughout" if length == len(draws) else f"from draw {first + 1:,} to {first + length:,}"
        yield f"{capital(chains[walker])} is stuck {span}, with {name} at {figure(draws[first, walker])}."
        return
    if not rhat > _APART:
        return
    early, late = (np.median(half, axis=0) for half in np.array_split(draws, 2))
    middles, spread = np.median(draws, axis=0), float(np.median(draws.std(axis=0)))
    if ((late - early) * np.sign(np.median(late - early)) > _DRIFT * spread).all():
        before, after = (figure(float(np.median(half)), spread) for half in (early, late))
        yield f"{name} is still drifting, from {before} in the first half to {after}. Warm up for longer."
        return
    for odd in map(
        int, (np.abs(middles - np.median(middles)).argmax(), *draws.std(axis=0).argsort()[[0, -1]])
    ):
        rest = np.delete(draws, odd, axis=1)
        without = diagnose(rest[..., None]).rhat[0] if rest.shape[1] > 1 else np.nan
        if without - 1 < (1 - _EXPLAINED) * (rhat - 1):
            how = _how_apart(name, draws[:, odd], rest, spread)
            yield f"{capital(chains[odd])} keeps apart: {how}. Without it, R-hat is {rhat_text(without)}."
            return
    if np.ptp(middles) > 2 * spread:
        low, high = int(middles.argmin()), int(middles.argmax())
        yield (
            f"The chains keep to different places: {name} is near {figure(middles[low], spread)} in "
            f"{chains[low]}, and {figure(middles[high], spread)} in {chains[high]}."
        )


def _how_apart(name: str, own: Array, rest: Array, spread: float) -> str:
    there, elsewhere = float(np.median(own)), float(np.median(rest))
    if abs(there - elsewhere) > spread:
        return f"{name} is near {figure(there, spread)} there, and {figure(elsewhere, spread)} in the others"
    cuts = np.quantile(own, np.linspace(0, 1, 41))
    ours, theirs = ((draws.reshape(-1, 1) <= cuts).mean(axis=0) for draws in (own, rest))
    widest = np.abs(ours - theirs).argmax()
    cut = figure(cuts[widest], spread / 3)
    return (
        f"{name} is below {cut} in {ours[widest]:.0%} of its draws, and {theirs[widest]:.0%} of the others'"
    )


def _moved(sample: Draws) -> Mask:
    """(draws, walkers): whether each draw stands elsewhere than the one before."""
    return np.diff(sample.stats.get("lp", sample.values[..., 0]), axis=0, prepend=np.nan) != 0


def _longest_stay(sample: Draws, draws: Array) -> tuple[int, int, int]:
    """The walker, the first draw and the length of the longest stay. A count may rest while the rest move."""
    moved = (np.diff(draws, axis=0, prepend=np.nan) != 0) | _moved(sample)
    arrivals = np.flatnonzero(moved.T)
    lengths = np.diff(arrivals, append=moved.size)
    return (*divmod(int(arrivals[lengths.argmax()]), len(draws)), int(lengths.max()))
