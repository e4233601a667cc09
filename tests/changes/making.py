"""Charts for the scan's tests."""

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.core.series import Series, Timeline


def daily(values, name="chart"):
    days = np.datetime64("2026-06-01", "us") + np.arange(len(values)) * np.timedelta64(1, "D")
    return Series(name, np.asarray(values, float), Timeline("day", days))


def scanned(rows):
    return detect([daily(row) for row in rows])


def noise(length=120, charts=60, seed=0):
    return np.random.default_rng(seed).normal(size=(charts, length))


def after(row, length=120):
    return np.arange(length) >= row


def cut_near(chart, rows, within=2):
    found = [change.index for change in chart.changes]
    return len(found) == len(rows) and np.allclose(found, rows, rtol=0, atol=within)


def nearly_all(truths):
    """Noise alone spoils a few charts in a hundred, so one chart proves little either way."""
    return np.mean(list(truths)) >= 0.9
