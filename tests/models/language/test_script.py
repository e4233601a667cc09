"""Loading a script written for emcee takes its model, and redoes none of its run."""

import numpy as np
import pytest

from tests.models.files import written
from tui_mcmc import InputError, fit
from tui_mcmc.models.language.loading import load

MODEL = "start = [0.0]\ndef log_prob(theta):\n    return -np.sum((y - theta[0]) ** 2)\n"
SAMPLER = "import emcee\nsampler = emcee.EnsembleSampler(8, 1, log_prob)\n"


@pytest.fixture(autouse=True)
def chain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (saved := tmp_path / "chain.h5").write_text("a week of work")
    yield
    assert saved.read_text() == "a week of work"
    assert {path.name for path in tmp_path.iterdir()} <= {"chain.h5", "mine.py"}


@pytest.mark.parametrize(
    "run",
    [
        "import emcee\nbackend = emcee.backends.HDFBackend('chain.h5')\nbackend.reset(8, 1)",
        "from emcee.backends import HDFBackend as Store\nStore('chain.h5').reset(8, 1)",
        SAMPLER + "start, *_ = sampler.run_mcmc(start, 9)\nflat = sampler.get_chain()\nprint(flat.mean())",
        SAMPLER + "done = False\nwhile not done:\n    done = sampler.run_mcmc(None, 9)",
        SAMPLER + "for y in sampler.sample(start):\n    print(y)",
        "def main():\n    import emcee\n    emcee.EnsembleSampler(8, 1, log_prob).run_mcmc(start, 9)\nmain()",
        "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nax.plot(y)\nfig.savefig('chain.h5')",
        "np.savetxt('chain.h5', y)",
        "with open('chain.h5', 'w') as out:\n    print(y, file=out)",
        "import os\nif os.path.exists('chain.h5'):\n    os.remove('chain.h5')",
        "from pathlib import Path\nPath('chain.h5').unlink(missing_ok=True)",
        "draws = []\nfor _ in range(10**9):\n    draws.append(log_prob(start))\nnp.save('draws', draws)",
        "from tui_mcmc import fit\nresult = fit(__file__, out='draws.csv')\nprint(result)",
    ],
)
def test_the_run_is_left_out_and_noted(tmp_path, run):
    posterior = load(written(tmp_path, MODEL + run))
    assert posterior.log_prob([0.0]) == pytest.approx(-10.69)
    assert "were not run" in posterior.notes()[0]


def test_what_shapes_the_model_is_run_wherever_it_stands(tmp_path):
    text = """
np.random.seed(4)
rows = []
for n in range(3):
    rows.append(np.random.rand())
    np.savetxt('chain.h5', rows)
def shift():
    global y
    y = y + 1
    log_prob(start)
y = np.array(rows)
shift()
y[0] = 0
"""
    expected = np.random.RandomState(4).rand(3)[1:] + 1
    posterior = load(written(tmp_path, MODEL + SAMPLER + text))
    assert posterior.log_prob([0.0]) == pytest.approx(-np.sum(expected**2))


def test_a_start_that_only_the_sampler_knows_is_refused(tmp_path):
    text = MODEL.replace("start = [0.0]\n", "") + SAMPLER + "start = sampler.get_last_sample().coords[0]"
    with pytest.raises(InputError, match="line 12: the model needs start"):
        load(written(tmp_path, text))


DECAY = """
import emcee, corner
import matplotlib.pyplot as plt
from scipy.optimize import minimize
def lnlike(p, seen):
    return -0.5 * np.sum((seen - p[0]) ** 2) / width**2 - 0.5 * (p[1] - 3) ** 2
def total(p, seen, most=0):
    return (lnlike(p, seen), 2 * p[0], p, "words") if p[0] < most else (-np.inf, None, None, None)
width = 2
plt.plot(y)
best = minimize(lambda p: -lnlike(p, y), [0, 0]).x
ball = best + 1e-4 * np.random.default_rng(0).normal(size=(32, 2))
kinds = [("twice", float), ("both", float, 2), ("words", object)]
sampler = emcee.EnsembleSampler(32, 2, total, args=(y,), kwargs={"most": 50}, blobs_dtype=kinds)
start = 1.7e9
state = sampler.run_mcmc(ball, 100)
sampler.run_mcmc(state, 5000, progress=True)
y = width = np.linspace(0, 1, 9)
labels = ["level", "log(f)"]
corner.corner(sampler.get_chain(flat=True), labels=labels)
from IPython.display import display
"""


def test_a_whole_script_is_fitted_as_its_sampler_would_have_been(tmp_path):
    result = fit(written(tmp_path, DECAY))
    assert result.converged and result.names == ("level", "log(f)", "twice", "both[0]", "both[1]")
    level = result.estimates["level"]
    assert (level.mean, level.sd) == pytest.approx((1.3, 2 / 5**0.5), abs=0.1)
    assert np.array_equal(result.draws["twice"], 2 * result.draws["level"])
    assert "were not run" in result.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "def log_probability(t, y):\n    return -np.sum((y - t[0]) ** 2)\nargs, p0 = (y,), np.zeros((8, 1))",
        "def f(t, y):\n    return -np.sum((y - t) ** 2)\npos = [[0]]\nif __name__ == '__main__':\n"
        "    emcee.EnsembleSampler(8, 1, f, args=[y]).run_mcmc(pos, 9)",
        "f = lambda t: -np.sum((y - t) ** 2, axis=1)\nwith open(__file__) as pool:\n"
        "    s = emcee.EnsembleSampler(8, 1, f, pool=pool, vectorize=True)\n"
        "    for _ in s.sample(np.zeros((8, 1)), iterations=10**9):\n        pass",
        "f = lambda t: -np.sum((y - t['a']) ** 2)\n"
        "emcee.EnsembleSampler(8, 1, log_prob_fn=f, parameter_names=['a']).run_mcmc([[0]], 9)",
        MODEL + "emcee.EnsembleSampler(8, 2, np.sum).run_mcmc([[0, 0]], 9)\nlabels = [0, 1, 1]",
    ],
)
def test_other_ways_to_hand_over_a_score(tmp_path, text):
    posterior = load(written(tmp_path, "import emcee\n" + text))
    assert posterior.score(np.zeros((2, 1))) == pytest.approx([-10.69] * 2)


def test_the_last_of_several_samplers_is_fitted_and_named(tmp_path):
    text = "".join(
        f"emcee.EnsembleSampler(8, 1, lambda t: {n} - t[0] ** 2).run_mcmc([[0]], 9)\n" for n in "12"
    )
    posterior = load(written(tmp_path, text))
    assert posterior.log_prob([0]) == 2 and "line 9: of the script's samplers" in posterior.notes()[1]


def test_a_function_from_python():
    def log_prob(theta, centre):
        return -0.5 * np.sum((theta - centre) ** 2)

    result = fit(log_prob, start=np.zeros((8, 2)), args=([1, 5],), names=["a", "b"])
    assert result.converged and result.estimates["b"].mean == pytest.approx(5, abs=0.15)
    with pytest.raises(InputError, match="needs a first guess"):
        fit(log_prob, args=(0,))
    with pytest.raises(InputError, match=r"args = \(centre,\)"):
        fit(log_prob, start=[0])
