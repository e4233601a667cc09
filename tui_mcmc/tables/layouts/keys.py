"""The columns that name the charts of a long table, when the user has not said which they are."""

import numpy as np
import polars as pl

from tui_mcmc.tables.layouts.roles import COMMIT, Roles
from tui_mcmc.tables.table import Table, is_text

MOST_KEYS = 8  # columns that are tried
_ROWS_COMPARED = 100_000  # about
_MOSTLY_UNIQUE = 0.9  # distinct times a row, above which a table is not a long one
_TELLS_APART = 1.2  # times as many distinct rows, for a column to join the keys
_PROOF = 0.98  # of the rows, told apart


def chart_keys(table: Table, roles: Roles) -> list[str]:
    """The columns that tell apart rows with the same time, if the table is a long one."""
    words = [name for name in roles.words[:MOST_KEYS] if is_text(table.columns[name])]
    if roles.times is not None and roles.label and not (roles.label_given or COMMIT.match(roles.label)):
        words.append(roles.label)
    if roles.times is not None and (words or roles.spare):
        times = pl.Series("time", roles.times.view(np.int64))
    elif roles.label and words:  # a commit, or a time that cannot be read, repeats just as a time does
        times = table.columns[roles.label].cast(pl.String).fill_null("").alias("time")
    else:
        return []
    moments = times.gather_every(len(times) // 2_000 + 1).unique(maintain_order=True)
    # All the rows of up to 200 times. Where each time has thousands of rows, a few of them tell as much.
    most = int(np.clip(_ROWS_COMPARED * len(moments) // len(times), 12, 200))
    chosen = times.is_in(moments[:most].implode())
    times = times.filter(chosen)
    if (told := times.n_unique()) > _MOSTLY_UNIQUE * (rows := len(times)):
        return []
    # Numbers name charts only where words do not, and only if they leave no two rows alike.
    proof = _PROOF * rows
    with_numbers = words + roles.spare[:MOST_KEYS]
    tries = [(words, proof)] if roles.times is None else [(words, 0.0), (with_numbers, proof)]
    for names, needed in tries:
        frame = pl.DataFrame(
            [times, *(table.columns[n].filter(chosen).alias(str(i)) for i, n in enumerate(names))]
        )
        kinds = {key: frame[key].n_unique() for key in frame.columns[1:]}
        keys: list[str] = []
        apart = told
        for key in sorted(kinds, key=lambda key: (names[int(key)] == roles.unit(table), kinds[key])):
            more = frame.select("time", *keys, key).n_unique()
            if more > _TELLS_APART * apart and 3 * kinds[key] <= rows:
                keys, apart = [*keys, key], more
        if keys and apart >= needed:
            return [names[place] for place in sorted(map(int, keys))]
    return []
