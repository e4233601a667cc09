"""The short cut for a large CSV gives just what the full reader gives."""

import numpy as np
import pytest

from tui_mcmc.tables import source
from tui_mcmc.tables.formats import bulk
from tui_mcmc.tables.layouts.charts import read_charts


@pytest.mark.parametrize(
    ("zone", "late", "taken"),
    [
        ("", "", True),
        ("T06:00+02:00", "2026-09-01T06:00+02:00,1.10, web ,\r\n", True),
        ("", "Total,all,all,5.5\n", False),
        ("", "\n# a remark\n", False),
        ("", "day,version,host,ms\n2026-09-01,1.1,web,3.5\n", False),
        ("", '2026-09-01,1.1,"web",3.5\n', False),
        ("", "2026-09-01,1.1,web,NA\n", False),
    ],
)
def test_it_agrees_with_the_full_reader(tmp_path, monkeypatch, zone, late, taken):
    rng, path = np.random.default_rng(0), tmp_path / "long.csv"
    rows = [
        f"{day}{zone},{version},{host},{rng.normal(50, 9):.2f}\n"
        for day in np.datetime64("2026-06-01") + np.arange(40)
        for version in ("1.1", "1.10")
        for host in ("web", "db")
    ]
    path.write_bytes("".join(["day,version,host,ms\n", *rows, late]).encode())
    full, tables = read_charts(path), []
    monkeypatch.setattr(bulk, "SMALLEST", 0)
    monkeypatch.setattr(bulk, "HEAD", 2_000)
    monkeypatch.setattr(
        source, "read_bulk", lambda *given: tables.append(bulk.read_bulk(*given)) or tables[0]
    )
    for quick, chart in zip(read_charts(path), full, strict=True):
        assert (quick.name, set(quick.notes), quick.origin) == (chart.name, set(chart.notes), chart.origin)
        assert np.array_equal(quick.values, chart.values, equal_nan=True)
        assert np.array_equal(quick.timeline.times, chart.timeline.times)
    assert (tables[0] is not None) == taken and len(full) == 4
