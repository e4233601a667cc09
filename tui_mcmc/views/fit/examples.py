"""The list of the models that ship."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from tui_mcmc.models.examples import Examples
from tui_mcmc.views.report import report

_WAYS = {
    "mcmc-tui fit NAME": "watch one converge",
    "mcmc-tui fit NAME --show > mine.py": "copy it",
    "mcmc-tui fit mine.py --data FILE": "fit your own",
}


def examples_report(examples: Examples, width: int) -> Group:
    return report("Example models", _pairs(examples.questions, "strong", ""), _pairs(_WAYS, "key", "muted"))


def _pairs(pairs: dict[str, str], left: str, right: str) -> Table:
    table = Table.grid(padding=(0, 2))
    for name, meaning in pairs.items():
        table.add_row(Text(name, left), Text(meaning, right))
    return table
