import json

import numpy as np
import pytest

from tests.changes.making import daily, noise
from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.review.marks import Marks
from tui_mcmc.core.errors import InputError
from tui_mcmc.draws.summary import Estimate

CHARTS = [daily(values, name) for values, name in zip(noise(), ("web", "db"), strict=False)]


def change(day, reach=2, before=10.0, after=14.0, spread=1):
    times = [np.datetime64("2026-06-01") + np.timedelta64(day + offset, "D") for offset in (0, -reach, reach)]
    sides = [Estimate(value, 0.1, value, value - 0.2, value + 0.2) for value in (before, after, 1, spread)]
    return Change(*map(str, times), day, day - reach, day + reach, 1.0, *sides, "level", 4.0, times[0])


def chart(*changes, name="web", review=None):
    return ChartResult(name, 120, "change", 1.0, review, (), changes)


@pytest.fixture
def reopen(tmp_path):
    return lambda: Marks(tmp_path / "marks.jsonl", CHARTS, "export.csv")


@pytest.mark.parametrize(
    ("tomorrow", "state"),
    [
        (chart(change(60)), "dismissed"),
        (chart(change(62, reach=0)), "dismissed"),
        (chart(change(66, reach=7)), "dismissed"),
        (chart(change(60, after=17)), "dismissed"),
        (chart(change(60, after=11)), "dismissed"),
        (chart(change(60, after=25)), "new"),
        (chart(change(60, spread=30)), "new"),
        (chart(change(66)), "new"),
        (chart(change(60), name="db"), "new"),
        (chart(change(60, after=4)), "new"),
        (chart(change(60, before=500, after=600)), "new"),
        (chart(review="A middling chance."), "new"),
    ],
)
def test_a_mark_follows_its_change_and_no_other(reopen, tomorrow, state):
    reopen().put(chart(change(60)), "dismissed")
    assert reopen().states(tomorrow) == [state]


def test_one_mark_does_not_cover_two_changes(reopen):
    reopen().put(chart(change(60, reach=30)), "confirmed")
    both = chart(change(58), change(80, before=11, after=30))
    assert reopen().states(both) == ["confirmed", "new"]
    reopen().put(both, "dismissed")
    assert reopen().states(both) == ["confirmed", "dismissed"]
    reopen().take_back(both)
    assert reopen().states(both) == ["confirmed", "open"]
    reopen().take_back(both)
    assert reopen().states(both) == ["open", "open"]


def test_a_dismissed_doubt_comes_back_when_it_becomes_a_change(reopen):
    doubt = chart(review="A middling chance.")
    reopen().put(doubt, "dismissed")
    assert (reopen().state(doubt), reopen().state(chart(change(60)))) == ("dismissed", "new")


def test_two_windows_keep_each_others_marks(reopen):
    first, second, web, db = reopen(), reopen(), chart(change(60)), chart(change(20), name="db")
    assert first.state(web) == "open"
    first.put(web, "confirmed")
    second.see([web, db])
    assert (reopen().state(web), reopen().state(db)) == ("confirmed", "open")
    second.put(db, "dismissed")
    assert (reopen().state(web), reopen().state(db)) == ("confirmed", "dismissed")


def test_a_write_cut_short_costs_only_itself(reopen):
    web, db = chart(change(60)), chart(change(20), name="db")
    (marks := reopen()).put(web, "confirmed")
    with marks.path.open("a") as file:
        file.write('{"chart": "web", "mark": "dismissed", "at": 5}\n{"chart": "db", "ma')
    reopen().put(db, "dismissed")
    assert (reopen().state(web), reopen().state(db)) == ("confirmed", "dismissed")
    assert "2 damaged lines, first line 3" in reopen().notes[0]
    assert json.loads(marks.path.read_text().split("\n")[0]) == {"format": "mcmc-tui marks", "version": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [("day,value\n", "not a marks file"), ('{"format": "mcmc-tui marks", "version": 3}\n', "not version 2")],
)
def test_other_files_are_left_alone(reopen, tmp_path, text, message):
    (tmp_path / "marks.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        reopen()


def test_a_mark_that_was_not_saved_does_not_show(tmp_path):
    marks, web = Marks(tmp_path / "marks.jsonl", CHARTS), chart(change(60))
    marks.path.mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        marks.put(web, "confirmed")
    assert marks.state(web) == "open"


def test_a_mark_holds_when_its_chart_comes_to_be_read_in_a_smaller_unit(reopen):
    reopen().put(chart(change(60)), "accepted")
    finer = Marks(reopen().path, [daily(1000 * CHARTS[0].values, "web")], "export.csv")
    assert finer.states(chart(change(60, before=10_000, after=14_000))) == ["accepted"]
    assert finer.states(chart(change(60))) == ["new"]
