"""Samplers of the standard normal whose truth is known, and some that are broken."""

import numpy as np


def independent(target, start, rng):
    while True:
        position = rng.standard_normal(start.shape)
        target.score(position)
        yield position


def ar1(target, start, rng, memory=0.8):
    position = rng.standard_normal(start.shape)
    while True:
        position = memory * position + np.sqrt(1 - memory**2) * rng.standard_normal(start.shape)
        target.score_and_gradient(position)
        yield position


def biased(target, start, rng):
    for position in independent(target, start, rng):
        yield position + 0.2


def too_wide(target, start, rng):
    for position in independent(target, start, rng):
        yield 1.05 * position


def overconfident(target, start, rng):
    """Its chains agree with each other and look independent, but the whole run is off by chance."""
    offset = rng.normal(0, 0.3, start.shape[1])
    for position in independent(target, start, rng):
        yield position + offset


def stuck(target, start, rng):
    while True:
        target.score(start)
        yield start


def flaky(target, start, rng):
    print("a word from the sampler")
    if rng.random() < 0.5:
        raise ValueError("no [bold]luck\x1b")
    yield from independent(target, start, rng)


def yields_nan(target, start, rng):
    yield start
    yield start * np.nan


def wrong_shape(target, start, rng):
    yield start[0]


def yields_a_pair(target, start, rng):
    yield start, target.score(start)


def on_the_peak(target, start, rng):
    while True:
        yield 1e-3 * rng.standard_normal(start.shape)


def ends(target, start, rng):
    yield start


def returns(target, start, rng):
    return start


def scores_one_walker(target, start, rng):
    yield target.score(start[0])


def exits(target, start, rng):
    raise SystemExit(3)


def explodes(target, start, rng):
    while True:
        yield 1e200 * rng.standard_normal(start.shape)
