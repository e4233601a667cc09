"""Slips that would give one group's answer under another's name."""

import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable
from tui_mcmc.logpdf import categorical, categorical_logit, ordered_logistic
from tui_mcmc.models.checks.watching import Lineage, Watch, ancestors, watch
from tui_mcmc.models.checks.yields import mistake_at
from tui_mcmc.models.language.data import Codes, Data
from tui_mcmc.models.language.dials import Length
from tui_mcmc.models.language.labels import listed
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.transforms import Shape


class _Axis(NamedTuple):
    """One of a dial's, whose labels are names or those of a column."""

    dial: str
    length: Length
    labels: tuple[str, ...]
    shape: Shape  # the dial's
    place: int  # where the walkers' is 0


def check_numbering(posterior: Posterior, data: Data) -> None:
    """A dial with a name for each group must line up with the rows when `data.codes` is not used."""
    for name, length, labels, *_ in _named_axes(posterior):
        if isinstance(length, str) and data.regrouped(length):
            column = printable(length)
            raise posterior.mistake(
                f'{name} has a value for each "{column}", in the order {listed(labels)}, which is not '
                f'how sorting numbers them. Pick each row\'s with {name}[:, data.codes("{column}")].'
            )
        if isinstance(length, list) and (other := data.shuffles(labels)):
            raise posterior.mistake(
                f'{name} is named {listed(labels)}, but the rows of "{printable(other)}" come in another '
                f'order. Write Real("{printable(other)}"), or put the names in the order of the rows.'
            )


def _named_axes(posterior: Posterior) -> Iterator[_Axis]:
    for quantity, dial in posterior.dials.items():
        for place, (length, labels) in enumerate(zip(dial.lengths, dial.axes, strict=True), 1):
            if isinstance(length, list | str):
                yield _Axis(quantity.name, length, labels, dial.shape, place)


def takes_categories(posterior: Posterior, guess: Array, line: int) -> bool:
    """Whether a density of categories is worked out on this line."""
    seen = watch(posterior, guess[None])
    families = {o.density.family for o in (seen.origins if seen else ()) if o.density and o.site.line == line}
    return not families.isdisjoint((categorical, categorical_logit, ordered_logistic))


def check_codes(seen: Watch, data: Data) -> None:
    for origin, index, axis in seen.whole_numbers:
        _check_pick(seen, data, origin, index, axis)
    for origin, codes in seen.factors:
        if not isinstance(codes, Codes):
            if column := printable(data.answers(len(codes))):
                raise mistake_at(
                    origin.site,
                    f'a dial is multiplied by zero in every row. As a plain array, "{column}" is 1 and '
                    f'0 and equals no word, so compare data["{column}"] itself.',
                )
        elif not codes.ordered and codes.dtype.kind != "b":
            column = printable(codes.column)
            if len(np.unique(codes)) > 2:
                raise mistake_at(
                    origin.site,
                    f'the codes of "{column}" are used as amounts, but {listed(codes.levels)} is only the '
                    f'order of the rows. Give the true one, as in data.codes("{column}", ["low", "high"]).',
                )
            data.remark(f'The codes of "{column}" count from 0 in the order {listed(codes.levels)}.')
    for origin, labels in seen.labelled:
        moved = any(each.function in (operator.getitem, np.take) for each in ancestors([origin]))
        for codes in data.coded():
            if not moved and labels != codes.levels and sorted(labels) == sorted(codes.levels):
                raise seen.posterior.mistake(
                    f"these labels run {listed(labels)}, but the groups run {listed(codes.levels)}. "
                    f'Label them with data.levels("{printable(codes.column)}").',
                    seen.posterior.last_line,
                )


def _check_pick(seen: Watch, data: Data, picked: Lineage, index: Any, axis: int) -> None:
    """Picking from a named dial, or from a value made of one, must give each row its own label."""
    source = picked.parents[0]
    axis %= max(len(source.shape), 1)
    named = [
        (name, length, labels)
        for name, length, labels, shape, place in _named_axes(seen.posterior)
        if name in source.dials and (source.shape[1:], axis) in ((shape, place), ((len(labels),), 1))
    ]
    if not named or not isinstance(index, np.ndarray | list) or np.asarray(index).dtype.kind not in "iu":
        return
    if isinstance(index, Codes):
        column, levels = index.column, index.levels
        for _, length, labels in named:
            if isinstance(length, str):
                renamed = index.ordered and data.same_groups(length, index)
            else:
                renamed = index.ordered and len(labels) == len(levels) and set(labels).isdisjoint(levels)
            if renamed or [label.casefold() for label in labels[: len(levels)]] == [
                level.casefold() for level in levels
            ]:
                return
    else:
        found = [data.contradicts(labels, np.asarray(index)) for *_, labels in named]
        if not all(found):
            return
        column, levels = found[0], ()
    name, _, labels = named[0]
    theirs = f"run {listed(levels)}" if levels else "are numbered another way"
    raise mistake_at(
        picked.site,
        f'{name} is named {listed(labels)}, but the groups of "{printable(column)}" {theirs}. Pick with '
        f'data.codes("{printable(column)}", labels), given the column\'s labels in the order of {name}.',
    )
