"""How often the scan is wrong, on generated charts of 100 to 2,000 points in many kinds of noise.

python -m benchmarks.scan_honesty [--charts N] [--seed N] [KIND...]
"""

import argparse

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.generated import KINDS, NEAR, remembering
from tui_mcmc.core.series import Series, Timeline

LENGTHS = (100, 200, 500, 1000, 2000)


def standard(noise):
    return (noise - noise.mean()) / noise.std()


def white(rng, shape):
    return rng.normal(size=shape)


def rows(shape):
    return np.arange(shape[1])


def share(shape):
    return np.linspace(0, 1, shape[1])


def each(rng, shape, low, high):
    return rng.uniform(low, high, (shape[0], 1))


def wave(rng, shape, period):
    return np.sin(2 * np.pi * (rows(shape) / period + each(rng, shape, 0, 1)))


def smoothed(rng, shape):
    totals = white(rng, (shape[0], shape[1] + 5)).cumsum(axis=1)
    return standard(totals[:, 5:] - totals[:, :-5])


def pink(rng, shape):
    waves = np.fft.rfft(white(rng, (shape[0], 2 * shape[1])))
    return standard(np.fft.irfft(waves / np.sqrt(np.arange(waves.shape[1]) + 1))[:, : shape[1]])


def garch(rng, shape):
    values, variance = white(rng, shape), np.ones(shape[0])
    for column in values.T:
        column *= variance**0.5
        variance = 0.05 + 0.1 * column**2 + 0.85 * variance
    return values


