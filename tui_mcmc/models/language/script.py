"""Leave out the lines of a model's file that sample, plot or write, so that loading it redoes no run.

What a line would do can only be told before it runs, so this reads the source.
"""

import ast
import re
from collections.abc import Iterator

from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.source import place

_SAMPLERS = {"emcee", "zeus", "dynesty", "ptemcee", "pocomc", "ultranest", "nautilus"}
_SAMPLING = {"run_mcmc", "run_nested", "EnsembleSampler", "HDFBackend"}
_OUR_RUNS = {"tui_mcmc.fit", "tui_mcmc.compare"}
_PLOTTERS = {"matplotlib", "pylab", "corner", "seaborn", "plotly", "bokeh", "getdist", "chainconsumer"}
_WRITING = {"save", "savez", "savez_compressed", "savetxt", "savemat", "savefig", "dump", "tofile", "writeto"}
_WRITING |= {"to_csv", "to_excel", "to_hdf", "to_json", "to_netcdf", "to_parquet", "to_pickle", "to_sql"}
_WRITING |= {"write", "write_text", "write_bytes", "write_csv", "write_parquet", "unlink", "rmtree", "touch"}
_ON_FILES = {"os.remove", "os.rename", "os.replace", "shutil.move", "shutil.copy", "shutil.copyfile"}
_WRITE_MODE = re.compile(r"[wax][bt+]*|r[bt]?\+[bt]?")
_FOR_EMCEE = {"log_prob", "start", "names"}
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def trim(tree: ast.Module, path: str) -> list[int]:
    """Take those lines out of `tree`, and list them. One that plots or writes stays if the model needs it."""
    script = _Script(tree)
    tree.body = script.kept(tree.body)
    defined = {name for statement in _statements(tree.body) for name in _bound(statement)}
    for name, line in script.lost.items():
        if name not in defined:
            raise InputError(
                f"{place(path, line)}: the model needs {name}, but this line belongs to the script's own "
                f"sampling, which is not run. Set {name} without the sampler."
            )
    return script.skipped


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        statements = [each for each in _statements(tree.body) if not _blocks(each)]
        imports = {name: home for each in statements for name, home in _imports(each)}
        self.definitions = {each.name: each for each in statements if isinstance(each, _Definition)}
        self.modules = set(imports)
        self.sampled = {n for n, home in imports.items() if _top(home) in _SAMPLERS or home in _OUR_RUNS}
        self.shown = {n for n, home in imports.items() if _top(home) in _PLOTTERS or home in _ON_FILES}
        self.lost: dict[str, int] = {}  # names that the model needs, from lines that are left out
        self.skipped: list[int] = []

        # A file with a @model was written to be loaded, so what it writes is meant.
        decorated = {name for name, each in self.definitions.items() if each.decorator_list}
        ours = decorated and any(_top(home) == "tui_mcmc" for home in imports.values())
        self.for_emcee = not ours and any("log_prob" in _bound(each) for each in statements)
        self.needed = set(_FOR_EMCEE if self.for_emcee else decorated)
        links = [(self._changed(each), _read(each)) for each in statements if not self._samples(each)]
        for block in filter(_blocks, _statements(tree.body)):
            links.append((self._changed(block), {name for head in _heads(block) for name in _read(head)}))
        while more := {n for changed, read in links if changed & self.needed for n in read} - self.needed:
            self.needed |= more
        self._ready: set[str] = set()

    def kept(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [statement for statement in statements if self._keeps(statement)]

    def _keeps(self, statement: ast.stmt) -> bool:
        bound, needed = _bound(statement), self._changed(statement) & self.needed
        if isinstance(statement, ast.Import | ast.ImportFrom):  # so that emcee need not be installed
            idle = all(_top(home) in _SAMPLERS for _, home in _imports(statement))
            return bool(needed) or not idle
        if "__main__" in ast.dump(getattr(statement, "test", ast.Pass())):
            return True
        # A block that is partly needed is judged by its first line here, and then line by line.
        by_line = isinstance(statement, ast.If | ast.Try) or (
            needed and isinstance(statement, ast.For | ast.With)
        )
        judged = _heads(statement) if by_line else [statement]
        samples = any(map(self._samples, judged))
        if isinstance(statement, _Definition) or not (
            samples or (not needed and any(map(self._shows, judged)))
        ):
            for block in _blocks(statement) if by_line else ():
                block[:] = self.kept(block) or [ast.copy_location(ast.Pass(), statement)]
            self._ready |= set() if by_line else bound
            return True
        (self.sampled if samples else self.shown).update(bound - (self._ready & self.needed))
        self.lost |= dict.fromkeys(
            bound & self.needed & (_FOR_EMCEE | self._in_definitions()), statement.lineno
        )
        self.skipped.append(statement.lineno)
        return False

    def _in_definitions(self) -> set[str]:
        return {n for name, each in self.definitions.items() if name in self.needed for n in _read(each)}

    def _reach(self, node: ast.AST) -> tuple[set[str], list[ast.Call]]:
        """The names that a statement reads and the calls that it makes, in the file's own functions too."""
        names, nodes = _read(node), [node]
        while more := [d for name, d in self.definitions.items() if name in names and d not in nodes]:
            nodes += more
            names = names.union(*map(_read, more))
        return names, [call for each in nodes for call in ast.walk(each) if isinstance(call, ast.Call)]

    def _samples(self, node: ast.AST) -> bool:
        if isinstance(node, _Definition):
            return False
        names, calls = self._reach(node)
        return bool(names & self.sampled) or any(
            _callee(call) in _SAMPLING or ast.unparse(call.func) in _OUR_RUNS for call in calls
        )

    def _shows(self, node: ast.AST) -> bool:
        """Whether it plots, writes, or puts the score to a use of its own."""
        names, calls = self._reach(node)
        if self.for_emcee and "log_prob" in _read(node):
            return True
        return bool(names & self.shown) or (self.for_emcee and any(map(_writes, calls)))

    def _changed(self, statement: ast.stmt) -> set[str]:
        """The names that it binds, and those whose contents it may change, as `rows.append(row)` does."""
        changed = _bound(statement)
        for each in _statements([statement]):
            if isinstance(each, ast.Expr) and isinstance(call := each.value, ast.Call) and not _writes(call):
                called = _read(call.func) - self.modules
                for name in called & set(self.definitions):
                    changed |= self._changed_by(self.definitions[name])
                changed |= called - set(self.definitions)
        return changed

    def _changed_by(self, function: _Definition) -> set[str]:
        body = list(_statements(function.body))
        called = [
            each.value for each in body if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)
        ]
        touched = set[str]().union(*map(_bound, body), *(_read(c.func) for c in called if not _writes(c)))
        declared = {name for each in body if isinstance(each, ast.Global) for name in each.names}
        return declared | (touched & _read(function)) - self.modules - set(self.definitions)


