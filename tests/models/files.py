"""Model files for tests."""

from textwrap import dedent, indent

HEAD = """\
import math
import numpy as np
from scipy import linalg, special, stats
from tui_mcmc import *
from tui_mcmc.logpdf import *
y = np.array([1.2, 0.4, 2.2, 1.9, 0.8])
X = np.arange(15.0).reshape(5, 3) % 4
"""


def written(folder, text):
    path = folder / "mine.py"
    path.write_text(HEAD + dedent(text))
    return path


def with_body(folder, body, also=""):
    """A sound model of `mu`, `sd` and `z`, with `body` as its last lines."""
    start = f"""\
@model(mu=Real(), sd=Positive(), z=Real(3))
def mine(mu, sd, z{also}):
    yield normal(mu, 0, 5) + normal(sd, 0, 5)
    yield normal(z)
"""
    return written(folder, start + indent(dedent(body), "    ") + "\n")


def marked_line(path):
    """The line that ends in `#!`."""
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if line.endswith("#!"))
