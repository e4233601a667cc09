import numpy as np
import pytest

from tui_mcmc.core.figures import figure, odds, percent, printable


@pytest.mark.parametrize(
    ("ratio", "said"),
    [
        (1, "1.00"),
        (0.5, "0.50"),
        (9.4, "9.40"),
        (771, "770"),
        (1 / 3412, "1/3,400"),
        (2.2e9, "2e9"),
        (3e20, "3e20"),
    ],
)
def test_odds(ratio, said):
    assert odds(np.log(ratio)) == said


def test_figures():
    assert [figure(1e9 + 9.93, 1), figure(9.93e-9, 1e-9), figure(-1e-7, 0.1)] == [
        "1,000,000,009.9",
        "9.9e-9",
        "0.00",
    ]
    assert [percent(p) for p in (0, 0.011, 0.5, 1)] == ["under 0.1%", "1.1%", "50%", "over 99.9%"]
    assert printable("a\x1b[2J\u202eb") == r"a\x1b[2J\u202eb"
