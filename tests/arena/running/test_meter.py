import numpy as np

from tui_mcmc.arena.running.meter import Meter
from tui_mcmc.sampling.samplers import nuts
from tui_mcmc.sampling.targets import grounds


def test_a_walker_named_twice_is_billed_twice():
    meter = Meter(grounds.normal(2).target, 3)
    meter.target.among(np.array([0, 0, 2])).score(np.zeros((3, 2)))
    assert meter.counts[0].tolist() == [2, 0, 1]


def test_each_nuts_chain_is_billed_for_its_own_leapfrog_steps():
    meter, rng = Meter(grounds.funnel(3).target, 12), np.random.default_rng(0)
    step = next(nuts(meter.target, rng.uniform(-2, 2, (12, 3)), rng, warmup=0, show=True))
    points = np.isfinite(step.path[..., 0]).sum(axis=1)
    assert len(set(points)) > 2 and meter.counts.tolist() == [[0] * 12, points.tolist()]
