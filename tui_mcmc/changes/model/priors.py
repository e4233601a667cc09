"""Every prior and threshold of the scan."""

from typing import NamedTuple

import numpy as np


class View(NamedTuple):
    odds: float
    another: float
    backgrounds: dict[str, float]


LEVEL = View(0.2, 0.3, dict(still=0.8, ramp=0.04, walk=0.03, rough=0.04, smooth=0.04, layered=0.03, momentum=0.02))
GROWTH = View(1.0, 0.6, dict(plain=0.5, parabola=0.05, undone=0.25, curving=0.2))
SPREAD = View(0.1, 0.2, dict(still=0.5, ramp=0.1, rough=0.2, smooth=0.1, layered=0.1))
HEIGHT = 1.5
MOST_CUTS_AT_ONCE = 12
WORTH_A_TRY = 7.0
CUT_RATE = 2.0
UNEQUAL = 1.5
PIVOT = 32
POOLED = 4
LONGEST_BURST = 500
BURST_SHARE = 0.25
TAILS = 150
APPROXIMATE = 0.8
SLIGHT = 0.03
CORNER = 0.04
CORNER_POWER = 0.5
CLEAN = 0.1
EVEN = True
MEM = 0.4
GM = ((0, 1.0),)
CMAX = 4.1
CDIV = 10
