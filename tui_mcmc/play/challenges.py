"""The challenges by name."""

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.play.traces import BrokenTraces
from tui_mcmc.play.trials import Goal

Challenge = Goal | BrokenTraces

_LISTED: tuple[Challenge, ...] = (
    Goal(
        "steps",
        "round",
        200,
        2_000,
        "Small steps crawl, and big ones stick. [key]+[/] and [key]-[/] change their size, and each change "
        "starts a new try.",
    ),
    Goal(
        "ridge",
        "ridge",
        200,
        4_000,
        "No one step size suits both the length of this ridge and its width. [key]m[/] lists other samplers.",
    ),
    Goal(
        "ring",
        "ring",
        200,
        12_000,
        "A ball can roll round it. [key]m[/] finds HMC. Then [key]+[/] and [key]-[/] set the size of its "
        "leapfrog steps, and [key]{[/] and [key]}[/] their number.",
    ),
    BrokenTraces(),
)
CHALLENGES = {challenge.name: challenge for challenge in _LISTED}


def challenge_named(name: str) -> Challenge:
    if name not in CHALLENGES:
        raise InputError(f'There is no challenge "{printable(name)}". Choose from {", ".join(CHALLENGES)}.')
    return CHALLENGES[name]
