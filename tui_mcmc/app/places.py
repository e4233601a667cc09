"""The places that the bar names."""

from typing import NamedTuple


class Signpost(NamedTuple):
    """`package` holds a page.py, whose `demo(seed)` opens the place before any file has been."""

    key: str
    package: str
    purpose: str


PLACES = {
    "learn": Signpost("L", "walk", "the lessons"),
    "play": Signpost("P", "walk", "drive a walker, or race two"),
    "scan": Signpost("S", "scan", "find the changes in many charts"),
    "fit": Signpost("F", "fit", "a model with many dials"),
    "arena": Signpost("A", "arena", "compare samplers"),
    "open": Signpost("O", "files", "a file of your own, or an example"),
}
