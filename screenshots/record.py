"""Record the tour with asciinema, and make a GIF of the recording. It needs DejaVu Sans Mono as well.

python -m screenshots.record
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyte
from PIL import Image

from screenshots.paint import paint
from tests.terminal import LEAVE_APP, UNKNOWN_TO_PYTE, Session

CAST, GIF = (Path(__file__).with_name(f"tour.{ending}").resolve() for ending in ("cast", "gif"))
SIZE = (112, 31)
FRAME = 0.18  # seconds
MOST_BYTES = 3_000_000


def record():
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["asciinema", "rec", "--overwrite", "--quiet", "-c", "mcmc-tui tour", str(CAST)]
    with TemporaryDirectory() as folder:
        env = {"PATH": path, "HOME": folder, "COLORTERM": "truecolor"}
        with Session(command=command, size=SIZE, env=env, cwd=folder) as session:
            assert session.finish(patience=600) == 0, session.text


def frames():
    """The screen at even times, from just after the start until the app leaves it."""
    screen, due = pyte.Screen(*SIZE), None
    stream = pyte.ByteStream(screen)
    for line in CAST.read_text().splitlines()[1:]:
        time, _, text = json.loads(line)
        while due is not None and due < time - 0.004:  # a frame can arrive in several pieces
            yield paint(screen, width=8)
            due += FRAME
        if LEAVE_APP in text.encode():
            return
        stream.feed(UNKNOWN_TO_PYTE.sub(b"", text.encode()))
        if due is None and "MCMC" in text:
            due = time + 1.5  # once there is something to see


def animate():
    pictures = list(frames())
    samples = pictures[:: len(pictures) // 24]
    sheet = Image.new("RGB", (pictures[0].width, pictures[0].height * len(samples)))
    for index, picture in enumerate(samples):
        sheet.paste(picture, (0, index * picture.height))
    palette = sheet.quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(GIF, save_all=True, append_images=rest, duration=round(1000 * FRAME), loop=0, optimize=True)
    assert GIF.stat().st_size < MOST_BYTES, f"{GIF.stat().st_size:,} bytes is too large"


if __name__ == "__main__":
    record()
    animate()
    print(f"screenshots/tour.cast, and tour.gif ({GIF.stat().st_size / 1e6:.1f} MB)")
