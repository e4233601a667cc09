"""Slips that only the source shows: a term thrown away, or counted many times, is another model."""

import ast
from numbers import Number
from pathlib import Path

from tui_mcmc import logpdf
from tui_mcmc.figures import printable
from tui_mcmc.models.posterior import Posterior
from tui_mcmc.models.source import parse


def check_yields(posterior: Posterior) -> None:
    """Read the model's function, and each of the file's generators that it calls."""
    defined, own = _functions(posterior)
    generators = {each.name for each in defined if any(isinstance(n, ast.Yield) for n in ast.walk(each))}
    valued = {
        each.name for each in defined if any(isinstance(n, ast.Return) and n.value for n in ast.walk(each))
    }
    called = generators & {name for each in own for name in _names_used(each)}
    for function in own + [each for each in defined if each.name in called]:
        used = _names_used(function)
        for node in ast.walk(function):
            if isinstance(node, ast.Expr):
                name = _callee(node.value)
                lost = isinstance(node.value, ast.BinOp | ast.UnaryOp) or name in generators | valued
            elif isinstance(node, ast.Assign) and all(_unused(each, used) for each in node.targets):
                name, lost = _callee(node.value), False
            else:
                continue
            if lost or _is_density(name):
                what = f"{printable(name)}(...)" if name else "this"
                word = "yield from" if name in generators else "yield"
                raise posterior.mistake(
                    f"{what} is not part of the score. Put `{word}` before it.", node.lineno
                )


def added_priors(posterior: Posterior) -> dict[int, str]:
    """By line, any one dial's prior in a yielded sum. Added to a row of values, it would be broadcast."""
    nodes = [node for function in _functions(posterior)[1] for node in ast.walk(function)]
    rebound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    dials = {dial.name for dial in posterior.dials if dial.labels is None} - rebound
    local = rebound | {node.arg for node in nodes if isinstance(node, ast.arg)}
    numbers = {name for name, value in posterior.scope.items() if isinstance(value, Number)}
    single = dials | (numbers - local)
    held: dict[str, str] = {}
    found = {}

    def prior_in(value: ast.expr) -> str:
        if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
            return prior_in(value.left) or prior_in(value.right)
        if isinstance(value, ast.Call) and value.args and _is_density(ast.unparse(value.func)):
            given = [*value.args, *(keyword.value for keyword in value.keywords)]
            if _names_used(given[0]) & dials and all(_one_number(each, single) for each in given):
                return ast.unparse(value)
        return held.get(value.id, "") if isinstance(value, ast.Name) else ""

    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        if isinstance(node, ast.Yield) and node.value and (prior := prior_in(node.value)):
            found[node.lineno] = prior
        elif isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
            held[name.id] = prior_in(node.value)
        elif isinstance(node, ast.AugAssign) and isinstance(name := node.target, ast.Name):
            held[name.id] = prior_in(ast.BinOp(name, node.op, node.value))
        elif isinstance(node, ast.For):
            held.pop(ast.unparse(node.target), None)
    return found


def _one_number(value: ast.AST, single: set[str]) -> bool:
    """Whether it is plainly one number a walker: arithmetic on constants and on these names."""
    match value:
        case ast.BinOp(left, _, right):
            return _one_number(left, single) and _one_number(right, single)
        case ast.UnaryOp(_, part):
            return _one_number(part, single)
        case ast.Call(function, [part]) if ast.unparse(function) in ("np.log", "np.exp", "np.sqrt"):
            return _one_number(part, single)
    return isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and value.id in single)


def _functions(posterior: Posterior) -> tuple[list[ast.FunctionDef], list[ast.FunctionDef]]:
    """Those of the model's file, and the model's own; or none, if there is no source to read."""
    if posterior.log_prob or not Path(posterior.path).is_file():
        return [], []
    defined = [node for node in ast.walk(parse(posterior.path)) if isinstance(node, ast.FunctionDef)]
    return defined, [
        each for each in defined if posterior.line in [n.lineno for n in each.decorator_list] + [each.lineno]
    ]


def _names_used(function: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def _unused(target: ast.expr, used: set[str]) -> bool:
    return isinstance(target, ast.Name) and target.id not in used


def _callee(value: ast.expr) -> str:
    """What is called, behind any `.sum(...)`; or nothing."""
    if not isinstance(value, ast.Call):
        return ""
    if isinstance(value.func, ast.Attribute) and value.func.attr == "sum":
        return _callee(value.func.value)
    return ast.unparse(value.func)


def _is_density(name: str) -> bool:
    return name.removeprefix("logpdf.") in logpdf.__all__ or name.endswith((".logpdf", ".logpmf"))
