import polars as pl
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.arms import Arm, read_arms
from tui_mcmc.tables.layouts.tallies import ArmColumns


def export(first="new", second="old", yes="1", no="0"):
    rows = [(first, yes)] * 3 + [(second, no)] * 4 + [(first, no), (second, yes)]
    return "user,variant,bought\n" + "".join(f"{n},{group},{did}\n" for n, (group, did) in enumerate(rows))


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("1.0", "0.0"), ("1.00E+00", "0.00E+00"), ("Yes", "no"), ("TRUE", "False"), ("y", "n")],
)
def test_outcomes_are_counted(saved, yes, no):
    arms = read_arms(saved(export(yes=yes, no=no)))
    assert arms.arms == (Arm("old", 1, 5), Arm("new", 3, 4))


@pytest.mark.parametrize(
    ("names", "control", "a", "why"),
    [
        (("blue", "Control"), None, "Control", "for its name"),
        (("B", "A"), None, "A", "sorts first"),
        (("gate_100", "gate_30"), None, "gate_30", "sorts first"),
        (("A", "B"), "b", "B", "as --control asks"),
        (("1", "0"), None, "0", "sorts first"),
        (("coupon", "none"), None, "none", "for its name"),
    ],
)
def test_the_choice_of_control_is_explained(saved, names, control, a, why):
    arms = read_arms(saved(export(*names)), ArmColumns("variant", "bought"), control)
    assert arms.arms[0] == Arm(a, 1, 5)
    assert why in arms.notes[0]


def test_blanks_are_left_out_and_counted(saved):
    arms = read_arms(saved(export() + "9,,1\n10,old,\n11, OLD ,1\n"))
    assert arms.arms[0] == Arm("old", 2, 6)
    assert (arms.left_out["no_arm"], arms.left_out["no_outcome"]) == (1, 1)
    assert "1 visitor with no outcome" in arms.notes[2] and '"old", "OLD" as one arm' in arms.notes[-1]


def test_a_table_of_words_alone(saved):
    arms = read_arms(saved("Test 7\ngroup,converted\nA,y\nB,n\nA,n\nB,n\n"))
    assert arms.arms == (Arm("A", 1, 2), Arm("B", 0, 2))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (export() + "9,old,2\n", ("variant", "bought"), 'line 11.*"2" is not an outcome'),
        (export() + "9,old,maybe\n", ("variant", "bought"), 'line 11.*"maybe" is not an outcome'),
        (export(), ("variant", "bought", "older"), 'Give --control one of "new", "old"'),
        (export("1", "0").replace("variant,bought", "page,won"), (), 'Give --group one of "page", "won"'),
        ("arm,bought\nA,1\nA,0\nA,0\n", ("arm", "bought"), '"arm" has 1 group'),
        ("hue,device,won\nred,pc,1\ntan,mac,0\nblue,pc,0\nred,mac,0\n", (), 'one of "hue", "device"'),
        ("arm,won\nA,1\nA,0\nA,0\nB,1\nB,\nB,\n", (), "no or not known"),
        ("arm,mobile,plan\nA,1,free\nA,1,free\nB,0,paid\n", (), '"plan" could be the outcome'),
        ("arm,eligible,plan\nA,1,free\nA,1,free\nB,1,paid\n", (), "no column clearly holds the outcome"),
        ("arm,bounced\nA,1\nA,1\nB,0\n", (), "may be a loss"),
        ("arm,clicked,bought\n" + "A,1,0\nB,0,1\n" * 9 + "A,1,1?\n", (), 'one of "clicked", "bought"'),
        ("arm,bought\n" + "A,0\nB,1\n" * 9 + "A,1?\n", (), "line 20.*not an outcome"),
        ("A,y\nB,n\nA,n\nB,y\nA,y\n", (), "Add a header"),
        ("user_id,arm,won\n1.2E+18,A,1\n1.2E+18,A,0\n1.3E+18,B,0\n", (), "line 2.*rounded"),
        ("user_id,arm,won\n1,A,1\n2,A,0\n1,B,0\n2,B,1\n", (), "numbers its own visitors"),
        ("arm,won,people\nA,1,5\nA,0,95\nB,1,9\nB,0,91\n", (), "Give --visitors"),
        ("day,arm,users,orders\n1,A,90,5\n2,A,80,4\n3,B,99,9\n4,B,70,9\n", (), "never ran.*9/170 18/169"),
    ],
)
def test_mistakes(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text), ArmColumns(*options[:2]), *options[2:])


