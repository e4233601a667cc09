"""Tables that were printed for the eye, as database shells print them, turned into delimited text."""

import re
from itertools import pairwise

_RULE = r"(?=.*[-=─═━]{3})[-=+|: ─-╿]++"
_RULED = re.compile(rf"\s*(?:.*\n)?(?P<rule>{_RULE})\n")
_FOOTER = re.compile(r"\(\d+ [^\W\d]{3,}\)|\d+ rows? in set.*|\[\d+ rows x \d+ columns\]")
_REMARK = "# "  # in place of a line that is taken out, so that the others keep their numbers


def without_rules(text: str) -> str:
    last = text[-200:].rstrip().rpartition("\n")[2]
    if _FOOTER.fullmatch(last):
        text = text.rstrip().removesuffix(last)
    if not (ruled := _RULED.match(text[:100_000])):
        return text
    lines = re.sub("[│┃║]", "|", text).rstrip().split("\n")
    starts = [run.start() for run in re.finditer(r"\S+", ruled["rule"])]
    aligned = len(starts) > 1 and not any("|" in line for line in lines[:3])
    is_rule = re.compile(_RULE).fullmatch
    return "\n".join(
        _REMARK if is_rule(line) else _tabbed(line, starts) if aligned else line for line in lines
    )


def _tabbed(line: str, starts: list[int]) -> str:
    """Cut at the wide gaps; or, where a cell is blank or has a gap of its own, where the rule is cut."""
    cells = re.split("  +", line.strip())
    if len(cells) != len(starts):
        cells = [line[start:end].strip() for start, end in pairwise([0, *starts[1:], len(line)])]
    return "\t".join(cells)
