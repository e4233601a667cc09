"""Loading a script written for emcee takes its model, and redoes none of its run."""

import numpy as np
import pytest

from tests.models.files import written
from tui_mcmc import InputError
from tui_mcmc.models.language.loading import load

MODEL = "start = [0.0]\ndef log_prob(theta):\n    return -np.sum((y - theta[0]) ** 2)\n"
SAMPLER = "import emcee\nsampler = emcee.EnsembleSampler(8, 1, log_prob)\n"


@pytest.fixture(autouse=True)
def chain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (saved := tmp_path / "chain.h5").write_text("a week of work")
    yield
    assert saved.read_text() == "a week of work"
    assert {path.name for path in tmp_path.iterdir()} == {"chain.h5", "mine.py"}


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