def test_a_summary_with_a_row_an_arm(saved):
    rows = 'New,"10,105",590,6%\nControl,"10,230",512,5%\nTotal,"20,335","1,102",5%\n'
    arms = read_arms(saved("Variant,Visitors,Conversions,Conversion rate\n" + rows))
    assert arms.arms == (Arm("Control", 512, 10_230), Arm("New", 590, 10_105))


@pytest.mark.parametrize(
    "text",
    [
        "arm,successes,failures\nA,15,285\nB,27,273\n",
        "arm,users,orders,headline\nA,300,15,Try it\nB,300,27,Get it\n",
        "period,users,orders\nA,300,15\nB,300,27\n",
        "users,orders,arm\n300,15,A\n300,27,B\n",
        "arm,converted,count\nA,0,285\nA,1,15\nB,0,273\nB,1,27\n",
        "arm,converted,users\nA,no,285\nA,yes,15\nB,no,273\nB,yes,27\n",
        "day,arm,visitors,conversions\n1,A,90,5\n1,B,80,9\n2,A,120,4\n2,B,130,9\n3,A,90,6\n3,B,90,9\n",
    ],
)
def test_other_summaries(saved, text):
    arms = read_arms(saved(text))
    assert arms.arms == (Arm("A", 15, 300), Arm("B", 27, 300))


def test_a_visitor_with_many_rows_counts_once(saved):
    rows = [
        f"{n},{'AB'[n % 2]},{int(n < 10 and again == 0)}" for n in range(100) for again in range(n % 7 + 1)
    ]
    arms = read_arms(saved("\n".join(["user_id,arm,bought", *rows, ",A,1", ",A,1"])))
    assert arms.arms == (Arm("A", 7, 52), Arm("B", 5, 50))
    assert '"bought"' in arms.notes[1] and '102 visitors, by "user_id"' in arms.notes[2]


def test_guests_and_accounts_are_not_one_visitor(saved):
    rows = [f"{n % 40},{n if n < 200 else 'guest'},{'AB'[n % 2]},{int(n % 10 < 2)},{n}" for n in range(400)]
    arms = read_arms(saved("\n".join(["customer_id,user_id,arm,retained,days_since_signup", *rows])))
    assert arms.arms == (Arm("A", 40, 200), Arm("B", 40, 200))


