"""How light and quick the app is, through a pseudo-terminal at 120×36 in 256 colours. Linux only.

python -m benchmarks.terminal [--full]      --full adds the ten-million-step memory run
python -m benchmarks.terminal LESSON...     only those lessons
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

from tests.terminal import Session
from tui_mcmc.lessons.catalogue import LESSONS

SIZE = (120, 36)
TOP_SPEED = ["up"] * 6


def cpu(session):
    fields = Path(f"/proc/{session.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(session):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{session.process.pid}/status").read_text())[1]) / 1e3


def launch():
    ours, imports = [], []
    for _ in range(7):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import numpy, textual.app, textual.widgets"], check=True)
        imports.append(time.perf_counter() - began)
        began = time.perf_counter()
        with Session(size=SIZE) as session:
            while b"quit" not in session.raw:
                session.read(1)
            ours.append(time.perf_counter() - began)
    return median(ours), median(imports)


def load(session, seconds=5):
    """Kilobytes a second, and the share of a core."""
    before = cpu(session)
    return session.watch(seconds) / seconds / 1e3, (cpu(session) - before) / seconds


def response(session, keys, bits=None, presses=12):
    """Milliseconds from a key to the text that it brings up; `bits` a second throttles the line."""

    def read():
        data = session.read(0.002, 256 if bits else 65536)
        time.sleep(len(data) * 8 / bits if bits else 0)

    delays = []
    for press in range(presses):
        key, shown = keys[press % len(keys)]
        until = time.perf_counter() + 0.41
        while time.perf_counter() < until:
            read()
        session.press(key)
        began, mark = time.perf_counter(), len(session.raw)
        while shown.encode() not in session.raw[mark:]:
            assert time.perf_counter() < began + 10, session.text
            read()
        delays.append(1e3 * (time.perf_counter() - began))
    return f"{median(delays):.0f} ms median, {max(delays):.0f} worst"


# Keys and the text that each brings up: one redraws the whole screen, and one a few cells.
HELP = [("?", "Help"), ("?", "mcmc-tui")]
STEP_SIZE = [("right", "1.5"), ("left", "  1")]


def steps(session):
    return int(session.expect(r"([\d,]+) steps ─?[┤╮]")[1].replace(",", ""))


def walk():
    with Session("--no-story", size=SIZE) as session:
        session.expect("healthy")
        yield "default speed", "{:.1f} kB/s, {:.0%} of a core".format(*load(session))
        yield "  key to response", response(session, STEP_SIZE)
        session.press("space")
        session.watch(1)
        yield "paused", "{:.1f} kB/s, {:.0%} of a core".format(*load(session, 2))
        session.press("space", *TOP_SPEED)
        session.watch(1)
        for name, bits in (
            ("top speed", None),
            ("top speed, 1 Mbit/s", 1e6),
            ("top speed, 256 kbit/s", 256e3),
        ):
            first, began, sent = steps(session), time.perf_counter(), len(session.raw)
            delay, seconds = response(session, STEP_SIZE, bits), time.perf_counter() - began
            rate = (len(session.raw) - sent) / seconds / 1e3
            yield name, f"{(steps(session) - first) / seconds:,.0f} steps/s, {rate:.1f} kB/s"
            yield "  key to response", delay


def lesson(name):
    """As it plays itself: the mean load, and that of its busiest few seconds."""
    loads = []
    with Session("tour", "--lesson", name, size=SIZE) as session:
        session.expect("1 of ")
        while b"Try this" not in session.raw:
            loads.append(load(session, 4))
    (rate, share), (most, busiest) = ([f(each) for each in zip(*loads, strict=True)] for f in (mean, max))
    return f"{4 * len(loads)} s; {rate:.1f} kB/s (at most {most:.1f}), {share:.0%} of a core ({busiest:.0%})"


def busy(*args, ready):
    with Session(*args, size=SIZE) as session:
        session.expect(ready)
        sent, began = len(session.raw), time.perf_counter()
        delay = response(session, HELP, presses=6)
        rate = (len(session.raw) - sent) / (time.perf_counter() - began) / 1e3
        return f"help opens or closes in {delay}; {rate:.1f} kB/s"


def memory():
    with Session("--no-story", size=SIZE) as session:
        session.expect("steps")
        session.press(*TOP_SPEED)
        for goal in (1_000_000, 10_000_000):
            while steps(session) < goal:
                session.watch(1)
            yield f"memory after {goal:,} steps", f"{megabytes(session):.1f} MB"


def main():
    named = [name for name in sys.argv if name in LESSONS]
    for name in named or LESSONS:
        print(f"{'lesson ' + name:32}{lesson(name)}", flush=True)
    if named:
        return
    ours, imports = launch()
    print(f"{'launch to first frame':32}{ours:.3f} s, {ours / imports:.2f}× the imports' {imports:.3f} s")
    for name, figure in walk():
        print(f"{name:32}{figure}", flush=True)
    for args in (("scan",), ("fit", "fleet", "--ess", "200000"), ("arena",)):
        print(f"{args[0] + ', at work':32}{busy(*args, ready='quit')}", flush=True)
    if "--full" in sys.argv:
        for name, figure in memory():
            print(f"{name:32}{figure}", flush=True)


if __name__ == "__main__":
    main()
