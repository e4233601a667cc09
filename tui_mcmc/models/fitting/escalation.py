"""Begin with the quickest sampler, and change to a stronger one only when the ground calls for it.

    what is seen                      what follows
    trajectories end off the ground   adaptive Metropolis, which needs no gradients
    a few steps diverge               shorter steps
    more do, or there is a funnel     funnels are straightened, and rough steps retried with shorter ones
    there is another hill             tempering looks for more, and then all are walked at once

Every change is made at a fixed step, so a seed still gives one answer. A sampler that the user chose is kept.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

import numpy as np

from tui_mcmc.core.arrays import Array, thinned
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.fitting.choosing import Walled, WallWatch, crew_for, usual_method
from tui_mcmc.models.fitting.hills.scouts import NEGLIGIBLE, scout
from tui_mcmc.models.fitting.hills.survey import MOST_HILLS, hill_of_each, survey, tempered
from tui_mcmc.models.fitting.plugins import blaming, find_sampler
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.fitting.verdict import piled_at_a_bound
from tui_mcmc.sampling.adaptation.funnels import DEEP, find_funnels
from tui_mcmc.sampling.catalogue import SAMPLERS, Method, Sampler
from tui_mcmc.sampling.driver import FEWEST_STEPS, checkpoints, divergence_level, stragglers
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.warps.hills import Hills, folding

# How far apart the walkers keep over a stretch of steps: the variance between them over that within them.
_APART = 1.0  # an R-hat of 1.4
_CRAWLING = 0.3  # over 64 steps, about 20 steps to an independent draw, where HMC usually needs 1 or 2
_LONG = 12  # stretches: twice HMC's usual walk, as when a few walkers at a time stick in a funnel's neck
_RUGGED = 5  # hills, however slight; a period has dozens of aliases, and an ordered mixture one or two ledges
_MOST_TEMPERED = 12  # dials; with more, tempering takes long and seldom finds anything
_MOST_FOLDED = 200  # dials; each hill needs a full covariance
_MOST_FOLDS = 4
_MOST_SCOUTED = 4  # hills from which scouts set out


class ChangeOfPlan(Exception):
    """The walk is to begin again, with the plan's new method."""


