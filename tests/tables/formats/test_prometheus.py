"""Prometheus' answers."""

import json

import numpy as np
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.charts import read_charts, read_series


def saved(tmp_path, result, kind="matrix"):
    path = tmp_path / "answer.json"
    path.write_text(json.dumps({"status": "success", "data": {"resultType": kind, "result": result}}))
    return path


def series(values, start=1_780_000_000.25, **labels):
    return {"metric": labels, "values": [[start + 15 * step, cell] for step, cell in enumerate(values)]}


def test_each_series_is_a_chart_named_as_prometheus_names_it(tmp_path):
    first = series(["1.200", "950", "NaN", "+Inf"], __name__="up", job="api", code="200")
    web, bare = read_charts(saved(tmp_path, [first, series(["7"], start=1_790_000_000)]))
    assert (web.name, bare.name) == ('up{code="200", job="api"}', "value")
    np.testing.assert_array_equal(web.values, [1.2, 950, np.nan, np.nan])
    assert web.timeline.label(1) == "2026-05-28T20:26:55.250"
    assert len(read_series(saved(tmp_path, [first])).values) == 4
    with pytest.raises(InputError, match="several charts"):
        read_series(saved(tmp_path, [first, series(["7"], start=1_790_000_000)]))


@pytest.mark.parametrize(
    ("result", "kind", "cause"),
    [
        ([], "matrix", "matched no series"),
        ([{"metric": {}, "value": [1, "2"]}], "vector", "query_range"),
        ([{"metric": {}, "histograms": []}], "matrix", "histogram_quantile"),
    ],
)
def test_another_answer_is_refused_for_its_reason(tmp_path, result, kind, cause):
    with pytest.raises(InputError, match=cause):
        read_charts(saved(tmp_path, result, kind))
