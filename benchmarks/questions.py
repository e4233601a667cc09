"""Whether the questions' intervals hold what they claim, and how the A/B test compares with GrowthBook's.

    python benchmarks/questions.py amounts | longer | trends | reaches [RUNS]
    python benchmarks/questions.py seasons FOLDER      # real series, with known slopes added
    python benchmarks/questions.py gbstats             # pip install gbstats

It draws from the posteriors directly. The tests check that the walkers agree with such draws.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.scenarios.ab import PROBABLY
from tui_mcmc.scenarios.ab.amounts import Amounts
from tui_mcmc.scenarios.ab.arms import more_visitors, standing
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.counts import Count
from tui_mcmc.scenarios.trend.course import Course
from tui_mcmc.scenarios.trend.forecast import Forecast
from tui_mcmc.scenarios.trend.terms import Bend, LevelStep, Wave
from tui_mcmc.tables.layouts.charts import read_series

rng = np.random.default_rng(2027)

# name: (visitors an arm, the share who buy, so many orders, their mean)
OUTCOMES: dict[str, tuple[int, float, Callable[[int], np.ndarray], float]] = {
    "gamma(2), 5% of 2,000": (2000, 0.05, lambda n: rng.gamma(2, 20, n), 40),
    "gamma(0.5), 10% of 3,000": (3000, 0.1, lambda n: rng.gamma(0.5, 20, n), 10),
    "gamma(1), all of 50": (50, 1, lambda n: rng.gamma(1, 20, n), 20),
    "log-normal(0.8), 3% of 1,500": (1500, 0.03, lambda n: rng.lognormal(3, 0.8, n), np.exp(3.32)),
    "log-normal(1.2), 5% of 4,000": (4000, 0.05, lambda n: rng.lognormal(3, 1.2, n), np.exp(3.72)),
    "log-normal(1.5), 4% of 2,000": (2000, 0.04, lambda n: rng.lognormal(3, 1.5, n), np.exp(4.125)),
    "log-normal(1.5), all of 1,000": (1000, 1, lambda n: rng.lognormal(3, 1.5, n), np.exp(4.125)),
    "log-normal(2), 10% of 2,000": (2000, 0.1, lambda n: rng.lognormal(3, 2, n), np.exp(5)),
    "Poisson(0.08), 1,000": (1000, 1, lambda n: rng.poisson(0.08, n), 0.08),
    "Poisson(3), 20% of 500": (500, 0.2, lambda n: rng.poisson(3, n), 3),
    "negative binomial(0.2), 1,000": (1000, 1, lambda n: rng.negative_binomial(0.2, 0.1, n), 1.8),
    "three prices, 5% of 4,000": (
        4000,
        0.05,
        lambda n: rng.choice([9, 29, 299], n, p=[0.7, 0.25, 0.05]),
        28.5,
    ),
    "normal, all of 30": (30, 1, lambda n: rng.normal(5, 10, n), 5),
}


def spending(name: str, lift: float = 1.0) -> np.ndarray:
    visitors, share, orders, _ = OUTCOMES[name]
    return lift * orders(visitors) * (rng.random(visitors) < share)


def holds(draws: np.ndarray, truth: float) -> bool:
    return bool(0.025 < np.mean(draws < truth) < 0.975)


def amounts(runs: str = "1000") -> None:
    """The normal interval, mean ± 1.96 standard errors, is the one that gbstats gives."""
    print(f"{'coverage':32}{'mean':>7}{'normal':>8}{'difference':>12}{'normal':>8}")
    for name, (visitors, share, _, order) in OUTCOMES.items():
        truth, held = share * order * np.array([1, 1.1]), []
        for _ in range(int(runs)):
            arms = np.array([spending(name), spending(name, 1.1)])
            means = Amounts.of([*arms])
            misses, errors = arms.mean(1) - truth, arms.std(1, ddof=1) / visitors**0.5
            ours = np.mean(abs(means.posterior.scores(truth)) < 1.96)
            apart = holds(np.diff(means.draw(rng, 2000, [0, 1])), truth[1] - truth[0])
            normal_apart = abs(misses[1] - misses[0]) < 1.96 * np.hypot(*errors)
            held.append((ours, np.mean(abs(misses) < 1.96 * errors), apart, normal_apart))
        print("{:32}{:7.1%}{:8.1%}{:12.1%}{:8.1%}".format(name, *np.mean(held, 0)))


def longer(runs: str = "300") -> None:
    """Draw true rates from today's answer, send the visitors that it asks for, and ask again."""
    for hits, tries in (((100, 112), 2000), ((120, 141), 2400), ((30, 31), 300), ((120, 150, 141), 2400)):
        today, settled = Rates([Count(each, tries) for each in hits]), 0
        more = more_visitors(today, PROBABLY) // len(hits)
        for rates in today.draw(rng, int(runs), [*range(len(hits))]):
            later = [Count(int(each), tries + more) for each in hits + rng.binomial(more, rates)]
            settled += standing(Rates(later)).decided
        print(f"{hits} of {tries:,}: {more * len(hits):,} more settle {settled / int(runs):.0%}")


