"""The recursion, the curves and the walkers against plain enumeration."""

from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from scipy import stats
from tui_mcmc.changes.model.staircase import OFF_LINE, near_line, tread

from tests.changes.making import after, daily, noise
from tui_mcmc.changes.detect import checked, detect
from tui_mcmc.changes.measure import convergence as checking
from tui_mcmc.changes.measure.walkers import walk
from tui_mcmc.changes.model.priors import MEMORIES, MEMORY_LOG_PRIOR, SHORTEST
from tui_mcmc.changes.model.segments import Sums, fit
from tui_mcmc.changes.search import forward_backward as recursion
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.positions import around
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.draws.diagnostics import ess_mean

ONE = np.zeros(1, np.intp)


def sums_of(values):
    return Sums.of(values[None], np.array([len(values)]))


def test_a_tread_scores_as_the_dense_model_does():
    sums = sums_of(noise(60)[0] + 3 * (np.arange(60) // 20))
    dense = stats.multivariate_normal(np.full(19, 0.2), sums.noise[0] * (np.eye(19) + OFF_LINE))
    assert near_line(sums, ONE, ONE + 22, ONE + 41, 0.2) == pytest.approx(dense.logpdf(sums.values[0, 22:41]))


@pytest.mark.parametrize("second", [-3, 3])
def test_the_recursion_sums_every_way_of_cutting(second):
    n, rows = 22, [4, 8, 9, 13, 18]  # too short to wander
    sums = sums_of(noise(n)[0] + 3 * after(8, n) + second * after(13, n))
    slope = np.polyfit(np.arange(n), sums.values[0, :n], 1)[:1]
    mixes = [recursion.SETTLED_SHAPES, recursion.SETTLED_SHAPES, recursion.RESTLESS_SHAPES]
    ways = {}
    for way in (way for size in range(6) for way in combinations(rows, size)):
        if min(np.diff([0, *way, n])) >= SHORTEST:
            pieces = [fit(sums, ONE, ONE + a, ONE + b, MEMORIES).weights() for a, b in pairwise([0, *way, n])]
            ways[way] = 0
            for habit, mix in enumerate(mixes):
                evidence = np.prod(
                    [np.exp(shared) * (mix[:3] @ factors) for shared, factors in pieces], axis=0
                )
                prior = np.exp(
                    MEMORY_LOG_PRIOR - 4 * (habit == recursion.BUSY and bool(way)) * (MEMORIES > 0.4)
                )
                weight = recursion.WEIGHTS[habit] if way else recursion.UNCUT_WEIGHTS[habit]
                ways[way] += weight * (recursion.RATES[habit] / n) ** len(way) * (prior @ evidence)
            treads = sum(tread(sums, ONE, ONE + a, ONE + b, slope)[0] for a, b in pairwise([0, *way, n]))
            weight = (recursion.WEIGHTS if way else recursion.UNCUT_WEIGHTS)[recursion.STAIRS]
            ways[way] += weight / n ** len(way) * np.exp(treads + MEMORY_LOG_PRIOR[0])
    cuts, hints = (
        Cuts(ONE.repeat(5), np.array(rows), np.zeros(5)),
        recursion.Hints(ONE + len(MEMORIES), slope),
    )
    found, total = recursion.weigh(sums, ONE, cuts, hints, final=True), sum(ways.values())
    assert found.odds[0] == pytest.approx(np.log(total / ways[()] - 1))
    assert found.chance == pytest.approx(
        [sum(p for way, p in ways.items() if row in way) / total for row in rows]
    )


def test_walkers_over_two_changes_match_enumeration():
    """The curves are coarse and hold the neighbour still, so this needs the Hastings correction."""
    n = 90
    sums = sums_of(noise(n)[1] + 1.2 * after(30, n) - 1.2 * after(60, n))
    cuts = Cuts(ONE.repeat(2), np.array([30, 60]), np.ones(2))
    frames = Frames(cuts.chart, *cuts.neighbours(sums.lengths), np.zeros(2), np.ones(2, bool), np.ones(2))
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
