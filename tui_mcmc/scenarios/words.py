"""An estimate as the answers say it: its median, and the two ends of its central 95%."""

from tui_mcmc.core.figures import figure
from tui_mcmc.draws.summary import Estimate

SURE = 0.975  # the chance at which a thing is said to be so: its 95% interval then lies to one side
FINEST = 1e-6  # of a figure: data with no noise would give it every digit


def in_figures(value: Estimate, signed: bool = False) -> list[str]:
    width = max(value.high - value.low, FINEST * abs(value.median) * signed)
    return [figure(x, width, signed=signed) for x in (value.median, value.low, value.high)]


def in_percent(value: Estimate, signed: bool = False) -> list[str]:
    width = min(100 * max(value.high - value.low, FINEST * abs(value.median)), 99)
    return [figure(100 * x, width, signed=signed) + "%" for x in (value.median, value.low, value.high)]


def between(said: list[str], unit: str = "") -> str:
    return f"{said[0]}{unit} (95% between {said[1]} and {said[2]})"
