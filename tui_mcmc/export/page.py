"""A document as HTML that needs nothing else: no script, and nothing from the network."""

import html
import re
from collections.abc import Iterator, Sequence
from importlib import resources

from rich.console import Console
from rich.text import Text

from tui_mcmc.core.extras import missing
from tui_mcmc.core.figures import count, printable
from tui_mcmc.export.document import Cell, Document, Figure, Part, TextTable, plain
from tui_mcmc.views.glyphs import RISING
from tui_mcmc.views.palette import palette

_NOTHING_FROM_OUTSIDE = "default-src 'none'; style-src 'unsafe-inline'"
_PIXELS_A_POINT = 1.7
_LONG = 32  # characters, past which a cell may wrap
_COLOURS = Console(theme=palette("light", "truecolor"))


def page(document: Document, command: str) -> str:
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_NOTHING_FROM_OUTSIDE}">',
        _tag("title", document.title),
        _style(),
    ]
    body = "\n".join(_body(document, command))
    main = f'<main class="mcmc-tui">\n{body}\n</main>'
    return f'<!doctype html>\n<html lang="en">\n{"".join(head)}\n<body>{main}\n'


def cell(document: Document) -> str:
    """For a notebook. Its dollars are not to be read as mathematics."""
    body = "\n".join(_body(document, "", brief=True))
    return f'{_style()}<div class="mcmc-tui brief tex2jax_ignore mathjax_ignore">{body}</div>'


def _style() -> str:
    return f"<style>{resources.files(__package__).joinpath('page.css').read_text()}</style>"


def _tag(name: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' * bool(kind)
    return f"<{name}{attribute}>{html.escape(printable(text))}</{name}>"


def _body(document: Document, command: str, brief: bool = False) -> Iterator[str]:
    answer, *rest = document.sentences
    yield _tag("h1", document.title)
    yield _tag("p", answer, "answer doubtful" if document.doubtful else "answer")
    yield from (_tag("p", sentence) for sentence in rest)
    if document.notes:
        yield f'<ul class="notes">{"".join(_tag("li", note) for note in document.notes)}</ul>'
    for section in document.sections[: 1 if brief else None]:
        yield _tag("h2", section.title) if section.title else ""
        yield from (_part(part, brief) for part in section.parts)
    method = "".join(_tag("p", line) for line in document.method)
    yield f"<footer>{method}{_tag('code', command) if command else ''}</footer>"


def _part(part: Part, brief: bool) -> str:
    match part:
        case Figure():
            return _figure(part)
        case TextTable():
            return _table(part, brief)
        case _:
            return _tag("p", part)


def _figure(figure: Figure) -> str:
    if lack := missing("A plot", "figures"):
        return _tag("p", lack, "aside")
    from tui_mcmc.export.figures.sheet import picture

    svg = picture(figure, "svg").decode()
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
    svg = re.sub(r' d="[^"]*"', lambda path: re.sub(r"(?<=\.\d\d)\d+|\s*\n", "", path[0]), svg)
    size = re.compile(r'width="([\d.]+)pt" height="[\d.]+pt"')
    svg = size.sub(lambda found: f'role="img" width="{float(found[1]) * _PIXELS_A_POINT:.0f}"', svg, 1)
    return f"<figure>{svg}{_tag('figcaption', figure.caption) if figure.caption else ''}</figure>"


def _table(table: TextTable, brief: bool) -> str:
    shown, folded = table.rows[: table.shown], () if brief else table.rows[table.shown :]
    parts = [_grid(table, shown)]
    if folded:
        parts.append(
            f"<details><summary>{count(len(folded), 'more row')}</summary>{_grid(table, folded)}</details>"
        )
    if left := table.unlisted + len(table.rows) - len(shown) - len(folded):
        parts.append(_tag("p", f"And {left:,} more.", "aside"))
    return "".join(parts)


def _grid(table: TextTable, rows: Sequence[Sequence[Cell]]) -> str:
    kinds = [
        "words" if place == 0 or name in table.words else "" for place, name in enumerate(table.headings)
    ]
    lines = ["".join(_tag("th", name, kind) for name, kind in zip(table.headings, kinds, strict=True))]
    lines += ["".join(map(_cell, row, kinds)) for row in rows]
    return '<div class="scrolls"><table><tr>' + "\n<tr>".join(lines) + "</table></div>"


def _cell(content: Cell, kind: str) -> str:
    if len(plain(content)) > _LONG:
        kind = "words long"
    if isinstance(content, str):
        return _tag("td", content, kind)
    if set(plain(content)) & set(RISING[1:]):
        kind = "words bars"
    attribute = f' class="{kind}"' * bool(kind)
    return f"<td{attribute}>{''.join(_spans(content))}</td>"


def _spans(text: Text) -> Iterator[str]:
    for piece, style, _ in text.render(_COLOURS):
        colour = (style and style.color) or _COLOURS.get_style(text.style or "none").color
        words = html.escape(printable(piece))
        yield (
            f'<span style="color:{colour.get_truecolor().hex}">{words}</span>' if colour and piece else words
        )
