"""Chains of any length, from any number of files, made into one block of draws."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.formats.source import Chain, Source

_SHORTEST = 0.25  # of the longest chain; cutting the others to a shorter one would waste most of the run
_SETTLING = 3  # times the steps that the score took to arrive, since the dials come a little later


class Aligned(NamedTuple):
    sample: Draws
    chains: tuple[Chain, ...]  # all of them, whole, each with a label
    used: tuple[Chain, ...]  # those in the sample
    burn_in: int  # draws left out at the start of each


def align(sources: Sequence[Source], burn_in: int | None = None) -> Aligned:
    """Unless `burn_in` is given, it is found, for those formats that hold one."""
    named = [source for source in sources if source.quantities]
    for source in named[1:]:
        _refuse_mismatch(source, named[0])
    chains = labelled_chains(sources)
    longest = max(len(chain.values) for chain in chains)
    used = [chain for chain in chains if len(chain.values) >= max(_SHORTEST * longest, 1)]
    if not used:
        width = named[0].size if named else 0
        empty = Draws(named[0].quantities if named else (), np.empty((0, len(chains), width)))
        return Aligned(empty, chains, (), 0)
    length = min(len(chain.values) for chain in used)
    shared = [name for name in used[0].stats if all(name in chain.stats for chain in used)]
    stats = {name: np.stack([chain.stats[name][:length] for chain in used], axis=1) for name in shared}
    if burn_in is None:
        burn_in = climb(stats["lp"]) if named[0].HAS_BURN_IN and "lp" in stats else 0
    burn_in = min(burn_in, length)
    values = np.stack([chain.values[burn_in:length] for chain in used], axis=1)
    ensemble = named[0].ensemble if len(used) % named[0].ensemble == 0 else 1
    sample = Draws(named[0].quantities, values, {n: stat[burn_in:] for n, stat in stats.items()}, ensemble)
    return Aligned(sample, chains, tuple(used), burn_in)


def labelled_chains(sources: Sequence[Source]) -> tuple[Chain, ...]:
    """They keep their files' own labels if those tell them apart, and are otherwise numbered from 1."""
    chains = [replace(chain, file=s.name if sources[1:] else "") for s in sources for chain in s.chains]
    if len({chain.label for chain in chains} - {""}) < len(chains):
        chains = [replace(chain, label=str(number)) for number, chain in enumerate(chains, 1)]
    return tuple(chains)


@np.errstate(all="ignore")
def climb(scores: np.ndarray) -> int:
    """The steps before the walkers' mean score came within the range that it later keeps to; half at most.

    Walkers that began where they belong lose nothing.
    """
    level, half = scores.mean(axis=1), len(scores) // 2
    arrived = (level >= level[half:].min()) & (level <= level[half:].max())
    return min(_SETTLING * int(arrived.argmax()), half)


def chain_name(chain: Chain) -> str:
    return f"chain {chain.label}" + (f" ({chain.file})" if chain.file else "")


def _refuse_mismatch(source: Source, first: Source) -> None:
    if source.quantities == first.quantities:
        return
    names, wanted = ([name for q in each.quantities for name in q.names] for each in (source, first))
    for name, other in zip_longest(names, wanted):
        if name != other:
            here, there = ("nothing" if n is None else f'"{printable(n)}"' for n in (name, other))
            raise InputError(
                f"{source.header}: it has {here} where {first.name} has {there} "
                f"({count(len(names), 'name')} against {len(wanted):,}). Give the chains of one model."
            )
