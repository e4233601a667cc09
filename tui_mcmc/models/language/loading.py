"""From a file, an example's name or a `@model` function to a posterior."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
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
from tui_mcmc.models.language.dials import Dial, Length, Real, checked_size
from tui_mcmc.models.language.posterior import MOST_DIALS, Posterior
from tui_mcmc.models.language.script import trim
from tui_mcmc.models.language.source import blamed, parse, place, run_file


def load(source: str | Path | Model, data: Mapping[str, Any] | None = None) -> Posterior:
    """`data` maps column names to arrays."""
    columns = None if data is None else Data(data)
    if isinstance(source, Model):
        return _from_model(source, columns)
    path = str(locate(source))
    tree = parse(path)
    skipped = trim(tree, path)
    posterior = _from_file(path, run_file(path, tree), columns)
    if not skipped:
        return posterior
    lines = ", ".join(map(str, skipped[:12])) + ", ..." * (len(skipped) > 12)
    note = f"{place(path)}: the script's own sampling, plotting and saving were not run (line {lines})."
    return replace(posterior, load_notes=(note,))


def _from_file(path: str, names: dict[str, Any], data: Data | None) -> Posterior:
    models = {value: name for name, value in names.items() if isinstance(value, Model)}
    own = [each for each in models if each.function.__code__.co_filename == path] or list(models)
    if len(own) > 1:
        found = " and ".join(models[each] for each in own)
        raise InputError(f"{place(path)}: it defines several models, {found}. Keep one in each file.")
    if own:
        return _from_model(own[0], data)
    if callable(names.get("log_prob")):
        return _from_emcee(path, names, data)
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

    def run(values: dict[str, Any], rng: Any) -> Any:
        return function(**values, **given, **({"rng": rng} if "rng" in takes else {}))

    last_line = max(number or line for *_, number in code.co_lines())
    return Posterior(
        function.__name__,
        path,
        line,
        last_line,
        dials,
        run,
        np.ones(size),
        function.__globals__,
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
    title = function.__name__
    if data is None and (sized or "data" in required(function)):
        raise InputError(f"{where}: {title} needs data. Give it a table with --data FILE.")
    if data is not None and not sized and "data" not in inspect.signature(function).parameters:
        raise InputError(
            f"{where}: {title} would ignore the data. Add a parameter named data, or drop --data."
        )


def _from_emcee(path: str, names: dict[str, Any], data: Data | None) -> Posterior:
    lines = _first_lines(parse(path))
    log_prob, line = names["log_prob"], lines.get("log_prob", 1)
    if extra := [name for name in required(log_prob)[1:] if name != "data"]:
        raise InputError(
            f"{place(path, line)}: log_prob takes {', '.join(extra)} as well as the guess. "
            "Use the file's own variables instead, or give them defaults."
        )
    _check_data(place(path, line), log_prob, data)
    if "start" not in names:
        raise InputError(
            f"{place(path, line)}: log_prob needs a first guess. Add a list, such as start = [0, 1]."
        )
    with blamed(path, lines.get("start")):
        start = np.array(names["start"], dtype=float, ndmin=1)
        if start.ndim != 1 or not 0 < start.size <= MOST_DIALS or not np.isfinite(start).all():
            raise InputError(f"start must be one list of 1 to {MOST_DIALS:,} numbers, one for each dial")
    with blamed(path, lines.get("names")):
        dials = _named(start, names.get("names"))
    bound = log_prob if data is None else partial(log_prob, data=data)

    def one(theta: Any) -> Any:
        score = bound(theta)
        return score[0] if isinstance(score, tuple) else score  # the rest are emcee's blobs

    def run(values: dict[str, Any], _: Any) -> Iterator[Any]:
        scores = [one(theta) for theta in np.concatenate(list(values.values()), axis=-1)]
        if odd := [s for s in scores if not isinstance(s, float) and (s is None or np.size(s) != 1)]:
            gave = "nothing" if odd[0] is None else f"{np.size(odd[0])} numbers"
            raise InputError(f"{place(path, line)}: log_prob returned {gave}. Return one number, the sum.")
        yield np.array([s if isinstance(s, float) else np.ravel(s)[0] for s in scores], dtype=float)

    return Posterior(
        Path(path).stem, path, line, line, dials, run, np.ones(len(start)), names, data, log_prob=one
    )


def _named(start: Any, names: Sequence[Any] | None) -> dict[Quantity, Dial]:
    if names is None:
        theta = _sized("theta", Real(len(start), start), None)
        return {_quantity("theta", theta): theta}
    if len({str(name) for name in names}) != len(start) or len(names) != len(start):
        raise InputError(
            f"names must hold {count(len(start), 'different name')}, one for each value in start"
        )
    return {Quantity(str(name)): Real(start=value) for name, value in zip(names, start, strict=True)}


def _first_lines(tree: ast.Module) -> dict[str, int]:
    """The line on which each of a file's own names is defined."""
    lines = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            lines[node.name] = node.lineno
        elif isinstance(node, ast.Assign):
            lines[ast.unparse(node.targets[0])] = node.lineno
    return lines
