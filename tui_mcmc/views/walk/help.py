"""What the walk's help says."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

RULE = [
    ("Propose", "[proposal]x′[/] = [walker]x[/] + Normal(0, s²), on every dial"),
    ("Compare", "chance = min(1, score([proposal]x′[/]) / score([walker]x[/]))"),
    (
        "Gamble",
        "[taken]move[/] to [proposal]x′[/] with that chance, or else [refused]stay[/] at [walker]x[/]",
    ),
]
WORDS = [
    ("dial", "parameter", "one unknown; a guess sets them all"),
    ("score", "posterior density", "fit × prior, shown as its log"),
    ("walker", "Markov chain", "knows only the score where it stands"),
    ("footprint", "draw", "where it stood after a step, moved or not"),
    ("warm-up", "burn-in", "the first climb, which is not counted"),
    ("taken", "acceptance rate", "near a third when steps suit the hill"),
    ("worth", "ESS", "as many independent guesses tell as much"),
    ("agree", "R-hat under 1.01", "walkers from far apart found the same answer"),
]


def explanation() -> Group:
    rule, words = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
    for name, maths in RULE:
        rule.add_row(Text(name.ljust(9), "lit"), Text.from_markup(maths))
    for word, term, meaning in WORDS:
        words.add_row(Text(word, "lit"), Text(term, "muted"), Text(meaning))
    why = (
        "If A scores twice what B does, the walker always goes from B to A, and comes back half the time. "
        "So it spends twice as long at A. That holds for every pair of guesses: the time spent at each is in "
        "proportion to its score, and any question becomes a count of footprints."
    )
    heads = [
        Text(head, "strong") for head in ("The rule (Metropolis and others, 1953)", "Why it works", "Words")
    ]
    return Group(heads[0], rule, Text(), heads[1], Text(why), Text(), heads[2], words)
