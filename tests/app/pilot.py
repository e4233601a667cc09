"""A pilot that knows when the app has finished answering.

Textual's own takes an idle CPU for a finished app, so on a busy machine it looks too soon.
"""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import patch

from textual import events, messages
from textual.pilot import Pilot

from tui_mcmc.app.page import SAVING
from tui_mcmc.app.pane import Pane

PATIENCE = 60
# These come of settling itself, and of frames, which go on for as long as the work does.
ROUTINE = (events.Callback, messages.Update)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)


def text(screen):
    return "\n".join(pane.text for pane in screen.query(Pane) if pane.display and pane.region.area)


class Patient(Pilot):
    def __init__(self, app):
        super().__init__(app)
        self.stirred = False

    def hear(self, message):
        self.stirred |= not isinstance(message, ROUTINE)

    async def settle(self):
        """Go round every widget's queue, draw and save, until two rounds running bring nothing new."""
        quiet = 0
        async with asyncio.timeout(PATIENCE):
            while quiet < 2 and self.app.return_code is None:
                await until(lambda: not self.app._batch_count)  # a change of screen holds back the layout
                self.stirred = False
                await self.pause(0)
                await asyncio.wrap_future(SAVING.submit(str))
                quiet = 0 if self.stirred else quiet + 1

    async def press(self, *keys):
        for key in keys:
            await super().press(key)
            await self.settle()

    async def click(self, *args, **options):
        await super().click(*args, **options)
        await self.settle()

    async def resize_terminal(self, *size):
        await super().resize_terminal(*size)
        await until(lambda: self.app.screen.outer_size == size)
        await self.settle()


@asynccontextmanager
async def piloted(app, size=(80, 24)):
    async def no_guess(*_):
        pass

    pilot = Patient(app)
    with patch("textual.app.wait_for_idle", no_guess), patch("textual.pilot.wait_for_idle", no_guess):
        async with app.run_test(size=size, message_hook=pilot.hear):
            await pilot.settle()
            yield pilot
