"""The samplers by name. A new one is a generator and one entry of the table."""

import math
from dataclasses import replace
from typing import Any

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need_library
from tui_mcmc.core.figures import printable
from tui_mcmc.sampling import peers
from tui_mcmc.sampling.kernels.ensemble import ensemble_size, stretch_move
from tui_mcmc.sampling.method import Method, Option, Sampler, plug_in
from tui_mcmc.sampling.narrows import delayed, uncentred
from tui_mcmc.sampling.samplers import adaptive, gibbs, hmc, nuts, tempering, tuned_metropolis

__all__ = ["SAMPLERS", "Method", "Sampler", "choose"]

_ACCEPT = Option(float, 0, 1)
_SHORTER_STEPS = ({"accept": 0.95}, {"accept": 0.99})
_FOR_NARROWS: dict[str, Any] = {
    "needs": ("warmup", "show"),
    "gradients": True,
    "one_team": True,
    "roams": True,
    "warmup": lambda dials: 200,
    "walkers": lambda dials: 32 if dials <= 1000 else 16,
    "offers": {"accept": _ACCEPT, "retries": Option(int, -1, 9)},
}

SAMPLERS = {
    method.name: method
    for method in (
        Method(
            "metropolis",
            "Metropolis",
            tuned_metropolis,
            needs=("warmup", "team", "show"),
            about="Nudges every dial at random, then moves or stays.",
            offers={"step_size": Option(float, 0)},
        ),
        Method(
            "adaptive",
            "Adaptive",
            adaptive,
            needs=("warmup", "team", "show"),
            about="Learns the hill's shape, and nudges along it.",
        ),
        Method(
            "gibbs",
            "Gibbs",
            gibbs,
            needs=("warmup", "team", "show"),
            about="Redraws one dial at a time, so it moves in a staircase.",
            warmup=lambda dials: 100,
        ),
        Method(
            "ensemble",
            "Ensemble",
            stretch_move,
            needs=("ensemble", "show"),
            about="A crowd that moves by the gaps between its walkers.",
            walkers=lambda dials: 4 * ensemble_size(dials),
            chain=ensemble_size,
            offers={"stretch": Option(float, 1)},
        ),
        Method(
            "tempering",
            "Tempering",
            tempering,
            needs=("warmup", "team", "show"),
            about="Hot copies cross the valleys, and swap with the cold.",
            warmup=lambda dials: 600 + 40 * dials + 4 * dials**2,
            walkers=lambda dials: 32,
            offers={"rungs": Option(int, 1, 101), "hottest": Option(float, 1)},
        ),
        Method(
            "hmc",
            "HMC",
            hmc,
            needs=("warmup", "team", "show"),
            gradients=True,
            about="Gives the walker momentum, and rolls it like a ball.",
            warmup=lambda dials: 80,
            walkers=lambda dials: 64 if dials <= 50 else 32 if dials <= 1000 else 16,
            offers={"steps": Option(int, 0, 10_001), "accept": _ACCEPT},
            cautions=_SHORTER_STEPS,
        ),
        Method(
            "nuts",
            "NUTS",
            nuts,
            needs=("warmup", "show"),
            gradients=True,
            about="HMC that rolls until its path turns back, as in Stan.",
            warmup=lambda dials: 1000,
            walkers=lambda dials: 8,
            offers={"depth": Option(int, 0, 16), "accept": _ACCEPT},
            cautions=_SHORTER_STEPS,
        ),
        Method(
            "delayed",
            "Delayed rejection",
            delayed,
            about="HMC that retries with shorter steps in narrow places.",
            **_FOR_NARROWS,
        ),
        Method(
            "uncentred",
            "Uncentred HMC",
            uncentred,
            about="Finds a funnel, and rolls as if it were straight.",
            **_FOR_NARROWS,
        ),
    )
}

_THEIRS: dict[str, Any] = {"built_in": False, "one_team": True}
_THEIR_NUTS: dict[str, Any] = {"needs": ("warmup", "draws"), "gradients": True, **_THEIRS}
# Each is named after the library that it needs.
PEERS = {
    method.name: method
    for method in (
        Method(
            "emcee",
            "emcee",
            peers.emcee,
            ("ensemble",),
            walkers=SAMPLERS["ensemble"].walkers,
            chain=ensemble_size,
            **_THEIRS,
        ),
        Method("nutpie", "nutpie", peers.nutpie, **_THEIR_NUTS),
        Method("walnutpie", "walnutpie", peers.walnutpie, **_THEIR_NUTS),
        Method("blackjax", "BlackJAX", peers.blackjax, **_THEIR_NUTS),
    )
}
_WALKERS = Option(int, 0, 1025)  # every sampler has this option


def choose(wanted: str | Method | Sampler) -> Method:
    """The method for a name with options, such as `hmc:steps=20,accept=0.9`, or for a generator function."""
    if isinstance(wanted, Method):
        return wanted
    if callable(wanted):
        return plug_in(wanted)
    name, _, listed = wanted.strip().lower().partition(":")
    place = f'Sampler "{printable(wanted)}"'
    known = SAMPLERS | PEERS
    if (method := known.get(name)) is None:
        raise InputError(
            f"{place}: there is no such sampler. Choose from {', '.join(known)}, or FILE.py:FUNCTION."
        )
    if name in PEERS:
        need_library(place, name)
    options = dict(read_option(place, method, text) for text in listed.replace(":", ",").split(",") if text)
    suffix = ":" + ",".join(f"{key}={value:g}" for key, value in options.items()) if options else ""
    if "walkers" in options:
        method = method.with_walkers(int(options.pop("walkers")))
    return replace(method, name=name + suffix, title=method.title + suffix, options=options)


def read_option(place: str, method: Method, text: str) -> tuple[str, float]:
    key, _, value = text.partition("=")
    key, offers = key.strip().replace("-", "_"), {**method.offers, "walkers": _WALKERS}
    if key not in offers:
        mend = f"It has {', '.join(method.offers)} and walkers." if method.offers else "It has only walkers."
        raise InputError(f'{place}: {method.name} has no option "{printable(key)}". {mend}')
    kind, low, high = offers[key]
    try:
        number = kind(value)
    except ValueError:
        number = math.nan
    if not low < number < high:
        bounds = f"above {low:g}" + (f" and below {high:,g}" if high < math.inf else "")
        raise InputError(
            f"{place}: {key} must be a {'whole ' * (kind is int)}number {bounds}. Write {key}=VALUE."
        )
    return key, number
