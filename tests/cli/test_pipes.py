import io
import json
import os
import socket
import sys
from threading import Thread

import pytest

from tui_mcmc.cli import pipe

COMMANDS = ["", "changepoint", "trend", "ab", "coin", "scan"]


@pytest.fixture
def writer(monkeypatch):
    """The far end of a pipe that is standard input."""
    read, write = os.pipe()
    with open(read) as near, open(write, "w") as far:
        monkeypatch.setattr(sys, "stdin", near)
        yield far


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_a_slow_pipe_is_announced_and_read_to_its_end(command_line, monkeypatch, kind):
    read, write = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    os.write(write, b"arm,visitors,conversions\nA,1000,100\n")

    class Listener(io.StringIO):
        def flush(self):
            if "Waiting for standard input" in self.getvalue():
                os.write(write, b"B,1000,300\n")
                os.close(write)
                self.truncate(0)

    monkeypatch.setattr(pipe, "PATIENCE", 0.01)
    monkeypatch.setattr(sys, "stderr", Listener())
    with open(read) as near:
        monkeypatch.setattr(sys, "stdin", near)
        found = []
        reader = Thread(target=lambda: found.append(json.loads(command_line("ab --json")[1])), daemon=True)
        reader.start()
        reader.join(60)
        if reader.is_alive():
            os.close(write)
    assert (found[0]["made_up"], found[0]["rate_b"]["mean"]) == (False, pytest.approx(0.3, abs=0.002))


@pytest.mark.parametrize("command", COMMANDS)
def test_an_empty_pipe_is_refused(command_line, writer, command):
    writer.close()
    status, out, error = command_line(f"{command} --json")
    assert (status, out) == (2, "")
    assert "empty" in error and "--made-up" in error


@pytest.mark.parametrize(
    "line", [*(f"{command} --made-up" for command in COMMANDS), "coin --made-up --fair 1/6", "tour"]
)
def test_made_up_data_says_so_and_waits_for_no_pipe(command_line, writer, monkeypatch, line):
    from tui_mcmc.api import scan

    generate = scan.generate
    monkeypatch.setattr(scan, "generate", lambda seed: generate(12, seed=seed))
    found = json.loads(command_line(f"{line} --json")[1])
    assert found["made_up"] is True and "made up" in found["notes"][0]


def test_the_null_device_is_no_data(command_line, monkeypatch):
    with open(os.devnull) as null:
        monkeypatch.setattr(sys, "stdin", null)
        assert "made up" in command_line("changepoint --report")[1]
        assert "made up" not in command_line("coin 3/5 --report")[1]
        assert command_line("trend nile --made-up")[0] == 2
