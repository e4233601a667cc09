"""The models that ship with the package."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.source import parse, place

EXAMPLES = ("reserving", "failures", "calibration", "pricing", "fleet")
_FOLDER = Path(__file__).parent.parent / "examples"


def locate(source: str | Path) -> Path:
    """The file that `source` names. A real file wins over an example."""
    if Path(source).is_file():
        if Path(source).suffix.lower() not in ("", ".py", ".stan"):
            raise InputError(
                f"{place(source)}: this is not a model. Give a .py or .stan file, and any data with --data."
            )
        return Path(source)
    if str(source) in EXAMPLES:
        return _FOLDER / f"{source}.py"
    raise InputError(
        f"{place(source)}: there is no such file. "
        f"Give a model's .py file, or an example: {', '.join(EXAMPLES)}."
    )


@dataclass(frozen=True)
class Examples:
    seed: int

    @property
    def questions(self) -> dict[str, str]:
        """The first line of each file's docstring."""
        docstrings = (ast.get_docstring(parse(_FOLDER / f"{name}.py")) or "" for name in EXAMPLES)
        return {name: text.partition("\n")[0] for name, text in zip(EXAMPLES, docstrings, strict=True)}

    def to_dict(self) -> dict[str, Any]:
        return {"examples": self.questions, "seed": self.seed, "notes": []}
