import numpy as np

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.series import Timeline


def test_ticks_are_round_and_in_the_datas_own_labels():
    days = Timeline("t", np.arange("2026-06-01", "2026-10-01", dtype="M8[D]").astype("M8[us]"))
    assert Axis(0, 121, timeline=days).ticks(4) == [
        (0, "2026-06"),
        (30, "2026-07"),
        (61, "2026-08"),
        (92, "2026-09"),
    ]
    assert Axis(0, 99, timeline=Timeline.counting(100, "year", 1871)).ticks(3) == [(29, "1900"), (79, "1950")]
    assert [label for _, label in Axis(-0.11, 0.23).ticks(4)] == ["−0.1", "0.0", "0.1", "0.2"]
    assert [label for _, label in Axis(-2.1, 1.1, kind="log").ticks(4)] == ["0.01", "0.1", "1", "10"]
