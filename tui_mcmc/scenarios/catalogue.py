"""The scenarios, in the order of their tabs. A new one is one file and one line of the table."""

from tui_mcmc.scenarios.ab import ABTest
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.coin import Coin
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.scenarios.shapes import Shapes
from tui_mcmc.scenarios.trend import Trend

SCENARIOS: dict[str, type[Scenario]] = {
    "changepoint": ChangePoint,
    "trend": Trend,
    "ab": ABTest,
    "coin": Coin,
    "shapes": Shapes,
}
