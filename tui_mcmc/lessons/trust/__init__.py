"""When to trust a walk: warm-up, the effective sample size, and R-hat."""

from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.trust import crowd, memory
from tui_mcmc.lessons.trust.agreement import LONG, Judged, Trapped, Trying

ENOUGH = 8_000  # steps, for walkers with long nudges to agree

LESSON = Lesson(
    (
        Beat(
            "A bad start",
            f"Nobody knows where to begin, so put [walker]{crowd.WALKERS} walkers[/] in one corner. Each "
            "walks alone. Watch the crowd find the [exact]high ground[/], and take its shape.",
            crowd.leaving,
        ),
        Beat(
            "Warm-up",
            "A trace plots each walker against time. The early footprints tell only of the corner, so we "
            "drop them, until well after the [walker]drift[/]: that is [strong]warm-up[/].",
            crowd.forgetting,
        ),
        Beat(
            "Settled",
            "Now [walker]each walker[/] keeps wandering, but the [footprint]crowd[/] keeps its shape. From "
            "here on, any one walker's footprints are fair guesses at the answer.",
            crowd.settled,
        ),
        Beat(
            "Sticky steps",
            "Fair, but not fresh. Two walkers are on the same hill. With [hue2]tiny nudges[/], each "
            "footprint nearly repeats the last. [hue0]Bolder ones[/] cover the hill at once.",
            memory.sticking,
        ),
        Beat(
            "Autocorrelation",
            "How alike are footprints [strong]{apart}[/] apart? A thin line is 1, and a round cloud is 0. "
            "With [hue2]sticky steps[/] it is [hue2]{sticky}[/], and with [hue0]lively ones[/] "
            "[hue0]{lively}[/].",
            memory.remembering,
        ),
        Beat(
            "What footprints are worth",
            "Count only fresh guesses: the [strong]effective sample size[/], or ESS. Of [strong]{steps}[/] "
            "footprints, [hue2]sticky ones[/] are worth [hue2]{sticky}[/], and [hue0]lively ones[/] "
            "[hue0]{lively}[/].",
            memory.discounting,
        ),
        Beat(
            "All seems well",
            "On new ground, this [hue1]walker[/] has settled. Its trace is level and lively, and it has "
            "mapped a tidy hill. Would you trust its answer?",
            lambda given: Trapped(given.seed, walkers=1),
        ),
        Beat(
            "Ask four walkers",
            "Start four, far apart. There was a second hill all along. Each trace looks fine by itself, but "
            "each walker is trapped, with half of the answer.",
            lambda given: Trapped(given.seed),
        ),
        Beat(
            "The spread within",
            "To catch that with a number, first see how far each walker strays from its own [strong]mean "
            "▲[/]. The typical spread [taken]within[/] a walker is [taken]{within:.2f}[/].",
            lambda given: Judged(given.seed, lasts=9, building="within"),
        ),
        Beat(
            "The spread between",
            "Then see how far apart their [strong]means ▲[/] are. [strong]R-hat[/] sets the spread "
            "[refused]between[/] against that [taken]within[/]. It should be 1, and it is "
            "[strong]{rhat:.1f}[/].",
            lambda given: Judged(given.seed, lasts=7, building="between"),
        ),
        Beat(
            "Four walkers, one story",
            "With nudges long enough to cross, [refused]between[/] melts away: R-hat is [strong]{said}[/]. "
            "Trust a walk when R-hat is under 1.01, and the ESS is in the hundreds.",
            lambda given: Judged(given.seed, size=LONG, steps=ENOUGH, lasts=14),
        ),
    ),
    "[key]←→[/] changes the nudges. What is the shortest that makes the walkers agree? Can they be too long? "
    "[key]r[/] walks again: does one lucky run prove anything?",
    lambda given: Trying(given.seed, size=2, steps=ENOUGH, lasts=8),
)
