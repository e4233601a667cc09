"""100 runs of 4 NUTS chains on a 100-dial normal, from launch: the arena, and loops over JAX samplers.

Each chain has 1,000 steps of warm-up and 1,000 draws, in double precision, and each run ends in its RMSE.
The arena also works out every dial's ESS and counts its evals. NumPyro runs as its manual has it,
and, like BlackJAX, with a whole run compiled once, which is far quicker. Needs the `peers` extra.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from statistics import median

DIALS, CHAINS, WARMUP, DRAWS = 100, 4, 1000, 1000


def potential(x):
    return 0.5 * (x**2).sum()


def numpyro_mcmc(jax):
    from numpyro.infer import MCMC, NUTS

    options = {"num_warmup": WARMUP, "num_samples": DRAWS, "num_chains": CHAINS, "progress_bar": False}
    mcmc = MCMC(NUTS(potential_fn=potential), chain_method="vectorized", **options)

    def run(key, start):
        mcmc.run(key, init_params=start)
        return mcmc.get_samples().mean(axis=0)

    return run


def numpyro_compiled(jax):
    from numpyro.infer.hmc import hmc

    def chain(key, start):
        begin, step = hmc(potential_fn=potential, algo="NUTS")
        state = begin(start, WARMUP, rng_key=key)
        draws = jax.lax.scan(lambda old, _: (new := step(old), new.z), state, length=WARMUP + DRAWS)[1]
        return draws[WARMUP:].mean(axis=0)

    return _compiled(jax, chain)


def blackjax_compiled(jax):
    import blackjax

    def chain(key, start):
        first, second = jax.random.split(key)
        warmup = blackjax.window_adaptation(blackjax.nuts, lambda x: -potential(x))
        (state, tuned), _ = warmup.run(first, start, WARMUP)
        step = blackjax.nuts(lambda x: -potential(x), **tuned).step
        keys = jax.random.split(second, DRAWS)
        return jax.lax.scan(lambda old, key: (new := step(key, old)[0], new.position), state, keys)[1].mean(
            axis=0
        )

    return _compiled(jax, chain)


def _compiled(jax, chain):
    def run(key, start):
        return jax.lax.map(lambda own: chain(*own), (jax.random.split(key, CHAINS), start)).mean(axis=0)

    return jax.jit(run)


PEERS = {peer.__name__: peer for peer in (numpyro_mcmc, numpyro_compiled, blackjax_compiled)}


def loop(name, runs):
    import jax

    jax.config.update("jax_enable_x64", True)
    run, errors = PEERS[name](jax), []
    for first, second in jax.random.split(jax.random.PRNGKey(7), (runs, 2)):
        means = run(first, jax.random.uniform(second, (CHAINS, DIALS), minval=-2, maxval=2))
        errors.append(float((means**2).mean() ** 0.5))
    print(json.dumps(errors))


def launch(label, command, read=lambda document: document):
    before, began = os.times(), time.perf_counter()
    printed = subprocess.run([sys.executable, *map(str, command)], stdout=subprocess.PIPE, check=True).stdout
    seconds, after = time.perf_counter() - began, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    errors = read(json.loads(printed))
    print(f"{label:24}{len(errors):5}{seconds:9.1f}{cpu:8.1f}{sum(errors) / len(errors):9.4f}", flush=True)


def with_no_arguments():
    """In a terminal: seconds to the first runs, to the first verdict and to the end, and a key's answer."""
    from tests.terminal import Session

    began, keys = time.perf_counter(), []
    with Session("arena", size=(120, 36)) as session:

        def when(pattern):
            session.expect(pattern, patience=200)
            return time.perf_counter() - began

        first, verdict = when(r" [1-9]\d* of \d+ runs"), when("beats|Too close")
        for key, pattern in [("2", "÷"), ("4", "measured"), ("1", "RMSE")] * 5:
            session.watch(0.3)
            session.press(key)
            pressed = time.perf_counter()
            session.read(5)
            keys.append(time.perf_counter() - pressed)
            session.expect(pattern)
        end = when(r"  \d+ runs")
    print(
        f"No arguments: first runs {first:.1f} s, first verdict {verdict:.1f} s, end {end:.0f} s. "
        f"Keys meanwhile: median {1000 * median(keys):.0f} ms, worst {1000 * max(keys):.0f} ms.\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument(
        "--full", action="store_true", help="NumPyro's MCMC class makes every run, not one in 20"
    )
    parser.add_argument("--only", nargs="*", default=["arena", *PEERS])
    parser.add_argument("--loop", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.loop:
        return loop(given.loop, given.runs)
    if "arena" in given.only:
        with_no_arguments()
    print(f"{'':24}{'runs':>5}{'seconds':>9}{'CPU s':>8}{'RMSE':>9}")
    ours = f"-m tui_mcmc arena normal --sampler nuts --json --dials {DIALS} --chains {CHAINS}".split()
    ours += ["--warmup", WARMUP, "--draws", DRAWS, "--runs", given.runs]
    for jobs in (1, 2) if "arena" in given.only else ():
        launch(
            f"arena --jobs {jobs}",
            [*ours, "--jobs", jobs],
            lambda document: [run["rmse"] for run in document["targets"][0]["samplers"][0]["runs"]],
        )
    for name in (name for name in PEERS if name in given.only):
        runs = max(given.runs // 20, 1) if name == "numpyro_mcmc" and not given.full else given.runs
        launch(name.replace("_", ", "), ["-m", __spec__.name, "--loop", name, "--runs", runs])
    return None


if __name__ == "__main__":
    main()
