"""Run a user's Python file, and put what goes wrong in it into a sentence with its line."""

import ast
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from tui_mcmc import logpdf
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable


def place(path: str | Path, line: int | None = None) -> str:
    """'pumps.py, line 12'. A file of our own, such as an example, goes by its bare name."""
    if Path(path).is_relative_to(Path(__file__).parents[2]):
        path = Path(path).name
    return printable(str(path)) + (f", line {line}" if line else "")


def line_of(error: BaseException, path: str | Path) -> int | None:
    """The deepest line of `path` on the way to `error`."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == str(path)]
    return lines[-1] if lines else None


def describe(error: BaseException, path: str | Path, line: int | None = None) -> str:
    """An exception from the user's code, as place, cause and mend. `line` serves if it has none there."""
    if isinstance(error, SyntaxError):
        cause = printable(error.msg).rstrip(".")
        return f"{place(error.filename or path, error.lineno)}: this is not valid Python: {cause}."
    if isinstance(error, InputError) and str(error).startswith(place(path)):
        return str(error)
    cause = printable(" ".join(str(error).split())).rstrip(".")
    if isinstance(error, ImportError) and error.name == logpdf.__name__:
        cause = f"{cause.partition(' (')[0]}. Choose from {', '.join(logpdf.__all__)}, or write it in NumPy"
    elif not isinstance(error, InputError):
        cause = f"{type(error).__name__}: {cause}".rstrip(": ")
    return f"{place(path, line_of(error, path) or line)}: {cause}{'' if cause.endswith('?') else '.'}"


@contextmanager
def blamed(path: str | Path, line: int | None = None) -> Iterator[None]:
    """Turn any exception raised inside into an InputError that points at a line of `path`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(describe(error, path, line)) from error


def parse(path: str | Path) -> ast.Module:
    try:
        code = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{place(path)}: {error.strerror}. Give the path of a Python file.") from error
    with blamed(path):
        return ast.parse(code, str(path))


def run_file(path: str | Path, tree: ast.Module | None = None) -> dict[str, Any]:
    """The names that the file defines. It may import its neighbours, and it prints to standard error."""
    tree = tree or parse(path)
    module = ModuleType(f"_mcmc_tui_{Path(path).stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    if (folder := str(Path(path).resolve().parent)) not in sys.path:
        sys.path.append(folder)
    with blamed(path), redirect_stdout(sys.stderr):
        exec(compile(tree, str(path), "exec"), vars(module))
    return vars(module)
