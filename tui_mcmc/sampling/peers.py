"""Other libraries' samplers, with their own defaults, walking on our target so that they are billed alike.

Each of their calls goes through Python, so their evals are their own but their seconds are not their best.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.foreign import Finished
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient

OneGuess = Callable[[Array], tuple[float, Array]]


def emcee(target: Target, start: Array, rng: np.random.Generator, ensemble: int) -> Iterator[Array]:
    from emcee import EnsembleSampler, State

    def walk(rows: Any) -> Iterator[Any]:
        own, dice = target.among(rows), np.random.RandomState(_seed(rng)).get_state()
        sampler = EnsembleSampler(
            len(rows), start.shape[1], lambda guesses: np.fmax(own.score(guesses), -np.inf), vectorize=True
        )
        return sampler.sample(State(start[rows], random_state=dice), iterations=None, store=False)

    for states in zip(*map(walk, np.arange(len(start)).reshape(-1, ensemble)), strict=True):
        yield np.concatenate([state.coords for state in states])


def nutpie(target: Target, start: Array, rng: np.random.Generator, warmup: int, draws: int) -> Finished:
    from nutpie import sample
    from nutpie.compiled_pyfunc import from_pyfunc

    def chain(ask: OneGuess, first: Array) -> tuple[Array, int]:
        model = from_pyfunc(
            len(first),
            lambda: ask,
            lambda *_: lambda guess: {"x": guess.copy()},
            [np.dtype(float)],
            [first.shape],
            ["x"],
            make_initial_point_fn=lambda _: first,
        )
        trace = sample(model, draws=draws, tune=max(warmup, 1), chains=1, seed=_seed(rng), progress_bar=False)
        return trace.posterior["x"].values[0], int(trace.sample_stats["diverging"].sum())

    return _chain_by_chain(chain, target, start)


def walnutpie(target: Target, start: Array, rng: np.random.Generator, warmup: int, draws: int) -> Finished:
    """Left to itself it would stop when its chains agree. It does not report divergences."""
    from walnutpie import walnuts_pyfunc

    lengths = {
        f"{end}_{part}_iter": steps
        for end in ("min", "max")
        for part, steps in (("warmup", warmup), ("sampling", draws))
    }

    def chain(ask: OneGuess, first: Array) -> tuple[Array, int]:
        return np.asarray(walnuts_pyfunc(ask, inits=first, num_chains=1, seed=_seed(rng), **lengths)[0]), 0

    return _chain_by_chain(chain, target, start)


def blackjax(target: Target, start: Array, rng: np.random.Generator, warmup: int, draws: int) -> Finished:
    """NUTS, after its window adaptation."""

    def chain(ask: OneGuess, first: Array) -> tuple[Array, int]:
        run, asked = _compiled_blackjax(max(warmup, 1), draws)
        asked[:] = [ask]
        positions, diverged = run(_seed(rng), first)
        return np.asarray(positions), int(diverged.sum())

    return _chain_by_chain(chain, target, start)


@cache
def _compiled_blackjax(warmup: int, draws: int) -> tuple[Any, list[OneGuess]]:
    """A whole chain, and the slot for the target that it calls. Compiling takes seconds, so it is kept."""
    import jax
    from blackjax import nuts, window_adaptation

    jax.config.update("jax_enable_x64", True)
    asked: list[OneGuess] = []

    def ask(guess: Any) -> Any:
        shapes = jax.ShapeDtypeStruct((), guess.dtype), jax.ShapeDtypeStruct(guess.shape, guess.dtype)
        return jax.pure_callback(lambda guess: asked[0](np.asarray(guess)), shapes, guess)

    score = jax.custom_vjp(lambda guess: ask(guess)[0])
    score.defvjp(ask, lambda gradient, weight: (weight * gradient,))

    def run(seed: Any, first: Any) -> Any:
        tuning, walking = jax.random.split(jax.random.key(seed))
        (state, tuned), _ = window_adaptation(nuts, score).run(tuning, first, warmup)

        def step(state: Any, key: Any) -> Any:
            state, about = nuts(score, **tuned).step(key, state)
            return state, (state.position, about.is_divergent)

        return jax.lax.scan(step, state, jax.random.split(walking, draws))[1]

    return jax.jit(run), asked


def _chain_by_chain(
    chain: Callable[[OneGuess, Array], tuple[Array, int]], target: Target, start: Array
) -> Finished:
    def for_walker(walker: int) -> OneGuess:
        both = with_gradient(target.among(np.array([walker]))).score_and_gradient
        assert both is not None

        @np.errstate(all="ignore")
        def ask(guess: Array) -> tuple[float, Array]:
            score, gradient = both(guess[None])
            return np.fmax(score[0], -np.inf), gradient[0].astype(float)

        return ask

    draws, divergences = zip(*(chain(for_walker(at), first) for at, first in enumerate(start)), strict=True)
    return Finished(np.stack(draws, axis=1), sum(divergences))


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
