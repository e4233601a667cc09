"""Finding a cycle's period in a chart's spectrum. Charts come levelled, and zero beyond their lengths."""

from itertools import pairwise

import numpy as np

from tui_mcmc.changes.model.priors import (
    CALENDAR_PEAK,
    EXPECTED,
    FEWEST_CALENDAR_TURNS,
    FEWEST_TURNS,
    HARMONIC_COST,
    REPEATS,
    WAVES,
)
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import Singles
from tui_mcmc.core.arrays import Array, Mask

FINE = 4  # frequencies looked at for each one that a chart can resolve
HARMONICS = 40
# In ticks, for a chart with no dates: periods so common that a lower peak will do, and others that are round.
COMMON = np.array([7, 12, 24, 168])
ROUND = np.array([7, 12, 24, 48, 52, 60, 96, 144, 168, 288, 336, 365, 672, 720, 1440, 2016, 10_080])


def memory_of(calm: Singles) -> Singles:
    echo = np.einsum("ct,ct->c", calm[:, 1:], calm[:, :-1])
    return np.clip(echo / (np.einsum("ct,ct->c", calm, calm) + np.float32(1e-30)), 0, 0.995)


def suspected(calm: Singles, lengths: Rows) -> Mask:
    """A quick look for any tall peak. A slow cycle passes for memory, so less is asked of it."""
    power = _power(calm, 1)
    ratio = _whitened(power, memory_of(calm))
    slow = (ratio[:, 2:15] * (power[:, 2:15] > 1.5 * power[:, :13])).max(axis=1)
    return (np.maximum(slow + 4, ratio[:, 3:].max(axis=1)) > np.log(lengths) + 3.5) & (lengths >= 20)


