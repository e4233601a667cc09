"""However a table is saved, each row is in the group that its label names, or the model is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.models.files import written
from tui_mcmc import InputError
from tui_mcmc.models.fitting.preparing import prepare
from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.loading import load
from tui_mcmc.tables.layouts.columns import read_columns

FAMILIES = [
    ["1.1", "1.10", "1.2"],
    ["007", "7", "70"],
    [str(1234567890123456789 + n) for n in range(3)],
    [str(10**24 + n) for n in range(3)],
    ["yes", "no"],
    ["F", "M"],
    ["y", "yes", "t", "n"],
    ["1e3", "1000", "2b"],
    ["Bath", "bath", "York"],
    ["New York", "New  York", "Ely"],
    ["None", "mild", "severe"],
    ["5%", "10%", "20%"],
]


def forms(columns, folder):
    frame = pl.DataFrame(columns)
    frame.write_csv(folder / "t.csv")
    frame.write_parquet(folder / "t.parquet")
    frame.write_excel(folder / "t.xlsx")
    files = [folder / f"t.{suffix}" for suffix in ("csv", "parquet", "xlsx")]
    return [columns, *map(read_columns, [*files, frame, pd.DataFrame(columns)])]


@pytest.mark.parametrize("labels", FAMILIES, ids=lambda labels: labels[0])
def test_a_label_is_text_in_every_form(tmp_path, labels):
    rng = np.random.default_rng(FAMILIES.index(labels))
    rows = rng.permutation([*labels, *rng.choice(labels, 20)]).tolist()
    padded = [label + " " * rng.integers(2) for label in rows]
    found = set()
    for form in forms({"group": padded, "y": list(range(len(rows)))}, tmp_path):
        data = Data(form)
        found.add(levels := data.levels("group"))
        assert [levels[code] for code in data.codes("group")] == rows
        assert data["y"].tolist() == list(range(len(rows)))
        assert any("case or spaces" in note for note in data.notes()) == (labels[0] in ("Bath", "New York"))
        if "2b" not in labels:
            for label in labels:
                assert (data["group"] == label).tolist() == [row == label for row in rows]
    assert {frozenset(levels) for levels in found} == {frozenset(labels)}


def test_a_blank_label_is_never_a_group(tmp_path):
    for form in forms({"group": ["a", None, "b"], "y": [1, 2, 3]}, tmp_path):
        with pytest.raises(InputError, match="row 2"):
            Data(form).codes("group")


def test_yes_and_no_are_both_words_and_numbers():
    treated = Data(read_columns(pl.DataFrame({"t": ["no", "Yes", "yes"]})))["t"]
    for found in (
        treated,
        treated == "yes",
        treated != "no",
        np.isin(treated, ["yes", "y"]),
        np.char.lower(treated.astype(str)) == "yes",
        treated[::-1][::-1] == "yes",
        [each == "yes" for each in treated],
        [each == "yes" for each in treated.tolist()],
    ):
        assert (1 * np.array(found)).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "compared"),
    [([True, False], "yes"), ([1, 2], "low"), (["Bath", "Ely"], "bath"), (["a", "b"], 1)],
)
def test_a_comparison_that_cannot_hold_is_refused(cells, compared):
    with pytest.raises(InputError, match="is never"):
        np.any(Data(read_columns(pl.DataFrame({"x": cells})))["x"] == compared)


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"x": [10, 2, 9, 2]}),
        pl.DataFrame({"x": ["10", "2", "9", "2"]}),
        pl.DataFrame({"x": ["2026-03-01", "2026-01-01", "2026-02-01", "2026-01-01"]}),
        pl.DataFrame({"x": ["high", "low", "mid", "low"]}, schema={"x": pl.Enum(["low", "mid", "high"])}),
        pd.DataFrame({"x": pd.Categorical(["high", "low", "mid", "low"], ["low", "mid", "high"], True)}),
    ],
)
def test_numbers_dates_and_ordered_categories_keep_their_order(frame):
    for form in (read_columns(frame), {"x": frame["x"]}):
        if isinstance(form, dict) and "-" in str(frame["x"][0]):
            continue  # a dict's text is not searched for dates
        assert Data(form).codes("x").tolist() == [2, 0, 1, 0]


TABLE = {
    "sex": ["male", "female", "male", "female"],
    "rival": ["female", "male", "female", "male"],
    "size": ["mid", "high", "low", "mid"],
    "y": [9.0, 2.0, 9.0, 2.0],
}


def prepared(folder, size, mean, ending="", table=TABLE):
    text = f"@model(z=Real({size}))\ndef f(z, data):\n    yield normal(data.y, {mean})\n    {ending}"
    return prepare(load(written(folder, text), table), np.random.default_rng(0)).posterior


@pytest.mark.parametrize(
    ("size", "mean"),
    [
        (["female", "male"], "z[:, data.codes('sex')]"),
        (["F", "M"], "z[:, data.codes('sex', ['female', 'male'])]"),
        (["female", "male"], "z[:, (data.sex == 'male').astype(int)]"),
    ],
)
def test_named_dials_meet_their_own_rows(tmp_path, size, mean):
    best, swapped = prepared(tmp_path, size, mean).score(np.array([[2.0, 9.0], [9.0, 2.0]]))
    assert best > swapped


@pytest.mark.parametrize(
    ("size", "mean", "ending"),
    [
        (["F", "M"], "z[:, data.codes('sex')]", ""),
        (["Female", "Male"], "np.exp(z)[:, data.codes('sex')]", ""),
        (["male", "female"], "z[:, np.unique(data.sex, return_inverse=True)[1]]", ""),
        ("'sex'", "z[:, data.codes('sex')] - z[:, data.codes('rival')]", ""),
        (2, "z[:, data.codes('sex')]", "return {'each': Labelled(2 * z, ['female', 'male'])}"),
        (1, "z * data.codes('size')", ""),
        (1, "(data.codes('size') - 1) * z", ""),
    ],
)
def test_groups_that_may_be_misnamed_or_misordered_are_refused(tmp_path, size, mean, ending):
    with pytest.raises(InputError, match=r"data\.(codes|levels)"):
        prepared(tmp_path, size, mean, ending)


def test_a_word_compared_with_a_plain_array_of_ones_and_zeros_is_refused(tmp_path):
    table = read_columns(pl.DataFrame({"treated": ["no", "yes", "yes"], "y": [0, 3, 3]}))
    with pytest.raises(InputError, match="zero in every row"):
        prepared(tmp_path, 1, "z * (np.asarray(data.treated) == 'yes')", table=table)


def test_with_a_row_for_each_group_the_dial_follows_the_rows(tmp_path):
    table = {"school": [3, 1, 2], "y": [3.0, 1.0, 2.0]}
    assert prepared(tmp_path, "'school'", "z", table=table).names == ("z[3]", "z[1]", "z[2]")
    with pytest.raises(InputError, match="another order"):
        prepared(tmp_path, ["1", "2", "3"], "z", table=table)
