"""The priors and main thresholds of the scan, and their evidence. docs/scan-model.md has the model.

The evidence is from benchmarks/. "Real" is the tuning half of scan_real; "annotated" is scan_tcpd together
with 28 model-labelled economic series; and a quoted name is a kind of made-up chart in scan_honesty.
"""

from typing import NamedTuple

import numpy as np

FEWEST_POINTS = 8  # in which to look for a change
SHORTEST = 3  # points in a segment: one or two alone are spikes

# Noise

MEMORIES = np.array([0.0, 0.3, 0.55, 0.75, 0.88, 0.96, 0.999])  # of AR(1) noise; the last is a random walk
MEMORY_LOG_PRIOR = np.log([0.5, 0.16, 0.16, 0.12, 0.03, 0.015, 0.015])

# Spikes, in local standard deviations from the median of five points.
PULL_IN = 2.6  # where tails are long, a point counts for no more than this
SPIKE = 5.0  # beyond which a point is set aside: one normal point in a million
SPIKE_IN_LONG_TAILS = 25.0  # so that the far points of "log-normal 1" stay in its mean
LONGEST_SPIKE = 6  # rows, where spikes are common. With 2, real metrics showed fewer steps
HEAVY_TAILS = 4.6  # kurtosis
FEW_MOVES = 12  # in a setting, which has no noise
SENTINEL = 1e4  # times the rest of the chart

# Cycles

FEWEST_TURNS, FEWEST_CALENDAR_TURNS = 2.7, 1.95  # a day, a week or a year needs less showing
EXPECTED = 0.6  # of the height that a peak needs elsewhere, at periods such as 7 and 24 rows
CALENDAR_PEAK = 7.0  # times its background, at a period that the calendar names: one chance in a thousand
REPEATS = 0.4  # how far a chart is from itself a turn later, over half a turn later. A random walk has 1.4
HARMONIC_COST = 3.5  # times the noise's power, which a harmonic must have to be kept
MOST_CYCLES = 3
CYCLE_ERROR = 0.003  # of its swing. Without it, a square wave with no noise changed in its sixth decimal
FEW_STAIRS = 13  # so few may show only as a wave
FEW_WEEKS = 2.7  # in which a weekly cycle may go unseen
WAVES = 4  # the most harmonics for a period that is no whole number of rows

# A segment's own priors, on the standardised chart. They are wide, and serve to place and measure a change.

SHAPE_PRIOR = (0.8, 0.15, 0.05)  # flat, sloped, curved
PRIOR_SHAPE = 2.0  # of the noise's inverse gamma: it is worth four points
LEVEL_VARIANCE = 2.0
TREND_VARIANCE = 1.0  # of a slope's or a curve's root mean square
APPROXIMATE = 0.8  # the trust in a row's score away from white, normal noise, so that 95% intervals hold
CUT_RATE = 2.0  # cuts a chart that the search expects. At 5 it found no more real steps, and listed more
WALKING = 0.7  # the memory that close stairs may pass for
# The log evidence by which so much memory must beat steps in white noise. Without it, a fifth of
# "8 stairs of 3 sd" in 100 points were found. Asked of every memory, it lost 2% of steps in real metrics.
BENEFIT = 15.0
WEAK = 5, 24  # weak peaks kept: more, the farther a chart climbs, since it may be a staircase
STEEP = 0.04  # standard deviations a row
JUMP = 5.0  # from one row to the next, in standard deviations of white noise
USUAL = 6  # candidates in a chart; any more are a sign of as many cuts

# The judge


class View(NamedTuple):
    """The priors for one way of looking at a chart."""

    odds: float  # of one step against none
    reluctance: float  # k + 1 steps are k / (k + this) times as likely as k: the more seen, the more expected
    backgrounds: tuple[tuple[str, float], ...]  # the chance of each kind in backgrounds.py
    short: int = 0  # points at which the odds are doubled: few points are mostly years or releases
    stairs: float = 0.0  # the odds that several steps are alike in height and evenly spaced
    restless: float = 1.0  # how many times likelier a step is in a chart that wanders


