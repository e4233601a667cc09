"""A Stan program's text: its includes, its blocks and its statements, and where each was written."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.models.language.source import place

BLOCKS = (
    "functions",
    "data",
    "transformed data",
    "parameters",
    "transformed parameters",
    "model",
    "generated quantities",
)
_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|(?<=#include)\s*\S+|"[^"\n]*"', re.DOTALL)
_INCLUDE = re.compile(r"""#include\s*(?:"([^"\n]*)"|<([^>\n]*)>|'([^'\n]*)'|(\S+))""")
_LEAD_IN = re.compile(r"\s*(?:[{}]|else\b|(?:for|if|while|profile)\s*(?=(\()))")
_MOST_CHARACTERS = 10**7


class SourceSpan(NamedTuple):
    """From `start` on, the text is that of `path` from `line` on."""

    start: int
    path: str
    line: int


class Statement(NamedTuple):
    block: str
    start: int  # after any `for (...)` or `if (...)` that leads up to it
    end: int  # just after its semicolon
    depth: int  # braces that are open


@dataclass(frozen=True)
class StanSource:
    """Blocks and statements are found by counting braces, so ask for them only once the text has compiled."""

    path: str
    text: str  # with every include in place
    origins: tuple[SourceSpan, ...]

    @classmethod
    def read(cls, path: str | Path) -> "StanSource":
        text, origins = "", []
        for piece, file, line in _pieces(Path(path), ()):
            origins.append(SourceSpan(len(text), str(file), line))
            text += piece
            if len(text) > _MOST_CHARACTERS:
                raise InputError(f"{place(path)}: it is over 10 MB, the limit. Give the data with --data.")
        return cls(str(path), text, tuple(origins))

    @cached_property
    def code(self) -> str:
        return _blanked(self.text)

    def origin(self, offset: int) -> SourceSpan:
        start, path, line = self.origins[bisect(self.origins, offset, key=lambda each: each.start) - 1]
        return SourceSpan(offset, path, line + self.text.count("\n", start, offset))

    def place(self, offset: int | None) -> str:
        """'model.stan, line 12'."""
        return place(self.path) if offset is None else place(*self.origin(offset)[1:])

    @cached_property
    def blocks(self) -> dict[str, range]:
        found, depth, start, name = {}, 0, 0, ""
        for brace in re.finditer("[{}]", self.code):
            if not depth:
                name, start = " ".join(self.code[start : brace.start()].split()), brace.end()
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                found[name], start = range(start, brace.start()), brace.end()
        return found

    @cached_property
    def statements(self) -> list[Statement]:
        found = []
        for block, span in self.blocks.items():
            start, depth = span.start, 1
            while end := self.code.find(";", start, span.stop) + 1:
                depth += self.code.count("{", start, end) - self.code.count("}", start, end)
                found.append(Statement(block, self._past_lead_in(start), end, depth))
                start = end
        return found

    def _past_lead_in(self, start: int) -> int:
        while lead_in := _LEAD_IN.match(self.code, start):
            start = closing(self.code, lead_in.end()) if lead_in[1] else lead_in.end()
        while self.code[start].isspace():
            start += 1
        return start

    def up_to(self, last: str) -> str:
        """The program as far as the end of a block, or of the one that would have come before it."""
        wanted = BLOCKS[: BLOCKS.index(last) + 1]
        return self.text[: max((s.stop + 1 for name, s in self.blocks.items() if name in wanted), default=0)]

    def as_far_as(self, statement: Statement) -> str:
        return self.text[: statement.end] + "}" * statement.depth

    def without_prints(self) -> "StanSource":
        """Everything else keeps its place."""
        text = self.text
        for _, start, end, _ in self.statements:
            if re.match(r"print\s*\(", self.code[start:end]):
                text = text[:start] + _spaces(text[start : end - 1]) + text[end - 1 :]
        return replace(self, text=text)


def closing(code: str, opening: int) -> int:
    """Just after the bracket that closes the one at `opening`."""
    pair, depth = {"(": "()", "[": "[]"}[code[opening]], 0
    for at in range(opening, len(code)):
        depth += (code[at] == pair[0]) - (code[at] == pair[1])
        if not depth:
            break
    return at + 1


def _pieces(path: Path, including: tuple[Path, ...]) -> Iterator[tuple[str, Path, int]]:
    """Stretches of text, with the file and line of each. An include is sought beside the program first."""
    text, done = _text(path), 0
    for directive in re.finditer("#include", _blanked(text)):
        if not (found := _INCLUDE.match(text, directive.start())):
            continue
        yield text[done : found.start()], path, 1 + text.count("\n", 0, done)
        name, done = found[found.lastindex or 0], found.end()
        where = place(path, 1 + text.count("\n", 0, done))
        beside = [each.parent / name.lstrip("/") for each in (*including, path)]
        if not (file := next((each for each in (*beside, Path(name)) if each.is_file()), None)):
            raise InputError(f'{where}: there is no "{printable(name)}" to include. Put it beside this file.')
        if any(map(file.samefile, (*including, path))):
            raise InputError(f'{where}: "{printable(name)}" comes to include itself. Take this line out.')
        yield from _pieces(file, (*including, path))
    yield text[done:] + "\n", path, 1 + text.count("\n", 0, done)


def _text(path: Path) -> str:
    """Stan's own words are ASCII, so a comment in another encoding does no harm."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{place(path)}: {error.strerror}. Give the path of a Stan program.") from None
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{place(path)}: this is not text. Give the Stan program, not its executable.")
    return re.sub("\r\n?", "\n", text)


def _blanked(text: str) -> str:
    """With spaces for its comments and strings."""
    return _NOT_CODE.sub(lambda found: _spaces(found[0]), text)


def _spaces(text: str) -> str:
    return re.sub(".", " ", text)
