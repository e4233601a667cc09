"""Default fits of the awkward models in hard_models/, against an answer found another way.

The other way is importance sampling from a wide Student t, or where its weights are too uneven, a long run
with very short steps. Errors are those of the worst dial and seed, in reference sds; the aim is 0.15.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from tui_mcmc import fit
from tui_mcmc.models.language.loading import load

FREEDOM, FEWEST_EFFECTIVE = 4, 1500


def weighed(path, result):
    """Means and sds in the user's units, or None. The fit only places the proposal."""
    posterior, rng = load(path), np.random.default_rng(0)
    dials = [dial for quantity, dial in posterior.dials.items() for _ in quantity.names]
    values = result.values.reshape(-1, len(result.names))
    free = np.column_stack([dial.transform.release(values[:, place]) for place, dial in enumerate(dials)])
    root = free.std(axis=0)[:, None] * np.linalg.cholesky(np.corrcoef(free.T))
    steps = rng.standard_normal((40_000, len(dials))) / np.sqrt(rng.chisquare(FREEDOM, (40_000, 1)) / FREEDOM)
    guesses = free.mean(axis=0) + steps @ root.T
    try:
        scores = np.concatenate([posterior.score(part) for part in np.split(guesses, 200)])
    except np.linalg.LinAlgError:
        return None
    scores += (FREEDOM + len(dials)) / 2 * np.log1p((steps**2).sum(axis=1) / FREEDOM)
    weights = np.nan_to_num(np.exp(scores - np.nanmax(scores)))
    if weights.sum() ** 2 / (weights**2).sum() < FEWEST_EFFECTIVE:
        return None
    weights, values = weights[weights > 0], posterior.constrain(guesses[weights > 0])
    mean = np.average(values, axis=0, weights=weights)
    return np.array([mean, np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))])


def moments(result):
    return np.array([(found.mean, found.sd) for found in result.estimates.values()])[: result.dials].T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    print(f"{'':16}{'dials':>5}{'converged':>10}{'CPU s':>7}{'mean':>7}{'sd':>7}  {'against':12}how")
    for path in sorted((Path(__file__).parent / "hard_models").glob("*.py")):
        if given.names and path.stem not in given.names:
            continue
        began = time.process_time()
        results = [fit(path, seed=seed) for seed in range(given.seeds)]
        seconds, converged = (time.process_time() - began) / given.seeds, sum(r.converged for r in results)
        against, reference = "importance", weighed(path, results[0])
        if reference is None:
            against, reference = "long run", moments(fit(path, sampler="hmc:accept=0.99", ess=10_000))
        mean, sd = np.max([np.abs(moments(r) - reference) / reference[1] for r in results], axis=(0, 2))
        figures = f"{results[0].dials:5}{converged:10}{seconds:7.1f}{mean:7.3f}{sd:7.3f}"
        print(f"{path.stem:16}{figures}  {against:12}{results[0].method}", flush=True)


if __name__ == "__main__":
    main()
