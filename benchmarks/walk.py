"""A frame of each lesson and scenario at 140×42, and each --report from launch.

python -m benchmarks.walk [LESSON...]      with lessons named, only those
"""

import asyncio
import gc
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.terminal import COMMAND
from tui_mcmc.app.shell import Shell
from tui_mcmc.app.walk.page import WalkPage
from tui_mcmc.lessons.catalogue import LESSONS, lesson_named
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.walk.walk import Settings

FRAMES = 120
TICKS = 2  # the clock takes steps more often than frames are drawn


async def frame_times(make, prepare=lambda page: None):
    """Milliseconds to take a frame's steps, draw the panels, composite them and encode the changes.

    A scene that ends is timed to its end, with the full repaint that follows.
    """
    app, times = Shell(make, 1), []
    app.touring, app.fps = True, 1e-9  # this loop is the clock
    async with app.run_test(size=(140, 42)) as pilot:
        page = app.home
        prepare(page)
        page.paint()
        await pilot.pause(0.5)
        gc.freeze()  # as the app does when it has a terminal
        app.wire.stage(page._compositor.render_full_update())
        page.advance(0, np.inf)  # any steps that it starts from, which the app takes in slices
        while page.scene.waiting or (page.scene.moving and (page.scene.ends or len(times) < FRAMES)):
            if page.scene.waiting:
                page.scene.go_on()
            for _ in range(TICKS - 1):
                page.advance(1 / page.scene.frames / TICKS, np.inf)
            began = time.thread_time()
            page.advance(1 / page.scene.frames / TICKS, np.inf)
            if page.scene.moving:
                page.draw_frame()
            page._compositor.update_widgets(set(page.stage.panes.values()))
            if update := page._compositor.render_partial_update():
                app.wire.stage(update)
            app.wire.render_segments(app.console)
            times.append(1e3 * (time.thread_time() - began))
            await asyncio.sleep(0)
    return times


def scenario_frames(kind, walkers):
    def prepare(page):
        page.player.revealed = True
        page.walk.take(1_050)
        page.player.halt()

    return asyncio.run(frame_times(lambda: WalkPage(Settings(1, walkers), kind), prepare))


def lesson_frames(name):
    """For each beat."""
    pages = (
        partial(WalkPage, Settings(1), beat=n, lesson=name) for n in range(len(lesson_named(name).beats))
    )
    return [asyncio.run(frame_times(page)) for page in pages]


def lessons(names):
    print(f"{'a frame, ms':12}{'median':>8}{'99th':>8}{'worst':>8}  in beat")
    for name in names:
        beats = lesson_frames(name)
        figures = np.quantile(np.concatenate(beats), [0.5, 0.99, 1])
        worst = 1 + np.argmax([max(times, default=0) for times in beats])
        print(f"{name:12}" + "".join(f"{figure:8.1f}" for figure in figures) + f"{worst:9}", flush=True)


def launch(*args):
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([*COMMAND, *map(str, args), "--report"], check=True, capture_output=True)
        seconds.append(time.perf_counter() - began)
    return np.median(seconds)


def main():
    lessons(sys.argv[1:] or LESSONS)
    if sys.argv[1:]:
        return
    print()
    print(f"{'a frame, ms: median (99th)':28}{'1 walker, 1,000 steps':>24}{'32 walkers, full map':>24}")
    for name, kind in SCENARIOS.items():
        timed = (scenario_frames(kind, walkers) for walkers in (1, 32))
        print(
            f"{name:28}" + "".join("{:17.1f} ({:4.1f})".format(*np.quantile(t, [0.5, 0.99])) for t in timed)
        )

    sizes, rng = (100, 100_000, 1_000_000), np.random.default_rng(1)
    print(f"\n{'--report from launch, s':28}" + "".join(f"{size:>12,}" for size in sizes))
    with TemporaryDirectory() as folder:
        rows = {name: [] for name in ("changepoint", "trend", "ab FILE", "coin")}
        for size in sizes:
            series, visits = Path(folder, "series.csv"), Path(folder, "visits.csv")
            times = np.datetime64("2020-01-01T00:00") + np.arange(size).astype("m8[m]")
            values = rng.standard_normal(size) + 2 * (np.arange(size) > 0.6 * size)
            series.write_text("time,value\n" + "".join(map("{},{:.4f}\n".format, times, values)))
            bought = rng.random(size) < 0.2
            visits.write_text(
                "arm,bought\n" + "".join(f"{'AB'[i % 2]},{b:d}\n" for i, b in enumerate(bought.tolist()))
            )
            rows["changepoint"].append(launch("changepoint", series))
            rows["trend"].append(launch("trend", series))
            rows["ab FILE"].append(launch("ab", visits, "--group", "arm", "--value", "bought"))
            rows["coin"].append(launch("coin", f"{size // 2}/{size}"))
    for name, seconds in rows.items():
        print(f"{name:28}" + "".join(f"{s:12.2f}" for s in seconds))


if __name__ == "__main__":
    main()
