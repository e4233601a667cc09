"""Reading and scanning from launch to exit, and the Scan screen's response to keys. Linux only.

python -m benchmarks.files [--full]      --full adds 100,000 charts of 500 points
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from tests.terminal import COMMAND, Session

ONE_CORE = os.environ | {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
# name: charts, points, layout
SMALL = {
    "one.csv": (1, 100, "wide"),
    "million.csv": (1, 1_000_000, "wide"),
    "wide.csv": (10_000, 500, "wide"),
    "decimal-commas.csv": (10_000, 500, "wide"),
    "long.csv": (10_000, 500, "long"),
    "wide.parquet": (10_000, 500, "wide"),
    "folder": (1_000, 500, "a file a chart"),
    "lengthy.parquet": (100, 50_000, "wide"),
}
FULL = {"huge-wide.parquet": (100_000, 500, "wide"), "huge-long.parquet": (100_000, 500, "long")}


def write(path, charts, points, layout):
    import polars as pl

    from tui_mcmc.changes.generated import generate

    series, _ = generate(charts, points, seed=11)
    frame = pl.DataFrame(
        {"time": series[0].timeline.times} | {one.name: one.values.round(4) for one in series}
    )
    frame = frame.unpivot(index="time") if layout == "long" else frame
    if not path.suffix:
        path.mkdir()
        for name in frame.columns[1:]:
            frame.select("time", name).write_csv(path / f"{name}.csv")
    elif path.suffix == ".parquet":
        frame.write_parquet(path)
    elif "commas" in path.name:
        frame.write_csv(path, separator=";", decimal_comma=True)
    else:
        frame.write_csv(path)


def made(path, *shape):
    """Written by another process, whose memory would otherwise count as the command's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write, path, *shape).result()
    return sorted(path.iterdir()) if path.is_dir() else [path]


def command(*arguments):
    """The seconds that the scan reports, then wall seconds, CPU seconds and peak megabytes from launch."""
    with tempfile.TemporaryFile() as printed:
        began = time.perf_counter()
        child = subprocess.Popen([*COMMAND, "scan", *arguments, "--json"], stdout=printed, env=ONE_CORE)
        _, status, used = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        assert status == 0, arguments
        printed.seek(max(printed.tell() - 1_000_000, 0))
        tail = printed.read().decode().rpartition('"seconds": ')[2]
    seconds, _ = json.JSONDecoder().raw_decode(tail)
    return seconds["read"], seconds["scan"], wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3


def responses(session, keys, while_shown=None):
    """Milliseconds from each key to the output that moves the cursor; for a tab, to any output."""
    delays = []
    for press, key in enumerate(keys):
        if (
            key == "down" and press % 10 == 0
        ):  # to the top of a fresh page, so that the cursor has room to move
            session.press(*["\x1b[6~"] * 2, "\x1b[5~")
        session.watch(0.3)
        if while_shown and while_shown not in session.text:
            break
        start, began = len(session.raw), time.perf_counter()
        session.press(key)
        while ("▸" if key == "down" else "\x1b").encode() not in session.raw[start:]:
            session.read(0.002)
            assert time.perf_counter() < began + 10, session.text
        delays.append(1e3 * (time.perf_counter() - began))
    return (
        f"median {median(delays):.0f} ms, worst {max(delays):.0f} ms of {len(delays)}"
        if delays
        else "too brief"
    )


def screen(path, charts):
    began = time.perf_counter()
    with Session("scan", path, size=(140, 42)) as session:
        session.expect("Needs a look")
        session.press("4")
        session.expect("▸")
        print(f"  launch to first results    {time.perf_counter() - began:.1f} s")
        print(f"  down, while scanning       {responses(session, ['down'] * 80, f'of {charts:,} ')}")
        session.expect(f"{charts:,} charts", patience=300)
        print(f"  down, afterwards           {responses(session, ['down'] * 50)}")
        print(f"  another tab                {responses(session, '2414' * 4)}")


def main():
    files = SMALL | (FULL if "--full" in sys.argv else {})
    print(
        f"{'scan FILE --json, one core':<34}{'charts × points':>18}    read    scan    wall     CPU  peak MB"
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: made(Path(folder, name), *shape) for name, shape in files.items()}
        for name, *options in [*([name] for name in files), ["wide.parquet", "--jobs", "2"]]:
            *seconds, peak = command(*paths[name], *options)
            size = f"{files[name][0]:,} × {files[name][1]:,}"
            figures = "".join(f"{figure:8.2f}" for figure in seconds)
            print(f"{' '.join([name, *options]):<34}{size:>18}{figures}{peak:9,.0f}", flush=True)
        for name in ("wide.parquet", "huge-wide.parquet"):
            if name in files:
                print(f"\nThe Scan screen at 140×42, on {files[name][0]:,} charts")
                screen(*paths[name], files[name][0])


if __name__ == "__main__":
    main()
