"""A script of keys, pauses and captions, played on the real app."""

import asyncio
from dataclasses import dataclass
from math import inf
from time import monotonic

from rich.text import Text
from textual import events
from textual.keys import Keys, _character_to_key
from textual.pilot import Pilot

from tui_mcmc.app.shell import Shell
from tui_mcmc.app.walk.page import WalkPage
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.lessons.lesson import Lesson

TICK = 1 / 60  # the tour's time passes in these, so a slow machine plays the same walk, only later
WORDS_A_SECOND, LINGER = 2.5, 2.5  # an easy pace of reading, and seconds for a last look
KEY_GAP, LONGEST_WAIT = 0.2, 3600
NAMED_KEYS = {key.value for key in Keys}
KEY_CAPS = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→"}


@dataclass(frozen=True)
class Cue:
    verb: str
    text: str = ""
    seconds: float = 0.0


def parse(script: str, name: str) -> list[Cue]:
    cues: list[Cue] = []
    for number, line in enumerate(script.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            verb, *rest = line.split(None, 1)
            cues += _cues(verb.lower(), "".join(rest).strip(), f"{name}, line {number}")
    if not cues:
        raise InputError(f"{name} has nothing to play. Write a line such as: press enter")
    return cues


def _cues(verb: str, rest: str, place: str) -> list[Cue]:
    if verb == "say":
        return [Cue(verb, printable(rest))]
    if verb == "finish" and not rest:
        return [Cue(verb)]
    if verb == "press" and rest:
        keys = [key if len(key) == 1 else key.lower() for key in rest.split()]
        if unknown := [key for key in keys if len(key) > 1 and key not in NAMED_KEYS]:
            raise InputError(
                f'{place}: "{unknown[0]}" is not a key. Use a character, or a name such as enter.'
            )
        return [cue for key in keys for cue in (Cue(verb, key), Cue("wait", seconds=KEY_GAP))]
    if verb == "wait" and rest.replace(".", "", 1).isdecimal() and float(rest) <= LONGEST_WAIT:
        return [Cue(verb, seconds=float(rest))]
    forms = f"press KEY..., wait SECONDS (up to {LONGEST_WAIT}), say CAPTION or finish"
    raise InputError(f'{place}: cannot play "{f"{verb} {rest}".strip()}". A line is one of: {forms}.')


def lesson_cues(lesson: Lesson) -> list[Cue]:
    """Each beat for as long as it takes to read and to play, and then a look at the free play."""
    cues = []
    for beat in lesson.beats:
        reading = len(beat.words.split()) / WORDS_A_SECOND
        cues += [Cue("wait", seconds=reading), Cue("finish"), Cue("wait", seconds=LINGER), Cue("turn")]
    return [*cues, Cue("wait", seconds=len(lesson.to_try.split()) / WORDS_A_SECOND)]


async def play(cues: list[Cue], pilot: Pilot[object]) -> None:
    app = pilot.app
    assert isinstance(app, Shell)
    key, caption = Text(), Text()
    for cue in cues:
        if cue.verb == "press":
            key = Text(f" {KEY_CAPS.get(cue.text, printable(cue.text))} ", "tab")
        elif cue.verb == "say":
            key, caption = Text(), Text(cue.text, "strong")
        app.caption = Text.assemble(" ", key, " " * bool(key), caption, no_wrap=True, overflow="ellipsis")
        if cue.verb == "press":
            await _press(app, cue.text)
        while cue.verb == "turn" and isinstance(app.page, WalkPage) and app.page.scene.waiting:
            await _press(app, "enter")
            await _pass_time(app, LINGER / 2)
            await _finish(app)
        if cue.verb == "turn":
            await _press(app, "enter")
        if cue.seconds > KEY_GAP and app.page.prompt and not app.page.prompt.scripted:
            app.page.hush()
            app.page.paint()
        app.page.foot.repaint()
        await _pass_time(app, cue.seconds)
        if cue.verb == "finish":
            await _finish(app)
    await app.action_quit()


async def _finish(app: Shell) -> None:
    while app.page.working():
        await _pass_time(app, 0.1)


async def _press(app: Shell, key: str) -> None:
    """A bound key's action is awaited, so that no step of the walk can slip in before it."""
    name = _character_to_key(key) if len(key) == 1 else key
    if (prompt := app.page.prompt) and prompt.scripted:
        app.page.hear(events.Key(name, " " if key == "space" else key if len(key) == 1 else None))
    elif app.screen is app.page and (own := [b for b in app.page.keys() if b.key == name]):  # noqa: SIM118
        await app.run_action(own[0].action, app.page)
    elif bound := app.active_bindings.get(name):
        await app.run_action(bound.binding.action, bound.node)
    else:
        app.simulate_key(key if key.isalnum() else name)


async def _pass_time(app: Shell, seconds: float) -> None:
    began = monotonic()
    for tick in range(1, round(seconds / TICK) + 1):
        app.page.advance(TICK, inf)
        await asyncio.sleep(max(began + tick * TICK - monotonic(), 0))
