"""A formula in x and y, read by our own few rules. Nothing that is typed ever reaches Python's own reader."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable

Surface = Callable[[Any, Any], Any]  # of x and y

LONGEST = 300  # characters, which also keeps any nest of brackets within Python's stack
VALUES: dict[str, Surface] = {
    "x": lambda x, y: x,
    "y": lambda x, y: y,
    "pi": lambda x, y: np.pi,
    "e": lambda x, y: np.e,
}
OF_ONE = {
    "exp": np.exp, "log": np.log, "ln": np.log, "sqrt": np.sqrt, "abs": np.abs, "floor": np.floor,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "tanh": np.tanh, "cosh": np.cosh, "atan": np.arctan,
}  # fmt: skip
OF_SEVERAL = {"min": np.minimum, "max": np.maximum, "hypot": np.hypot, "logaddexp": np.logaddexp}
SUM, PRODUCT, SIGN, POWER = 1, 2, 3, 4  # how tightly each binds
OPERATORS: dict[str, tuple[int, Any]] = {
    "+": (SUM, np.add),
    "-": (SUM, np.subtract),
    "*": (PRODUCT, np.multiply),
    "/": (PRODUCT, np.divide),
    "**": (POWER, np.power),
    "^": (POWER, np.power),
}
TYPESET = str.maketrans("−–×·÷", "--**/")  # as pasted from a page
RAISED = {"²": 2.0, "³": 3.0, "⁴": 4.0}
_TOKEN = re.compile(
    r"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|(?P<name>[A-Za-z_]+)|\*\*|[^ ]", re.ASCII | re.DOTALL
)


class Slip(InputError):
    """A mistake in the characters from `start` to `stop`. At the very end, the formula is only unfinished."""

    def __init__(self, message: str, start: int, stop: int) -> None:
        super().__init__(message)
        self.start, self.stop = start, stop


class Token(NamedTuple):
    text: str
    start: int
    kind: str | None

    def slip(self, message: str) -> Slip:
        return Slip(message, self.start, self.start + len(self.text))


def read_formula(text: str) -> Callable[[Array, Array], Array]:
    """Where it has no value, as in the log of a negative number, the score is −∞: a wall."""
    if len(text) > LONGEST:
        raise Slip(f"It is over the limit of {LONGEST} characters. Shorten it.", LONGEST, len(text))
    surface = _Parser(text).whole()

    @np.errstate(all="ignore")
    def score(x: Array, y: Array) -> Array:
        return np.fmax(surface(x, y), np.full(np.broadcast(x, y).shape, -np.inf))

    return score


class _Parser:
    """Precedence climbing. Two things side by side multiply, as in 2x or 3(x + 1)."""

    def __init__(self, text: str) -> None:
        found = _TOKEN.finditer(text.translate(TYPESET))
        tokens = [Token(match[0], match.start(), match.lastgroup) for match in found]
        self._ahead = [Token("", len(text), None), *reversed(tokens)]

    def whole(self) -> Surface:
        surface = self._expression(SUM)
        if (left := self._ahead[-1]).text:
            raise left.slip("This ) has no ( before it." if left.text == ")" else _stray(left))
        return surface

    def _expression(self, least: int) -> Surface:
        left = self._operand()
        while True:
            token = self._ahead[-1]
            beside = token.kind == "name" or token.text == "("
            if token.text in RAISED:
                left = _applied(np.power, left, _constant(RAISED[self._ahead.pop().text]))
                continue
            binds, function = OPERATORS.get("*" if beside else token.text, (0, None))
            if binds < least:
                return left
            if not beside:
                self._ahead.pop()
            left = _applied(function, left, self._expression(SIGN if binds == POWER else binds + 1))

    def _operand(self) -> Surface:
        token = self._ahead.pop()
        if token.kind == "number":
            return _constant(float(token.text))
        if token.text in ("-", "+"):
            return _applied(np.negative if token.text == "-" else np.positive, self._expression(SIGN))
        if token.text == "(":
            inner = self._expression(SUM)
            self._close()
            return inner
        if token.text in VALUES:
            return VALUES[token.text]
        if token.text in OF_ONE or token.text in OF_SEVERAL:
            return self._call(token)
        if token.kind == "name":
            raise token.slip(_unknown(token.text))
        if token.text in ("", ")", ",", *OPERATORS):
            raise token.slip(f"A number, x or y should come {'before this' if token.text else 'next'}.")
        raise token.slip(_stray(token))

    def _call(self, name: Token) -> Surface:
        if (opening := self._ahead.pop()).text != "(":
            raise opening.slip(f"{name.text} needs brackets, as in {name.text}(x).")
        given = [self._expression(SUM)]
        while self._ahead[-1].text == ",":
            comma = self._ahead.pop()
            if name.text in OF_ONE:
                raise comma.slip(f"{name.text} takes one value.")
            given.append(self._expression(SUM))
        self._close()
        if name.text in OF_ONE:
            return _applied(OF_ONE[name.text], *given)
        if len(given) < 2:
            raise name.slip(f"{name.text} takes two values or more, as in {name.text}(x, y).")
        return reduce(lambda a, b: _applied(OF_SEVERAL[name.text], a, b), given)

    def _close(self) -> None:
        if (token := self._ahead.pop()).text != ")":
            raise token.slip(_stray(token) if token.text else "A bracket is still open. Close it with ).")


def _constant(value: float) -> Surface:
    return lambda x, y: value


def _applied(function: Any, first: Surface, second: Surface | None = None) -> Surface:
    if second is None:
        return lambda x, y: function(first(x, y))
    return lambda x, y: function(first(x, y), second(x, y))


def _unknown(name: str) -> str:
    if set(name) <= {"x", "y"}:
        return f'There is no "{name}". To multiply, write {"*".join(name)}.'
    near = get_close_matches(name.lower(), [*VALUES, *OF_ONE, *OF_SEVERAL], 1)
    mend = f"Did you mean {near[0]}?" if near else "Use x, y, and functions such as exp, log and sqrt."
    return f'There is no "{name[:20]}". {mend}'


def _stray(token: Token) -> str:
    if token.kind == "number":
        return "An operator such as + or * should come before this number."
    if token.text == ",":
        return "A comma belongs between a function's values. For a decimal, use a point."
    return f'"{printable(token.text)}" is not arithmetic. Use + - * / ^ and round brackets.'
