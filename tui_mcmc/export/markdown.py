"""A document as Markdown, for a pull request or a CI summary. It has the words and tables, and no figures."""

import re
from collections.abc import Iterable, Iterator

from tui_mcmc.core.figures import printable
from tui_mcmc.export.document import Document, Figure, TextTable, plain

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=^\d)[.)](?= )")
_SUMMONS = re.compile(r"[@#](?=\w)|:(?=//|\w+:)|(?<=\bwww)\.")  # mentions, links and emoji on GitHub


def markdown(document: Document, command: str) -> str:
    return "\n\n".join(filter(None, _blocks(document, command))) + "\n"


def _text(words: str) -> str:
    return _SUMMONS.sub(r"\g<0><!---->", _MARKUP.sub(r"\\\g<0>", printable(words).strip()))


def _blocks(document: Document, command: str) -> Iterator[str]:
    answer, *rest = map(_text, document.sentences)
    yield f"## {_text(document.title)}"
    yield " ".join([f"**{answer}**", *rest])
    yield "\n".join(f"> - {_text(note)}" for note in document.notes)
    for section in document.sections:
        if parts := [part for part in section.parts if not isinstance(part, Figure)]:
            yield f"### {_text(section.title)}" if section.title else ""
            yield from (_table(part) if isinstance(part, TextTable) else _text(part) for part in parts)
    yield f"<sub>{'<br>'.join(map(_text, document.method))}</sub>" if document.method else ""
    yield f"    {printable(command)}" if command else ""


def _table(table: TextTable) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    sides = (
        "---" if place == 0 or name in table.words else "--:" for place, name in enumerate(table.headings)
    )
    rows = [line(_text(plain(cell)) for cell in row) for row in table.rows[: table.shown]]
    left = table.unlisted + len(table.rows) - len(rows)
    return "\n".join(
        [line(map(_text, table.headings)), line(sides), *rows, *[f"\nAnd {left:,} more."] * bool(left)]
    )
