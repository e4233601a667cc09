"""What the story says: each beat's title, the panel that it lights, and its words.

The words are Rich markup in the palette's roles. With the walk's figures in, they fit two lines of 76.
"""

SCRIPT = {
    "question": (
        "A question",
        "data",
        "Somewhere in these [data]readings[/] the level shifted. On which day? Noise hides it, "
        "so no single day is the answer. We want to know how plausible each day is.",
    ),
    "guess": (
        "A guess and its score",
        "data",
        "A [walker]guess[/] sets two dials: {guess}. Its score says how well it fits the data: "
        "[strong]{here}[/] on a log scale, where higher is better.",
    ),
    "proposal": (
        "A proposal",
        "map",
        "Each guess is a spot on a dark map, and the [walker]walker ●[/] stands on one. "
        "It nudges both dials at random to get a [proposal]proposal ○[/]: {guess}.",
    ),
    "uphill": (
        "Uphill",
        "decision",
        "The [proposal]proposal[/] scores {there} against {here}, so it is [strong]{ratio} times[/] "
        "as plausible. That is uphill, and uphill the walker [taken]always moves[/].",
    ),
    "won": (
        "A gamble won",
        "decision",
        "This one is downhill: only [strong]{chance:.2f}[/] as plausible. The walker gambles at just those "
        "odds. It rolls [strong]{dice:.2f}[/], which is lower, so it [taken]moves anyway[/].",
    ),
    "lost": (
        "A gamble lost",
        "decision",
        "Downhill again, at [strong]{chance:.2f}[/], but it rolls [strong]{dice:.2f}[/] and "
        "[refused]stays[/]. Staying counts as another visit. "
        "That is all of Metropolis: propose, compare, gamble.",
    ),
    "pile": (
        "Footprints",
        "histogram",
        "Every step leaves a [footprint]footprint[/]. Stack them by day ([strong]{footprints:,}[/] so far, "
        "after the [warmup]first climb[/]). "
        "Where the walker spends its time is the answer. That is MCMC.",
    ),
    "reveal": (
        "Reveal",
        "map",
        "Here is the [exact]true ground[/], found by scoring all {cells:,} guesses. The "
        "[footprint]footprints[/] match it [strong]{likeness:.0%}[/]. "
        "[exact]▼[/] is the day that the noise was hiding.",
    ),
    "too small": (
        "Steps too small",
        "walk",
        "With tiny steps it takes [strong]{taken:,} of {tried:,}[/] proposals, yet it only crawls. "
        "Its footprints huddle, and match the [exact]exact curve[/] [strong]{likeness:.0%}[/].",
    ),
    "too big": (
        "Steps too big",
        "walk",
        "With huge steps it leaps off the hill, so it takes just [strong]{taken:,} of {tried:,}[/] and "
        "sticks. The match is [strong]{likeness:.0%}[/]. Taking about a third works well.",
    ),
    "counting": (
        "Any answer is counting",
        "answer",
        "Had it changed by {day}? Just count: [strong]{early:,} of {footprints:,}[/] "
        "[footprint]footprints[/] say so, a chance of [strong]{chance}[/]. "
        "Every line of the answer is such a count.",
    ),
    "onward": (
        "The same walker",
        "data",
        "Change the dials and the same walker fits a trend, or [key]3[/] an A/B test, or [key]4[/] a coin. "
        "Put it to work: [key]S[/] scan charts, [key]F[/] fit a model, [key]A[/] compare samplers.",
    ),
}
