"""Numbers and users' text as people read them."""

import math
import re
from collections.abc import Sequence
from typing import SupportsFloat

SIZES = (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def figure(value: float, precision: float | None = None, *, signed: bool = False) -> str:
    """`value` to the second digit of `precision` (an interval's width, say), or else to three digits."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if precision is None or not 0 < precision < math.inf:
        precision = abs(value) / 10 or 10.0
    last = math.floor(math.log10(precision)) - 1
    if abs(value) <= 10.0**last / 2:
        return f"{0:.{max(-last, 0)}f}" if last >= -5 else "0"
    first = math.floor(math.log10(abs(value)))
    last = max(last, first - 15)
    if first < -5 or first >= 15:
        text = f"{abs(value):.{max(first - last, 0)}e}".replace("e-0", "e-").replace("e+", "e")
    else:
        text = f"{abs(value):,.{max(-last, 0)}f}"
    return ("−" if value < 0 else "+" if signed else "") + text


def two_digits(value: float) -> float:
    """1,234 as 1,200."""
    return float(f"{value:.2g}")


def odds(log_ratio: float) -> str:
    """A ratio of two scores, to about two digits: 0.50, 770, 1/3,400, 2e9."""
    larger = math.exp(min(abs(log_ratio), 690))
    if larger < (10 if log_ratio > 0 else 100):
        return figure(math.exp(log_ratio), 0.1)
    rough = f"{two_digits(larger):,.0f}" if larger < 1e5 else re.sub(r"\+0?", "", f"{larger:.0e}")
    return rough if log_ratio > 0 else f"1/{rough}"


def percent(chance: SupportsFloat) -> str:
    """A chance, never rounded to certainty."""
    chance = float(chance)
    if chance < 0.001:
        return "under 0.1%"
    if chance > 0.999:
        return "over 99.9%"
    return f"{chance:.0%}" if 0.05 <= chance <= 0.95 else f"{chance:.1%}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,204 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def in_a_list(names: Sequence[object]) -> str:
    """'a, b and c'."""
    *others, last = map(str, names)
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Sequence[object], most: int = 4) -> str:
    """As `in_a_list`, or 'a, b, c, d and 7 others'."""
    return in_a_list([*names[:most], count(len(names) - most, "other")] if names[most:] else names)


def capital(text: str) -> str:
    """With a capital first letter, and the rest as they were."""
    return text[:1].upper() + text[1:]


def moment(text: str) -> str:
    """With its ISO times made easier to read."""
    return re.sub(r"(?<=-\d\d)T(?=\d\d:)", " ", text)


def briefer(text: str) -> list[str]:
    """Text with a time in it: whole, without the year, and then without the date."""
    yearless = re.sub(r"\b\d{4}-(?=\d\d-)", "", text)
    return [text, yearless, re.sub(r"\b\d\d-\d\d (?=\d\d:)", "", yearless)]


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot command the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)
