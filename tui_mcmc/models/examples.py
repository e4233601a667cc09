"""The models that ship with the package."""

import ast
from pathlib import Path

from tui_mcmc.errors import InputError
from tui_mcmc.models.source import parse, place

EXAMPLES = ("reserving", "failures", "calibration", "pricing", "fleet")
_FOLDER = Path(__file__).parent.parent / "examples"


def locate(source: str | Path) -> Path:
    """The file that `source` names. A real file wins over an example."""
    if Path(source).is_file():
        return Path(source)
    if str(source) in EXAMPLES:
        return _FOLDER / f"{source}.py"
    raise InputError(
        f"{place(source)}: there is no such file. Give a model's .py file, or an example: {', '.join(EXAMPLES)}."
    )


def question(source: str | Path) -> str:
    """The first line of a model file's docstring."""
    return (ast.get_docstring(parse(locate(source))) or "").partition("\n")[0]
