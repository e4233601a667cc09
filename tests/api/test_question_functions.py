import json

import numpy as np
import polars as pl
import pytest

from tui_mcmc import InputError, ab, changepoint, coin, trend


def test_counts_may_be_text_or_pairs():
    found = ab("12/100", (21, 100), [17, 90]).to_dict()
    assert found == ab([(12, 100), (21, 100), (17, 90)]).to_dict()
    assert [arm["visitors"] for arm in found["arms"]] == [100, 100, 90]
    assert coin(7, 10).to_dict()["p_loaded"] == coin([1] * 7 + [0] * 3).to_dict()["p_loaded"]


def test_a_result_is_saved_as_its_json_or_as_a_table(tmp_path):
    result = ab("12/100", "21/100", "17/90", out=tmp_path / "arms.csv").save(tmp_path / "arms.json")
    assert json.loads((tmp_path / "arms.json").read_text()) == result.to_dict()
    table = pl.read_csv(tmp_path / "arms.csv")
    assert table["p_best"].to_list() == [arm["p_best"] for arm in result.to_dict()["arms"]]
    assert table["lift_median"].null_count() == 1
    changepoint("nile", out=tmp_path / "nile.parquet")
    assert pl.read_parquet(tmp_path / "nile.parquet")["at"].to_list() == ["1899"]


def test_bare_values_count_their_rows():
    values = 2 * np.arange(30) + np.random.default_rng(0).normal(0, 0.1, 30)
    assert trend(values).to_dict()["slope"]["median"] == pytest.approx(2, abs=0.01)


def test_amounts_are_compared_within_days_as_the_split_moves():
    """Spending falls by the day while B's share grows, so the totals favour A. Each day, B is 1 ahead."""
    rng, day = np.random.default_rng(1), np.repeat([1, 2, 3], 3000)
    arm = np.where(rng.random(9000) < 0.3 * day - 0.2, "B", rng.choice(["A", "C"], 9000))
    spent = rng.gamma(4, (20 - 5 * day + (arm == "B")) / 4)
    found = ab(pl.DataFrame({"day": day, "arm": arm, "revenue": spent})).to_dict()
    assert (found["outcome"], found["columns"]["time"]) == ("amount", "day")
    assert [arm["difference"]["median"] for arm in found["arms"][1:]] == pytest.approx([1, 0], abs=0.5)


def test_an_input_is_never_written_over(saved):
    path = saved("toss\nH\nT\nH\n")
    with pytest.raises(InputError, match="is an input"):
        coin(path, out=path)
