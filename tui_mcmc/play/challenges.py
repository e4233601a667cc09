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
        "Small steps crawl, and big ones stick. [key]+[/] and [key]-[/] change their size, and start a new "
        "try. If no size is quite enough, [key]m[/] lists other samplers.",
    ),
    Goal(
        "ridge",
        "ridge",
        200,
        4_000,
        "No one step size suits both the length of this ridge and its width. [key]m[/] lists other samplers.",
    ),
    Goal(
        "hills",
        "hills",
        200,
        8_000,
        "Footprints are worth little until the walker crosses the valley often. [key]+[/] and [key]-[/] "
        "change the size of its steps, and [key]m[/] lists other samplers.",
    ),
    BrokenTraces(),
)
CHALLENGES = {challenge.name: challenge for challenge in _LISTED}


def challenge_named(name: str) -> Challenge:
    if name not in CHALLENGES:
        raise InputError(f'There is no challenge "{printable(name)}". Choose from {", ".join(CHALLENGES)}.')
    return CHALLENGES[name]
