"""How large an input may be, and how much larger it may grow as it is read."""

from tui_mcmc.core.errors import InputError

MOST_BYTES = 2_000_000_000
MOST_CELLS = 300_000_000  # of a Parquet file
MOST_ROWS = 50_000_000  # held at once
MOST_POINTS = 5_000_000  # in one chart
MOST_ARMS = 100  # of an A/B test: each keeps a column of footprints
# Exports pack to between a third and a thirtieth of their size. Deflate's own limit is a thousandth.
MOST_GROWTH = 200
ALWAYS_ALLOWED = 10_000_000  # bytes or cells


def room_for(size: int) -> int:
    """The most bytes or cells that a packed file of this size may hold."""
    return max(ALWAYS_ALLOWED, MOST_GROWTH * size)


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name}: it is over the limit of {MOST_BYTES / 1e9:g} GB. Split it, or use Parquet."
        )


def check_growth(name: str, packed: int, unpacked: int) -> None:
    if unpacked > room_for(packed):
        raise InputError(
            f"{name}: it unpacks to over {MOST_GROWTH} times its size, which is the limit. "
            "If it really is data, save it as plain CSV."
        )


def is_sparse(cells: int, filled: int) -> bool:
    """Whether a grid would be large, and nearly all blank."""
    return cells > max(ALWAYS_ALLOWED, 50 * filled)


def too_long(points: int) -> str:
    return f"its {points:,} points are over the limit of {MOST_POINTS:,}. Thin or split it."
