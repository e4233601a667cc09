"""Invented data for each program: a function of its name."""

import numpy as np


def _predictors(rng, rows, columns):
    return rng.standard_normal((rows, columns)) + 0.7 * rng.standard_normal((rows, 1))


def _yes(rng, log_odds):
    return (rng.logistic(size=log_odds.shape) < log_odds).astype(int)


def _grouped(rng, rows, groups, slope_spread):
    group, x = rng.integers(groups, size=rows), rng.standard_normal(rows)
    level, slope = rng.normal(1.5, 0.4, groups), rng.normal(-0.6, slope_spread, groups)
    y = rng.normal(level[group] + slope[group] * x, 0.7)
    return {"N": rows, "J": groups, "group": group + 1, "x": x, "y": y}


def schools(rng):
    error = rng.uniform(9, 18, 8)
    return {"J": 8, "y": rng.normal(rng.normal(5, 4, 8), error), "error": error}


def line(rng):
    x = rng.normal(100, 15, 400)
    return {"N": 400, "x": x, "y": rng.normal(25 + 0.6 * x, 18)}


def logistic(rng):
    x = _predictors(rng, 2000, 25)
    return {"N": 2000, "K": 25, "X": x, "y": _yes(rng, x @ rng.normal(0, 0.3, 25) - 0.5)}


def lags(rng):
    y = np.zeros(200)
    for t in range(5, 200):
        y[t] = rng.normal(y[t - 5 : t] @ [-0.3, 0, 0.1, 0.4, 0.7], 0.15)
    return {"N": 200, "K": 5, "y": y}


def counties(rng):
    return _grouped(rng, 900, 85, 0)


def slopes(rng):
    return _grouped(rng, 400, 30, 0.3)


def mixture(rng):
    return {"N": 600, "y": rng.normal(np.where(rng.random(600) < 0.6, -2, 2), 1)}


def garch(rng):
    y, variance = np.zeros(300), 1.0
    for t in range(1, 300):
        variance = 0.2 + 0.35 * y[t - 1] ** 2 + 0.45 * variance
        y[t] = rng.normal(0, variance**0.5)
    return {"N": 300, "y": y}


def items(rng):
    pupil, question = np.indices((120, 20)).reshape(2, -1)
    gap = rng.standard_normal(120)[pupil] - rng.standard_normal(20)[question]
    right = _yes(rng, rng.lognormal(0, 0.4, 20)[question] * gap)
    return {
        "N": 2400,
        "pupils": 120,
        "questions": 20,
        "pupil": pupil + 1,
        "question": question + 1,
        "right": right,
    }


def volatility(rng):
    h = np.zeros(400)
    for t in range(1, 400):
        h[t] = rng.normal(0.95 * h[t - 1], 0.25)
    return {"N": 400, "y": rng.normal(0, np.exp((h - 1) / 2))}


def process(rng):
    x = np.sort(rng.uniform(0, 10, 50))
    return {"N": 50, "x": x, "y": rng.normal(np.sin(x) + 0.3 * np.cos(2.5 * x), 0.3)}


def epidemic(rng):
    well, ill, course = 0.99, 0.01, []
    for _ in range(1500):  # a hundred steps a day
        well, ill = well - 0.012 * well * ill, ill + 0.012 * well * ill - 0.004 * ill
        course.append(ill)
    return {"N": 15, "day": np.arange(1, 16), "ill": rng.poisson(1000 * np.array(course[99::100]))}


def states(rng):
    return {"N": 200, "y": rng.normal(3 * (np.cumsum(rng.random(200) < 0.1) % 2), 1)}


def counts(rng):
    x = _predictors(rng, 300, 4)
    return {"N": 300, "K": 4, "X": x, "y": rng.poisson(rng.gamma(3, np.exp(1 + x @ [0.4, -0.3, 0, 0.2]) / 3))}


def growth(rng):
    age = np.sort(rng.uniform(1, 30, 27))
    return {"N": 27, "age": age, "y": rng.normal(2.65 - 0.97 * 0.87**age, 0.1)}


def ratings(rng):
    x = _predictors(rng, 500, 6)
    y = np.digitize(x @ rng.normal(0, 0.5, 6) + rng.logistic(size=500), [-2, -0.5, 0.5, 2])
    return {"N": 500, "K": 6, "X": x, "y": y + 1}