def _top(home: str) -> str:
    return home.partition(".")[0]


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _writes(call: ast.Call) -> bool:
    if _callee(call) in ("open", "File"):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        return any(
            isinstance(each, ast.Constant) and _WRITE_MODE.fullmatch(str(each.value)) for each in given
        )
    return _callee(call) in _WRITING or ast.unparse(call.func) in _ON_FILES


def _imports(statement: ast.stmt) -> list[tuple[str, str]]:
    """Each name that it imports, with where that comes from in full."""
    if isinstance(statement, ast.Import):
        return [(each.asname or _top(each.name), each.name) for each in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [(each.asname or each.name, f"{statement.module}.{each.name}") for each in statement.names]
    return []


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(statement, _Definition):
        return []
    parts = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return [
        block
        for part in parts
        for name in ("body", "orelse", "finalbody")
        if (block := getattr(part, name, []))
    ]


def _heads(statement: ast.stmt) -> list[ast.AST]:
    return [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr | ast.withitem)]


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """All that stand outside functions and classes."""
    for statement in body:
        yield statement
        for block in _blocks(statement):
            yield from _statements(block)


def _bound(statement: ast.stmt) -> set[str]:
    names = set()
    for each in _statements([statement]):
        if isinstance(each, _Definition):
            names.add(each.name)
            continue
        names.update(name for name, _ in _imports(each))
        for node in (node for head in _heads(each) for node in ast.walk(head)):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                while isinstance(node, ast.Attribute | ast.Subscript):
                    node = node.value
                names.update([node.id] if isinstance(node, ast.Name) else [])
    return names


def _read(node: ast.AST) -> set[str]:
    """The file's names that it reads, which leaves out a function's own."""
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    read = {each.id for each in names if isinstance(each.ctx, ast.Load)}
    if not isinstance(node, _Definition):
        return read
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    defaults = [_read(each) for each in ast.walk(node) if isinstance(each, ast.arguments)]
    return (read - own).union(*defaults)