class Plan:
    """What walks now, from where, and what has been learned of the ground."""

    def __init__(
        self, prepared: Prepared, asked: str | Method | Sampler | None, rng: np.random.Generator
    ) -> None:
        self._prepared, self._rng, self.automatic = prepared, rng, asked is None
        self._local = usual_method(prepared) if asked is None else find_sampler(asked)
        self.how = prepared.gradient.how
        if asked is not None and self._local.gradients != bool(prepared.gradient.at):
            self.how = "unverified finite differences" if self._local.gradients else "no gradients"
        self.hills: Hills | None = None
        self.notes: list[str] = []
        self._folds, self._has_tempered = 0, False
        self._piled = False  # against a dial's bound, where no sampler would do better
        self._reached: Array | None = None  # where the last walk got to
        self._abandoned: list[Array] = []  # where walkers were found stranded, which may be a broad hill

    @property
    def method(self) -> Method:
        return folding(self._local, self.hills) if self.hills and len(self.hills) > 1 else self._local

    def starts(self, ess: float, walkers: int | None = None) -> tuple[Array, int]:
        """Where the walkers begin, and how many teams they make."""
        prepared, rng = self._prepared, self._rng
        walkers = walkers or self._local.fixed_walkers
        walkers, teams = crew_for(self.method, prepared, prepared.starts(1, rng)[0], ess, walkers)
        if self._reached is None:
            return prepared.starts(walkers, rng), teams
        return np.resize(self._reached, (walkers, self._reached.shape[1])), teams

    def watched(self, walk: Iterator[Step], warmup: int) -> Iterator[Step]:
        """The same steps, until they call for a `ChangeOfPlan`."""
        if not self.automatic:
            yield from blaming(self._local, walk)
            return
        walls, divergences, met_an_edge = WallWatch(), 0, False
        stretch = max(FEWEST_STEPS, warmup // 2)
        trail: deque[Array] = deque(maxlen=stretch)
        for kept, step in enumerate(walk, 1 - warmup):
            trail.append(step.position)
            if kept + warmup in checkpoints(warmup):
                self._abandoned.extend(step.position[stragglers(step.score, step.position.shape[1])][:4])
            if self._local.gradients:
                try:
                    walls(kept + warmup - 1, step)
                except Walled:
                    self.how = "no gradients, as the answer lies against an edge of the support"
                    self._change(SAMPLERS["adaptive"], None)
            if kept > 0 and self._is_plain_hmc and not self._piled:
                divergences += int(np.count_nonzero(np.asarray(step.diverged)))
                if divergence_level(divergences, kept, len(step.score), self._local.careful) > 1:
                    self._after_diverging(np.array(trail))
            met_an_edge = kept > 0 and (met_an_edge or bool(step.walled.any()))
            if not met_an_edge:
                self._prepared.guard.forget()  # a trajectory that diverges overflows in any model
            if kept in (stretch, 4 * stretch):
                self._look_back(np.array(trail))
            elif kept == _LONG * stretch and self._is_plain_hmc and not self.hills:
                self._leave_any_funnel(np.array(trail))
            yield step

    def other_hill(self, run: Run) -> Array | None:
        """After a walk has converged: change the plan for a hill that it missed, or else say where it is."""
        if self._prepared.effort.adapts:
            return None
        draws = np.concatenate(run.draws)
        draws = thinned(draws, 4096)
        homes = self.hills.nearest(draws) if self.hills else np.zeros(len(draws), int)
        counts = np.bincount(homes)
        visited = [home for home in np.argsort(-counts)[:_MOST_SCOUTED] if counts[home] >= FEWEST_STEPS]
        effort = run.steps * run.draws.shape[1]
        reports = [
            scout(self._prepared, draws[homes == home], effort, self._abandoned, self._rng)
            for home in visited
        ]
        weighty, slight = map(np.concatenate, zip(*reports, strict=True))
        if not (len(weighty) or len(slight)):
            return None
        known = (
            self.hills.middles if self.hills else draws[[self._prepared.target.score(draws[:64]).argmax()]]
        )
        with suppress(InputError):  # a model may raise at guesses that it was never meant for
            if found := self._search(np.concatenate([known, weighty]), slight):
                missed = ~found.reached(np.concatenate([known, draws]))
                if missed.any():
                    self._fold(found)
                    return found.middles[missed.argmax()]
        return None

    @property
    def _is_plain_hmc(self) -> bool:
        return self._local.name == "hmc"

    @np.errstate(all="ignore")
    def _look_back(self, trail: Array) -> None:
        """Walkers that keep apart are on different hills, or are crawling up and down a funnel."""
        apart = np.nanmax(trail.mean(axis=0).var(axis=0) / trail.var(axis=0).mean(axis=0))
        if (
            apart > (_CRAWLING if self._local.gradients else _APART)
            and not self.hills
            and not self._prepared.effort.adapts
        ):
            with suppress(InputError):
                if found := self._search(trail.mean(axis=0)):
                    self._fold(found)
        if apart > _CRAWLING and self._is_plain_hmc and not self.hills:
            self._leave_any_funnel(trail)

    def _leave_any_funnel(self, trail: Array) -> None:
        if not self._piled and self._has_a_funnel(trail):
            self._uncentre("The walkers crawled", trail[-1])

    def _search(self, guesses: Array, slight: Array | None = None) -> Hills | None:
        """The hills that matter, if there are several. Two, or many slight ones, hint at more."""
        target, rng = self._prepared.target, self._rng
        tops = hill_of_each(target, guesses)[1]
        if not self._has_tempered and guesses.shape[1] <= _MOST_TEMPERED:
            everything = tops if slight is None else np.concatenate([tops, slight])
            if len(tops) > 1 or len(hill_of_each(target, everything)[1]) >= _RUGGED:
                self._has_tempered = True
                tops = hill_of_each(target, np.concatenate([tops, tempered(target, tops, rng)]))[1]
        if len(tops) <= (len(self.hills) if self.hills else 1):
            return None
        found = survey(target, SAMPLERS["hmc" if self._local.gradients else "adaptive"], tops, rng)
        return found and found.heaviest(NEGLIGIBLE)

    def _fold(self, hills: Hills) -> None:
        """Unless there are too many hills to be sure that all were found."""
        dials = hills.middles.shape[1]
        if self.automatic and self._folds < _MOST_FOLDS and len(hills) < MOST_HILLS and dials <= _MOST_FOLDED:
            self.hills, self._folds = hills, self._folds + 1
            if len(hills) == 1:
                self.notes.append(
                    "Walkers had settled on a slight hill, and began again on a far larger one."
                )
            near = hills.real(self._rng.standard_normal((256, dials)))[0]
            self._change(self._local, near[np.isfinite(self._prepared.target.score(near))])

    def _after_diverging(self, trail: Array) -> None:
        """Short of a funnel, shorter steps are usually enough, and are not worth a word."""
        self._piled = piled_at_a_bound(trail, self._prepared) is not None
        if self._piled:
            return
        if self._local.careful or self._has_a_funnel(trail):
            self._uncentre("Steps diverged", trail[-1])
        self._change(replace(self._local, options=self._local.cautions[0]), trail[-1])

    def _has_a_funnel(self, trail: Array) -> bool:
        footprints = np.concatenate(trail[len(trail) // 2 :])
        return bool(find_funnels(self._prepared.target, thinned(footprints, 1024), DEEP))

    def _uncentre(self, why: str, position: Array) -> NoReturn:
        self.notes.append(f"{why}, so the fit began again with a sampler for ground that narrows.")
        self._change(SAMPLERS["uncentred"], position)

    def _change(self, method: Method, reached: Array | None) -> NoReturn:
        self._local, self._reached = method, reached
        raise ChangeOfPlan
