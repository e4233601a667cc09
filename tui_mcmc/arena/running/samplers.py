"""Who runs: a built-in sampler with its options, or a user's own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.models.fitting.plugins import find_sampler
from tui_mcmc.sampling.method import Method


@dataclass(frozen=True)
class SamplerSpec:
    """`source` is text or a function. A plug-in travels to workers as text, and is loaded there."""

    source: Any
    name: str
    title: str
    gradients: bool

    def method(self) -> Method:
        return find_sampler(self.source)

    def settings(self, shared: ArenaSettings, dials: int) -> ArenaSettings:
        """The contest's settings, with this sampler's own number of chains if it was given `walkers=`."""
        method = self.method()
        return (
            replace(shared, chains=method.fixed_walkers // method.chain(dials))
            if method.fixed_walkers
            else shared
        )


def sampler_specs(sources: Sequence[Any]) -> list[SamplerSpec]:
    """A sampler entered twice is its own twin, with other dice."""
    entered: list[SamplerSpec] = []
    for source in sources:
        method = find_sampler(source)
        twins = sum(re.sub(r" \(\d+\)$", "", other.name) == method.name for other in entered)
        suffix = f" ({twins + 1})" if twins else ""
        entered.append(SamplerSpec(source, method.name + suffix, method.title + suffix, method.gradients))
    # Functions of one name in different files are told apart by their files.
    titles = Counter(one.title for one in entered)
    return [replace(one, title=one.name) if titles[one.title] > 1 else one for one in entered]
