"""Record the built-in tour with asciinema 2.

python -m screenshots.record
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.terminal import Session

CAST = Path(__file__).with_name("tour.cast").resolve()
SIZE = (112, 31)


def record():
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["asciinema", "rec", "--overwrite", "--quiet", "-c", "mcmc-tui tour", str(CAST)]
    with TemporaryDirectory() as folder:
        env = {"PATH": path, "HOME": folder, "COLORTERM": "truecolor"}
        with Session(command=command, size=SIZE, env=env, cwd=folder) as session:
            assert session.finish(patience=600) == 0, session.text


if __name__ == "__main__":
    record()
    print("screenshots/tour.cast")
