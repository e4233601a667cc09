"""Lists in sentences."""

from collections.abc import Sequence

from tui_mcmc.core.figures import count


def some(names: Sequence[object], most: int = 4) -> str:
    """'a, b and c', or 'a, b, c, d and 7 others'."""
    words = [*map(str, names[:most]), *([count(len(names) - most, "other")] if names[most:] else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
