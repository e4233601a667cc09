from pathlib import Path

from rich.cells import cell_len

import tui_mcmc
from tui_mcmc.views.glyphs import to_ascii


def test_everything_that_is_drawn_has_an_ascii_stand_in():
    package = Path(tui_mcmc.__file__).parent
    drawn = {
        c for part in ("views", "app", "walk") for f in (package / part).rglob("*.py") for c in f.read_text()
    }
    assert {c for c in drawn if not c.isascii() and "?" in to_ascii(c)} == set()
    assert cell_len(to_ascii("é日本")) == cell_len("é日本")
