"""The short cut must give just what the full reader gives, or nothing."""

import numpy as np

from tui_mcmc.tables.layouts.charts import read_charts
from tui_mcmc.tables.layouts.plain import PlainFiles


def test_it_agrees_with_the_full_reader(tmp_path):
    rng, plain, path, taken = np.random.default_rng(0), PlainFiles(), tmp_path / "chart.csv", 0
    for _ in range(80):
        header = rng.choice(
            ["time,ms", "day,p 99", "x,id", "date,time", "when,version", "a,n", "May,NA", "t,t"]
        )
        steps = rng.choice([1, 1, 1, 2, 0, -3][: rng.integers(3, 7)], 20).cumsum()
        times = np.datetime64("2026-02-20", rng.choice(["D", "m", "s", "ms"])) + steps
        digits = rng.choice([0, 3, 1], 20) if rng.random() < 0.3 else np.full(20, rng.choice([0, 3]))
        cells = map("{:.{}f}".format, rng.normal(rng.choice([0, 950]), 20, 20), digits)
        path.write_text("".join(f"{line}\n" for line in [header, *map("{},{}".format, times, cells)]))
        for quick in plain.read(path):
            [full], taken = read_charts(path), taken + 1
            assert (quick.name, quick.notes, quick.origin) == (full.name, full.notes, full.origin)
            assert np.array_equal(quick.values, full.values)
            assert np.array_equal(quick.timeline.times, full.timeline.times)
    assert taken > 30


def test_plain_files_never_reach_the_full_reader(tmp_path, monkeypatch):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text("day,ms\n" + "".join(f"2026-01-{day:02},{day * 7 % 5}.5\n" for day in range(1, 21)))
    monkeypatch.delattr("tui_mcmc.tables.layouts.charts.reading")
    assert [len(chart.values) for chart in read_charts(paths)] == [20, 20]
