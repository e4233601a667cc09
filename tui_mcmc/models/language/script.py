"""Leave out the lines of a model's file that sample, plot or write, so that loading it redoes no run.

What a line would do can only be told before it runs, so this reads the source.
"""

import ast
import builtins
import re

from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.handover import BALL, SAMPLED, noted
from tui_mcmc.models.language.log_prob import NAMES, SCORES, STARTS
from tui_mcmc.models.language.source import place
from tui_mcmc.models.language.syntax import (
    Definition,
    blocks,
    bound,
    callee,
    flattened,
    heads,
    imports,
    is_main,
    package,
    read,
)

_SAMPLERS = {"emcee", "zeus", "dynesty", "ptemcee", "pocomc", "ultranest", "nautilus"}
_SAMPLING = {"run_mcmc", "run_nested", "EnsembleSampler", "HDFBackend"}
_OUR_RUNS = {"tui_mcmc.fit", "tui_mcmc.compare"}
_PLOTTERS = {"matplotlib", "pylab", "corner", "seaborn", "plotly", "bokeh", "getdist", "chainconsumer"}
_PLOTTERS |= {"IPython"}
_WRITING = {"save", "savez", "savez_compressed", "savetxt", "savemat", "savefig", "dump", "tofile", "writeto"}
_WRITING |= {"to_csv", "to_excel", "to_hdf", "to_json", "to_netcdf", "to_parquet", "to_pickle", "to_sql"}
_WRITING |= {"write", "write_text", "write_bytes", "write_csv", "write_parquet", "unlink", "rmtree", "touch"}
_ON_FILES = {"os.remove", "os.rename", "os.replace", "shutil.move", "shutil.copy", "shutil.copyfile"}
_WRITE_MODE = re.compile(r"[wax][bt+]*|r[bt]?\+[bt]?")


