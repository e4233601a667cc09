import numpy as np
import pytest

from tests.draws.making import arviz, frame
from tui_mcmc import read_draws
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.findings import bfmi, gatherings


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(4, 500))


def verdict(**columns):
    reading = read_draws(frame(**columns))
    assert reading.converged == reading.verdict[0].startswith("Converged")
    return " ".join(reading.verdict)


def test_good_chains_converge_beside_a_constant(x):
    assert verdict(x=x, one=1 + 0 * x).startswith("Converged: the 4 chains agree")
    assert verdict(one=1 + 0 * x).startswith("Not converged")
    assert "have not moved" in verdict(dial=0 * x, simulated=x, lp__=0 * x - 3)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x: np.add(x[2], 3, out=x[2]), "Chain 2 keeps apart: x is near 3."),
        (lambda x: np.multiply(x[1], 0.1, out=x[1]), "Chain 1 keeps apart: x is below"),
        (lambda x: x[3, 100:300].fill(2), "Chain 3 is stuck from draw 101 to 300, with x at 2.00"),
        (lambda x: np.add(x[:2], 6, out=x[:2]), "The chains keep to different places"),
        (lambda x: np.add(x, np.linspace(0, 4, 500), out=x), "x is still drifting"),
        (lambda x: np.copyto(x[3], x[0]), "Chain 3 is a copy of chain 0"),
    ],
)
def test_it_says_which_chain_is_wrong_and_how(x, spoil, words):
    spoil(x)
    found = verdict(x=x)
    assert found.startswith("Not converged") and words in found


@pytest.mark.parametrize(("apart", "words"), [(0.2, "Converged"), (0.36, "(R-hat 1.017, ESS 2,000)")])
def test_a_slight_disagreement_counts_however_many_draws_there_are(apart, words):
    x = np.random.default_rng(0).normal(size=(40, 500))
    x[::2] += apart
    assert words in verdict(x=x)


def test_a_chain_that_died_young_is_not_forgotten(x):
    reading = read_draws(frame(x=x).head(1510))
    assert reading.sample.walkers == 3 and not reading.converged
    assert "With only 10 draws, chain 3 is left out." in reading.verdict


def test_divergences_are_placed_at_a_funnel_s_neck(x):
    rng = np.random.default_rng(1)
    tau, others = np.exp(1.5 * x), {f"other{n}": rng.normal(size=x.shape) for n in range(30)}
    found = verdict(**others, tau=tau, effect=tau * rng.normal(size=x.shape), lp__=x, divergent__=x < -2)
    assert "gather where tau is below" in found and "where effect is between" in found


def test_divergences_are_placed_though_each_was_refused_and_a_caught_walker_counts_once(x):
    stays = x.repeat(2, axis=1)
    diverging = (stays < -2) & (np.arange(1000) % 2 == 1)
    stays[0, 500:], diverging[0, 500:] = 3, True
    [found] = gatherings(Draws.of({"x": stays}, stats={"diverging": diverging.T}))
    assert found.high < -1.9


def test_scattered_divergences_are_seldom_placed_anywhere():
    rng, placed = np.random.default_rng(0), 0
    for share in np.geomspace(0.005, 0.2, 60):
        stats = {"diverging": rng.random((250, 4)) < share}
        placed += bool(gatherings(Draws.of({"x": rng.normal(size=(4, 250, 50))}, stats=stats)))
    assert placed <= 2


def test_slow_energy_matches_arviz_and_is_noted(x):
    energy = np.vstack([x[:3], np.cumsum(x[3:], axis=1)])
    assert bfmi(energy.T) == pytest.approx(arviz().bfmi(energy))
    assert "slowly in chain 3" in read_draws(frame(x=x, lp__=x, energy__=energy)).notes[0]
