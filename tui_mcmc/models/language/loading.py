"""From a file, an example's name or a `@model` function to a posterior."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.draws.quantities import Quantity, numbered
from tui_mcmc.models.examples import locate
from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.definition import Model, required
from tui_mcmc.models.language.dials import Dial, Length, checked_size
from tui_mcmc.models.language.handover import BALL, SAMPLED, samplers
from tui_mcmc.models.language.log_prob import SCORES, STARTS, Sampled, fits, from_log_prob, middle, named
from tui_mcmc.models.language.posterior import MOST_DIALS, Posterior, Run
from tui_mcmc.models.language.script import trim
from tui_mcmc.models.language.source import blamed, parse, place, run_file


def load(source: str | Path | Model, data: Mapping[str, Any] | None = None) -> Posterior:
    """`data` maps column names to arrays."""
    columns = None if data is None else Data(data)
    if isinstance(source, Model):
        return _from_model(source, columns)
    path = str(locate(source))
    tree = parse(path)
    several, skipped = samplers(tree) > 1, trim(tree, path)
    names, notes = run_file(path, tree), []
    if skipped:
        lines = ", ".join(map(str, skipped[:12])) + ", ..." * (len(skipped) > 12)
        notes.append(
            f"{place(path)}: the script's own sampling, plotting and saving were not run (line {lines})."
        )
    if several and SAMPLED in names:
        notes.append(f"{place(path, names[SAMPLED]['line'])}: of the script's samplers, this one was fitted.")
    posterior = _from_file(path, names, columns)
    return replace(posterior, load_notes=(*notes, *posterior.load_notes))


def _from_file(path: str, names: dict[str, Any], data: Data | None) -> Posterior:
    models = {value: name for name, value in names.items() if isinstance(value, Model)}
    own = [each for each in models if each.function.__code__.co_filename == path] or list(models)
    if len(own) > 1:
        found = " and ".join(models[each] for each in own)
        raise InputError(f"{place(path)}: it defines several models, {found}. Keep one in each file.")
    if own:
        return _from_model(own[0], data)
    if SAMPLED in names or any(callable(names.get(name)) for name in SCORES):
        return _from_script(path, names, data)
    raise InputError(
        f"{place(path)}: there is no model here. Decorate a function with @model, or define log_prob(theta) "
        "and start. `mcmc-tui fit failures --show` prints a model to copy."
    )


def _from_model(model: Model, data: Data | None) -> Posterior:
    function, code = model.function, model.function.__code__
    path, line = code.co_filename, code.co_firstlineno
    takes = inspect.signature(function).parameters
    lengths = [length for dial in model.dials.values() for length in dial.lengths]
    _check_data(place(path, line), function, data, any(isinstance(n, str) or callable(n) for n in lengths))
    namings = [list(map(str, length)) for length in lengths if isinstance(length, list)]
    data, sizing = (data and data.unread(namings) for _ in range(2))
    with blamed(path, line):
        sized = {name: _sized(name, dial, sizing) for name, dial in model.dials.items()}
        if (size := sum(prod(dial.free_shape) for dial in sized.values())) > MOST_DIALS:
            raise InputError(f"the model has more than {MOST_DIALS:,} dials, which is the limit. Use fewer")
    dials = {_quantity(name, dial): dial for name, dial in sized.items()}
    given = {"data": data} if "data" in takes and data is not None else {}

    def callers(function: Callable[..., Any]) -> tuple[Run, None]:
        def run(values: dict[str, Any], rng: Any) -> Any:
            return function(**values, **given, **({"rng": rng} if "rng" in takes else {}))

        return run, None

    last_line = max(number or line for *_, number in code.co_lines())
    run, _ = callers(function)
    return Posterior(
        function.__name__,
        path,
        line,
        last_line,
        dials,
        function,
        callers,
        run,
        np.ones(size),
        data,
        model.conclude,
    )


def _sized(name: str, dial: Dial, data: Any) -> Dial:
    """The same dial, with the labels along each of its axes."""
    dial = Dial(dial.transform, dial.size, dial.start, tuple(_labels(each, data) for each in dial.lengths))
    if not prod(dial.free_shape):
        raise InputError(f"{name} has only one possible value. Give it a size of 2 or more")
    try:
        dial.free_start()
    except ValueError:
        raise InputError(
            f"{name} has {count(prod(dial.shape), 'value')}. Give one start, or one for each"
        ) from None
    return dial


def _labels(length: Length, data: Any) -> tuple[str, ...]:
    if isinstance(length, list):
        return tuple(map(str, length))
    if isinstance(length, str):
        return data.levels(length)
    return numbered(min(checked_size(length(data) if callable(length) else length), MOST_DIALS + 2))


def _quantity(name: str, dial: Dial) -> Quantity:
    if not dial.axes:
        return Quantity(name)
    dims = tuple(length if isinstance(length, str) else "" for length in dial.lengths)
    return Quantity(name, tuple(map(",".join, product(*dial.axes))), dims)


def _check_data(where: str, function: Callable[..., Any], data: Data | None, sized: bool = False) -> None:
    title = getattr(function, "__name__", "the function")
    if data is None and (sized or "data" in required(function)):
        raise InputError(f"{where}: {title} needs data. Give it a table with --data FILE.")
    if data is not None and not sized and "data" not in inspect.signature(function).parameters:
        raise InputError(
            f"{where}: {title} would ignore the data. Add a parameter named data, or drop --data."
        )


def _from_script(path: str, names: dict[str, Any], data: Data | None) -> Posterior:
    lines, sampled = _first_lines(parse(path)), _sampled(names)
    line = lines.get(sampled.title, 1)
    _check_data(place(path, line), sampled.log_prob_fn, data)
    return _from_sampled(sampled, names, data, Path(path).stem, path, line, lines)


def load_log_prob(
    function: Callable[..., Any],
    data: Mapping[str, Any] | None = None,
    start: Any = None,
    args: Sequence[Any] | None = None,
    names: Sequence[str] | None = None,
) -> Posterior:
    """A function written for emcee. With no `start`, it is looked for beside the function, as in a file."""
    if inspect.isgeneratorfunction(function):
        raise InputError(f"{function.__name__} yields terms, so declare its dials with @model(...).")
    sampled, columns = Sampled(function, args), None if data is None else Data(data)
    inner = getattr(function, "func", function)
    code = getattr(inner, "__code__", None)
    path, line = (code.co_filename, code.co_firstlineno) if code else (sampled.title, 0)
    _check_data(place(path, line), function, columns)
    beside = getattr(inner, "__globals__", {}) if start is None else {}
    given = {name: value for name, value in {"start": start, "names": names}.items() if value is not None}
    return _from_sampled(sampled, {**beside, **given}, columns, sampled.title, path, line, {})


def _sampled(names: dict[str, Any]) -> Sampled:
    if SAMPLED in names:
        return Sampled(**names[SAMPLED])
    sampled = Sampled(next(names[name] for name in SCORES if callable(names.get(name))))
    wanted = sampled.lacks() and isinstance(names.get("args"), tuple | list)
    return replace(sampled, args=names["args"]) if wanted else sampled


def _from_sampled(
    sampled: Sampled,
    names: Mapping[str, Any],
    data: Data | None,
    title: str,
    path: str,
    line: int,
    lines: Mapping[str, int],
) -> Posterior:
    """The start and the dials' names are sought among `names`, which were defined on `lines`."""
    found = [name for name in (STARTS[0], BALL, *STARTS[1:]) if names.get(name) is not None]
    if BALL in found and np.shape(names[found[0]])[-1:] != (sampled.ndim,):
        found = [BALL]  # and `start` is something else, such as the time
    if not found:
        sentence = f"{sampled.title} needs a first guess. Give it a list, such as start = [0, 1]."
        raise InputError(f"{place(path, line)}: {sentence}")
    with blamed(path, lines.get(found[0], line)):
        start = middle(names[found[0]])
    labels = names.get("labels")  # which may as well label something else
    given = sampled.parameter_names or names.get("names", labels if fits(labels, len(start)) else None)
    with blamed(path, lines.get("names", line)):
        dials = named(start, given)
    notes = (f"{place(path)}: the walkers start from {found[0]}.",) if found[0] in STARTS[1:] else ()
    return replace(from_log_prob(sampled, dials, data, title, path, line), load_notes=notes)


def _first_lines(tree: ast.Module) -> dict[str, int]:
    """The line on which each of a file's own names is defined."""
    lines = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            lines[node.name] = node.lineno
        elif isinstance(node, ast.Assign):
            lines[ast.unparse(node.targets[0])] = node.lineno
    return lines
