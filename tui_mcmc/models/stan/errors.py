"""Stan's errors, each as its place, its cause and a mend."""

import re
from bisect import bisect_left
from collections.abc import Callable

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.models.stan.source import StanSource

_COMPILER = re.compile(r"\w+ error in '[^']*', (?:from )?line (\d+), column (-?\d+).*-{20}\n(.*)", re.DOTALL)
_SIGNATURES = re.compile(r"\s*Available signatures:\s*([^\n]*\n[^\n]*).*", re.DOTALL)  # it lists five
_INNER_WORKINGS = re.compile(r"stanli [\w ]+: |runtime-control region: | \| in: .*", re.DOTALL)
_BEYOND_STANLI = "unsupported|requires the MIR interpreter"
_MISMATCH = "same size|must match|mismatch"
_BAD_INDEX = "out of bounds|out of range"
_MENDS = {
    _BEYOND_STANLI: "stanli cannot run this. Write it another way, or run CmdStan and `mcmc-tui draws`.",
    r"index 0 ": "Stan counts from 1.",
    _BAD_INDEX: "Check the index against the declared size.",
    _MISMATCH: "Check the declared sizes.",
}


def check_syntax(source: StanSource) -> None:
    import stanli

    try:
        stanli.stan_to_mir(source.text)
    except RuntimeError as error:
        offset, cause = None, str(error)
        if found := _COMPILER.search(cause):
            before = source.text.split("\n")[: int(found[1]) - 1]
            offset = min(sum(map(len, before)) + len(before) + int(found[2]), len(source.text.rstrip()))
            cause = _SIGNATURES.sub(r". One that it takes: \1", found[3])
        raise InputError(f"{source.place(offset)}: {_sentence(cause)}") from None


def is_mistake(message: str) -> bool:
    """Whether the fault is the program's. Stan ends a run for these, and for the rest refuses the guess."""
    return bool(re.search(f"{_MISMATCH}|{_BAD_INDEX}|{_BEYOND_STANLI}", message))


def explain(source: StanSource, message: str, complaint: Callable[[str], str]) -> str:
    """`complaint` runs the text of a program, and returns what went wrong.

    stanli keeps no line numbers. But it builds a program in milliseconds, so the statement is found by
    bisection: it ends the shortest beginning of the program that fails in the same way.
    """
    statements = [each for each in source.statements if each.block != "functions"]
    first = bisect_left(
        statements, True, key=lambda each: _kind(complaint(source.as_far_as(each))) == _kind(message)
    )
    mend = next((mend for sign, mend in _MENDS.items() if re.search(sign, message)), "")
    where = source.place(statements[first].start if first < len(statements) else None)
    return f"{where}: {_sentence(message)} {mend}".rstrip()


def _kind(message: str) -> str:
    """Without its figures, which change when part of a loop is cut off."""
    return re.sub(r"-?\d[\d.]*(e[-+]\d+)?", "#", message)


def _sentence(message: str) -> str:
    message = re.sub(r"(?<=\d)\.000000\b", "", _INNER_WORKINGS.sub("", message))
    message = printable(" ".join(message.split())).rstrip(".!")
    return message if message.endswith(("?", ";")) else f"{message}."
