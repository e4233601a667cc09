"""Known changes put into real charts: how many the scan finds, and what it lists when nothing is added.

    python -m benchmarks.scan_real FOLDER... [--half tuning|held-out] [--each]

Each folder holds CSV files of real charts. Every other chart, in order of name, is for tuning, and the rest
are held out. A step is a share of the window's own range, from its 5th percentile to its 95th. Real charts
change by themselves, so what is listed on an untouched window is not all false: it is there to be compared.
"""

import argparse
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.generated import NEAR
from tui_mcmc.core.series import Series
from tui_mcmc.tables.layouts.charts import read_charts

WINDOW, SHORTEST, MOST_WINDOWS = 1000, 40, 4
STEPS = (0.5, 1.0)
HALVES = ("tuning", "held-out")


def charts_in(folder):
    for path in sorted(folder.glob("*.csv")):
        long = "benchmark" in path.read_text().partition("\n")[0]
        columns = {"names": ["benchmark"], "value": "value"} if long else {}
        for chart in read_charts(path, **columns):
            if np.isfinite(chart.values).sum() >= SHORTEST:
                yield replace(chart, name=f"{path.stem} {chart.name}" if long else path.stem)


def windows(chart):
    length = min(WINDOW, len(chart.values))
    for start in np.linspace(0, len(chart.values) - length, min(MOST_WINDOWS, len(chart.values) // length)):
        rows = slice(int(start), int(start) + length)
        yield Series(
            chart.name, chart.values[rows], replace(chart.timeline, times=chart.timeline.times[rows])
        )


def with_steps(window, share, times, rng):
    """Copies of the window with a step up or down in its middle three fifths, and each step's row."""
    n, span = len(window.values), np.ptp(np.nanquantile(window.values, [0.05, 0.95]))
    for row in rng.integers(n // 5, n * 4 // 5, times * (span > 0)):
        step = rng.choice([-1, 1]) * share * span * (np.arange(n) >= row)
        yield replace(window, values=window.values + step), row


def trial(chart, times):
    """The changes listed on an untouched window; and for each size of step, the share that is found."""
    rng, own = np.random.default_rng(zlib.crc32(chart.name.encode())), list(windows(chart))
    figures = [np.mean([len(result.changes) for result in detect(own)])]
    for share in STEPS:
        pairs = [pair for window in own for pair in with_steps(window, share, times, rng)]
        results = detect([window for window, _ in pairs])
        found = [
            any(abs(change.index - row) <= NEAR for change in result.changes)
            for result, (_, row) in zip(results, pairs, strict=True)
        ]
        figures.append(np.mean(found) if found else np.nan)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--times", type=int, default=6, help="steps of each size in each window")
    parser.add_argument("--each", action="store_true", help="a line for each chart")
    options = parser.parse_args()
    print(f"{'':44}{'untouched':>10}" + "".join(f"{f'step of {share:g}':>13}" for share in STEPS))
    for folder in options.folders:
        charts = list(charts_in(folder))[HALVES.index(options.half) :: 2]
        table = [trial(chart, options.times) for chart in charts]
        lines = [(f"  {chart.name}", row) for chart, row in zip(charts, table, strict=True)] * options.each
        for name, row in (*lines, (f"{folder.name}, {len(charts)} charts", np.nanmean(table, axis=0))):
            print(f"{name[:43]:44}{row[0]:10.2f}" + "".join(f"{share:13.0%}" for share in row[1:]))


if __name__ == "__main__":
    main()