def test_ids_may_be_raw_bytes():
    ids = [bytes([255, n // 2]) for n in range(160)]
    arms = read_arms(pl.DataFrame({"user_id": ids, "arm": list("AABB") * 40, "won": [0, 1, 0, 0] * 40}))
    assert arms.arms == (Arm("A", 40, 40), Arm("B", 0, 40))


def test_kinds_of_user_and_their_sessions_are_not_visitors(saved):
    rows = [f"{('new', 'old', 'lapsed')[n % 3]},{'AB'[n % 2]},{40 + n},{int(n < 10)}" for n in range(100)]
    arms = read_arms(saved("\n".join(["user,arm,session_seconds,bought", *rows])))
    assert arms.arms == (Arm("A", 5, 50), Arm("B", 5, 50))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm,good,bad\nA,5,95\nB,9,91\n", "120/2400"),
        ("subject,sent,opened,clicked\nA,900,200,12\nB,900,180,19\n", 'one of "opened", "clicked"'),
        (
            "day,arm,users,orders\n1,A,90,5\n1,B,80,4\n2,A,180,9\n2,B,170,9\n3,A,260,9\n3,B,250,16\n",
            "running",
        ),
        ("week,arm,users,orders\n1,A,90,5\n1,B,80,4\n2,A,99,9\n2,B,99,9\n3,A,99,9\n3,B,99,9\n", "running"),
        (
            "day,arm,users,orders\n1,A,90,5\n1,B,80,4\n2,A,70,2\n2,B,70,9\n3,A,9,0\n,A,160,7\n,B,150,13\n",
            "arm and day",
        ),
        (
            "goal,arm,users,orders\ncart,A,90,9\ncart,B,80,8\npay,A,90,2\npay,B,80,3\nx,A,90,0\n",
            "arm and day",
        ),
        ("arm,mobile,revenue\nA,1,0\nB,0,9.5\nA,0,0\nB,1,0\nA,1,4\n", '"revenue" could be the outcome'),
        ("arm,users,orders\nA,100,5\nB,8,9\n", "not a count"),
        ("arm,users,conversion\nA,100,0.05\nB,80,0.09\n", "not a count"),
        ("arm,users,orders\nA,inf,5\nB,80,9\n", "not a count"),
        ("arm,users,orders\nA,,5\nB,80,9\n", "a blank is not a count"),
        ("users,orders\n100,5\n80,9\n", "no column names the arms"),
    ],
)
def test_an_unclear_summary_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text))


def test_any_number_of_arms_in_their_natural_order_after_the_control(saved):
    rows = [f"{name},{n % 2}" for name in ("v10", "v2", "control", "v1") for n in range(200)]
    read = read_arms(saved("\n".join(["arm,converted", *rows, "contrl,1", "(not set),0", "$multiple,1"])))
    assert read.arms == tuple(Arm(name, 100, 200) for name in ("control", "v1", "v2", "v10"))
    assert sum(read.left_out.values()) == 3 and '"contrl"' in " ".join(read.notes)


@pytest.mark.parametrize(
    ("rows", "a", "b", "note"),
    [
        ("1,A,0 2,A,5.5 3,B,0 4,B,7", [0, 5.5], [0, 7], "the amount in"),
        ("1,A, 2,A,$5.50 3,B, 4,B,$7", [0, 5.5], [0, 7], "0 is taken"),
        ("1,A,0 2,A,2 2,A,3.5 3,B,0 4,B,7 5,A,9 5,B,9", [0, 5.5], [0, 7], "sum of their rows"),
        ("1,A,0 2,A,5.5 2,A,5.5 3,B,0 4,B,7 4,B,7", [0, 5.5], [0, 7], "all their rows repeat"),
        ("1,A,0 2,A,5.5 3,B,0 4,B,7 5,B,", [0, 5.5], [0, 7], "1 visitor with no outcome"),
    ],
)
def test_amounts(saved, rows, a, b, note):
    read = read_arms(saved("\n".join(["user_id,arm,revenue", *rows.split()])))
    assert [each.tolist() for each in read.spending.amounts] == [a, b] and note in " ".join(read.notes)


@pytest.mark.parametrize(
    "text",
    [
        "arm,n,mean,sd\nB,10,3,1\nA,5,2,2\n",
        "variation,users,count,main_sum,main_sum_squares\nB,10,10,30,99\nA,5,5,10,36\n",
    ],
)
def test_a_summary_of_amounts(saved, text):
    read = read_arms(saved(text))
    assert read.arms == (Arm("A", 10, 5), Arm("B", 30, 10)) and read.sd.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm,visitors,revenue\nA,900,510\nB,910,600\n", "hides how much they differ"),
        ("arm,users,orders\nAll users,30,3\nA,10,1\nB,20,2\n", "sum of the other arms"),
    ],
)
def test_totals_are_not_taken_for_more_than_they_are(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text))
