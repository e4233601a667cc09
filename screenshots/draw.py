"""Draw every picture in this folder from the real program. It needs the DejaVu Sans Mono font.

python -m screenshots.draw [NAME...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from screenshots.paint import paint
from tests.terminal import Session

LARGE, SMALL = (132, 38), (80, 24)
FAST, SLOW = ["up"] * 3, ["down"] * 3
WALKED = r"\d,\d\d\d footprints"

# name: (arguments, size, what to do: a list is keys to press, and a string is a pattern to wait for)
PICTURES = {
    "story": ("--beat 5", SMALL, ["✓ MOVE", "space play"]),
    "reveal": ("--beat 8", LARGE, ["space pause", "space play"]),
    "changepoint": ("changepoint nile", LARGE, [FAST, WALKED, SLOW]),
    "trend": ("trend --walkers 4", LARGE, [[*FAST, "v"], "agree \\(R-hat 1.00", SLOW]),
    "ab": ("ab", LARGE, [["]", *FAST], r"[4-9],\d\d\d footprints", SLOW]),
    "coin": ("coin", LARGE, [["p", "v", *FAST], r"[4-9],\d\d\d footprints", SLOW]),
    "shapes": ("--no-story", LARGE, [[*"5vmmmm", "up"], WALKED, ["down"] * 3]),
    "light": ("--beat 8 --theme light", SMALL, ["space pause", "space play"]),
    "islands": ("learn islands --beat 5", SMALL, ["After 60,000"]),
    "dimensions": ("learn dimensions --beat 10", SMALL, ["after 5,000"]),
    "trust": ("learn trust --beat 10", SMALL, ["they disagree", "space play"]),
    "hills": ("learn hills --beat 8", SMALL, ["space pause", "space play"]),
    "bayes": ("learn bayes --beat 4", SMALL, ["peak 65%", "space play"]),
    "hmc": ("learn hmc --beat 4", SMALL, ["✓ MOVE", "space play"]),
    "funnel": ("learn funnel --beat 4", SMALL, ["of 4,800"]),
    "race": ("shapes ridge --sampler metropolis --sampler hmc --scores 8000", LARGE, ["space play"]),
    "formula": ("shapes", SMALL, [["e", "up", "up"], "sqrt\\(abs", "●"]),
    "open": ("", SMALL, [["O"], "Aswan", ["enter"], "choose"]),
    "scan": ("scan", LARGE, ["These charts are made up", ["down"] * 2, "confirm"]),
    "fit": ("fit fleet", LARGE, ["Converged"]),
    "arena": ("arena", LARGE, [r"(?<!of) 640 runs"]),
}


def folder_in(scratch):
    """With a name fit to be seen."""
    (folder := Path(scratch, "work")).mkdir()
    return folder


def draw(name):
    arguments, size, script = PICTURES[name]
    with (
        TemporaryDirectory() as scratch,
        Session(
            *arguments.split(), size=size, env={"COLORTERM": "truecolor"}, cwd=folder_in(scratch)
        ) as session,
    ):
        session.expect("quit")
        for part in script:
            session.expect(part, patience=120) if isinstance(part, str) else session.press(*part)
        session.watch(1.5)
        session.expect("quit|cancel")
        paint(session.screen, width=10).quantize(255).save(
            Path(__file__).with_name(f"{name}.png"), optimize=True
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        draw(name)
        print(f"screenshots/{name}.png")
