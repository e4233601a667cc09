"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Annotated, Any

import typer


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Fixes everything that is random.")]
Time = Annotated[str | None, option("COL", "The column of times; row counts the rows.")]
Value = Annotated[str | None, option("COL", "The column of values.")]
Names = Annotated[
    list[str] | None,
    option("COL", "The column that names a long table's charts. Repeatable."),
]
Label = Annotated[str | None, option("COL", "The column that names each row, such as a commit.")]
MarksFile = Annotated[str | None, option("FILE", "Where marks are kept. By default, beside the data.")]
ModelData = Annotated[str | None, option("FILE", "A table for the model's `data`, or a Stan program's JSON.")]
Sheet = Annotated[str | None, option("NAME", "Which sheet of a workbook.")]
Encoding = Annotated[str | None, option("NAME", "A text file's encoding, such as cp1251.")]
MadeUp = Annotated[bool, typer.Option("--made-up", help="Make up data, and leave standard input unread.")]
Jobs = Annotated[int, typer.Option(min=0, metavar="N", help="Local cores to use; 0 for all.")]
Cluster = Annotated[str | None, option("ADDRESS", "A Dask scheduler to send the work to.")]


def out_option(data: str) -> Any:
    """`data` says which files hold the figures themselves."""
    return option("FILE", f"Write {data}; or a page, .html or .md; or a figure, .svg or .png. Repeatable.")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter; Typer sees its fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    flat = [p for name, p in own.items() if name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]

    @wraps(command)
    def call(**given: Any) -> None:
        built = {name: g(**{f.name: given.pop(f.name) for f in fields(g)}) for name, g in groups.items()}
        command(**given, **built)

    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in flat}
    return call
