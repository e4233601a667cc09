import numpy as np
import pytest

from tests.draws.making import frame
from tui_mcmc import read_draws
from tui_mcmc.views.fit.cells import DialView
from tui_mcmc.views.fit.mixing import ranks_card


@pytest.mark.parametrize("chains", [2, 4, 32])
def test_the_rank_plot_names_a_chain_only_if_it_strays(chains):
    def note(x):
        return ranks_card(DialView(read_draws(frame(x=x)), 0), 40, 10).note

    runs = np.repeat(np.random.default_rng(chains).normal(size=(8, chains, 200)), 2, axis=2)
    assert [note(x) for x in runs].count("within the band") >= 7
    runs[0, 1] += 1
    assert note(runs[0]) in ("chain 1 strays", *["chain 0 strays"] * (chains == 2))