def repeating(calm: Singles, lengths: Rows, calendar: Array) -> Array:
    """The shortest of each chart's `calendar` periods at which it all but repeats itself, or else 0.

    A few turns of a square wave are a few jumps, and make no tall peak.
    """
    found, calendar = np.zeros(len(calm)), calendar * (calendar * FEWEST_TURNS <= lengths[:, None])
    smooth = memory_of(calm) > 0.8
    for which in range(calendar.shape[1])[::-1]:
        chart = np.flatnonzero(smooth & (calendar[:, which] >= 12))
        span = calendar[chart, which, None].round().astype(np.intp)
        first = (lengths[chart, None] - span - 1) * np.arange(61) // 60
        start, half, whole = (calm[chart[:, None], first + span * k // 2] for k in range(3))
        alike = np.median(np.abs(whole - start), axis=1) < REPEATS * np.median(np.abs(half - start), axis=1)
        found[chart[alike]] = calendar[chart[alike], which]
    return found


def tallest(calm: Singles, lengths: Rows) -> Array:
    """The period with the most power, roughly."""
    power, size = _power(calm, 2), 2 * calm.shape[1]
    power[np.arange(power.shape[1]) * lengths[:, None] < FEWEST_CALENDAR_TURNS * size] = 0
    return size / np.maximum(power.argmax(axis=1), 1)


def best_period(
    calm: Singles, lengths: Rows, memory: Singles, calendar: Array, even: Mask
) -> tuple[Array, Rows]:
    """Each chart's period and how many harmonics it needs: none, where no peak stands clear.

    `calendar` is (charts, periods), as on a Clock. Where the times are not `even`, only those are believed.
    """
    calendar = calendar * (calendar * FEWEST_CALENDAR_TURNS <= lengths[:, None])
    charts, size, n = np.arange(len(calm)), FINE * calm.shape[1], lengths[:, None]
    power = _power(calm, FINE)
    ratio = _over_background(_whitened(power, memory))
    base, clear = _peak(power, ratio, n, calendar, even)

    # The peak may be any harmonic of the true cycle, which is most often a whole number of rows.
    multiples = np.round(base * np.arange(1, 8))
    nearby = multiples[:, :1] + [-2, -1, 1, 2]
    periods = np.hstack([base, multiples, nearby, np.tile(ROUND, (len(calm), 1))])
    periods = np.hstack([periods * (even[:, None] & (periods * FEWEST_TURNS <= n)), calendar])
    favour = np.repeat([0, 2, 1, 4, 6], [1, 7, 4, len(ROUND), calendar.shape[1]])
    turns_apart = np.abs(np.round(periods / base) / np.maximum(periods, 1) - 1 / base) * n
    chart, option = np.nonzero(clear & (periods >= 2) & (turns_apart < 0.4))

    period, harmonic = periods[chart, option][:, None], np.arange(1, HARMONICS + 1)
    heights = _at(ratio, chart, np.minimum(harmonic / period, 0.5) * size) - HARMONIC_COST
    heights[(2 * harmonic > period) | ((option == 0)[:, None] & (harmonic > WAVES))] = -1e9
    gains = heights.cumsum(axis=1)
    score, needed = np.zeros(periods.shape), np.zeros(periods.shape, np.intp)
    bonus = (
        favour[option]
        * ((turns_apart[chart, option] < 0.12) | (favour[option] == favour[-1]))
        / np.maximum(np.round(period[:, 0] / base[chart, 0]), 1)
    )
    score[chart, option] = gains.max(axis=1) * (1 + 0.002 * bonus) + bonus
    needed[chart, option] = gains.argmax(axis=1) + 1
    best = score.argmax(axis=1)
    return periods[charts, best], needed[charts, best] * (score[charts, best] > 0)


def _power(calm: Singles, fine: int) -> Singles:
    """The power at each frequency, with a mean of 1."""
    size = fine * calm.shape[1]
    # NumPy takes several times as long unless it is given a norm, and rows that are padded already.
    padded = np.pad(calm, ((0, 0), (0, size - calm.shape[1]))) if fine > 1 else calm
    power = np.square(np.abs(np.fft.rfft(padded, norm="ortho")))
    power *= size / (np.einsum("ct,ct->c", calm, calm)[:, None] + np.float32(1e-30))
    return power


def _whitened(power: Singles, memory: Singles) -> Singles:
    """Over the power of AR(1) noise with this memory."""
    phi, turn = memory[:, None], np.cos(np.linspace(0, np.pi, power.shape[1], dtype=np.float32))
    return power * ((1 + phi**2) / (1 - phi**2) - 2 * phi / (1 - phi**2) * turn)


def _over_background(ratio: Singles) -> Singles:
    """Over the usual power in each band of frequencies. A band is just wide enough to measure that."""
    edges = [FINE, 10 * FINE]
    while edges[-1] * 1.3 < ratio.shape[1]:
        edges.append(edges[-1] + min(edges[-1], max(40 * FINE, edges[-1] // 6)))
    for low, high in pairwise([*edges[:-1], ratio.shape[1]]):
        ratio[:, low:high] /= np.sort(ratio[:, low:high])[:, (high - low) // 2, None] / 0.693 + 1e-20
    return ratio


def _peak(power: Singles, ratio: Singles, n: Rows, calendar: Array, even: Mask) -> tuple[Array, Mask]:
    """The period of the strongest peak that stands clear of its background, and whether there is one."""
    size = 2 * (power.shape[1] - 1)
    turns = np.arange(power.shape[1]) * (n / size)
    bar = np.log(n) + 5 + 30 / (turns + 1e-9)  # the background is poorly known where there are few turns
    chart, which = np.nonzero(calendar)
    dated, near = np.zeros(power.shape, bool), np.arange(-1, 2)
    dated[
        chart[:, None],
        (np.round(size / calendar[chart, which, None]).astype(np.intp) + near).clip(0, size // 2),
    ] = True
    bar[:, np.round(size / COMMON).astype(np.intp)[:, None] + near] *= EXPECTED
    clear = even[:, None] & (turns >= FEWEST_TURNS) & (ratio > bar)
    clear |= dated & (ratio > CALENDAR_PEAK + 6 / (turns + 1e-9) + 80 / n)
    clear[:, 1:] &= power[:, 1:] >= power[:, :-1]
    clear[:, :-1] &= power[:, :-1] >= power[:, 1:]
    peak = np.maximum((power * clear).argmax(axis=1, keepdims=True), 1)
    around = np.minimum(peak + np.arange(-1, 2), size - peak - np.arange(-1, 2))
    below, top, above = np.sqrt(np.take_along_axis(power, around, 1)).T[..., None]
    offset = np.clip((above - below) / (4 * top - 2 * (above + below) + 1e-20), -0.5, 0.5)
    return size / (peak + offset), clear.any(axis=1, keepdims=True)


def _at(table: Singles, chart: Rows, place: Array) -> Array:
    """Rows of `table` at fractional places, along a parabola through the nearest three."""
    near = np.clip(np.round(place).astype(np.intp), 1, table.shape[1] - 2)
    below, at, above = (table.take(chart[:, None] * table.shape[1] + near + k) for k in (-1, 0, 1))
    off = place - near
    return at + off * (above - below) / 2 + off**2 * (above + below - 2 * at) / 2
