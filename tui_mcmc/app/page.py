"""What every screen shares: its bars, its keys in the help and the palette, and its clock."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar, cast

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget

from tui_mcmc.app.help import Help
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.places import PLACES
from tui_mcmc.app.prompts import Consent, Menu, Prompt
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import unused
from tui_mcmc.core.result import Result
from tui_mcmc.views.bars import Hint, key_bar, place_bar, tab_bar

if TYPE_CHECKING:
    from tui_mcmc.app.shell import Shell

Report = Callable[[int], RenderableType]  # given a width

NOTICE_SECONDS = 4
SAVING = ThreadPoolExecutor(1)  # one file at a time, so that a later save is never overwritten by an earlier
WIDTHS = [(0, "-narrow"), (72, "-medium"), (110, "-wide")]  # the stylesheet's classes
HEIGHTS = [(0, "-tiny"), (12, "-short"), (22, "-middling"), (32, "-tall")]
TABBED = 14  # rows, under which the tabs give up their line
ALWAYS_SHOWN = ("offer_page", "help", "leave")
# ASCII's stand-ins for arrows are other keys: v is Reveal.
SPELT_OUT = {"←→": "left/right", "↑↓": "up/down", "←": "left", "→": "right", "↑": "up", "↓": "down"}
# A page that has its own use for escape lists this after it, to serve when that does not apply.
BACK = Binding("escape", "back", "back", key_display="esc", tooltip="Back to the last screen")


class Page(Screen[Any]):
    """A binding's description goes in the key bar, and its tooltip in the help and the command palette."""

    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding("H", "offer_page", "page", tooltip="Save the answer as a web page, to hand over"),
        Binding("question_mark", "help", "help", key_display="?", tooltip="Help"),
        Binding("q", "leave", "quit", tooltip="Quit, leaving the answer in the scrollback"),
        Binding("tab", "turn_tab(1)", show=False, tooltip="Next tab"),
        Binding("shift+tab", "turn_tab(-1)", show=False),
        *(
            Binding(key, f"go('{place}')", show=False, tooltip=f"{place.capitalize()}: {purpose}")
            for place, (key, _, purpose) in PLACES.items()
        ),
        Binding("W", "go('walk')", show=False),
        *(Binding(str(n + 1), f"tab({n})", show=False) for n in range(9)),
    ]
    HORIZONTAL_BREAKPOINTS = WIDTHS
    VERTICAL_BREAKPOINTS = HEIGHTS

    place_name = ""  # in the bar
    tab = 0
    prompt: Prompt | None = None
    opened = False  # whether it shows a file that was opened in the app, which no command will report on
    _notice, _notice_ends = Text(), 0.0

    @property
    def shell(self) -> "Shell":
        return cast("Shell", self.app)

    @property
    def room(self) -> Size:
        """What is left between the bars."""
        width, height = self.app.size
        return Size(width, max(height - 2 - self._tabbed, 1))

    @property
    def _tabbed(self) -> bool:
        return bool(self.tabs()) and self.app.size.height >= TABBED

    def arrive(self, place: str) -> None:
        """Called as the user comes here by the bar."""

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

    def report(self) -> Report | None:
        """For the scrollback, if the page was `opened`. It is asked for once the app has ended."""
        return None

    def reports(self) -> list[Report]:
        return [report] if self.opened and (report := self.report()) else []

    def has_answer(self) -> bool:
        return False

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
        self.top = Pane(self._top, framed=False, id="top")
        self.top.styles.height = 1 + self._tabbed
        self.foot = Pane(self._foot, framed=False, id="foot")
        yield self.top
        yield from self.body()
        yield self.foot

    def paint(self, afresh: bool = False) -> None:
        """Repaint every pane. This follows every action."""
        self.top.styles.height = 1 + self._tabbed
        for pane in self.query(Pane):
            pane.repaint(afresh)

    def on_resize(self) -> None:
        self.top.styles.height = 1 + self._tabbed

    def say(self, notice: str, role: str = "strong") -> None:
        """Show a sentence in place of the keys for a few seconds."""
        self._notice = Text(f" {printable(notice)}", role, no_wrap=True, overflow="ellipsis")
        self._notice_ends = monotonic() + NOTICE_SECONDS
        self.foot.repaint()
        self.set_timer(NOTICE_SECONDS + 0.05, self.foot.repaint)

    def hush(self) -> None:
        """Put away any notice or question."""
        self._notice_ends, self.prompt = 0.0, None

    def hear(self, event: events.Key) -> bool:
        """Each key comes here before any binding, in the order typed. Says whether it has been dealt with."""
        if not (prompt := self.prompt):
            return False
        self._notice_ends, heard = 0.0, prompt.hear(event)
        if prompt.done and self.prompt is prompt:
            self.prompt = None
        self.paint()
        return heard

    def hear_paste(self, text: str) -> None:
        """Pasted text comes here, on one line."""

    def ask(self, question: str, act: Callable[[], object]) -> None:
        """Do it if the user agrees. A tour's script has been written down, so it means what it presses."""
        if self.shell.touring:
            act()
        else:
            self.prompt = Consent(question, act)

    def save(self, write: Callable[[], str]) -> None:
        """`write` says what it saved, and where. It runs apart, since a large file takes seconds."""

        async def tell(saving: Future[str]) -> None:
            try:
                self.say(f"Saved {await asyncio.shield(asyncio.wrap_future(saving))}.")
            except InputError as error:
                self.say(f"Not saved. {error}", "refused")

        self.say("Saving…")
        self.run_worker(tell(SAVING.submit(write)))

    async def open(self, what: str, make: "Callable[[], Page]") -> "Page | None":
        """Another page may take a moment to make, so the key is answered first."""
        self.say(f"Opening {what}…")
        await self.wait_for_refresh()
        try:
            page = make()
        except InputError as error:
            self.say(str(error), "refused")
            return None
        self.hush()
        self.foot.repaint()
        return page

    def keys(self) -> list[Binding]:
        """The bindings that apply now, once each: the page's own in their order, then the shared ones."""
        listed = [b for kind in type(self).__mro__ for b in vars(kind).get("BINDINGS", ())]
        own = [b for b in listed if isinstance(b, Binding) and b.tooltip]
        own = [b for b in own if b.action != f"go('{self.place_name}')"]
        first: dict[str, Binding] = {}
        for binding in own:
            if self.check_action(binding.action.partition("(")[0], ()):
                first.setdefault(binding.key, binding)
        return list(first.values())

    def key_name(self, binding: Binding) -> str:
        name = binding.key_display or binding.key.split(",")[0]
        return SPELT_OUT.get(name, name) if self.shell.ascii else name

    def hints(self) -> list[Hint]:
        shown = sorted((b for b in self.keys() if b.show), key=lambda b: b.action != "clear")
        return [Hint(self.key_name(b), b.description, b.action) for b in shown]

    def beside_tabs(self) -> list[Hint]:
        """Keys that the foot has no room for."""
        return [hint for hint in self.hints() if hint.action == "back"]

    def _top(self, width: int, height: int) -> Text:
        places = place_bar(list(PLACES), self.place_name, self.status(), width)
        if height < 2:
            return places
        return Text("\n", no_wrap=True).join(
            [places, tab_bar(self.tabs(), self.tab, self.beside_tabs(), width)]
        )

    def _foot(self, width: int, height: int) -> Text:
        if self.shell.caption:
            return self.shell.caption
        if monotonic() < self._notice_ends:
            return self._notice
        if self.prompt:
            return self.prompt.foot(width)
        above = self.beside_tabs() if self._tabbed else []
        always = [hint for hint in self.hints() if hint.action in ALWAYS_SHOWN]
        return key_bar([hint for hint in self.hints() if hint not in above + always], always, width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "back":
                return self.shell.can_go_back
            case "offer_page" | "hand_over":
                return self.has_answer()
            case "turn_tab":
                return bool(self.tabs())
        return True

    async def action_go(self, place: str) -> None:
        await self.shell.go(place)

    async def action_back(self) -> None:
        await self.shell.go_back()

    def action_pick(self, index: int) -> None:
        """A click on a line of a menu."""
        if isinstance(menu := self.prompt, Menu) and index < len(menu.entries):
            self.prompt = None
            menu.pick(index)

    def action_tab(self, index: int) -> None:
        if index < len(self.tabs()):
            self.tab = index

    def action_turn_tab(self, by: int) -> None:
        if self.tabs():
            self.action_tab((self.tab + by) % len(self.tabs()))

    def action_offer_page(self) -> None:
        self.ask("Save the answer as a web page, in this folder?", lambda: self.action_hand_over(".html"))

    def action_hand_over(self, ending: str) -> None:
        def write() -> str:
            result = self.to_hand_over()
            result.save(path := unused(result.DOCUMENT + ending))
            return str(path)

        self.save(write)

    def action_help(self, instead: RenderableType | None = None) -> None:
        keys = [(self.key_name(b), b.tooltip) for b in self.keys()]
        self.app.push_screen(Help(instead or self.explain(), keys, lambda width, _: self._top(width, 1)))

    async def action_leave(self) -> None:
        await self.app.action_quit()
