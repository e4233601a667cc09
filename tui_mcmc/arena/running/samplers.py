"""Who runs: a built-in sampler with its options, or a user's own."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.sampling.catalogue import Method, choose

_PLUG_IN = re.compile(r"(?P<path>.+?\.py)(?::(?P<function>[^:]*)(?::(?P<options>.*))?)?", re.DOTALL)


@dataclass(frozen=True)
class SamplerSpec:
    """`source` is text or a function. A plug-in travels to workers as text, and is loaded there."""

    source: Any
    name: str
    title: str
    built_in: bool
    gradients: bool

    def method(self) -> Method:
        return _method(self.source)


def sampler_specs(sources: Sequence[Any]) -> list[SamplerSpec]:
    """A sampler entered twice is its own twin, with other dice."""
    entered: list[SamplerSpec] = []
    for source in sources:
        method = _method(source)
        built_in = isinstance(source, str) and not _PLUG_IN.fullmatch(source)
        twins = sum(re.sub(r" \(\d+\)$", "", other.name) == method.name for other in entered)
        suffix = f" ({twins + 1})" if twins else ""
        entered.append(
            SamplerSpec(source, method.name + suffix, method.title + suffix, built_in, method.gradients)
        )
    # Functions of one name in different files are told apart by their files.
    titles = Counter(one.title for one in entered)
    return [replace(one, title=one.name) if titles[one.title] > 1 else one for one in entered]


def _method(source: Any) -> Method:
    if not (isinstance(source, str) and (parts := _PLUG_IN.fullmatch(source))):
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
    options = _options(source, parts["options"] or "")
    try:
        told = {"warmup": 0} if "warmup" in inspect.signature(function).parameters else {}
        inspect.signature(function).bind("target", "start", "rng", **{**told, **options})
    except TypeError as error:
        raise InputError(
            f"{printable(source)}: it cannot be called ({printable(str(error))}). "
            "A sampler takes (target, start, rng), and may take warmup and options of its own."
        ) from None
    suffix = f":{parts['options']}" if options else ""
    return replace(
        choose(function), name=f"{Path(path).name}:{name}{suffix}", title=name + suffix, options=options
    )


def _options(source: str, listed: str) -> dict[str, Any]:
    try:
        pairs = (text.split("=") for text in listed.split(",") if text)
        return {key.strip(): ast.literal_eval(value.strip()) for key, value in pairs}
    except (ValueError, SyntaxError):
        raise InputError(
            f"{printable(source)}: its options cannot be read. Write them as size=0.5,tries=3."
        ) from None
