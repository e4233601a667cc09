"""A trend's answer in words."""

from typing import TYPE_CHECKING

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count, figure, in_a_list, moment, percent
from tui_mcmc.draws.summary import Estimate, estimate
from tui_mcmc.scenarios.scenario import Quantities
from tui_mcmc.scenarios.words import SURE, between, in_figures, in_percent

if TYPE_CHECKING:
    from tui_mcmc.scenarios.trend import Trend

NOTABLE_MEMORY = 0.15
STEPS_NAMED = 3
YEAR = 365.2425  # days


def so_far(trend: "Trend", footprints: Quantities) -> list[str]:
    """Short lines, counted from the footprints."""
    name, logs = trend.shown[0].name, trend.shape.logs
    slope, low, high = _said(trend, estimate(footprints[name]))
    level, spread = (float(np.median(footprints[each])) for each in ("starting level", "spread"))
    start = figure(level, None if logs else 10 * trend.unit[1])
    scatter = figure(100 * spread, 100 * spread) + "%" if logs else figure(spread, spread)
    lines = [f"{name.capitalize()} {slope} {trend.clock.each}", f"95% from {low} to {high}"]
    if trend.reaching:
        median, _, last = trend.dates()
        lines.append(f"Reaches {trend.goal}: {moment(median) if median and last else 'perhaps never'}")
    terms = {"cycle": len(trend.seasons), "step": len(trend.steps)}
    allowed = [count(number, noun) for noun, number in terms.items() if number]
    return [
        *lines,
        *["A line is the wrong shape"] * bool(trend.stretches),
        f"Chance it rises: {percent(np.mean(footprints[name] > 0))}",
        *[f"Allows for {' and '.join(allowed)}"] * bool(allowed),
        f"Starts at {start}, spread {scatter}",
        f"Memory in the noise: {np.mean(footprints['memory']):.2f}",
    ]


def conclusion(trend: "Trend", footprints: Quantities) -> list[str]:
    name, each, logs = trend.series.name, trend.clock.each, trend.shape.logs
    besides = [*_reaching(trend), *_shape(trend, footprints), *_seasons(trend), *_steps(trend)]
    if trend.shape.line.noiseless and not (logs or trend.shape.line.terms):
        flat = abs(trend.origin[0]) < 10 * trend.unit[0]
        line = "are all the same" if flat else f"lie exactly on a line: {trend.origin[0]:+.6g} {each}"
        return [f"The values of {name} {line}.", *besides]
    slopes, memory = footprints[trend.shown[0].name], np.mean(footprints["memory"])
    rising, spread = np.mean(slopes > 0), estimate(footprints["spread"])
    way = "A rise" if rising > SURE else "A fall" if rising < 1 - SURE else "No clear trend"
    apart = f", apart from its {'steps' if len(trend.steps) > 1 else 'step'}" * bool(trend.steps)
    lines = [
        f"{way} in {name}{apart}: {between(_said(trend, estimate(slopes)), f' {each}')}.",
        *_yearly(trend, slopes),
        *besides,
        f"The chance that it rises is {percent(rising)}.",
        f"The line starts at {estimate(footprints['starting level'])}.",
        f"Points scatter about it by {between(in_percent(spread)) if logs else spread}.",
    ]
    if memory > NOTABLE_MEMORY:
        lines.append(
            f"The scatter has memory ({memory:.2f} from point to point), which widens these intervals."
        )
    return [*map(moment, lines)]


def _yearly(trend: "Trend", slopes: Array) -> list[str]:
    """Years of daily data are thought of in years."""
    if trend.clock.days != 1 or trend.clock.t[-1] < 2 * YEAR:
        return []
    yearly = (1 + slopes) ** YEAR - 1 if trend.shape.logs else slopes * YEAR
    return [f"That is {between(_said(trend, estimate(yearly)), ' a year')}."]


def _reaching(trend: "Trend") -> list[str]:
    if not (reaching := trend.reaching):
        return []
    value, (median, low, high) = trend.goal, trend.dates()
    if reaching.already:
        return [f"It has already reached {value}, at {median}."]
    proviso = (
        ", if it bends no more than it has"
        if trend.stretches
        else ", if there is no other step"
        if trend.steps
        else ", if it goes on as it has"
    )
    if median and high == low:
        return [f"It reaches {value} at {median}{proviso}."]
    if median and high:
        return [f"It reaches {value} at about {median} (95% between {low} and {high}){proviso}."]
    soon = min(2 * trend.clock.t[-1], reaching.horizon)  # as far ahead as the data goes back
    by = f"the chance by {trend.clock.label(soon)} is {percent(np.mean(reaching.times <= soon))}"
    if not low:
        return [f"It will probably never reach {value}{proviso}: {by}."]
    if median:
        return [f"It reaches {value} at about {median}{proviso}; but it could be by {low}, or perhaps never."]
    return [f"It will perhaps never reach {value}{proviso}: {by}. It could be as soon as {low}."]


def _shape(trend: "Trend", footprints: Quantities) -> list[str]:
    lines, each = [], trend.clock.each
    if trend.stretches:
        slopes = [f"{_said(trend, slope)[0]} {each} from {start}" for start, slope in trend.stretches]
        what = "A steady percentage" if trend.shape.logs else "A line"
        lines.append(
            f"{what} is the wrong shape, so that is only an average: it goes {', then '.join(slopes)}."
        )
    if trend.shape.logs:
        slope = between(in_figures(estimate(trend.straight(footprints)["slope"]), signed=True), f" {each}")
        lines.append(f"A percentage fits better than a straight line, which would give {slope}.")
    return lines


def _seasons(trend: "Trend") -> list[str]:
    cycles = []
    for name, swing in trend.seasons.items():
        cycle = (
            f"{'an' if name == 'hourly' else 'a'} {name} cycle" if name.endswith("ly") else f"a cycle {name}"
        )
        cycles.append(
            f"{cycle} that swings by {figure(100 * swing) + '%' if trend.shape.logs else figure(swing)}"
        )
    return [f"It allows for {in_a_list(cycles)}."] if cycles else []


def _steps(trend: "Trend") -> list[str]:
    largest = sorted(trend.steps, key=lambda at: -abs(trend.steps[at].median))[:STEPS_NAMED]
    named = [
        f"a {'drop' if size.median < 0 else 'jump'} of {_said(trend, size)[0][1:]} at {at}"
        for at, size in trend.steps.items()
        if at in largest
    ]
    among = f", among {count(len(trend.steps), 'step')}" * (len(trend.steps) > len(named))
    return [f"It allows for {in_a_list(named)}{among}."] if named else []


def _said(trend: "Trend", change: Estimate) -> list[str]:
    return (in_percent if trend.shape.logs else in_figures)(change, signed=True)
