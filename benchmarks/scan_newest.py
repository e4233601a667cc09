"""A slowdown in the newest of 60 real CI runs: how often the gate goes red, beside Apache Otava.

python -m benchmarks.scan_newest FOLDER

Each CSV in the folder has the columns time, benchmark, value and unit. A project's benchmarks are sorted by
name: the first, third, fifth... set the thresholds, and the others are held out. Rates become durations.
Red means a change of at least 5%, either way, that begins in the last two runs.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from otava.analysis import compute_change_points

from tui_mcmc import scan
from tui_mcmc.changes.generated import KINDS

RUNS, SLOWDOWNS, LEAST = 60, (1, 1.2, 1.5, 3), 0.05
EVERY = 3  # runs from one window to the next


def windows(folder):
    """For each half, a row a window."""
    halves = [], []
    for path in sorted(Path(folder).glob("*.csv")):
        charts = scan(path, name="benchmark").series
        rates = pl.read_csv(path)["unit"][0].endswith("/sec")
        named = sorted((chart for chart in charts if chart.name != "(blank)"), key=lambda chart: chart.name)
        for place, chart in enumerate(named):
            if len(chart.values) >= RUNS:
                durations = 1 / chart.values if rates else chart.values
                halves[place % 2].extend(sliding_window_view(durations, RUNS)[::EVERY])
    return dict(zip(("tuned on", "held out"), map(np.array, halves), strict=True))


def ours(rows):
    return np.mean([bool(c.changes) for c in scan(rows, min_shift=f"{LEAST:%}", since=RUNS - 2).charts])


def otava(rows):
    found = (compute_change_points(list(row), 50, 0.001, LEAST)[0] for row in rows)
    return np.mean([any(point.index >= RUNS - 2 for point in points) for points in found])


def false_alarms(length, charts=1_000):
    """The shares of change-free made-up charts with a provisional change, and with any."""
    rng = np.random.default_rng(length)
    noise = np.vstack([kind(rng, (charts, length)) for kind in KINDS.values()])
    found = [chart.changes for chart in scan(noise + rng.uniform(15, 40, (len(noise), 1))).charts]
    return np.mean([any(c.provisional for c in own) for own in found]), np.mean(list(map(bool, found)))


def main():
    for half, rows in windows(sys.argv[1]).items():
        print(f"{f'{half}: {len(rows):,} windows':<26}" + "".join(f"{f'×{by}':>8}" for by in SLOWDOWNS))
        for name, judge in (("mcmc-tui", ours), ("Otava", otava)):
            shares = (judge(np.c_[rows[:, :-1], by * rows[:, -1]]) for by in SLOWDOWNS)
            print(f"  {name:<24}" + "".join(f"{share:8.1%}" for share in shares), flush=True)
    for length in (30, 100, 500):
        print("{} made-up points: {:.2%} provisional, {:.2%} in all".format(length, *false_alarms(length)))


if __name__ == "__main__":
    main()
