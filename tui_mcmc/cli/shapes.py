"""`mcmc-tui shapes`: free play on hard ground."""

from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.options import option
from tui_mcmc.cli.output import Output, write
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable

if TYPE_CHECKING:
    from tui_mcmc.scenarios.scenario import Scenario

# A log score nearly always starts with a minus sign, and any h in it would be taken for -h.
FORMULA_FIRST = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
REPORTED_SCORES, MOST_SCORES = 20_000, 1_000_000


def shapes(
    context: typer.Context,
    output: Output,
    ground: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME|FORMULA]",
            help='banana, ring, hills, funnel, ridge or round; or a log score such as "-(x**2 + y**2) / 2".',
        ),
    ] = None,
    sampler: Annotated[
        list[str] | None, option("NAME", "Such as metropolis, gibbs or nuts. Two race.")
    ] = None,
    walkers: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="How many walk at once.")] = 1,
    step_size: Annotated[float, typer.Option(min=0.01, max=100, metavar="S", help="For Metropolis.")] = 1.0,
    scores: Annotated[
        int | None, typer.Option(min=100, max=MOST_SCORES, metavar="N", help="End a race after this work.")
    ] = None,
    challenge: Annotated[str | None, option("NAME", "steps, ridge, hills or traces.")] = None,
    answer: Annotated[str | None, option("TEXT", "Check the answer that a challenge printed.")] = None,
) -> None:
    """Walk a hard shape or your own formula, race two samplers, or take a challenge."""
    if ground == "-h":
        return write(context.get_help() + "\n")
    if challenge or answer:
        if not challenge or ground or sampler or scores or (walkers, step_size) != (1, 1):
            raise InputError(
                "A challenge sets its own ground and rules. Give --challenge NAME, and --answer to check."
            )
        return _challenge(challenge, answer, output)
    from math import inf

    from tui_mcmc.lessons.walking import WalkScene
    from tui_mcmc.play.race import Race
    from tui_mcmc.play.report import RaceResult
    from tui_mcmc.walk.player import Player
    from tui_mcmc.walk.walk import Settings, Walk

    sides = [Settings(output.seed, walkers, step_size, name) for name in _samplers(sampler or ["metropolis"])]
    scenario = _ground(ground, output.seed)
    if not output.app:
        race = Race(scenario, sides, budget=scores or REPORTED_SCORES)
        race.played()
        return output.show(RaceResult(race), RaceResult.report)
    from tui_mcmc.app.walk.page import WalkPage

    scene: WalkScene = Race(scenario, sides, budget=scores or inf)
    if len(sides) == 1 and not scores:
        scene = WalkScene(Player(Walk(scenario, sides[0].suited_to(scenario)), revealed=True))
    output.run(lambda: WalkPage(sides[0], scene=scene))
    return None


def _samplers(given: list[str]) -> list[str]:
    from tui_mcmc.sampling.catalogue import SAMPLERS

    if len(given) > 2:
        raise InputError("A race has two sides. Give two samplers, or compare more with mcmc-tui arena.")
    if unknown := [name for name in given if name.lower() not in SAMPLERS]:
        raise InputError(
            f'There is no sampler "{printable(unknown[0])}" here. Choose from {", ".join(SAMPLERS)}.'
        )
    return [name.lower() for name in given]


def _ground(given: str | None, seed: int) -> "Scenario":
    from tui_mcmc.scenarios.formula.arithmetic import LONGEST, Slip
    from tui_mcmc.scenarios.formula.ground import Formula
    from tui_mcmc.scenarios.shapes import SHAPES, Shapes, shape_named

    if given is None:
        return Shapes.invent(seed)
    if given.lower() in SHAPES:
        return shape_named(given.lower())
    if given.startswith("--") and given[2:3].isalpha():
        raise InputError(f"No such option: {printable(given[:40])}. See --help.")
    try:
        return Formula(given := given.translate(str.maketrans("\n\r\t", "   ")))
    except Slip as slip:
        if len(given) > LONGEST:
            raise InputError(f"The formula: {slip}") from None
        if given.isalpha():
            names = ", ".join(SHAPES)
            raise InputError(
                f'There is no shape "{given}". Choose from {names}, or give a formula.'
            ) from None
        pointer = " " * slip.start + "^" * max(slip.stop - slip.start, 1)
        raise InputError(f"The formula: {slip}\n  {given}\n  {pointer}") from None


def _challenge(name: str, answer: str | None, output: Output) -> None:
    from tui_mcmc.play.challenges import challenge_named
    from tui_mcmc.play.outcome import Outcome

    challenge = challenge_named(name)
    if answer is not None:
        outcome = challenge.mark(output.seed, answer)
        return output.show(outcome, Outcome.report) if output.json else output.print(outcome.report)
    if not output.app:
        raise InputError("A challenge is played in a terminal. To check a result, give its --answer.")
    from tui_mcmc.app.walk.page import WalkPage
    from tui_mcmc.walk.walk import Settings

    output.run(lambda: WalkPage(Settings(output.seed), scene=challenge.begin(output.seed)))
    return None
