"""The scan beside skchange's FPOP and ruptures on one core, and how its time grows. Needs the `peers` extra.

python -m benchmarks.scan_speed [--no-scaling]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402
import polars as pl  # noqa: E402

import tui_mcmc  # noqa: E402
from tui_mcmc.changes.generated import NEAR, generate  # noqa: E402

CHARTS, LENGTH, REPEATS = 10_000, 500, 5
RUPTURES_CHARTS = 500  # it is timed on a sample, and its seconds are scaled up


def normal(charts, length, changed):
    """Normal noise, with a shift of 1 to 4 sd in this share of the charts."""
    rng = np.random.default_rng(1)
    values, at = rng.normal(size=(charts, length)), rng.integers(length // 10, length * 9 // 10, charts)
    truths = [(int(row),) if rng.random() < changed else () for row in at]
    for chart, truth in zip(values, truths, strict=True):
        for row in truth:
            chart[row:] += rng.choice([-1, 1]) * rng.uniform(1, 4)
    return values, truths


def mixed():
    charts, truths = generate(CHARTS, LENGTH)
    return np.array([chart.values for chart in charts]), [truth.changes for truth in truths]


def ours(values):
    return [[change.index for change in chart.changes] for chart in tui_mcmc.scan(values).charts]


def fpop(values):
    """Its default penalty, on charts scaled to unit noise as that penalty assumes."""
    from skchange.detectors import FPOP

    detector = FPOP()
    scaled = values / (np.diff(values).std(axis=1, keepdims=True) / 2**0.5)
    return [detector.fit_predict(chart[:, None]) for chart in scaled]


def kernel(values):
    """KernelCPD with a linear kernel on standardised charts, and a penalty of 3 ln n."""
    from ruptures import KernelCPD

    scaled = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    return [KernelCPD("linear").fit(chart).predict(pen=3 * np.log(len(chart)))[:-1] for chart in scaled]


def side_by_side(title, values, truths):
    tools = {
        "mcmc-tui": (ours, CHARTS),
        "skchange FPOP": (fpop, CHARTS),
        "ruptures": (kernel, RUPTURES_CHARTS),
    }
    seconds, found = {name: [] for name in tools}, {}
    for tool, _ in tools.values():
        tool(values[:20])  # imports and compilation are not counted
    for _ in range(REPEATS):
        for name, (tool, charts) in tools.items():
            began = time.process_time()
            found[name] = tool(values[:charts])
            seconds[name].append((time.process_time() - began) * CHARTS / charts)
    for name in tools:
        pairs = list(zip(found[name], truths, strict=False))
        alarms = [len(rows) > 0 for rows, truth in pairs if not truth]
        hits = [any(abs(row - cut) <= NEAR for row in rows) for rows, truth in pairs for cut in truth]
        shares = "".join(f"{np.mean(part):14.1%}" if part else f"{'-':>14}" for part in (alarms, hits))
        best = np.median(seconds[name])
        print(f"{title:24}{name:15}{best:8.2f}{best / np.median(seconds['mcmc-tui']):7.1f}×{shares}")
        title = ""


# In a process of its own, so that the peak memory is the scan's.
FROM_FILE = """
import json, sys, time, tui_mcmc
began = time.process_time()
found = tui_mcmc.scan(sys.argv[1])
seconds = time.process_time() - began
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(json.dumps([found.seconds["read"], found.seconds["scan"], seconds, int(peak) / 2**20]))
"""


def from_parquet(charts, length, folder):
    values, path = normal(charts, length, 0.5)[0], Path(folder, "charts.parquet")
    pl.DataFrame({f"chart {i}": chart for i, chart in enumerate(values)}).write_parquet(path)
    del values
    figures = json.loads(subprocess.check_output([sys.executable, "-c", FROM_FILE, path]))
    each = figures[2] / (charts * length) * 1e9
    print(f"{f'{charts:,} × {length:,}':24}" + "".join(f"{x:9.2f}" for x in figures) + f"{each:14.0f}")


def main():
    print(f"{f'{CHARTS:,} × {LENGTH}':39}{'CPU s':>8}{'ratio':>8}{'false alarms':>14}{'found':>14}")
    side_by_side("mixed noise, 10% change", *mixed())
    for changed in (0, 0.5, 1):
        side_by_side(f"normal, {changed:.0%} change", *normal(CHARTS, LENGTH, changed))
    if "--no-scaling" not in sys.argv:
        heads = "".join(f"{head:>9}" for head in ("read s", "scan s", "CPU s", "peak GB"))
        print(f"\n{'from wide Parquet':24}{heads}{'ns a point':>14}")
        with tempfile.TemporaryDirectory() as folder:
            for charts, length in ((10_000, 500), (100_000, 500), (100, 50_000), (1, 1_000_000)):
                from_parquet(charts, length, folder)


if __name__ == "__main__":
    main()
