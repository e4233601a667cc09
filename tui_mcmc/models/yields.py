"""A term that is worked out and thrown away would leave a different model, silently."""

import ast
from pathlib import Path

from tui_mcmc import logpdf
from tui_mcmc.figures import printable
from tui_mcmc.models.posterior import Posterior
from tui_mcmc.models.source import parse


def check_yields(posterior: Posterior) -> None:
    """Read the model's function, and each of the file's generators that it calls."""
    if posterior.log_prob or not Path(posterior.path).is_file():
        return
    defined = [node for node in ast.walk(parse(posterior.path)) if isinstance(node, ast.FunctionDef)]
    generators = {each.name for each in defined if any(isinstance(n, ast.Yield) for n in ast.walk(each))}
    valued = {
        each.name for each in defined if any(isinstance(n, ast.Return) and n.value for n in ast.walk(each))
    }
    own = [
        each for each in defined if posterior.line in [n.lineno for n in each.decorator_list] + [each.lineno]
    ]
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
