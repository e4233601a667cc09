import time
from types import SimpleNamespace

import pytest

from tui_mcmc.core import clock


def test_a_pause_is_not_charged_to_the_work(monkeypatch):
    wall = [time.perf_counter()]
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: wall[0]))
    monkeypatch.setattr(clock._pauses, "seconds", 0.0)  # so that later tests find it as it was
    began = clock.now()
    with clock.stopped():
        wall[0] += 500
    wall[0] += 2
    assert clock.now() - began == pytest.approx(2)
