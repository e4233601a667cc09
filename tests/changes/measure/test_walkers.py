"""The curves and the walkers against plain enumeration."""

from itertools import islice, pairwise

import numpy as np
import pytest

from tests.changes.making import after, daily, noise
from tui_mcmc.changes.detect import checked, detect
from tui_mcmc.changes.measure import convergence as checking
from tui_mcmc.changes.measure.walkers import walk
from tui_mcmc.changes.model.priors import SHORTEST
from tui_mcmc.changes.model.segments import Sums, fit
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.positions import around
from tui_mcmc.changes.search.windows import between_cuts
from tui_mcmc.draws.diagnostics import ess_mean

ONE = np.zeros(1, np.intp)


def sums_of(values):
    return Sums.of(values[None], np.array([len(values)]))


def test_walkers_over_two_changes_match_enumeration():
    """The curves are coarse and hold the neighbour still, so this needs the Hastings correction."""
    n = 90
    sums = sums_of(noise(n)[1] + 1.2 * after(30, n) - 1.2 * after(60, n))
    cuts = Cuts(ONE.repeat(2), np.array([30, 60]), np.ones(2))
    frames = between_cuts(cuts, sums.lengths, np.zeros(1))
    first, second = np.meshgrid(np.arange(3, 58), np.arange(33, 88), indexing="ij")
    first, second = (rows[second - first >= SHORTEST] for rows in (first, second))
    pieces = pairwise([0 * first, first, second, 0 * first + n])
    logs = sum(fit(sums, ONE, a, b, np.zeros(1), flat=True).evidence() for a, b in pieces)
    exact = np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum()

    walking = walk(sums, cuts, frames, around(sums, frames, cuts.row, 3), 64, seed=1)
    footprints = np.array(list(islice(walking, 100, 700))).swapaxes(1, 2)
    for change, rows in enumerate((first, second)):
        for edge in cuts.row[change] + np.array([-6, -2, 0, 2, 6]):
            chance, below = exact[rows <= edge].sum(), (footprints[..., change, None] <= edge) * 1.0
            worth = np.nan_to_num(ess_mean(below)[0], nan=below.size)  # a far edge may never be crossed
            error = np.sqrt(chance * (1 - chance) / worth)
            assert below.mean() == pytest.approx(chance, abs=4.5 * error)


def test_intervals_are_hardly_wider_than_the_exact_ones():
    n, values = 400, noise(400, 150) + after(150, 400)
    cut = np.arange(1, n)
    balance = cut * (n - cut) / n
    pull = (values - values.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    logs = pull**2 / balance / 2 - np.log(balance) / 2  # for noise known to be standard normal
    below = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    exact = (np.abs(below / below[:, -1:] - 0.5) < 0.475).sum(axis=1) + 1
    charts = detect([daily(row) for row in values])
    pairs = [
        (c.changes[0].high_index - c.changes[0].low_index + 1, e)
        for c, e in zip(charts, exact, strict=True)
        if c.changes
    ]
    ours, theirs = np.mean(pairs, axis=0)
    assert 0.9 < ours / theirs < 1.2


def test_the_checked_answer_agrees_with_the_scan():
    charts = [daily(row) for row in noise(200, 4) + 2 * after(70, 200) + 3 * after(140, 200)]
    for chart, quick in zip(charts, detect(charts), strict=True):
        slow = checked(chart).result
        assert slow.to_dict()["converged"] is True
        assert (slow.verdict, slow.p_change, slow.review) == (quick.verdict, quick.p_change, quick.review)
        for one, other in zip(slow.changes, quick.changes, strict=True):
            assert one.index == other.index
            assert (one.low_index, one.high_index) == pytest.approx(
                (other.low_index, other.high_index), abs=2
            )
            assert one.level_after.low == pytest.approx(other.level_after.low, abs=one.level_after.sd / 2)


def test_walkers_that_have_not_converged_say_so(monkeypatch):
    monkeypatch.setattr(checking, "SWEEPS", 2)
    chart = checked(daily(noise(400)[0] + 1.5 * after(200, 400))).result
    assert chart.converged is False and "disagree" in chart.review
