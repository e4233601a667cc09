"""Which sampler suits a model, and how many walkers."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.language.running import terms_at
from tui_mcmc.models.stan.posterior import StanPosterior
from tui_mcmc.sampling.catalogue import SAMPLERS, Method
from tui_mcmc.sampling.step import Step

FEWEST_WALKERS = 8
_MOST_VALUES = 2**19  # walkers × dials; the shortest run of so many keeps a gigabyte

# With a recorded gradient. These were set on benchmarks/fit_models, by the time to an answer.
_WORK_A_TEAM = 1_200_000  # passes over a value; up to here, more walkers cost less than NumPy's overhead
_WORK_A_DIAL = 150  # the sampler's and the diagnostics' own, in the same units
_USUAL_TEAM, _CHEAP_TEAM = 32, 128  # a model that can afford the latter is done before a fork would pay
_ESS_A_WALKER = 75  # what each must be worth for R-hat to pass; a goal beyond that is better met by more
# A team learns its metric from its walkers' footprints, so many dials need many. Past 1,000 memory decides.
_SMALLEST_TEAM = {12: 4, 50: 8, 1000: 16}  # by the most dials

# Without one, only the size of the model's terms shows.
_VALUES_A_CALL = 32_000
_FOR_HIDDEN_WORK = 16  # walkers, for a model whose terms do not show the work of its loops

# Stan works for each walker in turn, so a large team only shares out the cost of our own step.
_STAN_TEAM = {200: 64, 2000: 16}  # by the program's greatest size; set on half of benchmarks/stan_programs

_MOST_WALLED, _RECENT, _SCRAMBLE = 0.25, 12, 30  # a share of the proposals; steps; steps


class Walled(Exception):
    """So many trajectories end beyond the edge of the support that gradients do more harm than good."""


def usual_method(prepared: Prepared) -> Method:
    return SAMPLERS["adaptive" if prepared.target.gradient is None else "hmc"]


class WallWatch:
    """Raises `Walled` when, with the first scramble over, too many recent proposals have had no score."""

    def __init__(self) -> None:
        self._share = 0.0

    def __call__(self, number: int, step: Step) -> None:
        self._share += (step.walled.mean() - self._share) / _RECENT
        if self._share > _MOST_WALLED and number > _SCRAMBLE:
            raise Walled


class Crew(NamedTuple):
    walkers: int
    teams: int = 1


def crew_for(
    method: Method, prepared: Prepared, guess: Array, ess: float, walkers: int | None = None
) -> Crew:
    """Many walkers while they come nearly free. R-hat needs each to walk far, so a costly model gets few.

    They are split into two teams if the model is worth a second core, whether or not there is one.
    """
    dials = len(guess)
    if method.chain(dials) > 1:
        usual = Crew(method.walkers(dials))
    elif isinstance(prepared.posterior, StanPosterior):
        usual = _by_size(method, prepared.posterior.program.size, dials, ess)
    elif method.gradients and prepared.gradient.work:
        usual = _by_work(method, prepared.gradient.work + _WORK_A_DIAL * dials, dials, ess)
    else:
        usual = _by_terms(method, prepared, guess)
    if walkers is None:
        return usual
    _check_asked(walkers, method, dials)
    return Crew(walkers, max(1, walkers * usual.teams // usual.walkers) if "team" in method.needs else 1)


def _smallest_team(dials: int) -> int:
    return next((size for most, size in _SMALLEST_TEAM.items() if dials <= most), FEWEST_WALKERS)


def _two_teams(team: int, ess: float) -> Crew:
    """They are twice the size for a goal far beyond what R-hat asks of them."""
    return Crew(2 * team * (2 if ess > 4 * _ESS_A_WALKER * team else 1), 2)


def _by_size(method: Method, size: float, dials: int, ess: float) -> Crew:
    team = next((team for most, team in _STAN_TEAM.items() if size <= most), FEWEST_WALKERS)
    team = max(team, _smallest_team(dials))
    if "team" not in method.needs:
        return Crew(min(method.walkers(dials), 2 * team))
    return _two_teams(team, ess)


def _by_work(method: Method, work: float, dials: int, ess: float) -> Crew:
    fewest = _smallest_team(dials)
    team = _power_of_two(np.clip(_WORK_A_TEAM / work, fewest, _CHEAP_TEAM))
    if "team" not in method.needs:
        return Crew(min(method.walkers(dials), 2 * team))
    if team == _CHEAP_TEAM:
        return Crew(team) if ess <= _ESS_A_WALKER * team / 2 else Crew(2 * team, 2)
    team = min(team, _USUAL_TEAM)
    return _two_teams(team, ess)


def _by_terms(method: Method, prepared: Prepared, guess: Array) -> Crew:
    dials, posterior = len(guess), prepared.posterior
    most = method.walkers(dials)
    values = sum(term.value.size for term in terms_at(posterior, guess[None]))
    if method.gradients:
        values *= 2 * dials
    values += 3 * dials + sum(map(np.size, posterior.derive(guess[None], np.random.default_rng(0)).values()))
    walkers = min(most, _power_of_two(max(_VALUES_A_CALL / values, FEWEST_WALKERS)))
    if prepared.effort.loops:
        walkers = min(walkers, FEWEST_WALKERS)
    elif prepared.effort.adapts or method.gradients:
        walkers = min(walkers, _FOR_HIDDEN_WORK)
    # Footprints alone teach a metric slowly, so without gradients a team cannot be as small.
    # A solver on a leash is kept in this process, which would score its failures again without one.
    large_enough = not prepared.effort.adapts if method.gradients else walkers > FEWEST_WALKERS
    splits = "team" in method.needs and walkers < most and large_enough
    return Crew(walkers, 2 if splits else 1)


def _check_asked(walkers: int, method: Method, dials: int) -> None:
    fewest, most = max(2, method.chain(dials)), max(_MOST_VALUES // dials, method.walkers(dials))
    if not fewest <= walkers <= most:
        raise InputError(
            f"--walkers is {walkers:,}. Give {fewest:,} to {most:,} for {method.name} on this model."
        )


def _power_of_two(most: float) -> int:
    return 2 ** int(np.log2(most))
