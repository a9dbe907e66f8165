"""Bar charts, and the plot of a crack's width along its length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crackline.reports.document import Figure
from crackline.reports.drawing import ACCENT, INK, MUTED, RULE, Drawing, round_number, text_pt
from crackline.reports.shapes import nearest
from crackline.values.arrays import Array
from crackline.values.crack import Crack
from crackline.values.readings import Readings
from crackline.values.standard import Standard
from crackline.values.units import Units, converted

BAR_PT, BAR_PITCH_PT = 10.0, 15.0
LONGEST_LABEL = 26
PLOT_HEIGHT_PT = 62.0
DOT_PT, DIAMOND = 2.2, np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
HEADROOM = 1.6  # the axis stops near this many times the maximum, so that a pit cannot flatten it
PLOT_POINTS = 100  # a longer crack's widths are thinned to about one per point of the page


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: str = ACCENT


def bar_chart(bars: Sequence[Bar], width_pt: float) -> Figure:
    """Level bars, each with its label on the left and its value at its end."""
    chart = Drawing(width_pt, len(bars) * BAR_PITCH_PT)
    labels = [_shortened(bar.label) for bar in bars]
    left = min(max(map(text_pt, labels)) + 6, width_pt / 2)
    room = width_pt - left - max(text_pt(bar.text) for bar in bars) - 6
    longest = max(bar.value for bar in bars) or 1
    for row, (bar, label) in enumerate(zip(bars, labels, strict=True)):
        y, length = (row + 0.5) * BAR_PITCH_PT, bar.value / longest * room
        chart.text(0, y, label, colour=INK)
        if length:
            chart.box(left, y - BAR_PT / 2, max(length, 0.7), BAR_PT, bar.colour)
        chart.text(left + length + 4, y, bar.text)
    chart.lines([[(left, 0), (left, chart.size_pt[1])]], MUTED)
    return chart.figure()


def width_plot(crack: Crack, standard: Standard, units: Units, width_pt: float) -> Figure | None:
    """The width and its interval along the branches, laid end to end. None if it was not read."""
    along, widths, errors, unit = _profile(crack, units)
    if not np.isfinite(widths).any() or not along[-1]:
        return None
    length = float(along[-1])
    along, widths, errors = _medians(along, widths, errors)
    peak = _peak(crack, units)
    highest = min(float(np.nanmax(widths + errors)), HEADROOM * peak[1] if peak else np.inf) or 1
    step = round_number(highest / 1.6)
    levels = step * np.arange(np.ceil(highest / step) + 1)
    plot = Drawing(width_pt, PLOT_HEIGHT_PT)
    left = max(text_pt(f"{level:g}") for level in levels) + 4
    top, bottom = 14.0, PLOT_HEIGHT_PT - 11

    def place(x: Array | Sequence[float], y: Array | Sequence[float]) -> Array:
        across = left + np.divide(x, length) * (width_pt - 1 - left)
        return np.column_stack(
            [across, bottom - np.divide(y, levels[-1]).clip(0, 1) * (bottom - top)]
        )

    def level_line(level: float) -> Array:
        return place([0, length], [level, level])

    plot.text(0, 4, f"Width, {unit}")
    plot.lines(map(level_line, levels), RULE, 0.4)
    for level in levels:
        plot.text(left - 3, level_line(level)[0, 1], f"{level:g}", "end")
    plot.text(left, bottom + 6, "0")
    plot.text(width_pt - 1, bottom + 6, f"{length:,.{int(length < 100)}f} {unit} along", "end")
    runs = np.ma.clump_unmasked(np.ma.masked_invalid(widths))
    high, low = place(along, widths + errors), place(along, widths - errors)
    plot.area([np.vstack([high[run], low[run][::-1]]) for run in runs], ACCENT, 0.16)
    plot.lines([place(along, widths)[run] for run in runs], ACCENT, 0.8)
    if peak:
        dot = place([peak[0] * length], [peak[1]]) + DOT_PT * DIAMOND
        plot.area([dot], INK)
    if crack.scale:
        limits = (converted(limit, units) for limit in standard.limits_mm)
        shown = [level_line(limit) for limit in limits if 0.08 <= limit / levels[-1] <= 1]
        plot.lines(shown, "#a8420b", 0.35, dashed=True)
    return plot.figure()


def _profile(crack: Crack, units: Units) -> tuple[Array, Array, Array, str]:
    along = np.cumsum(crack.lines.steps_px)
    if crack.widths_mm is None or crack.width_errors_mm is None or not crack.length_mm:
        return along, np.concatenate(crack.widths_px), np.concatenate(crack.width_errors_px), "px"
    per_mm = converted(1, units)
    return (
        along * crack.length_mm / crack.length_px * per_mm,
        np.concatenate(crack.widths_mm) * per_mm,
        np.concatenate(crack.width_errors_mm) * per_mm,
        units,
    )


def _peak(crack: Crack, units: Units) -> tuple[float, float] | None:
    """The photo's maximum width, after the share of the length at which it lies."""
    unread = replace(crack, readings=Readings()) if crack.readings.gauge_mm else crack
    width = converted(unread.max_width_mm or 0, units) if crack.scale else crack.max_width_px
    at = nearest(crack.lines.points, np.array(crack.widest_point))
    return (crack.lines.steps_px[: at + 1].sum() / crack.length_px, width) if width else None


def _medians(along: Array, widths: Array, errors: Array) -> tuple[Array, Array, Array]:
    """The middle width of each short stretch, which a pit cannot lift; NaN where none was read."""
    stretch = np.arange(len(along)) * min(PLOT_POINTS, len(along)) // len(along)
    counts, read = np.bincount(stretch), np.bincount(stretch, np.isfinite(widths)).astype(int)
    middle = np.lexsort((widths, stretch))[np.cumsum(counts) - counts + read // 2]  # NaN sorts last
    return np.bincount(stretch, along) / counts, widths[middle], errors[middle]


def _shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
