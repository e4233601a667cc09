"""How often the checks say that a model misses: when it is right, and when it is wrong.

python -m benchmarks.checks [SETS]     data sets of each kind and size; 3 unless told
"""

import sys

import numpy as np
from scipy.special import expit

from tui_mcmc import Ordered, Positive, Real, fit, model
from tui_mcmc import logpdf as d

ROWS = 30, 300, 2000


def regression(density):
    @model(a=Real(), b=Real(), s=Positive())
    def regression(a, b, s, data):
        yield d.normal(a, 0, 3) + d.normal(b, 0, 3) + d.lognormal(s, 0, 1)
        yield density(data["y"], a + b * data["x"], s)

    return regression


@model(b=Real(), cuts=Ordered(2))
def ordinal(b, cuts, data):
    yield d.normal(b, 0, 3)
    yield d.normal(cuts, 0, 3)
    yield d.ordered_logistic(data["y"], b * data["x"], cuts)


LINE = regression(d.normal)
COUNTS = regression(lambda y, mean, _: d.poisson(y, np.exp(mean)))
CHOICE = regression(lambda y, mean, _: d.bernoulli_logit(y, mean))
CAPPED = regression(lambda y, mean, s: d.censored(y, d.normal, mean, s, ceiling=1))
RIGHT = {
    "line": (LINE, lambda r, x: r.normal(x)),
    "Student's t": (
        regression(lambda y, m, s: d.student_t(y, 3, m, s)),
        lambda r, x: x + r.standard_t(3, len(x)),
    ),
    "Poisson": (COUNTS, lambda r, x: r.poisson(np.exp(0.5 + x / 2))),
    "logistic": (CHOICE, lambda r, x: r.binomial(1, expit(x))),
    "censored": (CAPPED, lambda r, x: np.minimum(r.normal(x), 1)),
    "ordinal": (ordinal, lambda r, x: np.digitize(r.logistic(x), [-1, 1])),
}
WRONG = {
    "a curve": (LINE, lambda r, x: r.normal(x + 0.7 * x**2)),
    "a fan": (LINE, lambda r, x: r.normal(x, np.exp(x / 2))),
    "heavy tails": (LINE, lambda r, x: x + r.standard_t(2, len(x))),
    "a skew": (LINE, lambda r, x: x + r.exponential(1, len(x))),
    "two humps": (LINE, lambda r, x: r.normal(x + r.choice([-3, 3], len(x)))),
    "overdispersed": (COUNTS, lambda r, x: r.poisson(np.exp(1.5 + x / 2) * r.gamma(2, 0.5, len(x)))),
    "extra zeros": (COUNTS, lambda r, x: r.poisson(np.exp(1.5 + x / 2)) * r.binomial(1, 0.75, len(x))),
    "a bent logistic": (CHOICE, lambda r, x: r.binomial(1, expit(1.5 * x**2 - 1.5))),
}


def main(sets=3):
    rng = np.random.default_rng(1)
    print(f"{'said to miss, of ' + str(sets):24}", *(f"{rows:6}" for rows in ROWS))
    for title, kinds in (("right", RIGHT), ("wrong", WRONG)):
        for name, (candidate, make) in kinds.items():
            said = dict.fromkeys(ROWS, 0)
            for rows in ROWS * sets:
                x = rng.normal(size=rows)
                result = fit(candidate, {"x": x, "y": make(rng, x)}, ess=200, walkers=16, jobs=1)
                said[rows] += bool(result.criticism.missed)
            print(f"{title + ': ' + name:24}", *(f"{n:6}" for n in said.values()), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
