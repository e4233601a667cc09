"""The judge's regression on cosines against the same model written out with full matrices."""

import numpy as np
import pytest
from scipy.fft import dct

from tests.changes.making import after, noise
from tui_mcmc.changes.judge.evidence import weigh
from tui_mcmc.changes.model.cosines import cosines, steps_at
from tui_mcmc.changes.model.priors import HEIGHT, View

N = 60


def test_cosines_are_the_orthonormal_transform():
    assert cosines(noise(N, 3) + 1e6) == pytest.approx(dct(noise(N, 3), norm="ortho")[:, 1:], abs=1e-8)
    assert steps_at(np.array(17), N) == pytest.approx(dct(1.0 * after(17, N), norm="ortho")[1:])


@pytest.mark.parametrize("height", [0.5, 1.0, 1.5])
def test_a_step_in_white_noise_has_the_chance_that_quadrature_gives(height):
    x, step, odds = noise(N)[1] + height * after(25, N), after(25, N) - np.mean(after(25, N)), 0.3
    x -= x.mean()
    sizes, spreads = np.linspace(-6, 6, 1201)[:, None], np.geomspace(0.4, 3, 300)
    misfit = x @ x - 2 * sizes * spreads * (x @ step) + (sizes * spreads) ** 2 * (step @ step)
    prior = HEIGHT / np.pi / (HEIGHT**2 + sizes**2) * 0.01
    with_step = (prior * spreads ** (1.0 - N) * np.exp(-misfit / 2 / spreads**2)).sum()
    without = (spreads ** (1.0 - N) * np.exp(-(x @ x) / 2 / spreads**2)).sum()
    view, one = View(odds, 6, (("white", 1.0),)), np.ones(1)
    chance = weigh(x[None], np.array([[25]]), np.zeros((1, 1)), 0 * one, one, view, True).p_any[0]
    assert np.log(chance / (1 - chance)) == pytest.approx(np.log(odds / N * with_step / without), abs=0.1)