# The odds list about 0.4% of the demonstration's quiet charts; at 0.1 they miss 4% more faint shifts.
# Without `stairs`, 4 stairs of 2 sd in 100 points are called a ramp. With `restless` at 1, 4 and 10, real CI
# timings showed 59%, 63% and 67% of half-range steps, and "pink" had 9%, 13% and 19% listed. With `short` at
# 55, annotated F1 rose by 0.02, but 8% of quiet charts of 30 points had a change listed. With "rough" at 0.2
# and `restless` at 2, noisy walks had 10% listed and not 14%, but CI timings showed 5% fewer steps.
LEVEL = View(
    odds=0.23,
    reluctance=6,
    backgrounds=(
        ("still", 0.7),
        ("ramp", 0.07),
        ("walk", 0.03),
        ("rough", 0.08),
        ("smooth", 0.07),
        ("layered", 0.03),
        ("momentum", 0.02),
    ),
    short=30,
    stairs=0.2,
    restless=3,
)
# A spread that doubles in 500 points is listed about 90% of the time, and "walking spread" 10%. With
# `restless` at 1, two in a hundred more of the latter were listed, and no more of the former.
SPREAD = View(0.5, 6, (("white", 0.8), ("ramp", 0.05), ("rough", 0.15)), restless=0.1)
# Gains have no memory here: a spell of fast growth is what people call a change. At odds of 4, a tenth of
# random walks had a turn, for 0.01 more in annotated F1. Without "curving", 99% of "tall S-curve" had one.
GROWTH = View(0.7, 1, (("white", 0.5), ("parabola", 0.05), ("undone", 0.25), ("curving", 0.2)), short=40)
# For a turn too slight to see, every background is a rival again. With fewer, annotated F1 fell by 0.02.
FAINT_GROWTH = View(
    0.05,
    4,
    (("still", 0.4), ("ramp", 0.1), ("rough", 0.1), ("smooth", 0.1), ("undone", 0.15), ("curving", 0.15)),
)
HEIGHT = 1.5  # the scale of a step's Cauchy prior, in sd of the noise; twice that in a chart that wanders
FAINT_DRIFT = 0.1  # the weight of the faintest drifts, which a faint step is too like to be told from
STAIR_HEIGHTS = 0.15  # their standard deviation, over their mean
STAIR_EVENNESS = 10  # the Dirichlet concentration of the treads' lengths: they vary by about 30%
STAIR_BY_STAIR = 1.5  # how many times likelier one more step is in a staircase
WORTH_A_TRY = 1.8  # times log n: the z² at which a row that the search passed over is put to the judge
NEWS, ROWS_A_NEWS = (
    2,
    200,
)  # so many jumps, and one more in so many rows, may be news; any others are the chart's tails
TAILS = 4.0  # the excess kurtosis of a walk's moves that halves the evidence, about as Student's t does
SLIGHT = 0.12  # of the chart's sd: an unseen step. Without it, 21% of "tall S-curve" had one
TOWERING = 7.0  # sd of the noise, beyond which no step is slight
OBVIOUS, FLAT = 150, 8  # the z² of a step; and of the slopes and curves beside it, together
TRIMMED_KURTOSIS = 2.7  # of normal noise without its farthest points
HOPELESS = 0.02  # the chance under which a cut is not weighed again
FEWEST_FORGETTINGS = 20  # a memory that fades fewer times than this in a chart is drift by another name
PIVOT = 32  # rows whose mean is the level at a spell's edge

# Spread

# Rows to a point of the spread's chart; twice as many in a chart of over so many rows. The log of a variance
# keeps 78% of what four rows tell, and 88% of what eight do, but a short chart cannot spare the points.
POOLED, LONG_ENOUGH = 4, 256
FEWEST_POOLS = 6
UNEQUAL = 1.3  # the ratio under which two spreads are taken as one. At 1.7, "bursts" had 14% listed, not 10%
UNEQUAL_GAINS = 2.5  # the same among gains. Annotated F1 is level from 2 to 3, and 0.02 lower at 1.5
PLAINLY = 2.2  # standard errors that the ratio must reach too. At 3, "bursts" had 17% listed, not 13%
FEW = 14  # points that cannot show their own spread. At 6, 8 and 12, "bursts" had 20%, 17% and 12% listed
BURST_SHARE, BURST_ROWS = 0.25, (60, 500)  # a rough spell is brief under this share, within these bounds
TOGETHER = 3.5  # the most log odds that a step in level gains from one in spread. Without it, coal is drift
MANYFOLD = 1.4  # a spread seldom drifts manyfold: a step gains this in log odds, times its doublings squared

# Growth

CLEAN = 0.1  # noise over the chart's variance, under which it could show a turn. At 0.05, F1 fell by 0.01
CORNER = (
    0.09  # of the range, over the whole width. Annotated F1 was 0.80, 0.85, 0.85, 0.82 at .04, .08, .1, .13
)
PLAIN_MEMORY = 0.35  # of gains that are plain noise

# Checking the answer

BRIEF = 6  # points between two cuts that are one change, taking a few rows
STRAY = 4.0  # robust sd by which a twentieth of a steady chart may not stand from the rest
MIDDLING = (0.4, 0.95)  # chances of a change that a person should look at
UNSURE_CHANGE = 0.8
FEWEST_SINCE = 8  # points
WIDE = 0.2  # of the chart: an interval that says little
NARROWEST = 48  # rows on one side of a change
DISPUTED = 0.4  # the share of walkers outside the interval
LOOSE = 0.975  # with more memory than this, a chart has no level to return to

# The newest points. The evidence is the tuning half of scan_newest: the most slowdowns of a fifth caught,
# with about 3% of untouched runs red. A chart's "usual error" is its median miss, a point ahead.

NEIGHBOURS, LEVEL_POINTS, RECENT, HISTORY = 5, 10, 60, 500  # to clear; behind the level, the error, the blips
YOUNG = 20  # points since a change
CLEAR, FAR = 1.0, 2.8  # usual errors past the neighbours, and from the level
FURTHER = 0.2  # of FAR, for each further point in a run: noise with a memory strays so
# A move of under 15% needs more, or else a second run. On 30 made-up points, 0.5% are listed and not 1.6%.
SMALL, FAR_IF_SMALL = 0.14, 7.0  # in logs, and in usual errors
# Times the third largest blip. With the second, made-up spiky timings showed a fifth fewer slowdowns.
PAST_BLIPS, BLIPS = 1.8, 3
WANDERS = 2.6  # times as far in LEVEL_POINTS steps as in one: white noise goes 1, and a random walk 3.2
SHORT_HISTORY = 12  # points at which the usual error is doubled, for being so little known
# The odds that one point at the bar lasts, and their gain with each further point. scan_newest checks them.
LASTS, LASTS_A_POINT, MOST_TELLING = 0.35, 4.0, 4.0  # the last is in bars
QUIETER, FEWEST_RUNS = 0.7, 12  # the share of its moves that the others' pace may leave; runs to show it
PLAIN_SHARE = 0.33  # of a move at an even pace, which the chart's own values must make too
