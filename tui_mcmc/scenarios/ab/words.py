"""An A/B test's answer in words."""

from typing import TYPE_CHECKING

import numpy as np

from tui_mcmc.core.figures import capital, count, figure, percent
from tui_mcmc.draws.summary import estimate
from tui_mcmc.scenarios.ab.amounts import WHALE, Amounts
from tui_mcmc.scenarios.ab.arms import LIKELY, TRIFLE, more_visitors
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.scenario import Quantities
from tui_mcmc.scenarios.words import SURE, between, in_figures, in_percent

if TYPE_CHECKING:
    from tui_mcmc.scenarios.ab import ABTest

UNEVEN = 3.29  # standard errors from an even share, which a fair split exceeds once in a thousand tests
FEW_BUYERS = 30  # the fewest at which the intervals of amounts have been checked
THIN = "Too little data to tell"


def lane_name(test: "ABTest", arm: int) -> str:
    means, label = test.means, test.labels[arm]
    if test.names[arm] != label:
        return test.names[arm] if len(test.names) > 2 else f"{label} {test.names[arm]}"
    return f"{label} {means.counts[arm]}" if isinstance(means, Rates) and not means.within_days else label


def cautions(test: "ABTest") -> list[str]:
    means, said = test.means, []
    if means.thin and test.is_rate:
        said.append("With so few outcomes, the figures rest on the prior: uniform on each rate.")
    if isinstance(means, Amounts) and means.buyers is not None and means.buyers.min() < FEW_BUYERS:
        few = count(int(means.buyers.min()), "amount")
        said.append(f"An arm has {few} other than zero: with a long tail, its interval may be too short.")
    elif isinstance(means, Amounts) and means.largest_share > WHALE / 2:
        said.append(f"One visitor makes up {means.largest_share:.0%} of an arm's total. Check that amount.")
    sizes, share = means.visitors, 1 / len(means.visitors)
    error = (sizes.sum() * share * (1 - share)) ** 0.5
    if abs(sizes - sizes.mean()).max() > UNEVEN * error and not means.within_days:
        both = f"({sizes[0]:,.0f} and {sizes[1]:,.0f}) are too uneven for a 50:50 split"
        many = f"(from {sizes.min():,.0f} to {sizes.max():,.0f}) are too uneven for an equal split"
        said.append(
            f"The arms {both if len(sizes) == 2 else many}. "
            "If it was meant to be even, find out who was lost before trusting this."
        )
    if isinstance(means, Rates) and not means.counts[0].hits:
        said.append(f"{test.labels[0]} has no conversions, so the mean lift is infinite and is not given.")
    if test.better < 0:
        said.append("Less is taken as better, as --worse asks.")
    return said


def so_far(test: "ABTest", footprints: Quantities) -> list[str]:
    """Short lines, counted from the footprints."""
    means, labels = test.better * test.every(footprints), test.labels
    best = np.bincount(means.argmax(1), minlength=len(labels)) / len(means)
    losses, order = means.max(1).mean() - means.mean(0), np.argsort(-best, kind="stable")
    if test.has_lift:
        name, (gain, low, high) = "Lift", in_percent(estimate(footprints["lift"]), signed=True)
    else:
        name, (gain, low, high) = "Difference", in_figures(estimate(footprints["difference"]), signed=True)
    if len(labels) == 2:
        better = np.mean(test.better * footprints["difference"] > 0)
        lines = [f"Chance B is better: {percent(better)}", f"{name} {gain}", f"95% from {low} to {high}"]
    else:
        lines = [f"Chance {labels[arm]} is best: {percent(best[arm])}" for arm in order[:2]]
        lines += [f"{name} of {labels[test.rival]} {gain}", f"95% from {low} to {high}"]
    if test.orders:
        parts = (
            in_figures(estimate(footprints[f"from {part}"]), True)[0] for part in ("buyers", "order size")
        )
        lines.append("Buyers {}, order size {}".format(*parts))
    leading = means[:, order[0]]
    if max(best) <= LIKELY and np.mean(means.max(1) - leading < TRIFLE * abs(leading)) > SURE:
        lines.append("Too small to be worth a wait")
    elif max(best) <= SURE:
        lines.append(f"Needs {test.wait:,} more visitors")
    scale, unit = (100, " pts") if test.is_rate else (1, "")
    lines += [
        f"Expected loss with {labels[arm]}: {figure(scale * losses[arm], scale * test.unit.min() / 10)}{unit}"
        for arm in order[:2]
    ]
    return [THIN] * test.means.thin + lines


