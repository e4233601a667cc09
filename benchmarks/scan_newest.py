"""A slowdown in the newest of 60 real CI runs: how often the gate goes red, beside Apache Otava.

python -m benchmarks.scan_newest FOLDER

Each CSV in the folder has the columns time, benchmark, value and unit. A project's benchmarks are sorted by
name: the first, third, fifth... set the thresholds, and the others are held out. Rates become durations.
Red means a change of at least 5%, either way, that begins in the last two runs.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from otava.analysis import compute_change_points

from tui_mcmc import scan
from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.generated import KINDS
from tui_mcmc.changes.pace import with_pace
from tui_mcmc.changes.review.filters import Filter
from tui_mcmc.core.series import Series, Timeline

RUNS, SLOWDOWNS, LEAST = 60, (1, 1.2, 1.5, 3), 0.05
LATER = 5  # runs that show whether a change lasted


def history(path):
    rates = pl.read_csv(path)["unit"][0].endswith("/sec")
    charts = [chart for chart in scan(path, name="benchmark").series if chart.name != "(blank)"]
    charts.sort(key=lambda chart: chart.name)
    return [replace(chart, values=1 / chart.values if rates else chart.values) for chart in charts]


def until(chart, time):
    end = np.searchsorted(chart.timeline.times, time, "right")
    rows = slice(max(end - RUNS, 0), end)
    return Series(chart.name, chart.values[rows], Timeline("time", chart.timeline.times[rows]))


def windows(charts, half):
    """Each window, the same runs of the other benchmarks, and its own later values."""
    for chart in charts[half::2]:
        for last in range(RUNS - 1, len(chart.values)):
            time = chart.timeline.times[last]
            if len((own := until(chart, time)).values) == RUNS:
                others = [until(other, time) for other in charts if other is not chart]
                yield own, others, chart.values[last + 1 :][:LATER]


def slowed(chart, by):
    return replace(chart, values=np.r_[chart.values[:-1], by * chart.values[-1]])


def newest_changes(charts):
    kept = Filter(shift=LEAST, relative=True)(charts, detect(charts))
    return [next((change for change in chart.changes if change.index >= RUNS - 2), None) for chart in kept]


def alone(charts, others):
    return newest_changes(charts)


def in_its_table(charts, others):
    return newest_changes([with_pace([own, *rest])[0] for own, rest in zip(charts, others, strict=True)])


def simple_rule(charts, others):
    """A yardstick: is the last log twice the ninth decile of the moves from the median of the ten before?"""
    logs = np.log([chart.values for chart in charts])
    leap = logs[:, -1] - np.median(logs[:, -11:-1], axis=1)
    error = np.quantile(np.abs(np.diff(logs[:, :-1])), 0.9, axis=1)
    return (np.abs(leap) > 2 * error) & (np.abs(np.expm1(leap)) >= LEAST)


def otava(charts, others):
    found = (compute_change_points(list(chart.values), 50, 0.001, LEAST)[0] for chart in charts)
    return [any(point.index >= RUNS - 2 for point in points) for points in found]


JUDGES = {"in its table": in_its_table, "alone": alone, "a simple rule": simple_rule, "Otava": otava}


def lasted(chart, later):
    """Whether the later runs stay at least half as far from the old level as the last one went."""
    before = np.median(chart.values[-12:-2])
    return len(later) > 0 and np.log(np.median(later) / before) / np.log(chart.values[-1] / before) > 0.5


def false_alarms(length, charts=1_000):
    """The shares of change-free made-up charts with a provisional change, and with any."""
    rng = np.random.default_rng(length)
    noise = np.vstack([kind(rng, (charts, length)) for kind in KINDS.values()])
    found = [chart.changes for chart in scan(noise + rng.uniform(15, 40, (len(noise), 1))).charts]
    return np.mean([any(c.provisional for c in own) for own in found]), np.mean(list(map(bool, found)))


def show(title, reds):
    print(f"{title:<42}" + "".join(f"{f'×{by}':>8}" for by in SLOWDOWNS) + "  blips")
    for name, red in reds.items():
        print(f"  {name:<40}" + "".join(f"{share:8.1%}" for share in red.mean(axis=0)), flush=True)


def main():
    histories = {path.stem: history(path) for path in sorted(Path(sys.argv[1]).glob("*.csv"))}
    promised = []  # for each provisional change with nothing added: its chance, and whether it lasted
    for half, title in enumerate(("tuned on", "held out")):
        pooled = {name: [] for name in JUDGES}
        for project, whole in histories.items():
            charts, others, later = zip(*windows(whole, half), strict=True)
            lasting = np.array(list(map(lasted, charts, later)))
            for name, judge in JUDGES.items():
                found = [judge([slowed(chart, by) for chart in charts], others) for by in SLOWDOWNS]
                red = np.array([list(map(bool, each)) for each in found])
                pooled[name].append(np.c_[red.T, red[0] & ~lasting])
                if judge is in_its_table:
                    promised += [(c.probability, ok) for c, ok in zip(found[0], lasting, strict=True) if c]
            show(f"{title}, {project}: {len(charts)} windows", {n: reds[-1] for n, reds in pooled.items()})
        show(f"{title}, all", {name: np.vstack(reds) for name, reds in pooled.items()})
    for part in np.array_split(sorted(promised), 3):
        print("{} changes given {:.0%} to last: {:.0%} did".format(len(part), *part.mean(axis=0)))
    for length in (30, 100, 500):
        print("{} made-up points: {:.2%} provisional, {:.2%} in all".format(length, *false_alarms(length)))


if __name__ == "__main__":
    main()
