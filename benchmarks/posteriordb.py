"""Default fits against posteriordb's reference draws: every mean and sd should be within 0.15 reference sd.

    python -m benchmarks.posteriordb FOLDER

FOLDER holds a JSON file a posterior, with its `data` and the summaries of its `reference` draws.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import numpy as np

from tui_mcmc import Positive, Real, fit, model
from tui_mcmc.logpdf import cauchy, normal

LIMIT = 0.15


@model(alpha=Real(), beta=Real(lambda data: data.K), sigma=Positive())
def autoregression(alpha, beta, sigma, data):
    lagged = np.array([data.y[data.K - lag : -lag] for lag in range(1, data.K + 1)])
    yield normal(alpha, 0, 10)
    yield normal(beta, 0, 10)
    yield cauchy(sigma, 0, 2.5)
    yield normal(data.y[data.K :], alpha + beta @ lagged, sigma)


@model(z=Real(lambda data: data.J), mu=Real(), tau=Positive())
def eight_schools(z, mu, tau, data):
    theta = mu + tau * z
    yield normal(z)
    yield normal(mu, 0, 5)
    yield cauchy(tau, 0, 5)
    yield normal(data.y, theta, data.sigma)
    return {"theta": theta}


@model(beta=Real(2), sigma=Positive())
def kid_iq(beta, sigma, data):
    yield cauchy(sigma, 0, 2.5)
    yield normal(data.kid_score, beta[:, :1] + beta[:, 1:] * data.mom_iq, sigma)


@model(alpha=Real(), beta=Real(), sigma=Positive())
def kilpisjarvi(alpha, beta, sigma, data):
    yield normal(alpha, data.pmualpha, data.psalpha)
    yield normal(beta, data.pmubeta, data.psbeta)
    yield normal(data.y, alpha + beta * data.x, sigma)


MODELS = {
    "arK-arK": autoregression,
    "eight_schools-eight_schools_noncentered": eight_schools,
    "kidiq-kidscore_momiq": kid_iq,
    "kilpisjarvi_mod-kilpisjarvi": kilpisjarvi,
}


def errors(result, reference):
    """The worst error of a mean and of an sd, in reference sds. Stan counts from 1."""
    found = []
    for name, known in reference.items():
        ours = result.estimates[re.sub(r"\[(\d+)]", lambda index: f"[{int(index[1]) - 1}]", name)]
        found.append(np.abs([ours.mean - known["mean"], ours.sd - known["sd"]]) / known["sd"])
    return np.max(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    print(
        f"{'worst of ' + str(given.seeds) + ' seeds':42}{'converged':>10}{'mean':>7}{'sd':>7}{'seconds':>9}"
    )
    passed = []
    for path in sorted(given.folder.glob("*.json")):
        if path.stem not in MODELS:
            print(f"{path.stem:42}  has no model in this script")
            continue
        posterior = json.loads(path.read_text())
        results = [fit(MODELS[path.stem], posterior["data"], seed=seed) for seed in range(given.seeds)]
        mean, sd = np.max([errors(r, posterior["reference"]["parameters"]) for r in results], axis=0)
        converged, seconds = sum(r.converged for r in results), max(r.progress.seconds for r in results)
        print(f"{path.stem:42}{converged:10}{mean:7.3f}{sd:7.3f}{seconds:9.2f}", flush=True)
        passed.append(converged == given.seeds and max(mean, sd) <= LIMIT)
    sys.exit(0 if passed and all(passed) else 1)


if __name__ == "__main__":
    main()
