"""Draw every picture in this folder from the real program. It needs DejaVu Sans Mono, and Chromium.

python -m screenshots.draw [NAME...]
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from screenshots.paint import paint
from tests.terminal import COMMAND, Session

LARGE, SMALL = (132, 38), (80, 24)
FAST, SLOW = ["up"] * 3, ["down"] * 3
HERE = Path(__file__).parent
MODELS = ("straight.py", "schools.py")
FIRST = {  # commands that write what a picture shows
    "draws": "fit schools.py --sampler nuts --walkers 4 --seconds 12 --out trace.nc",
    "page": "ab 120/2400 150/2380 141/2410 --out test.html",
}
WALKED = r"[4-9],\d\d\d footprints"

# name: (arguments, size, what to do: a list is keys to press, and a string is a pattern to wait for)
PICTURES = {
    "story": ("--beat 5", SMALL, ["✓ MOVE", "space play"]),
    "reveal": ("--beat 8", LARGE, ["space pause", "space play"]),
    "changepoint": ("changepoint nile", LARGE, [[*FAST, "v"], WALKED, SLOW]),
    "trend": ("trend --walkers 4", LARGE, [[*FAST, "v"], "agree \\(R-hat 1.00", SLOW]),
    "ab": ("ab", LARGE, [["]", *FAST], WALKED, SLOW]),
    "coin": ("coin", LARGE, [["p", "v", *FAST], WALKED, SLOW]),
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
    "open": ("", SMALL, [["O"], "a model", ["down"] * 2, "Aswan", ["enter"], "choose"]),
    "scan": ("scan", LARGE, ["These charts are made up", ["down"] * 4, "confirm"]),
    "fit": ("fit fleet", LARGE, ["Converged"]),
    "checks": ("fit straight.py", LARGE, ["The model misses", ["c"]]),
    "draws": ("draws trace.nc", LARGE, ["diverge"]),
    "arena": ("arena", LARGE, [r"(?<!of) 640 runs"]),
}


def folder_in(scratch):
    """With a name fit to be seen."""
    (folder := Path(scratch, "work")).mkdir()
    return folder


def screen(name, folder):
    arguments, size, script = PICTURES[name]
    with Session(*arguments.split(), size=size, env={"COLORTERM": "truecolor"}, cwd=folder) as session:
        session.expect("quit")
        for part in script:
            session.expect(part, patience=120) if isinstance(part, str) else session.press(*part)
        session.watch(1.5)
        session.expect("quit|cancel")
        return paint(session.screen, width=10)


def page(folder):
    """A browser's view of an answer that was saved as a page."""
    view = "--headless --no-sandbox --hide-scrollbars --window-size=1000,900 --screenshot=page.png"
    command = ["chromium", *view.split(), f"--user-data-dir={folder}/profile", "test.html"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return Image.open(folder / "page.png").convert("RGB")


def draw(name):
    with TemporaryDirectory() as parent:
        (folder := Path(parent, "work")).mkdir()
        for model in MODELS:
            shutil.copy(HERE / model, folder)
        if name in FIRST:
            subprocess.run([*COMMAND, *FIRST[name].split()], cwd=folder, stdout=subprocess.DEVNULL)
        picture = page(folder) if name == "page" else screen(name, folder)
    picture.quantize(255).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*PICTURES, "page"]:
        draw(name)
        print(f"screenshots/{name}.png")
