"""What every screen shares: its bars, its keys in the help and the palette, and its clock."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from tui_mcmc.app.help import Help
from tui_mcmc.app.pane import Pane
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import unused
from tui_mcmc.core.result import Result
from tui_mcmc.views.bars import key_bar, top_bar

NOTICE_SECONDS = 4
SAVING = ThreadPoolExecutor(1)  # one file at a time, so that a later save is never overwritten by an earlier
WIDTHS = [(0, "-narrow"), (72, "-medium"), (110, "-wide")]  # the stylesheet's classes
HEIGHTS = [(0, "-tiny"), (12, "-short"), (22, "-middling"), (32, "-tall")]
# Each has a module, app/<place>/page.py, whose `demo(seed)` opens it on made-up data.
PLACES = {
    "walk": ("W", "watch a walker answer a question"),
    "scan": ("S", "find the changes in many charts"),
    "fit": ("F", "a model with many dials"),
    "arena": ("A", "compare samplers"),
}
# A page that has its own use for escape lists this after it, to serve when that does not apply.
BACK = Binding("escape", "back", "back", key_display="esc", tooltip="Back to the last screen")


class Page(Screen[Any]):
    """A binding's description goes in the key bar, and its tooltip in the help and the command palette."""

    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding("H", "hand_over('.html')", show=False, tooltip="Save the answer as a page to hand over"),
        Binding("question_mark", "help", "help", key_display="?", tooltip="Help"),
        Binding("q", "leave", "quit", tooltip="Quit, leaving the answer in the scrollback"),
        Binding("tab", "turn_tab(1)", show=False, tooltip="Next tab"),
        Binding("shift+tab", "turn_tab(-1)", show=False),
        *(
            Binding(key, f"app.go('{place}')", show=False, tooltip=f"Go to the {place}: {purpose}")
            for place, (key, purpose) in PLACES.items()
        ),
        *(Binding(str(n + 1), f"tab({n})", show=False) for n in range(9)),
    ]
    HORIZONTAL_BREAKPOINTS = WIDTHS
    VERTICAL_BREAKPOINTS = HEIGHTS

    tab = 0
    _notice, _notice_ends = Text(), 0.0

    def body(self) -> Iterable[Widget]:
        """The widgets between the bars."""
        return ()

    def tabs(self) -> Sequence[str]:
        return ()

    def status(self) -> Sequence[Text | str]:
        """The top right, least needed first."""
        return ()

    def explain(self) -> RenderableType:
        """What the help says, beside the keys."""
        return Text()

    def answer(self) -> Any:
        """What the command is handed when the app ends."""
        return None

    def to_hand_over(self) -> Result:
        """It is asked for on another thread, so it may take its time."""
        raise InputError("There is no answer here to hand over.")

    def working(self) -> bool:
        """Whether work is going on in the background, for a tour to wait for."""
        return False

    def advance(self, seconds: float, until: float) -> bool:
        """Let time pass, stopping work at the monotonic time `until`. Says whether work is left over."""
        return False

    def animate_frame(self) -> None:
        """Called once a frame while the line has room for one: repaint whatever has changed."""

    def compose(self) -> ComposeResult:
        self.top = Pane(lambda w, _: top_bar(self.tabs(), self.tab, self.status(), w), framed=False, id="top")
        self.foot = Pane(self._foot, framed=False, id="foot")
        yield self.top
        yield from self.body()
        yield self.foot

    def paint(self, afresh: bool = False) -> None:
        """Repaint every pane. This follows every action."""
        for pane in self.query(Pane):
            pane.repaint(afresh)

    def say(self, notice: str, role: str = "strong") -> None:
        """Show a sentence in place of the keys for a few seconds."""
        self._notice = Text(f" {printable(notice)}", role, no_wrap=True, overflow="ellipsis")
        self._notice_ends = monotonic() + NOTICE_SECONDS
        self.foot.repaint()
        self.set_timer(NOTICE_SECONDS + 0.05, self.foot.repaint)

    def hush(self) -> None:
        self._notice_ends = 0.0

    def save(self, write: Callable[[], str]) -> None:
        """`write` says what it saved, and where. It runs apart, since a large file takes seconds."""

        async def tell(saving: Future[str]) -> None:
            try:
                self.say(f"Saved {await asyncio.shield(asyncio.wrap_future(saving))}.")
            except InputError as error:
                self.say(f"Not saved. {error}", "refused")

        self.say("Saving…")
        self.run_worker(tell(SAVING.submit(write)))

    async def open(self, what: str, make: "Callable[[], Page]") -> None:
        """Put another page over this one. It may take a moment to make, so the key is answered first."""
        self.say(f"Opening {what}…")
        await self.wait_for_refresh()
        try:
            await self.app.push_screen(make())
            self.hush()
            self.foot.repaint()
        except InputError as error:
            self.say(str(error), "refused")

    def keys(self) -> list[Binding]:
        """The bindings that apply now, once each: the page's own in their order, then the shared ones."""
        listed = [b for kind in type(self).__mro__ for b in vars(kind).get("BINDINGS", ())]
        own = [b for b in listed if isinstance(b, Binding) and b.tooltip]
        first: dict[str, Binding] = {}
        for binding in own:
            if self.check_action(binding.action.partition("(")[0], ()):
                first.setdefault(binding.key, binding)
        return list(first.values())

    def _foot(self, width: int, height: int) -> Text:
        if caption := getattr(self.app, "caption", None):
            return caption
        if monotonic() < self._notice_ends:
            return self._notice
        shown = sorted((b for b in self.keys() if b.show), key=lambda b: b.action not in ("back", "clear"))
        return key_bar([(key_name(b), b.description, b.action) for b in shown], width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back" or self is not self.app.screen_stack[0]

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_tab(self, index: int) -> None:
        if index < len(self.tabs()):
            self.tab = index

    def action_turn_tab(self, by: int) -> None:
        if self.tabs():
            self.action_tab((self.tab + by) % len(self.tabs()))

    def action_hand_over(self, ending: str) -> None:
        def write() -> str:
            result = self.to_hand_over()
            result.save(path := unused(result.DOCUMENT + ending))
            return str(path)

        self.save(write)

    def action_help(self) -> None:
        self.app.push_screen(Help(self.explain(), [(key_name(b), b.tooltip) for b in self.keys()]))

    async def action_leave(self) -> None:
        await self.app.action_quit()


def key_name(binding: Binding) -> str:
    return binding.key_display or binding.key.split(",")[0]
