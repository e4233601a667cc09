"""A sampler as `fit` and the arena are told it: one of the catalogue, or FILE.py:FUNCTION."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.sampling.catalogue import choose, read_option
from tui_mcmc.sampling.method import Method, Sampler
from tui_mcmc.sampling.step import Step

_IN_A_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<function>[^:]*)(?::(?P<options>.*))?)?", re.DOTALL)


def find_sampler(source: str | Method | Sampler) -> Method:
    if not (isinstance(source, str) and (parts := _IN_A_FILE.fullmatch(source))):
        return choose(source)
    from tui_mcmc.models.language.source import run_file

    path, name = parts["path"], parts["function"]
    defined = run_file(path)
    if not callable(function := defined.get(name)):
        own = [key for key, value in defined.items() if inspect.isgeneratorfunction(value)]
        cause = (
            f'it has no function "{printable(name)}"' if name else "which function is the sampler is not said"
        )
        raise InputError(
            f"{printable(path)}: {cause}. Write {printable(path)}:{own[-1] if own else 'FUNCTION'}."
        )
    method, options = choose(function), _options(source, parts["options"] or "")
    suffix = f":{parts['options']}" if options else ""
    if "walkers" in options and "walkers" not in inspect.signature(function).parameters:
        _, walkers = read_option(printable(source), method, f"walkers={options.pop('walkers')}")
        method = method.with_walkers(int(walkers))
    try:
        inspect.signature(function).bind("target", "start", "rng", **dict.fromkeys(method.needs) | options)
    except TypeError as error:
        raise InputError(
            f"{printable(source)}: it cannot be called ({printable(str(error))}). "
            "A sampler takes (target, start, rng), and may take warmup, draws and options of its own."
        ) from None
    return replace(method, name=f"{Path(path).name}:{name}{suffix}", title=name + suffix, options=options)


def blame(method: Method, error: BaseException, line: int | None = None) -> str:
    """What went wrong in a sampler, with its file and line. Results are shared, so not its folder."""
    from tui_mcmc.models.language.source import describe, place

    code = getattr(inspect.unwrap(method.sampler), "__code__", None)
    path = code.co_filename if code else method.name
    return describe(error, path, line).replace(place(path), place(Path(path).name), 1)


def blaming(method: Method, walk: Iterator[Step]) -> Iterator[Step]:
    """The same steps, with any failure of a user's sampler put into words."""
    try:
        yield from walk
    except (Exception, SystemExit) as error:
        if method.built_in:
            raise
        raise InputError(blame(method, error)) from error


def _options(source: str, listed: str) -> dict[str, Any]:
    try:
        pairs = (text.split("=") for text in listed.split(",") if text)
        return {key.strip(): ast.literal_eval(value.strip()) for key, value in pairs}
    except (ValueError, SyntaxError):
        raise InputError(
            f"{printable(source)}: its options cannot be read. Write them as size=0.5,tries=3."
        ) from None
