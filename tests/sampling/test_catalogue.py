import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.sampling.catalogue import choose


def test_options_are_read_and_named():
    method = choose("HMC:steps=20,accept=0.9")
    assert (method.name, method.options) == ("hmc:steps=20,accept=0.9", {"steps": 20, "accept": 0.9})
    assert choose("metropolis:step-size=.5").options == {"step_size": 0.5}


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("slice", "Choose from metropolis, adaptive"),
        ("hmc:depth=3", "It has steps, accept and walkers"),
        ("adaptive:steps=3", "It has only walkers"),
        ("hmc:steps=2.5", "whole number above 0"),
        ("hmc:steps", "whole number above 0"),
        ("nuts:accept=nan", "above 0 and below 1"),
    ],
)
def test_mistakes_name_their_mend(text, mend):
    with pytest.raises(InputError, match=mend):
        choose(text)
