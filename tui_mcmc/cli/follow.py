"""`mcmc-tui scan --follow`: on the screen, or a line for each new change."""

import sys
from contextlib import redirect_stdout
from typing import Any

from tui_mcmc.api.follow import FollowJob
from tui_mcmc.api.scan import Request
from tui_mcmc.changes.review.news import NewsItem
from tui_mcmc.cli.output import Output
from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import Destination, json_text
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.growing import Growing
from tui_mcmc.tables.named import TableFile


def following(
    file: str, request: Request, output: Output, workers: Workers, out: Destination, per_change: bool
) -> FollowJob:
    lines = Bulletin(output)
    return FollowJob(Growing(TableFile.of(file)), request, lines.tell, lines.wait, workers, out, per_change)


class Bulletin:
    """New changes go to standard output, and all else to standard error. The app needs neither."""

    def __init__(self, output: Output) -> None:
        self._output, self._silent, self._stdout = output, output.app, sys.stdout

    def tell(self, item: NewsItem, line: dict[str, Any]) -> None:
        if item.what != "new":
            self._remark(f"{item.name}: the change at {item.change.at} is {item.what}.")
        elif not self._silent:
            better = " It is not for the worse." * (item.change.worse is False)
            said = json_text(line) if self._output.json else printable(f"{item.name}: {item.change}{better}")
            with redirect_stdout(self._stdout):
                self._output.say(said)

    def wait(self, reason: str) -> None:
        self._remark(f"Waiting for more rows. So far, {reason}")

    def _remark(self, sentence: str) -> None:
        if not self._silent:
            print(printable(sentence), file=sys.stderr, flush=True)
