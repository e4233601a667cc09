"""The stretch move of Goodman and Weare (2010), which needs neither gradients nor tuning."""

from collections.abc import Iterator

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target


def ensemble_size(dials: int) -> int:
    return max(2 * dials + 2, 16)


def stretch_move(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    ensemble: int | None = None,
    show: bool = False,
    stretch: float = 2.0,
) -> Iterator[Step]:
    """Move along the line through a partner from the other half of the ensemble, nearer or further."""
    walkers, dials = start.shape
    if ensemble and _span_the_dials(start.reshape(-1, ensemble, dials)):
        here = start
    else:
        here = _with_companions(target, start, rng)
        ensemble = len(here)
    score = target.score(here)
    seats = np.arange(len(here)).reshape(-1, ensemble)
    halves = seats[:, ::2], seats[:, 1::2]
    order = np.argsort(np.concatenate(halves, axis=None))[:walkers]
    while True:
        here, score, parts = here.copy(), score.copy(), []
        for movers, others in (halves, halves[::-1]):
            rows = movers.ravel()
            picks = rng.integers(others.shape[1], size=movers.shape)
            partner, mover = here[np.take_along_axis(others, picks, axis=1).ravel()], here[rows]
            factor = (1 + (stretch - 1) * rng.random(len(rows))) ** 2 / stretch
            proposal = partner + factor[:, None] * (mover - partner)
            correction = (dials - 1) * np.log(factor)
            step = decide(mover, score[rows], proposal, target.among(rows).score(proposal), rng, correction)
            here[rows], score[rows] = step.position, step.score
            parts.append(step._replace(path=np.stack([partner, mover, proposal], axis=1)) if show else step)
        yield Step._make(
            None if first is None else np.concatenate([first, second])[order]
            for first, second in zip(*parts, strict=True)
        )


def _span_the_dials(ensembles: Array) -> bool:
    """Walkers can only reach what lies in the flat space through their ensemble."""
    _, size, dials = ensembles.shape
    ranks = np.linalg.matrix_rank(ensembles - ensembles[:, :1])
    return size >= ensemble_size(dials) and bool((ranks == dials).all())


def _with_companions(target: Target, start: Array, rng: np.random.Generator) -> Array:
    """Walkers too few or too alike to span the dials are joined by unseen companions."""
    dials = start.shape[1]
    if _span_the_dials(start[None]):
        return start
    hosts = np.resize(start, (ensemble_size(dials), dials))
    offsets = rng.standard_normal(hosts.shape)
    for _ in range(40):
        astray = ~(target.score(hosts + offsets) > target.score(hosts) - 10 * dials)
        if not astray.any():
            break
        offsets[astray] *= -0.5
    return np.concatenate([start, hosts + offsets])
