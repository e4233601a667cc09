"""A small table of charts whose verdicts are plain."""

import numpy as np
import polars as pl

DAYS = np.datetime64("2026-06-01") + np.arange(200).astype("m8[D]")


def fleet(days=120):
    """Three steps, a late one, a ramp, a quiet chart and an empty one. More days make tomorrow's table."""
    noise, row = np.random.default_rng(3).normal(10, 1, (6, 200)), np.arange(200)
    return pl.DataFrame(
        {
            "day": DAYS,
            "small": noise[0] + 4 * (row >= 30),
            "large": noise[1] + 20 * (row >= 90) + 20 * (row >= 150),
            "=1+1": noise[2] - 6 * (row >= 63),
            "late": noise[3] + 9 * (row >= 117),
            "ramp": noise[4] + row / 10,
            "[bold]静か\x1b": noise[5],
            "empty": pl.Series([None] * 200, dtype=pl.Float64),
        }
    )[:days].with_columns(pl.col(pl.Float64).round(4))
