"""The real program in a pseudo-terminal."""

import os
import re
import signal
import subprocess
import sys
import time

import pytest
from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip

from tests.terminal import COMMAND, ENTER_APP, LEAVE_APP, Session
from tui_mcmc.app.tour import parse
from tui_mcmc.app.wire import Wire
from tui_mcmc.core.errors import InputError


def test_start_resize_and_quit_leave_the_answer():
    with Session("changepoint", "nile") as session:
        session.expect("Most likely change: 1[89]")
        session.resize(120, 36)
        session.expect("Where the walker has been")
        session.press("space")
        session.expect("paused")
        while session.watch(0.3):
            pass
        assert session.watch(0.6) == 0
        patched = session.text
        session.press("?")
        session.expect("Why it works")
        session.press("escape")
        session.expect(re.escape(patched))  # the changed cells alone added up to a full redraw
        session.press("q")
        assert session.finish() == 0
        assert session.restored
        assert "at 1899" in session.scrollback


def test_other_screens_open_by_key_and_from_the_palette_and_quitting_waits_for_a_save(tmp_path):
    with Session("--no-story", cwd=tmp_path) as session:
        session.expect(r"\d+ footprints")
        session.press("S")
        session.expect("Needs a look")
        session.press("escape")
        session.expect("Decision")
        session.press("ctrl+p")
        session.expect("for commands")
        session.press("\x1b[200~Fit: a model\x1b[201~")  # pasted, so that there is one search
        session.expect(r"Fit: a model\s+Fit: a model with")
        session.press("enter")
        session.expect("Overview")
        session.press("escape")
        session.expect("Decision")
        session.press("s", "y", "q")
        assert session.finish() == 0
    assert (tmp_path / "footprints.csv").read_text().startswith("step,walker,change")


