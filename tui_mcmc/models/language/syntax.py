"""What the statements of a script bind and read."""

import ast
from collections.abc import Iterator

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def package(home: str) -> str:
    return home.partition(".")[0]


def is_main(statement: ast.stmt) -> bool:
    return "__main__" in ast.dump(getattr(statement, "test", ast.Pass()))


def callee(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def imports(statement: ast.stmt) -> list[tuple[str, str]]:
    """Each name that it imports, with where that comes from in full."""
    if isinstance(statement, ast.Import):
        return [(each.asname or package(each.name), each.name) for each in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [(each.asname or each.name, f"{statement.module}.{each.name}") for each in statement.names]
    return []


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(statement, Definition):
        return []
    parts = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return [
        block
        for part in parts
        for name in ("body", "orelse", "finalbody")
        if (block := getattr(part, name, []))
    ]


def heads(statement: ast.stmt) -> list[ast.AST]:
    return [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr | ast.withitem)]


def flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """All that stand outside functions and classes."""
    for statement in body:
        yield statement
        for block in blocks(statement):
            yield from flattened(block)


def bound(statement: ast.stmt) -> set[str]:
    names = set()
    for each in flattened([statement]):
        if isinstance(each, Definition):
            names.add(each.name)
            continue
        names.update(name for name, _ in imports(each))
        for node in (node for head in heads(each) for node in ast.walk(head)):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                while isinstance(node, ast.Attribute | ast.Subscript):
                    node = node.value
                names.update([node.id] if isinstance(node, ast.Name) else [])
    return names


def read(node: ast.AST) -> set[str]:
    """The file's names that it reads, which leaves out a function's own."""
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    loaded = {each.id for each in names if isinstance(each.ctx, ast.Load)}
    if not isinstance(node, Definition):
        return loaded
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    defaults = [read(each) for each in ast.walk(node) if isinstance(each, ast.arguments)]
    return (loaded - own).union(*defaults)