def trim(tree: ast.Module, path: str) -> list[int]:
    """Take those lines out of `tree`, and list them. One that plots or writes stays if the model needs it."""
    script = _Script(tree)
    tree.body = script.kept(tree.body[: script.end]) + script.afterwards(tree.body[script.end :])
    defined = {name for statement in flattened(tree.body) for name in bound(statement)}
    for name, line in script.lost.items():
        if name not in defined:
            raise InputError(
                f"{place(path, line)}: the model needs {name}, but this line belongs to the script's own "
                f"sampling, which is not run. Set {name} without the sampler."
            )
    return sorted(set(script.skipped))


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        statements = [each for each in flattened(tree.body) if not blocks(each)]
        homes = {name: home for each in statements for name, home in imports(each)}
        self.definitions = {each.name: each for each in statements if isinstance(each, Definition)}
        self.modules = set(homes)
        self.sampled = {n for n, home in homes.items() if package(home) in _SAMPLERS or home in _OUR_RUNS}
        self.shown = {n for n, home in homes.items() if package(home) in _PLOTTERS or home in _ON_FILES}
        self.lost: dict[str, int] = {}  # names that the model needs, from lines that are left out
        self.skipped: list[int] = []

        # A file with a @model was written to be loaded, so what it writes is meant.
        decorated = {name for name, each in self.definitions.items() if each.decorator_list}
        ours = decorated and any(package(home) == "tui_mcmc" for home in homes.values())
        self.end = len(tree.body)  # of the lines that make the model
        self.roots = set() if ours else self._emcee_roots(tree, statements)
        self.for_emcee = bool(self.roots)
        self.needed = set(self.roots or decorated)
        statements = [each for each in flattened(tree.body[: self.end]) if not blocks(each)]
        links = [(self._changed(each), read(each)) for each in statements if not self._samples(each)]
        for block in filter(blocks, flattened(tree.body[: self.end])):
            links.append((self._changed(block), {name for head in heads(block) for name in read(head)}))
        while more := {n for changed, used in links if changed & self.needed for n in used} - self.needed:
            self.needed |= more
        self._ready: set[str] = set()

    def _emcee_roots(self, tree: ast.Module, statements: list[ast.stmt]) -> set[str]:
        """What a file for emcee is loaded for: what its sampler is given, or else the usual names."""
        defined = set[str]().union(*map(bound, statements))
        tree.body = noted(tree.body)
        notes = [
            (n, each) for n, top in enumerate(tree.body) for each in flattened([top]) if not blocks(each)
        ]
        notes = [(n, each) for n, each in notes if bound(each) & {SAMPLED, BALL}]
        self.end = len(tree.body)
        ours = {"log_prob", "start"} <= defined  # which come before a sampler of some other function
        if notes and not (ours and all("log_prob" not in read(each) for _, each in notes)):
            if BALL in bound(notes[-1][1]):
                self.end = notes[-1][0] + 1
                return {SAMPLED, BALL, "names"}
            return {SAMPLED, BALL, "start", "names"}
        for block in [tree.body, *(block for each in flattened(tree.body) for block in blocks(each))]:
            block[:] = [each for each in block if not any(each is note for _, note in notes)]
        scores, starts = ([name for name in usual if name in defined][:1] for usual in (SCORES, STARTS))
        return {*scores, *starts, "names", "args"} if scores else set()

    def afterwards(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """After the run a script may reuse any name, as for a plot, so take only its labels and start."""
        known, kept = (self._ready | set(dir(builtins))) - self.sampled - self.shown, []
        for each in statements:
            wanted = isinstance(each, ast.Assign) and bound(each) & {*NAMES, "start"}
            if (
                wanted
                and read(each) - bound(each) <= known
                and not self._changed(each) & self._in_definitions()
            ):
                known |= bound(each)
                kept.append(each)
            else:
                self.skipped.append(each.lineno)
        return kept

    def kept(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [statement for statement in statements if self._keeps(statement)]

    def _keeps(self, statement: ast.stmt) -> bool:
        binds, needed = bound(statement), self._changed(statement) & self.needed
        if isinstance(statement, ast.Import | ast.ImportFrom):  # so that emcee need not be installed
            idle = all(package(home) in _SAMPLERS | _PLOTTERS for _, home in imports(statement))
            self._ready |= set() if idle else binds
            return bool(needed) or not idle
        if is_main(statement):
            return True
        # A block that is partly needed is judged by its first line here, and then line by line.
        by_line = isinstance(statement, ast.If | ast.Try) or (
            needed and isinstance(statement, ast.For | ast.With)
        )
        judged = heads(statement) if by_line else [statement]
        samples = any(map(self._samples, judged))
        if isinstance(statement, Definition) or not (
            samples or (not needed and any(map(self._shows, judged)))
        ):
            for block in blocks(statement) if by_line else ():
                block[:] = self.kept(block) or [ast.copy_location(ast.Pass(), statement)]
            self._ready |= set() if by_line else binds
            return True
        (self.sampled if samples else self.shown).update(binds - (self._ready & self.needed))
        self.lost |= dict.fromkeys(
            binds & self.needed & (self.roots - {SAMPLED, BALL} | self._in_definitions()), statement.lineno
        )
        self.skipped.append(statement.lineno)
        return False

    def _in_definitions(self) -> set[str]:
        return {n for name, each in self.definitions.items() if name in self.needed for n in read(each)}

    def _reach(self, node: ast.AST) -> tuple[set[str], list[ast.Call]]:
        """The names that a statement reads and the calls that it makes, in the file's own functions too."""
        names, nodes = read(node), [node]
        while more := [d for name, d in self.definitions.items() if name in names and d not in nodes]:
            nodes += more
            names = names.union(*map(read, more))
        return names, [call for each in nodes for call in ast.walk(each) if isinstance(call, ast.Call)]

    def _samples(self, node: ast.AST) -> bool:
        if isinstance(node, Definition):
            return False
        names, calls = self._reach(node)
        return bool(names & self.sampled) or any(
            callee(call) in _SAMPLING or ast.unparse(call.func) in _OUR_RUNS for call in calls
        )

    def _shows(self, node: ast.AST) -> bool:
        """Whether it plots, writes, or puts the score to a use of its own."""
        names, calls = self._reach(node)
        if self.for_emcee and read(node) & {*SCORES}:
            return True
        return bool(names & self.shown) or (self.for_emcee and any(map(_writes, calls)))

    def _changed(self, statement: ast.stmt) -> set[str]:
        """The names that it binds, and those whose contents it may change, as `rows.append(row)` does."""
        changed = bound(statement)
        for each in flattened([statement]):
            if isinstance(each, ast.Expr) and isinstance(call := each.value, ast.Call) and not _writes(call):
                called = read(call.func) - self.modules
                for name in called & set(self.definitions):
                    changed |= self._changed_by(self.definitions[name])
                changed |= called - set(self.definitions)
        return changed

    def _changed_by(self, function: Definition) -> set[str]:
        body = list(flattened(function.body))
        called = [
            each.value for each in body if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)
        ]
        touched = set[str]().union(*map(bound, body), *(read(c.func) for c in called if not _writes(c)))
        declared = {name for each in body if isinstance(each, ast.Global) for name in each.names}
        return declared | (touched & read(function)) - self.modules - set(self.definitions)


def _writes(call: ast.Call) -> bool:
    if callee(call) in ("open", "File"):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        return any(
            isinstance(each, ast.Constant) and _WRITE_MODE.fullmatch(str(each.value)) for each in given
        )
    return callee(call) in _WRITING or ast.unparse(call.func) in _ON_FILES
