"""A file written for emcee, with scipy.stats, whose answer is piled against the edge of its support."""

import numpy as np
from scipy import stats

x = np.linspace(0, 10, 40)
y = 3 + 0.5 * x + np.random.default_rng(3).normal(0, 0.8, 40)
names = ["level", "slope", "scatter"]
start = [1, 0, 0.5]


def log_prob(theta):
    level, slope, scatter = theta
    if scatter < 0 or slope > 0.45:
        return -np.inf
    return stats.norm.logpdf(y, level + slope * x, np.hypot(1, scatter)).sum()
