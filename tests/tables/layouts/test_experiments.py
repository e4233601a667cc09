"""One experiment, written many ways, gives one answer or a refusal, and accounts for every visitor."""

from collections import Counter
from datetime import datetime, timedelta
from random import Random

import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.arms import read_arms
from tui_mcmc.tables.layouts.tallies import ArmColumns
from tui_mcmc.tables.layouts.tosses import read_tosses

ARMS = [("A", "B"), ("1.1", "1.10"), ("no", "yes"), ("0", "1"), ("control", "None2"), ("007", "07a")]
ARMS += [("9007199254740992", "9007199254740993"), ("old page", "new page"), ("false", "true")]
WORDS = [("1", "0"), ("Yes", "no"), ("TRUE", "FALSE"), ("yes", ""), ("1.0", "0.0"), ("1", ""), ("ja", "nein")]
WORDS += [("converted", "not_converted"), ("t", "f"), ("bought", "left")]
TIMES = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%a", "%s"]
IDS = [str, lambda n: str(10**18 + n), lambda n: "1." + "1" * (n // 40 + 1) + "0" * (n % 40), "u-{:x}".format]
SHARES = [0.1, 0.2, 0.5, 0.8]  # B's, by day


def experiment(random):
    """(id, arm, day, converted) for each visitor."""
    days = [(day, int(n < 60 * share)) for day, share in enumerate(SHARES) for n in range(60)]
    return [(who, arm, day, random.random() < 0.5 - day / 10) for who, (day, arm) in enumerate(days)]


def written(random, header, rows):
    """With its rows and columns in any order, and perhaps with columns that have no part."""
    spare = {"id": str, "device": lambda n: ("pc", "mac")[n % 2], "site": lambda n: "shop"}
    for name in random.sample(sorted(spare), random.randrange(3)):
        header, rows = [*header, name], [[*row, spare[name](n)] for n, row in enumerate(rows)]
    order, separator = random.sample(range(len(header)), len(header)), random.choice(",;\t")
    lines = [header, *random.sample(rows, len(rows))]
    return "\n".join(separator.join(str(line[place]) for place in order) for line in lines)


def export(random, visitors, shape):
    """The text, the columns that an answer must name, and the visitors that it must leave out."""
    names, (yes, no), form = random.choice(ARMS), random.choice(WORDS), random.choice(TIMES)
    form = "%d %b %Y" if (form, shape) == ("%a", "long") else form
    group, value = (
        random.choice(["variant", "Test group", "page"]),
        random.choice(["converted", "converted", "Purchased", "won"]),
    )
    time, left_out = "day" if form == "%a" else random.choice(["date", "timestamp"]), {}

    def when(day, minute=0):
        return (datetime(2026, 3, 10 + day, 11) + timedelta(minutes=minute)).strftime(form)

    def spelt(arm):
        return random.choice([names[arm]] * 4 + [names[arm].swapcase() + " "])

    if shape == "summary":
        seen = Counter((arm, day) for _, arm, day, _ in visitors)
        won = Counter((arm, day) for _, arm, day, did in visitors if did)
        rows = [[spelt(arm), when(day), n, won[arm, day]] for (arm, day), n in seen.items()]
        value, header = "orders", [group, time, "visitors", "orders"]
    elif shape == "tally":
        alike = Counter(visitor[1:] for visitor in visitors)
        rows = [[spelt(arm), when(day), yes if did else no, n] for (arm, day, did), n in alike.items()]
        header = [group, time, value, "count"]
    else:
        label, header = random.choice(IDS), ["user_id", group, time, value]
        rows = [
            [label(who), spelt(arm), when(day, who % 50), yes if did else no]
            for who, arm, day, did in visitors
        ]
        rows += [[label(who), spelt(arm), when(3), no] for who, arm, _, _ in random.sample(visitors, 30)]
        rows += [[label(300 + who), spelt(arm), when(1), yes] for who in range(7) for arm in (0, 1)]
        rows += [[label(400 + who), "", when(2), yes] for who in range(3)]
        rows += [[label(500 + who), spelt(0), when(4), yes] for who in range(5)]
        rows += [[label(600 + who), spelt(1), when(0), ""] for who in range(2 * bool(no))]
        left_out = {"both_arms": 7, "no_arm": 3, "unmatched": 5} | ({"no_outcome": 2} if no else {})
    return written(random, header, rows), names, yes, ArmColumns(group, value, time=time), left_out


@pytest.mark.parametrize("shape", ["long", "summary", "tally"])
def test_an_experiment_written_many_ways(saved, shape):
    refused = 0
    for seed in range(12):
        random = Random(seed)
        visitors = experiment(random)
        text, names, yes, columns, left_out = export(random, visitors, shape)
        try:
            read = read_arms(saved(text), control=names[0])
        except InputError:  # then the options must be enough
            refused += 1
            read = read_arms(saved(text), columns, names[0], yes if shape != "summary" else None)
        daily = [[sum(v[3] for v in visitors if v[1:3] == (arm, day)) for day in range(4)] for arm in (0, 1)]
        assert sorted(zip(*read.daily[0], strict=True)) == sorted(zip(*daily, strict=True)), seed
        assert [(arm.name.lower(), arm.visitors) for arm in read.arms] == [
            (names[0].lower(), 144),
            (names[1].lower(), 96),
        ]
        assert {reason: n for reason, n in read.left_out.items() if n} == left_out
        notes = " ".join(read.notes)
        assert all(f"Left out {n} visitors" in notes for n in left_out.values())
        assert all(f'"{name}"' in notes for name in (columns.group, columns.value, columns.time))
    assert refused <= 5


def test_a_first_day_is_not_taken_from_the_order_of_the_rows(saved):
    rows = [f"{who},{'AB'[arm]},{'MTWF'[day]}day,{did}" for who, arm, day, did in experiment(Random(0))]
    assert read_arms(saved("\n".join(["user_id,arm,day,won", *rows]))).daily.shape == (2, 2, 4)
    with pytest.raises(InputError, match="first day"):
        read_arms(saved("\n".join(["user_id,arm,day,won", "0,B,Fday,False", *rows])))


def test_a_date_of_purchase_is_not_the_day_of_the_visit(saved):
    rows = [
        f"{'AB'[n % 2]},{int(did)},{'2026-03-02' * did}"
        for n in range(400)
        for did in [n % 10 in (0, 1, 3, 5)]
    ]
    read = read_arms(saved("\n".join(["arm,converted,date", *rows])))
    assert read.daily is None and [arm.total for arm in read.arms] == [40, 120]


SIDES = [("H", "T"), ("heads", "tails"), ("1", "0"), ("yes", "no"), ("T", "F"), ("Heads", "tails ")]


def test_tosses_written_many_ways(saved):
    for seed in range(25):
        random = Random(seed)
        heads, (yes, no) = [random.random() < 0.6 for _ in range(50)], random.choice(SIDES)
        cells = [yes if head else no for head in heads] + ["NA"] * (blanks := random.randrange(3))
        if headed := random.random() < 0.7:
            text = written(random, ["side"], [[cell] for cell in cells])
        try:
            read = read_tosses(saved(text if headed else "\n".join(cells)))
        except InputError as error:
            assert not headed and "header" in str(error), seed
            continue
        assert (read.heads.sum(), len(read.heads)) == (sum(heads), 50), seed
        notes = " ".join(read.notes)
        assert f'"{read.column}"' in notes and (f"Left out {blanks} blank" in notes) == bool(blanks)


@pytest.mark.parametrize(
    "text", ["side,times\nheads,61\ntails,39\n", "toss\nT\nT\nT\n", "toss\nH\nedge\nT\n"]
)
def test_unclear_tosses_are_refused(saved, text):
    with pytest.raises(InputError):
        read_tosses(saved(text))


def test_no_over_a_column_of_numbers_is_a_name(saved):
    assert read_tosses(saved("no,side\n1,H\n2,T\n3,H\n4,H\n")).heads.sum() == 3
