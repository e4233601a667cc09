"""ESS as the chains claim it, and as their errors show it."""

import math

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.metrics import Spread
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.arena.words import brief
from tui_mcmc.core.arrays import Array
from tui_mcmc.views.arena.boxes import box_plot, log_axis, logs
from tui_mcmc.views.arena.scene import ArenaScene, Cells, grid, titled
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Mark, Pin, Plot, Whiskers
from tui_mcmc.views.plot.terminal import draw

_VAGUE = 20  # an interval that spans this factor would suit almost any claim


def calibration_plot(scene: ArenaScene) -> Plot:
    found = [one.calibration for one in scene.problem.samplers]
    axis = log_axis([logs([one.claimed, one.low, one.high, one.with_bias]) for one in found], "ESS of a run")
    marks: list[Mark] = []
    for lane, (sampler, one) in enumerate(zip(scene.problem.samplers, found, strict=True)):
        hue = scene.hue(sampler)
        if math.isfinite(one.measured):
            marks.append(Whiskers(lane, math.log10(one.low), math.log10(one.high), hue))
            marks.append(Pin(lane, math.log10(one.measured), "ball", hue))
        if one.biased and math.isfinite(one.with_bias):
            marks.append(Pin(lane, math.log10(one.with_bias), "fault", "refused"))
        if math.isfinite(one.claimed):
            role = "refused" if one.overconfident else "strong"
            marks.append(Pin(lane, math.log10(one.claimed), "pointer", role))
    return Plot(axis, scene.lanes, marks)


def calibration_card(scene: ArenaScene, width: int, height: int) -> Card:
    found = [one.calibration for one in scene.problem.samplers]
    plot = draw(calibration_plot(scene), width, height)
    key = "▼ claimed  ● measured, 95%" + "  ✗ with its bias" * any(one.biased for one in found)
    title = titled("ESS of a run", "is the claim true?")
    return Card(title if title.cell_len + len(key) + 4 <= width else "ESS of a run", plot, key)


def dials_plot(scene: ArenaScene) -> Plot:
    samplers = scene.problem.samplers
    remarks = ["✗ stuck" if one.stuck and not len(one.dial_ess) else "" for one in samplers]
    return box_plot(scene, "ESS of every dial", [one.dial_ess for one in samplers], remarks)


def dials_card(scene: ArenaScene, width: int, height: int) -> Card:
    return Card(titled("ESS of every dial", "a dot a dial"), draw(dials_plot(scene), width, height))


def least_plot(scene: ArenaScene) -> Plot:
    samplers = scene.problem.samplers
    remarks = [f"✗ {one.stuck:,} stuck" if one.stuck else "" for one in samplers]
    return box_plot(scene, "ESS of the worst dial", [one.least_ess for one in samplers], remarks)


def least_card(scene: ArenaScene, width: int, height: int) -> Card:
    return Card(
        titled("ESS of the worst dial", "too noisy to rank by"), draw(least_plot(scene), width, height)
    )


def multivariate_plot(scene: ArenaScene) -> Plot:
    values, reasons = zip(*(one.multivariate for one in scene.problem.samplers), strict=True)
    return box_plot(scene, "Multivariate ESS", values, [reason or "" for reason in reasons])


def multivariate_card(scene: ArenaScene, width: int, height: int) -> Card:
    return Card(titled("Multivariate ESS", "by batch means"), draw(multivariate_plot(scene), width, height))


def ess_table(scene: ArenaScene, width: int) -> Card:
    rows: Cells = []
    for sampler in scene.problem.samplers:
        one = sampler.calibration
        interval = Text(f"{brief(one.low)} to {brief(one.high)}" * math.isfinite(one.low), "muted")
        figures = brief(one.claimed), brief(one.measured), interval, brief(one.with_bias)
        rows.append([scene.label(sampler), *figures, _finding(sampler)])
    body = grid([" ", "claimed", "measured", "95%", "with bias", " "], rows, width, spare=(3, 5, 4))
    return Card(titled("ESS of a run", "harmonic mean over the dials"), body)


def _finding(sampler: SamplerRuns) -> Text:
    one = sampler.calibration
    faults = {
        "biased": one.biased or one.biased_squares,
        "overconfident": one.overconfident,
        "stuck": sampler.stuck,
    }
    if named := ", ".join(name for name, found in faults.items() if found):
        return Text(f"✗ {named}", "refused")
    if one.claimed > one.high:
        return Text("! doubtful", "caution")
    if one.high > _VAGUE * one.low:
        return Text("≈ cannot tell", "caution")
    return Text("✓ plausible" * math.isfinite(one.low), "taken")


def dials_table(scene: ArenaScene, width: int) -> Card:
    rows: Cells = []
    for one in scene.problem.samplers:
        together, reason = one.multivariate
        middle = brief(float(np.median(one.dial_ess))) if len(one.dial_ess) else "–"
        joint = Text(reason, "faint") if reason else _with_sd(together)
        rows.append([scene.label(one), middle, _with_sd(one.least_ess), joint])
    body = grid([" ", "median dial", "worst dial", "multivariate"], rows, width, spare=(1, 2))
    return Card(titled("Claimed ESS", "mean ± sd across runs"), body, "the worst dial never ranks")


def _with_sd(values: Array) -> Text:
    spread = Spread.of(values)
    return Text.assemble(brief(spread.mean), (f" ± {brief(spread.sd)}" * math.isfinite(spread.sd), "muted"))
