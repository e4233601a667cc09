import json
from pathlib import Path

import numpy as np
import pytest


def write(name, times, values):
    with open(name, "w") as file:
        file.write(
            "time,value\n" + "".join(f"{t},{v!r}\n" for t, v in zip(times, values.tolist(), strict=True))
        )


DAYS = np.datetime64("2026-06-01") + np.arange(120).astype("m8[D]")
NOISE = np.random.default_rng(0).standard_normal(120)


def test_a_die_is_fair_at_a_sixth(command_line):
    found = json.loads(command_line("coin 10/60 --fair 1/6 --json")[1])
    assert found["fair"] == 1 / 6 and found["p_loaded"] < 0.25


def test_the_nile(command_line):
    status, out, _ = command_line("changepoint nile --json")
    found = json.loads(out)
    (change,) = found["changes"]
    assert (status, found["verdict"], change["at"], change["index"], found["seed"]) == (
        0,
        "change",
        "1899",
        28,
        7,
    )
    assert [change[f"level_{side}"]["mean"] for side in ("before", "after")] == pytest.approx(
        [1098, 850], abs=15
    )


@pytest.mark.parametrize(("scale", "offset", "order"), [(1, 0, -1), (1e-9, 0, 1), (1e6, 0, 1), (1, 1e9, 1)])
def test_a_step_in_any_units_and_order(command_line, scale, offset, order):
    write("step.csv", DAYS[::order], (offset + scale * (10 + NOISE + 6 * (np.arange(120) >= 63)))[::order])
    words = next(
        line for line in command_line("changepoint step.csv --report")[1].splitlines() if "rose from" in line
    ).split()
    assert "2026-08-03" in words[8]
    assert [(float(words[i].replace(",", "")) - offset) / scale for i in (4, 6)] == pytest.approx(
        [10, 16], abs=0.5
    )


def test_a_ramp_has_one_slope_in_dates_and_in_unix_seconds(command_line):
    write("dates.csv", DAYS, 0.1 * np.arange(120) + NOISE)
    write("epoch.csv", DAYS.astype("M8[s]").astype(int), 0.1 * np.arange(120) + NOISE)
    dates, epoch = (json.loads(command_line(f"trend {name}.csv --json")[1]) for name in ("dates", "epoch"))
    assert (dates["per"], dates["converged"]) == ("day", True)
    assert dates["slope"]["mean"] == pytest.approx(np.polyfit(np.arange(120), NOISE, 1)[0] + 0.1, abs=5e-4)
    assert epoch["slope"] == dates["slope"]


def test_a_raw_export_gives_what_its_counts_give(command_line):
    rows = ["old,yes"] * 12 + ["old,no"] * 88 + ["new,yes"] * 21 + ["new,no"] * 79
    with open("visits.csv", "w") as file:
        file.write("\n".join(["page,bought", *rows]))
    raw = json.loads(command_line("ab visits.csv --group page --value bought --control old --json")[1])
    counted = json.loads(command_line("ab 12/100 21/100 --json")[1])
    assert [arm.pop("name") for arm in raw["arms"] + counted["arms"]] == ["old", "new", "A", "B"]
    assert {name: raw[name] for name in counted} | {"notes": []} == counted


@pytest.mark.parametrize("command", ["changepoint", "trend", "ab", "coin"])
def test_made_up_data_is_fixed_by_the_seed(command_line, command):
    first, again, other = (command_line(f"{command} --report --seed {seed}") for seed in (3, 3, 4))
    assert first == again
    assert first[1] != other[1].replace("seed 4", "seed 3")
    assert (first[0], first[2]) == (0, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ab 12/9 5/20", "Arm A"),
        ("ab 5/20", "two arms"),
        ("coin 3/5 --fair 1", "--fair"),
        ("coin 3/5 --fair 1/0", "such as 0.5 or 1/6"),
        ("trend missing.csv", "missing.csv"),
        ("trend few.csv", "at least 5"),
        ("changepoint few.csv", "few.csv"),
        ("tour --script missing.txt", "missing.txt"),
        ("--seed 3 coin", "after the command"),
        ("--step-size nan", "--step-size"),
        ("trnd", "trend"),
        ("trend --value flow", "FILE"),
    ],
)
def test_mistakes_exit_2_with_one_message(command_line, line, cause):
    write("few.csv", DAYS[:3], NOISE[:3])
    status, out, error = command_line(line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_walkers_that_do_not_converge_exit_3_with_the_result_marked(command_line, monkeypatch):
    from tui_mcmc.scenarios import checked

    sample = checked.sample
    monkeypatch.setattr(checked, "sample", lambda *args, **goal: sample(*args, **goal, max_steps=50))
    status, out, _ = command_line("coin 61/100 --json")
    assert (status, json.loads(out)["converged"]) == (3, False)


def test_a_change_points_worth_is_measured(command_line):
    write("sharp.csv", DAYS, NOISE + 100 * (np.arange(120) >= 63))
    assert "stayed on the same row" in command_line("changepoint sharp.csv --report")[1]
    one, other = (json.loads(command_line(f"changepoint nile --json --seed {n}")[1])["ess"] for n in (1, 2))
    assert 20_000 <= one != other
    assert f"worth {one:,.0f} independent" in command_line("changepoint nile --report --seed 1")[1]


def test_the_screen_the_report_and_the_json_compare_within_days(command_line, monkeypatch):
    from tui_mcmc.cli import walk
    from tui_mcmc.scenarios.exact import exact

    rows = ["1,A,19000,1900", "1,B,1000,110", "2,A,10000,200", "2,B,10000,300"]
    Path("ramp.csv").write_text("\n".join(["day,arm,visitors,conversions", *rows]))
    found = json.loads(command_line("ab ramp.csv --json")[1])
    assert found["difference"]["mean"] == pytest.approx(0.01, abs=2e-4) and found["p_b_better"] > 0.999
    assert found["columns"].items() >= {"group": "arm", "value": "conversions", "time": "day"}.items()
    assert "B is better:" in command_line("ab ramp.csv --report")[1]
    shown = []
    monkeypatch.setattr(walk, "_ask", lambda name, scenario, *_: shown.append(scenario))
    command_line("ab ramp.csv")
    assert exact(shown[0]).quantities["difference"].mean() == pytest.approx(0.01, abs=2e-4)
    assert shown[0].picture.lanes[1].seen - shown[0].picture.lanes[0].seen == pytest.approx(0.01)


def test_an_ascii_report_keeps_its_lines(command_line):
    text = command_line("coin 61/100 --report --ascii")[1]
    assert text.isascii() and max(map(len, text.splitlines())) <= 110


@pytest.mark.parametrize(
    "line", ["changepoint nile", "trend --reaches 20", "ab 9/90 12/80 7/70", "coin 6/10"]
)
def test_out_holds_what_is_printed(command_line, line):
    status, out, _ = command_line(f"{line} --json --out answer.json --out answer.csv")
    assert status == 0 and json.loads(Path("answer.json").read_text()) == json.loads(out)
    assert len(Path("answer.csv").read_text().splitlines()) == (4 if line.startswith("ab") else 2)