@pytest.mark.parametrize(("end", "status"), [("ctrl+c", 130), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_signals_restore_the_terminal(end, status):
    with Session() as session:
        session.expect("1 of 12")
        session.press(end) if isinstance(end, str) else session.process.send_signal(end)
        assert session.finish() == status
        assert session.restored


def test_ctrl_c_does_not_wait_behind_a_key_that_was_held_down():
    with Session("trend") as session:
        session.expect("Slope")
        session.press("d" * 1000)  # a minute or so of new data
        session.expect("seed ([89]|[0-9]{2})")
        session.press("ctrl+c")
        assert session.finish() == 130
        assert session.restored


def test_a_crash_restores_the_terminal():
    broken = "from tui_mcmc.walk.walk import Walk; del Walk.take; from tui_mcmc.cli.main import main; main()"
    with Session("--no-story", command=[sys.executable, "-c", broken]) as session:
        assert session.finish() == 1
        assert session.restored
        assert "AttributeError" in session.scrollback


def test_suspend_and_resume():
    shell = ["sh", "-mc", '"$@"; echo Suspended; read line; fg', "sh", *COMMAND]
    with Session("--no-story", command=shell) as session:
        session.expect("steps")
        session.press("ctrl+z")
        session.expect("Suspended")
        assert session.restored
        session.screen.reset()
        session.press("enter")
        session.expect(r"(?s)Change point.*Answer so far.*quit")
        session.press("q")
        assert session.finish() == 0


def test_it_outlives_stray_bytes_and_a_suspend_that_no_shell_could_resume():
    with Session("--no-story") as session:  # the leader of its session, as under `ssh -t host mcmc-tui`
        session.expect("steps")
        os.write(session.master, b"\xff\xe9\x80\x1b[99999999u")
        for times, suspend in enumerate([b"\x1a", signal.SIGTSTP], 2):
            session.watch(0.2)
            os.write(session.master, suspend) if times == 2 else session.process.send_signal(suspend)
            while session.raw.count(ENTER_APP) < times:
                assert session.read(30)
            session.screen.reset()
            session.expect("Answer so far")
        session.press("q")
        assert session.finish() == 0
        assert session.restored


@pytest.mark.parametrize("term", ["alacritty", "xterm-ghostty", "xterm-direct", "one-made-next-year"])
def test_new_terminals_have_many_colours(term):
    ask = "from tui_mcmc.app.terminal import colour_system as c; assert c('standard') in ('256', 'truecolor')"
    subprocess.run([sys.executable, "-c", ask], env=os.environ | {"TERM": term}, check=True)


def test_an_empty_no_color_means_unset():
    with Session("coin", env={"NO_COLOR": "", "TERM": "alacritty"}) as session:
        session.expect("steps")
        assert b"38;5;" in session.raw
        session.press("q")
        assert session.finish() == 0
        assert b"\x1b[36m" in session.raw.rpartition(LEAVE_APP)[2]


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("name", ["👨\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "日e\u0301", "🇳🇿"])
def test_joined_characters_take_the_cells_that_the_layout_gave_them(name, ascii):
    wire, width = Wire("256", 1, ascii), cell_len(name)
    for last in "ab":
        row = Strip([Segment(f"{name} {last}")])
        wire._wanted[0], wire._stale = wire._cells(row), {0}
        sent = wire.render_segments(None)
    assert sent.startswith(f"\x1b[1;{width + 2}H")


def test_it_ends_when_the_line_drops_with_output_backed_up():
    with Session(
        "--no-story", size=(200, 60), ignore=[signal.SIGHUP], env={"COLORTERM": "truecolor"}
    ) as session:
        session.expect("steps")
        session.press(*"v2345")
        time.sleep(1)
        session.hang_up()
        assert session.process.wait(30) == 129


@pytest.mark.parametrize(("args", "env"), [(["--ascii"], {}), ([], {"LANG": "C"})])
def test_ascii(args, env):
    with Session("trend", *args, env=env) as session:
        session.expect("Slope")
        session.press("v", "t")
        session.expect("Autocorrelation")
        session.press("ctrl+p")
        session.expect("Search for commands")
        session.press("escape")
        session.expect("(?s)^(?!.*Search for)")
        session.watch(0.3)
        session.press("q")
        session.finish()
        assert "a year" in session.scrollback
        assert session.raw.isascii()


@pytest.mark.parametrize(
    ("env", "unwanted"), [({"NO_COLOR": "1"}, rb"[;\[][39][0-8][;m]"), ({"TERM": "xterm"}, rb"[34]8;[25];")]
)
def test_fewer_colours(env, unwanted):
    with Session("--beat", "8", env=env) as session:
        session.expect("alike")
        assert not any(re.search(unwanted, codes) for codes in re.findall(rb"\x1b\[[\d;]*m", session.raw))
        session.press("5")
        session.expect("(?s)Banana.*(··|░░)")


def test_keys_work_with_piped_data_and_its_name_stays_text():
    read, write = os.pipe()
    rows = "".join(f"{i},{i % 3 + 9 * (i >= 20)}\n" for i in range(40))
    os.write(write, f"time,[red]日本\x1b[2J\n{rows}".encode())
    os.close(write)
    with Session("changepoint", stdin=read, size=(140, 42)) as session:
        os.close(read)
        session.expect(r"\[red\]日本\\x1b\[2J")
        session.expect("Most likely change: 20")
        assert session.screen.buffer[2][139].data == "╮"
        session.press("q")
        assert session.finish() == 0
        assert r"[red]日本\x1b[2J" in session.scrollback


def test_without_a_terminal_it_prints_the_report():
    done = subprocess.run(COMMAND, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    assert "seed 7" in done.stdout
    assert "ssh -t" in done.stderr
    with Session("coin", env={"TERM": "dumb"}) as session:
        assert session.finish() == 0
        assert ENTER_APP not in session.raw
        assert "loaded" in session.scrollback


def test_it_quits_cleanly_after_being_stopped_and_continued():
    with Session("--no-story") as session:
        session.expect("healthy")
        for times in range(2, 6):  # each once left a reader of keys behind, which kept the process alive
            session.process.send_signal(signal.SIGSTOP)
            session.process.send_signal(signal.SIGCONT)
            while session.raw.count(ENTER_APP) < times:
                assert session.read(30)
        session.press("q")
        assert session.finish() == 0
        assert session.restored


def test_a_tour_plays_the_same_walk_when_the_machine_stalls(tmp_path):
    script, ends = tmp_path / "tour.txt", []
    script.write_text(
        "say [bold]Hello\npress 3 up\nwait 0.7\npress right\nwait 0.3\npress space\nsay Done\nwait 0.5"
    )
    for stall in (0, 0.6):
        with Session("tour", "--script", str(script)) as session:
            session.expect(r" ↑  \[bold\]Hello")
            session.process.send_signal(signal.SIGSTOP)
            time.sleep(stall)
            session.process.send_signal(signal.SIGCONT)
            assert session.finish() == 0
            assert "Done" in session.text
            assert session.restored
            ends.append(session.text)
    assert ends[0] == ends[1]


@pytest.mark.parametrize("line", ["wait soon", "press entre", "jump", "wait 1e99", "press"])
def test_a_bad_script_names_its_line(line):
    with pytest.raises(InputError, match=r"mine\.txt, line 3"):
        parse(f"# a comment\nsay Hello\n{line}", "mine.txt")
