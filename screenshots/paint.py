"""An emulated terminal screen as a picture. Lines, blocks and braille are drawn to fill their cells."""

import unicodedata
from functools import cache

from PIL import Image, ImageDraw, ImageFont

NAMED = {
    "black": "1b1e28", "red": "e5535f", "green": "4fc27f", "brown": "e0b341", "blue": "4f7fe0",
    "magenta": "b678e0", "cyan": "35b5c8", "white": "c8d0e0", "brightblack": "636a80",
    "brightred": "ff7b86", "brightgreen": "7ee6a5", "brightbrown": "ffd866", "brightblue": "87afff",
    "brightmagenta": "ff9be0", "bfightmagenta": "ff9be0", "brightcyan": "7feaf7", "brightwhite": "ffffff",
}  # fmt: skip
ARMS = {
    "─": "lr", "│": "ud", "├": "udr", "┤": "udl", "┬": "lrd", "┴": "lru", "┼": "lrud", "└": "ur", "┘": "ul",
    "┌": "dr", "┐": "dl", "━": "LR", "┃": "UD", "╸": "L", "╺": "R", "╴": "l", "╶": "r",
}  # fmt: skip
CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}
FINE = 4  # glyphs are drawn this much larger, then shrunk


@cache
def font(size, bold):
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' if bold else ''}.ttf", size)


@cache
def glyph(character, bold, width):
    """A character's mask, in cells `width` by twice that."""
    w, h = width * FINE, 2 * width * FINE
    cells = 2 if unicodedata.east_asian_width(character[0]) in "WF" else 1
    mask = Image.new("L", (cells * w, h))
    pen, code = ImageDraw.Draw(mask), ord(character[0])
    x, y, thin = w // 2 // FINE * FINE, h // 2, FINE
    if 0x2800 <= code <= 0x28FF:
        for bit, (column, row) in enumerate([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]):
            if code >> bit & 1:
                pen.circle(((column + 0.5) * w / 2, (row + 0.5) * h / 4), w * 0.17, 255)
    elif "▁" <= character <= "█":
        pen.rectangle((0, h - h * (code - 0x2580) // 8, w, h), 255)
    elif "▉" <= character <= "▏":
        pen.rectangle((0, 0, w * (0x2590 - code) // 8, h), 255)
    elif character == "▀":
        pen.rectangle((0, 0, w, h // 2 - 1), 255)
    elif character in "░▒▓":
        pen.rectangle((0, 0, w, h), 64 * (code - 0x2590))
    elif character in ARMS:
        for arm in ARMS[character]:
            extra = thin if arm.isupper() else 0
            box = [x - extra, y - extra, x + thin + extra - 1, y + thin + extra - 1]
            side = "lurd".index(arm.lower())
            box[side] = (0, 0, w, h)[side]
            pen.rectangle(box, 255)
    elif character in CORNERS:
        across, down = CORNERS[character]
        left, top = x - (across < 0) * 4 * w, y - (down < 0) * 4 * h
        box = (left, top, left + 4 * w + thin - 1, top + 4 * h + thin - 1)
        pen.rounded_rectangle(box, w // 2, outline=255, width=thin)
    else:
        pen.text((0, h * 0.77), character, 255, font(round(w / 0.602), bold), anchor="ls")
    return mask.reduce(FINE)


def paint(screen, width=9, ink="c8d0e0", paper="10121a"):
    """A picture of a `pyte.Screen`, with a margin in the colour of its top right cell."""

    def colour(name, default):
        return "#" + (default if name == "default" else NAMED.get(name, name))

    size = ((screen.columns + 2) * width, (screen.lines + 1) * 2 * width)
    picture = Image.new("RGB", size, colour(screen.buffer[0][screen.columns - 1].bg, paper))
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            front, back = colour(cell.fg, ink), colour(cell.bg, paper)
            if cell.reverse:
                front, back = back, front
            left, top = (column + 1) * width, (2 * row + 1) * width
            if cell.data:
                mask = glyph(cell.data, cell.bold, width)
                picture.paste(back, (left, top, left + mask.width, top + mask.height))
                picture.paste(front, (left, top), mask)
    return picture
