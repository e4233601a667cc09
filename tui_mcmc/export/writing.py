"""From a result to its document, and from that to a file."""

from importlib import import_module
from pathlib import Path

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.out import atomic
from tui_mcmc.core.result import Result
from tui_mcmc.export.document import Document, Figure
from tui_mcmc.export.markdown import markdown
from tui_mcmc.export.page import cell, page


def document_of(result: Result) -> Document:
    return import_module(f"tui_mcmc.export.documents.{result.DOCUMENT}").document(result)


def notebook_cell(result: Result) -> str:
    return cell(document_of(result))


def write_document(result: Result, path: Path, command: str) -> None:
    document, form = document_of(result), path.suffix.lower()[1:]
    if form in ("html", "md"):
        content = (page if form == "html" else markdown)(document, command).encode(errors="replace")
    else:
        from tui_mcmc.export.figures.sheet import picture

        content = picture(_figure_named_by(path, document), form)
    with atomic(path) as file:
        file.write(content)


def _figure_named_by(path: Path, document: Document) -> Figure:
    """fit.traces.svg is the figure called traces. Any other name gets the first."""
    if not (figures := list(document.figures())):
        raise InputError(f"{printable(path.name)}: there is nothing to draw.")
    return next((figure for figure in figures if figure.name in path.name.split(".")), figures[0])
