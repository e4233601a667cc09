import numpy as np
import pytest
from scipy import special

from tests.scenarios.checking import assert_mean, series
from tui_mcmc.changes.model.priors import MEMORY_LOG_PRIOR
from tui_mcmc.changes.model.segments import Segments
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact, survey


def test_the_change_point_against_enumeration():
    scenario = ChangePoint.invent(3)
    values = scenario.series.values
    segments, rows = Segments.of(values), np.arange(3, len(values) - 2)
    before, after = segments.flat(0, rows), segments.flat(rows, len(values))
    weights = special.softmax(before.evidence + after.evidence + MEMORY_LOG_PRIOR[:, None])
    positions, shares = survey(scenario)
    by_row = np.bincount(np.rint(scenario.guesses(positions)[:, 0]).astype(int), shares)
    assert by_row[rows] == pytest.approx(weights.sum(0), abs=1e-3)
    for name, half in (("level before", before), ("level after", after)):
        assert_mean(scenario, name, segments.centre + segments.scale * (weights * half.mean).sum())
    assert_mean(scenario, "change", weights.sum(0) @ rows)


def test_the_footprints_say_when_there_is_probably_no_change():
    rng = np.random.default_rng(0)
    quiet = [ChangePoint(series(rng.standard_normal(120))) for _ in range(12)]
    assert sum(s.answer(exact(s).quantities)[0] == "Probably no change" for s in quiet) >= 9
    stepped = [ChangePoint(series(rng.standard_normal(120) + 2 * (np.arange(120) > 50))) for _ in range(4)]
    assert not any(s.answer(exact(s).quantities)[0] == "Probably no change" for s in stepped)


def test_a_long_series_is_shown_around_its_change():
    values = np.random.default_rng(0).standard_normal(200_000) + 2 * (np.arange(200_000) >= 123_456)
    scenario = ChangePoint(series(values))
    assert 123_000 < scenario.axes[0].low < 123_456 < scenario.axes[0].high < 124_000
    assert np.median(exact(scenario).quantities["change"]) == pytest.approx(123_456, abs=5)
