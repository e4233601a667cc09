"""What holds of the source as a whole, and that no linter checks."""

import ast
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def nodes(folder):
    return (node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))


@pytest.mark.parametrize("folder", ["benchmarks", "screenshots"])
def test_what_the_scripts_import_is_still_there(folder):
    """They take too long to be run here."""
    for node in nodes(folder):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tui_mcmc"):
            for each in node.names:
                assert hasattr(import_module(node.module), each.name) or import_module(
                    f"{node.module}.{each.name}"
                )


def test_the_first_frame_waits_for_no_heavy_library():
    code = "import sys, tui_mcmc.cli.main, tui_mcmc.app.walk.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "polars", "matplotlib", "autograd"} & set(loaded)


def test_no_two_classes_share_a_name():
    names = Counter(node.name for node in nodes("tui_mcmc") if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