def gbstats() -> None:
    from gbstats.bayesian.tests import EffectBayesianABTest, EffectBayesianConfig
    from gbstats.models.statistics import SampleMeanStatistic

    def flips(hits: int, tries: int) -> np.ndarray:
        return 1.0 * (np.arange(tries) < hits)

    counts = [
        ((8502, 44700), (8279, 45489)),
        ((120, 2400), (150, 2380)),
        ((3, 200), (9, 200)),
        ((0, 200), (6, 200)),
    ]
    cases = [
        (f"{Count(*a)} {Count(*b)}", Rates([Count(*a), Count(*b)]), flips(*a), flips(*b)) for a, b in counts
    ]
    for name in [*OUTCOMES][:6:2]:
        a, b = spending(name), spending(name, 1.2)
        cases.append((name, Amounts.of([a, b]), a, b))
    for name, means, *arms in cases:
        started = process_time()
        ours = standing(means)
        middle = process_time()
        sums = [SampleMeanStatistic(n=len(x), sum=x.sum(), sum_squares=x @ x) for x in arms]
        theirs = EffectBayesianABTest(
            *sums, EffectBayesianConfig(difference_type="absolute")
        ).compute_result()
        seconds = middle - started, process_time() - middle
        ends = np.quantile(np.diff(means.draw(rng, 200_000, [0, 1])), [0.025, 0.975])
        print(name)
        rows = (
            ("ours", ours.p_best[1], ends, ours.loss),
            ("gbstats", theirs.chance_to_win, theirs.ci, theirs.risk),
        )
        for (who, chance, (low, high), loss), took in zip(rows, seconds, strict=True):
            print(f"  {who:8}{chance:.4f} by {low:+.4g} to {high:+.4g}, loss {loss[1]:.3g}, {took:.3f} s")


def noise(n: int, phi: float) -> np.ndarray:
    from scipy.signal import lfilter

    return lfilter([(1 - phi**2) ** 0.5], [1, -phi], rng.standard_normal(n + 500))[500:]


def daily(values: np.ndarray) -> Series:
    days = np.datetime64("2024-01-01", "us") + np.arange(len(values)).astype("m8[D]")
    return Series("y", values, Timeline("date", days))


SERIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "white": lambda t: noise(len(t), 0),
    "memory 0.7": lambda t: noise(len(t), 0.7),
    "memory 0.9": lambda t: noise(len(t), 0.9),
    "wander under scatter": lambda t: noise(len(t), 0) + noise(len(t), 0.95) / 2,
    "weekends and a drop": lambda t: noise(len(t), 0.3) + 5 * (t % 7 > 4) - 8 * (t > 0.6 * len(t)),
}


def trends(runs: str = "60") -> None:
    print(f"{'150 days':24}{'coverage':>9}{'cycles':>8}{'steps':>7}{'bends':>7}{'percent':>9}")
    for name, around in SERIES.items():
        t, seen = np.arange(150.0), []
        for _ in range(int(runs)):
            course = Course(daily(20 + 0.1 * t + around(t)))
            kinds = [
                any(isinstance(term, kind) for term in course.best.bent.terms)
                for kind in (Wave, LevelStep, Bend)
            ]
            seen.append((holds(course.straight.line.draw(2000, rng).slope, 0.1), *kinds, course.best.logs))
        print("{:24}{:9.0%}{:8.0%}{:7.0%}{:7.0%}{:9.0%}".format(name, *np.mean(seen, 0)))


def reaches(runs: str = "40") -> None:
    """The first day at 50, as foreseen from the first 150 days and as it comes."""
    for name, around in SERIES.items():
        ranks, t = [], np.arange(2000.0)
        for _ in range(int(runs)):
            values = 20 + 0.1 * t + around(t) - 8 * ((t > 90) & (t <= 1200)) * ("drop" in name)
            times, truth = Forecast(Course(daily(values[:150])), 50).reaching().times, np.argmax(values >= 50)
            ranks.append(np.mean(times < truth) + np.mean(times == truth) / 2)
        held = np.mean(abs(np.array(ranks) - 0.5) < 0.475)
        print(f"{name:24} coverage {held:.0%}, mean rank {np.mean(ranks):.2f}")


def seasons(folder: str, windows: str = "12") -> None:
    """Windows of two to five years, with a known slope added, in place of the moving yearly mean or on top.

    On top, the truth takes in the slope of that mean within the window. An answer with a step gives the slope
    between steps, which is another quantity, and so is not counted.
    """
    print(f"{'coverage':24}{'in its place':>14}{'on top':>8}{'of':>4}")
    for path in sorted(Path(folder).glob("*.csv")):
        series = read_series(path)
        times, y = series.timeline.times, series.values
        years = (times - times[0]) / np.timedelta64(31_556_952, "s")
        near = np.clip(6.5 - 12 * abs(years[:, None] - years), 0, 1)
        own, held = near @ y / near.sum(1), ([], [])
        for kept in (0, 1) * int(windows):
            length = rng.uniform(2.1, min(5, years[-1] - 1))
            rows = abs(years - rng.uniform(0.5 + length / 2, years[-1] - 0.5 - length / 2)) < length / 2
            level = kept * own + rng.normal(0, np.std(y - own) / 2) * years + y.mean()
            course = Course(Series("y", (y - own + level)[rows], replace(series.timeline, times=times[rows])))
            line = course.straight.line
            if not (kept and any(isinstance(term, LevelStep) for term in line.terms)):
                slopes = line.draw(2000, rng).slope * 365.2425 / course.clock.days
                held[kept].append(holds(slopes, np.polyfit(years[rows], level[rows], 1)[0]))
        print(f"{path.stem:24}{np.mean(held[0]):14.0%}{np.mean(held[1]):8.0%}{len(held[1]):4}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (amounts, longer, gbstats, trends, reaches, seasons)}
    parts[sys.argv[1]](*sys.argv[2:])
