"""Find what a script hands to emcee's sampler, and have it noted down in the sampler's place."""

import ast
from collections.abc import Iterator

from tui_mcmc.models.language.syntax import Definition, blocks, bound, callee, heads, is_main, read

SAMPLED, BALL = "__sampled__", "__ball__"
_POSITIONS = ("nwalkers", "ndim", "log_prob_fn", "pool", "moves", "args", "kwargs")
_WANTED = ("ndim", "log_prob_fn", "args", "kwargs", "vectorize", "blobs_dtype", "parameter_names")


def noted(body: list[ast.stmt]) -> list[ast.stmt]:
    """The same statements, with one that sets SAMPLED before each sampler, and BALL before its first run."""
    return list(_Notes().around(body))


def samplers(tree: ast.Module) -> int:
    return sum(isinstance(node, ast.Call) and callee(node) == "EnsembleSampler" for node in ast.walk(tree))


class _Notes:
    def __init__(self) -> None:
        self._unrun = False

    def around(self, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        for statement in body:
            if is_main(statement) or isinstance(statement, ast.For | ast.While):
                # Neither will run, so only what is made outside them can be had.
                inside = self._notes(list(ast.walk(statement)))
                yield from (note for note in inside if not read(note) & bound(statement))
            elif not isinstance(statement, Definition):
                yield from self._notes([node for head in heads(statement) for node in ast.walk(head)])
                for block in blocks(statement):
                    block[:] = self.around(block)
            yield statement

    def _notes(self, nodes: list[ast.AST]) -> Iterator[ast.stmt]:
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset)):
            named = {str(keyword.arg): keyword.value for keyword in call.keywords}
            if callee(call) == "EnsembleSampler":
                given = dict(zip(_POSITIONS, call.args, strict=False)) | named
                if "log_prob_fn" in given and "None" not in given:  # which would be **options
                    self._unrun, keys = True, ["line", *(key for key in _WANTED if key in given)]
                    given["line"] = ast.Constant(call.lineno)
                    values = ast.Dict([ast.Constant(key) for key in keys], [given[key] for key in keys])
                    yield _assignment(SAMPLED, values, call)
            elif self._unrun and isinstance(call.func, ast.Attribute) and _is_a_run(call, named):
                self._unrun = False
                yield _assignment(BALL, [*call.args, named.get("initial_state")][0], call)


def _is_a_run(call: ast.Call, named: dict[str, ast.expr]) -> bool:
    """`sample` is a common name, so the sampler's is known by its `iterations`."""
    runs = callee(call) == "run_mcmc" or (callee(call) == "sample" and "iterations" in named)
    return runs and bool(call.args or "initial_state" in named)


def _assignment(name: str, value: ast.expr | None, where: ast.AST) -> ast.stmt:
    statement = ast.Assign([ast.Name(name, ast.Store())], value or ast.Constant(None))
    return ast.fix_missing_locations(ast.copy_location(statement, where))