def conclusion(test: "ABTest", footprints: Quantities) -> list[str]:
    control, rival, unit = test.labels[0], test.labels[test.rival], " points" * test.is_rate
    difference = in_figures(estimate(footprints["difference"] * (100 if test.is_rate else 1)), signed=True)
    it, by = "B" if len(test.labels) == 2 else "It", between(difference, unit or " a visitor")
    lines = [_verdict(test), f"{it} differs from {control} by {by}."]
    if lift := test.lift(footprints, test.rival):
        lines.append(f"That is a lift of {between(in_percent(lift, signed=True))}.")
    if test.orders:
        lines += _breakdown(test, footprints)
    if len(test.labels) == 2:
        lines += [_saw(test, footprints, arm) for arm in (0, 1)]
        with_a, with_b = _loss(test, 0), _loss(test, 1)
        lines.append(f"The expected loss is {with_b}{unit} if you choose B, and {with_a} if you keep A.")
    else:
        beats = percent(test.standing.p_beats_control[test.rival])
        lines.insert(1, f"The chance that {rival} is better than {control} is {beats}.")
    return lines + _how_much_longer(test)


def _verdict(test: "ABTest") -> str:
    chances, leader, two = test.standing.p_best, test.standing.leader, len(test.labels) == 2
    verdict = (
        f"{test.labels[leader]} is {'probably ' * (not test.standing.decided)}{'better' if two else 'best'}"
    )
    verdict = THIN if test.means.thin else verdict if chances[leader] > LIKELY else "Too close to call"
    if two:
        return f"{verdict}: the chance that B is better is {percent(chances[1])}."
    if chances[leader] > LIKELY and not test.means.thin:
        return f"{verdict}, with a chance of {percent(chances[leader])}."
    return f"{verdict}: the chance that {test.labels[leader]} is best is {percent(chances[leader])}."


def _saw(test: "ABTest", footprints: Quantities, arm: int) -> str:
    means, mean = test.means, between(_mean(test, footprints, arm))
    so = "; like for like," if means.within_days else ", so"
    if isinstance(means, Rates):
        return f"{test.labels[arm]} saw {means.counts[arm]}{so} its rate is about {mean}."
    return (
        f"{test.labels[arm]} saw {count(int(means.visitors[arm]), 'visitor')}{so} its mean is about {mean}."
    )


def _breakdown(test: "ABTest", footprints: Quantities) -> list[str]:
    lines = []
    for name, what, say in (
        ("buyers", "the share who buy", in_percent),
        ("order size", "a buyer's spend", in_figures),
    ):
        part = between(in_figures(estimate(footprints[f"from {name}"]), signed=True), " a visitor")
        before, after = (
            say(estimate(footprints[f"{name} {test.labels[arm]}"]))[0] for arm in (0, test.rival)
        )
        lines.append(f"{capital(what)} goes from {before} to {after}, which is worth {part}.")
    return lines


def _how_much_longer(test: "ABTest") -> list[str]:
    leader = test.labels[test.standing.leader]
    if test.standing.decided and not test.means.thin:
        return []
    if test.standing.not_worth_waiting and not test.means.thin:
        return [f"It is not worth the wait: choosing {leader} is 97.5% sure to cost under {TRIFLE:.0%}."]
    return [
        f"About {test.wait:,} more visitors in all would probably settle it (3 times in 4); "
        f"{more_visitors(test.means, 0.5, test.better):,} would give an even chance."
    ]


def table(test: "ABTest", footprints: Quantities) -> list[list[str]]:
    gain = f"{'lift' if test.has_lift else 'difference'} (95%)"
    rows = [["arm", "visitors", "rate" if test.is_rate else "mean", gain, "best", "expected loss"]]
    for arm, label in enumerate(test.labels):
        lift, difference = test.lift(footprints, arm), footprints[test.dials[arm]] - footprints[test.dials[0]]
        gains = in_percent(lift, signed=True) if lift else in_figures(estimate(difference), signed=True)
        rows.append(
            [
                label,
                f"{test.means.visitors[arm]:,.0f}",
                _mean(test, footprints, arm)[0],
                "{} ({} to {})".format(*gains) if arm else "the control",
                percent(test.standing.p_best[arm]),
                _loss(test, arm) + " pts" * test.is_rate,
            ]
        )
    return rows


def _mean(test: "ABTest", footprints: Quantities, arm: int) -> list[str]:
    return (in_percent if test.is_rate else in_figures)(estimate(footprints[test.dials[arm]]))


def _loss(test: "ABTest", arm: int) -> str:
    loss = (100 if test.is_rate else 1) * test.standing.loss[arm]
    return figure(loss, max(loss / 10, (1 if test.is_rate else 0.01) * test.unit.min()))
