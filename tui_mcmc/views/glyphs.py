"""Small pictures made of characters, and the ASCII that stands in for every character drawn."""

import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
from rich.cells import cell_len, get_character_cell_size, split_graphemes
from rich.text import Text

BRAILLE = 0x2800
DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]], np.uint8)  # [row, column]
RISING = " ▁▂▃▄▅▆▇█"


def meter(share: float, width: int, role: str) -> Text:
    """A bar filled to `share` of its width."""
    halves = round(2 * width * min(max(share, 0.0), 1.0)) if np.isfinite(share) else 0
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return Text.assemble((filled, role), ("─" * (width - len(filled)), "frame"))


def slider(share: float, width: int) -> Text:
    """A knob at `share` of the way along its track."""
    at = round(min(max(share, 0), 1) * (width - 1))
    return Text.assemble(("━" * at, "trail"), ("●", "walker"), ("─" * (width - at - 1), "frame"))


def sparkline(values: Any, width: int, low: float | None = None, high: float | None = None) -> str:
    """`values` averaged or stretched to `width` bars, short of the line above. Blanks are spaces."""
    values = np.asarray(values, float)
    known = np.isfinite(values)
    if width < 1 or not known.any():
        return " " * max(width, 0)
    starts = np.arange(width) * len(values) // width
    counts = np.add.reduceat(known.astype(int), starts)
    means = np.add.reduceat(np.where(known, values, 0), starts) / np.maximum(counts, 1)
    low = means[counts > 0].min() if low is None else low
    high = means[counts > 0].max() if high is None else high
    levels = np.clip(1 + 5.999 * (means - low) / (high - low or 1), 1, 6).astype(int)
    return "".join(RISING[level] for level in levels * (counts > 0))


def one_cell_wide(text: str) -> bool:
    """Whether each character takes exactly one cell."""
    return text.isascii() or all(get_character_cell_size(character) == 1 for character in set(text))


@lru_cache(maxsize=512)
def one_cell_each(text: str) -> str:
    return text if one_cell_wide(text) else "".join(c if cell_len(c) == 1 else "?" for c in text)


def graphemes(text: str) -> list[tuple[str, int]]:
    """What a reader takes for characters, such as a joined emoji, each with its width in cells."""
    return [(text[start:stop], width) for start, stop, width in split_graphemes(text)[0]]


_STAND_INS = {
    "-": "─╌┄–—−╴╶",
    "=": "━═╸╺",
    "|": "│╵┃║▏▕▎▌▐╎",
    ":": "┊┆░",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛┣┫╋✓",
    "#": "█▇▆▓▉▊▋■",
    "*": "◆★•▒",
    "@": "●",
    "o": "○◇▅▄",
    ".": "·…∙▂▃",
    ",": "∘",
    "_": "▁▔",
    "x": "×✗",
    ">": "→▶▸›⏎≥",
    "<": "←◀‹≤",
    "^": "↑▲↗↖",
    "v": "↓▼↘↙",
    "~": "≈∞±",
    "'": "‘’′",
    '"': "“”▀",
    "/": "╱÷",
    "!": "⚠",
}


class _Ascii(dict[int, str]):
    """A table for `str.translate` that keeps every character's width."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if BRAILLE <= code < BRAILLE + 256:
            upper, lower = code & 0x1B, code & 0xE4
            plain = "#" if (code & 255).bit_count() > 5 else " .':"[2 * bool(upper) + bool(lower)]
            plain = {0x09: "-", 0x12: "-", 0x24: "-", 0xC0: "_"}.get(code - BRAILLE, plain)  # level lines
        elif character.isascii():
            plain = character
        else:
            letters = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
            plain = letters[: cell_len(character)].ljust(cell_len(character), "?")
        self[code] = plain
        return plain


_ASCII = _Ascii({ord(glyph): plain for plain, glyphs in _STAND_INS.items() for glyph in glyphs})


def to_ascii(text: str) -> str:
    if "\n" in text:  # a line's end has no width, so it would be cut off with the glyph before it
        return "\n".join(map(to_ascii, text.split("\n")))
    text = text.replace(" → ", " ->").replace(" ± ", "+/-")  # > or + alone would mislead
    if one_cell_wide(text):
        return text.translate(_ASCII)
    return "".join(
        joined if joined.isascii() else joined.translate(_ASCII)[:width].ljust(width, "?")
        for joined, width in graphemes(text)
    )
