"""`mcmc-tui draws` beside stansummary and ArviZ, each from launch, on the same CmdStan files.

    python -m benchmarks.draws STANSUMMARY FILE...

tests/draws/schools.stan with K = 9984 writes 10,002 columns.
"""

import json
import resource
import subprocess
import sys
import time

import psutil

from tests.terminal import COMMAND, Session

ARVIZ = "import sys, arviz; arviz.summary(arviz.from_cmdstan(sys.argv[1:]))"


def timed(command):
    """Wall and CPU seconds, and what it printed."""
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(command, capture_output=True)
    assert done.returncode in (0, 3), done.stderr
    return (
        time.perf_counter() - began,
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before,
        done.stdout,
    )


def first_screen(files):
    """Wall and CPU seconds until the table of dials is on the screen."""
    began = time.perf_counter()
    with Session("draws", *files) as session:
        session.expect(r"\d dials")
        return time.perf_counter() - began, sum(psutil.Process(session.process.pid).cpu_times()[:2])


def main(stansummary, *files):
    wall, cpu = first_screen(files)
    print(f"first screen  {wall:.1f} s ({cpu:.1f} of CPU)")
    wall, cpu, printed = timed([*COMMAND, "draws", *files, "--json"])
    print(
        f"mcmc-tui      {wall:.1f} s ({cpu:.1f} of CPU), {len(json.loads(printed)['dials']):,} dials",
        flush=True,
    )
    for name, command in {"stansummary": [stansummary], "ArviZ": [sys.executable, "-c", ARVIZ]}.items():
        their_wall, their_cpu, _ = timed([*command, *files])
        ratios = f"{their_wall / wall:.1f}× ({their_cpu / cpu:.1f}×)"
        print(f"{name:13} {their_wall:.1f} s ({their_cpu:.1f} of CPU), {ratios}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
