"""Sort a model's terms into observations, priors, and those that could be either."""

from dataclasses import dataclass
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.draws.quantities import columns
from tui_mcmc.models.checks import mistakes
from tui_mcmc.models.checks.watching import Lineage, ancestors, watch
from tui_mcmc.models.checks.yields import summands
from tui_mcmc.models.criticism.calls import Evaluation, with_families
from tui_mcmc.models.criticism.observations import Observation, find_observations
from tui_mcmc.models.fitting.starts import find_starts
from tui_mcmc.models.language.dials import Dial
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import scores_alone
from tui_mcmc.models.language.transforms import Interval

IN_ONE_PIECE = "the score is one number, so its data cannot be told from its priors"
NO_DENSITY = "no density is of the data itself, with a score for each row"
AS_DENSITY = "Yield the data's own density, as in normal(y, mean, sd), in a @model."


class Prior(NamedTuple):
    """A density whose value is some of the dials' own."""

    call: int
    places: Rows  # among the names, for each element of its value
    fixed: bool  # whether its parameters are plain numbers


@dataclass(frozen=True, eq=False)
class Anatomy:
    posterior: Posterior  # in which every density is a family
    guesses: Array  # a few that are possible
    observations: tuple[Observation, ...] = ()
    priors: tuple[Prior, ...] = ()
    data_lines: frozenset[int] = frozenset()
    prior_lines: frozenset[int] = frozenset()
    unsure_lines: frozenset[int] = frozenset()  # arithmetic on arrays, which may be data
    by_hand: frozenset[frozenset[str]] = frozenset()  # the dials of each prior that is not one of `priors`
    correction_lines: frozenset[int] = frozenset()  # arithmetic on several dials, as a truncation by hand is

    @property
    def unread_lines(self) -> list[int]:
        """Those that may hold data which no observation covers."""
        whole = {each.line for each in self.observations if each.pieces[0].term is not None}
        unobserved = self.data_lines - {each.line for each in self.observations}
        return sorted((self.unsure_lines | self.correction_lines | unobserved) - whole)

    @property
    def why_unobserved(self) -> str:
        return IN_ONE_PIECE if self.posterior.log_prob else NO_DENSITY

    def refusal(self, option: str) -> InputError:
        if self.posterior.path.lower().endswith(".stan"):
            mend = "a vector log_lik" if option == "--loo" else "the draws"
            return self.posterior.mistake(
                f"{option} cannot see into Stan. Make {mend} in generated quantities."
            )
        sentence = f"{option} needs an observation, but {self.why_unobserved}. {AS_DENSITY}"
        return self.posterior.mistake(sentence, min(self.unread_lines, default=None))

    @property
    def ranges(self) -> Array:
        """(2, names): the ends of each."""
        spans = [(dial.transform.span, quantity.size) for quantity, dial in self.posterior.dials.items()]
        return np.repeat([(span.low, span.high) for span, _ in spans], [size for _, size in spans], axis=0).T

    def densities_of_each(self) -> Rows:
        """How many of `priors` each name has."""
        places = np.concatenate([np.zeros(0, int), *(prior.places for prior in self.priors)])
        return np.bincount(places, minlength=len(self.posterior.names))

    def flat(self) -> list[int]:
        """The places of the names that no prior speaks of."""
        dials, shaped = list(self.posterior.dials), frozenset[str]().union(*self.by_hand)
        counts = self.densities_of_each()
        return [
            place
            for (dial, kind), span in zip(self.posterior.dials.items(), columns(dials), strict=True)
            for place in range(span.start, span.stop)
            if dial.name not in shaped
            and not counts[place if singly(kind) else span].any()
            and not self.posterior.fixed[place]
        ]


def singly(dial: Dial) -> bool:
    """Whether each of a dial's values is free of the others, as a share or a correlation is not."""
    return isinstance(dial.transform, Interval)


def anatomy_before_a_fit(posterior: Posterior, seed: int) -> Anatomy:
    """So that what cannot be done is refused at once. The model's own mistakes come first."""
    if posterior.log_prob:
        return Anatomy(posterior, np.zeros((0, 0)))
    rng = np.random.default_rng(seed)
    guesses = find_starts(posterior, partial(scores_alone, posterior), mistakes.WALKERS, rng)
    mistakes.check_terms(posterior, guesses)
    mistakes.check_groups(posterior)
    return anatomy_of(posterior, guesses)


def anatomy_of(posterior: Posterior, guesses: Array) -> Anatomy:
    run, seen = Evaluation(with_families(posterior), guesses), watch(posterior, guesses)
    observations, sizes = find_observations(run), {dial.name: dial.size for dial in posterior.dials}
    data, prior, by_hand = {each.line for each in observations}, set[int](), set[frozenset[str]]()
    terms, corrections = seen.terms if seen else [], set[int]()
    unsure = {line for line, term in zip(run.lines, run.terms, strict=True) if term.size > 1}
    unsure -= {line for line, _ in terms}  # what went through a solver is not followed
    for line, term in terms:
        for part, _ in summands(term):
            density = part.density
            subject = density.source if density else part
            made_of = ancestors([subject]) if subject else set[Lineage]()
            if any(each.density and each.density.of == "data" for each in (part, *made_of)):
                data.add(line)
            elif density and (density.of == "dial" or not subject):
                prior.add(line)
            elif subject and _may_be_data(subject, made_of, sizes):
                unsure.add(line)
            elif subject:
                prior.add(line)
                by_hand.add(subject.dials)
                corrections |= {line} if not density and len(subject.dials) > 1 else set()
    return Anatomy(
        run.posterior,
        guesses,
        tuple(observations),
        _priors(run),
        frozenset(data),
        frozenset(prior),
        frozenset(unsure),
        frozenset(by_hand),
        frozenset(corrections),
    )


def _may_be_data(subject: Lineage, made_of: set[Lineage], sizes: dict[str, int]) -> bool:
    more_than_its_dials = prod(subject.shape[1:]) > sum(sizes[name] for name in subject.dials)
    return more_than_its_dials or any(each.with_array for each in made_of)


def _priors(run: Evaluation) -> tuple[Prior, ...]:
    """A dial's values are known by their numbers, which are all different."""
    values, found = run.posterior.constrain(run.guesses), []
    totals = values.T @ (weights := np.random.default_rng(0).uniform(1, 2, len(values)))
    order = np.argsort(totals)
    between = (totals[order][1:] + totals[order][:-1]) / 2
    for place, call in enumerate(run.calls):
        if call.value.shape[:1] == call.score.shape[:1] == (len(values),):
            own = call.value.reshape(len(values), -1)
            places = order[np.searchsorted(between, own.T @ weights)]
            if np.allclose(values[:, places], own, rtol=1e-12, atol=0):
                same = np.broadcast_to(call.value[:1], call.value.shape)
                scores = call.family(same, *call.parameters, **call.named)
                found.append(Prior(place, places, bool((scores == scores[0]).all())))
    return tuple(found)