def gappy(rng, shape):
    values = white(rng, shape) + 8 * share(shape)
    values[rng.random(shape) < 0.05] = np.nan
    values[:, shape[1] // 10 : shape[1] // 5] = np.nan
    return values


# Beyond the kinds that the built-in demonstration draws from.
OTHERS = {
    "memory 0.4": lambda r, s: remembering(white(r, s), 0.4),
    "memory 0.9": lambda r, s: remembering(white(r, s), 0.9),
    "memory, heavy": lambda r, s: remembering(r.standard_t(4, s) / 2**0.5, 0.6),
    "moving average": smoothed,
    "pink": pink,
    "memory in noise": lambda r, s: (remembering(white(r, s), 0.9) + white(r, s)) / 2**0.5,
    "Laplace": lambda r, s: r.laplace(size=s) / 2**0.5,
    "uniform": lambda r, s: r.uniform(-1, 1, s) * 3**0.5,
    "exponential": lambda r, s: r.exponential(size=s) - 1,
    "log-normal 1": lambda r, s: (r.lognormal(size=s) - 1.6487) / 2.1612,
    "5% spikes": lambda r, s: white(r, s) + (r.random(s) < 0.05) * r.uniform(5, 20, s),
    "rare counts": lambda r, s: (r.poisson(0.2, s) - 0.2) / 0.2**0.5,
    "lumpy counts": lambda r, s: (r.negative_binomial(2, 0.25, s) - 6) / 24**0.5,
    "yes or no": lambda r, s: ((r.random(s) < 0.3) - 0.3) / 0.21**0.5,
    "mostly zero": lambda r, s: ((r.random(s) < 0.3) * r.exponential(size=s) - 0.3) / 0.51**0.5,
    "coarse rounding": lambda r, s: 3 * np.round(white(r, s) / 3 + each(r, s, 0, 1)),
    "volatility": lambda r, s: standard(white(r, s) * np.exp(0.3 * remembering(white(r, s), 0.9))),
    "weekends": lambda r, s: white(r, s) - each(r, s, 2, 10) * (rows(s) % 7 > 4),
    "office hours": lambda r, s: white(r, s) + each(r, s, 2, 10) * (rows(s) % 24 < 9),
    "day and week": lambda r, s: white(r, s) + 3 * wave(r, s, 24) + 1.5 * wave(r, s, 168),
    "any period": lambda r, s: white(r, s) + each(r, s, 1, 5) * wave(r, s, each(r, s, 5, s[1] / 4)),
    "daily counts": lambda r, s: r.poisson(10 + 8 * wave(r, s, 24)) / 10**0.5,
    "slow wave": lambda r, s: white(r, s) + each(r, s, 1, 3) * wave(r, s, s[1] / each(r, s, 0.5, 2.5)),
    "S-curve": lambda r, s: white(r, s) + 2 * np.tanh((share(s) - each(r, s, 0.3, 0.7)) * 5),
    "growth": lambda r, s: white(r, s) + np.exp(each(r, s, 2, 5) * share(s)),
    "walk in noise": lambda r, s: white(r, s) + 0.05 * white(r, s).cumsum(axis=1),
    "slow bend": lambda r, s: white(r, s) + 3 * wave(r, s, s[1] / 0.75),
    "brisk walk": lambda r, s: white(r, s) + 0.1 * white(r, s).cumsum(axis=1),
    "racing walk": lambda r, s: white(r, s) + 0.3 * white(r, s).cumsum(axis=1),
    "random walk": lambda r, s: 0.5 * white(r, s).cumsum(axis=1),
    "gaps on a slope": gappy,
    "widening": lambda r, s: white(r, s) * (0.5 + share(s)),
    "rising counts": lambda r, s: r.poisson(3 + 6 * share(s), s) / 2.4,
    "GARCH": garch,
    "bursts": lambda r, s: white(r, s) * np.where(remembering(white(r, s), 0.95) > 1, 2.5, 0.5),
    "compound growth": lambda r, s: 2 * np.exp(3 * share(s) + 0.05 * white(r, s)),
    "growing seasons": lambda r, s: 2 * np.exp(3 * share(s) + 0.3 * wave(r, s, 12) + 0.05 * white(r, s)),
    "prices": lambda r, s: 2 * np.exp((0.03 * white(r, s) + 2 / s[1]).cumsum(axis=1)),
    "held values": lambda r, s: np.repeat(white(r, s), 4, axis=1)[:, : s[1]],
    "totals": lambda r, s: r.poisson(0.3, s).cumsum(axis=1) / 2,
    "faint ramp": lambda r, s: white(r, s) + each(r, s, 10, 20) / s[1] ** 0.5 * share(s),
    "steep ramp": lambda r, s: white(r, s) + each(r, s, 6, 30) * share(s),
    "ramp in memory": lambda r, s: remembering(white(r, s), 0.4) + each(r, s, 6, 30) * share(s),
    "tall S-curve": lambda r, s: (
        white(r, s) + each(r, s, 10, 300) * np.tanh(4 * (share(s) - each(r, s, 0.3, 0.7)))
    ),
    "settling": lambda r, s: white(r, s) + each(r, s, 5, 50) * np.exp(-6 * share(s)),
    "waving spread": lambda r, s: white(r, s) * np.exp(wave(r, s, s[1] / each(r, s, 0.7, 3)) / 2),
    "walking spread": lambda r, s: white(r, s) * np.exp(1.2 * white(r, s).cumsum(axis=1) / s[1] ** 0.5),
}
LEVEL_IS_ZERO = {*[*KINDS][:-2], *[*OTHERS][:15]} - {"pink"}


def scanned(values):
    timeline = Timeline.counting(values.shape[1])
    return detect([Series("chart", row, timeline) for row in values])


def shifted(rng, noise, size):
    """Noise with a shift of `size` somewhere in the middle three fifths, and that shift's row and height."""
    at = rng.integers(noise.shape[1] // 5 + 1, noise.shape[1] * 4 // 5, len(noise))
    height = size * rng.choice([-1, 1], len(noise))
    return noise + height[:, None] * (rows(noise.shape) >= at[:, None]), at, height


def trial(noise, rng, charts, lengths):
    """Shares for one kind: false alarms, reviews, changes listed; found, extras; position and level held."""
    quiet, plain, modest = [], [], []
    for length in lengths:
        shape = charts // len(lengths), length
        quiet += [(c.p_change >= 0.95, bool(c.review), bool(c.changes)) for c in scanned(noise(rng, shape))]
        values, at, _ = shifted(rng, noise(rng, shape), 3)
        for chart, row in zip(scanned(values), at, strict=True):
            found = any(abs(change.index - row) <= NEAR for change in chart.changes)
            plain.append((found, len(chart.changes) > found))
        values, at, height = shifted(rng, noise(rng, shape), rng.uniform(0.75, 2, shape[0]))
        for chart, row, level in zip(scanned(values), at, height, strict=True):
            if len(chart.changes) == 1:
                change, after = chart.changes[0], chart.changes[0].level_after
                modest.append(
                    (change.low_index <= row <= change.high_index, after.low <= level <= after.high)
                )
    return np.concatenate([np.mean(part or [(np.nan, np.nan)], axis=0) for part in (quiet, plain, modest)])


def stairs(height, steps):
    def shape(rng, n):
        at = (np.arange(1, steps + 1) + rng.uniform(-0.2, 0.2, steps)) * n // (steps + 1)
        return height * (np.arange(n) >= at[:, None]).sum(axis=0), 1, at

    return shape


def pulse(height, width):
    def shape(rng, n):
        at = rng.integers(n // 5, n // 2) + np.array([0, width(n)])
        return height * ((np.arange(n) >= at[0]) & (np.arange(n) < at[1])), 1, at

    return shape


def rough_spell(rng, n):
    at = rng.integers(n // 5, n // 2) + np.array([0, n // 3])
    return 0, 1 + 3 * ((np.arange(n) >= at[0]) & (np.arange(n) < at[1])), at


def step(height, spread=1, since=None):
    def shape(rng, n):
        at = n - since if since else rng.integers(n // 5, n * 4 // 5)
        return height * (np.arange(n) >= at), np.where(np.arange(n) >= at, spread, 1), [at]

    return shape


def wandering_steps(rng, n):
    at = np.arange(1, 7) * n // 7 + rng.integers(-n // 25, n // 25, 6)
    return (rng.choice([-4, -3, 3, 4], (6, 1)) * (np.arange(n) >= at[:, None])).sum(axis=0), 1, at


def turn(rng, n):
    at = rng.integers(n // 3, n * 2 // 3)
    return np.maximum(np.arange(n) - at, 0) * 0.3, 1, [at]


# Each gives a chart's level, its spread and its changes, in normal noise.
SHAPES = {
    "0.6 sd shift": step(0.6),
    "1 sd shift": step(1),
    "1.5 sd shift": step(1.5),
    "100 sd shift": step(100),
    "spread × 2": step(0, 2),
    "spread × 5": step(0, 5),
    "spread ÷ 3": step(0, 1 / 3),
    "spread × 4, and back": rough_spell,
    "spread × 3, twice": lambda rng, n: (0, 3 ** (3 * np.arange(n) // n), [n // 3, 2 * n // 3]),
    "5 sd, 4 rows ago": step(5, since=4),
    "spread × 5 lately": step(0, 5, since=15),
    "3 sd pulse": pulse(3, lambda n: n // 4),
    "5 sd for 6 rows": pulse(5, lambda n: 6),
    "2 stairs of 2 sd": stairs(2, 2),
    "4 stairs of 2 sd": stairs(2, 4),
    "4 stairs of 3 sd": stairs(3, 4),
    "8 stairs of 3 sd": stairs(3, 8),
    "6 ups and downs": wandering_steps,
    "a sharp turn": turn,
}


def shape_trial(shape, rng, charts, length):
    """The shares with the right number of changes, and called drift."""
    truths = [shape(rng, length) for _ in range(charts)]
    found = scanned(np.array([level + spread * rng.normal(size=length) for level, spread, _ in truths]))
    right = [len(chart.changes) == len(truth[2]) for chart, truth in zip(found, truths, strict=True)]
    return np.mean(right), np.mean([chart.verdict == "drift" for chart in found])


def any_size(rng, charts):
    """The share listed of shifts drawn from N(0, 1.2²) sd, in 300 normal points."""
    values, *_ = shifted(rng, white(rng, (charts, 300)), rng.normal(0, 1.2, charts))
    return np.mean([bool(chart.changes) for chart in scanned(values)])


def against_exact(rng, charts, length, size):
    """Coverage and mean width of the scan's intervals, then of the exact ones for known normal noise."""
    values, at, _ = shifted(rng, white(rng, (charts, length)), size)
    cut = np.arange(1, length)
    balance = cut * (length - cut) / length
    pull = (values - values.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    logs = pull**2 / balance / 2 - np.log(balance) / 2
    below = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    exact = np.column_stack([1 + (below < q * below[:, -1:]).sum(axis=1) for q in (0.025, 0.975)])
    listed = [(i, chart.changes[0]) for i, chart in enumerate(scanned(values)) if len(chart.changes) == 1]
    own = [i for i, _ in listed]
    for low, high in (np.array([(c.low_index, c.high_index) for _, c in listed]).T, exact[own].T):
        yield f"{np.mean((low <= at[own]) & (at[own] <= high)):8.1%}{np.mean(high - low + 1):8.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*")
    parser.add_argument("--charts", type=int, default=1000, help="for each kind and each figure")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--length", type=int, action="append")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print(f"{'':17}{'-- no change ---------':>24}{'-- 3 sd shift':>16}{'-- 95% holds':>16}")
    print(
        f"{'noise':17}"
        + "".join(f"{h:>8}" for h in ("alarm", "review", "listed", "found", "extra", "row", "level"))
    )
    for kind, noise in (KINDS | OTHERS).items():
        if kind in options.kinds or not options.kinds:
            shares = trial(noise, rng, options.charts, options.length or LENGTHS)
            print(f"{kind:17}" + "".join(f"{x:8.1%}" for x in shares[: 7 if kind in LEVEL_IS_ZERO else 6]))
    if "shapes" in options.kinds or not options.kinds:
        print(f"\n{'right count (drift)':21}" + "".join(f"{length:>12,}" for length in LENGTHS))
        for name, shape in SHAPES.items():
            cells = (shape_trial(shape, rng, options.charts // 5, length) for length in LENGTHS)
            print(f"{name:21}" + "".join(f"{right:.0%} ({drift:.0%})".rjust(12) for right, drift in cells))
        print(f"\nOne shift of N(0, 1.2²) sd in 300 normal points is listed: {any_size(rng, 4000):.1%}")
        print(f"\n{'intervals':21}{'hold':>8}{'rows':>8}{'exact':>8}{'rows':>8}")
        for length, size in ((100, 1.5), (500, 0.75), (500, 1), (500, 2), (2000, 0.5)):
            print(
                f"{f'{size} sd in {length:,}':21}" + "".join(against_exact(rng, options.charts, length, size))
            )


if __name__ == "__main__":
    main()
