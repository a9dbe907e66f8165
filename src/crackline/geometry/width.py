"""Width from the grey profile across a crack.

A crack finer than the blur shows only as the light that it takes, so its width comes from the
area of its dip. An open one shows both edges, and is measured between them, however light its
floor. benchmarks/widths.py scores both.
"""

from dataclasses import dataclass

import numpy as np

from crackline.geometry.dips import median, narrow_dips, open_dips
from crackline.geometry.gaps import HALF, OPEN_OFFSETS, gap_shares
from crackline.geometry.profiles import running_mean, sample_profiles
from crackline.values.arrays import Array, Pixels, Points
from crackline.values.lines import Lines

FLOOR_LIGHT = 0.1  # the share of light that a real gap still returns, on the gauged profiles
POINTS_AT_ONCE = 8192

# The first look finds the dip, with a sample every pixel, or wider apart for a wide guess.
OFFSETS = np.arange(-10.0, 11)
GUESS_SAMPLES, SEARCH, FLANK = 6.0, 2, np.arange(4, 9)
WIDE_GUESS_PX = (6.0, 10.0)
SHARP_SPAN_PX = 1.8  # at half depth, of the finest line in a sharp photo
# Further looks are for cracks that may be open. Each pair is a span over which doubt ends.
OPEN_FROM_PX = (2.65, 2.95)  # a narrower dip is all blur
OPEN_FROM_DEPTH = (0.2, 0.3)  # a fainter one is a hairline in a stain, unless its edges are plain
ALWAYS_OPEN_PX = (6.0, 10.0)  # no usable photo is so blurred
PLAIN_GAP = (0.67, 0.74)
MOST_LOOKS, WIDEST_PX = 4, 400.0

LEAST_CONTRAST = 0.015
# How many times the wall's grain a dip must be: on a detected crack, and on a line that was
# snapped to whatever is darkest.
DETECTED, SNAPPED = 0.5, 2.0
PALE_BY = 2.0  # most cracks are dark, often with a pale lip
STEADY = 8  # points either side, over which a decision is taken


@dataclass(frozen=True)
class Gauged:
    """At each point: the crack's centre, its width or NaN, and how strongly it shows."""

    points: Points
    widths_px: Array
    contrast: Array


def measure_lines(image: Pixels, lines: Lines, guess_px: Array) -> tuple[Lines, Array]:
    """The lines centred on their cracks, and the width at each point; NaN where none shows."""
    gauged = gauge(image, lines, guess_px)
    return lines.moved_to(gauged.points), gauged.widths_px


def gauge(image: Pixels, lines: Lines, guess_px: Array, evidence: float = DETECTED) -> Gauged:
    """Read the crack at each point. `guess_px` is its rough width, to a factor of two or so.

    A crack shows where its dip is `evidence` times as deep as the grain of the wall beside it.
    """
    parts, batch = [np.zeros((0, 4))], lines.starts // POINTS_AT_ONCE
    for number in np.unique(batch):
        keep = batch == number
        parts.append(_gauged(image, lines.select(keep), guess_px[keep[lines.owner]], evidence))
    values = np.concatenate(parts)
    return Gauged(values[:, :2], values[:, 2], values[:, 3])


def _gauged(image: Pixels, lines: Lines, guess_px: Array, evidence: float) -> Array:
    normals = lines.normals(span=np.rint(2 + guess_px / 4).astype(int))
    step_px = np.maximum(guess_px / GUESS_SAMPLES, 1)
    profiles = sample_profiles(image, lines.points, normals * step_px[:, None], OFFSETS)
    least = np.maximum(evidence * _grain(profiles, lines), LEAST_CONTRAST)
    sign = _sign(profiles, lines)
    # Low down, the span of a wide crack takes in the lit part of its floor.
    level = np.interp(guess_px, WIDE_GUESS_PX, (0.5, 0.3)).astype(np.float32)
    dips = narrow_dips(_along(profiles, lines, 1), sign, SEARCH, FLANK, level)

    span_px = dips.span * step_px
    by_area = dips.area(np.clip(dips.span / 2, 1, 3)) * step_px / (1 - FLOOR_LIGHT)
    # A pale filling may be any shade, so its area is only a lower bound.
    unblurred_px = np.sqrt(np.maximum(span_px**2 - SHARP_SPAN_PX**2, 0)) * (sign < 0)
    widths_px = np.minimum(np.maximum(by_area, unblurred_px), span_px)
    contrast, depth = running_mean(lines, np.column_stack([dips.contrast, dips.depth]), STEADY).T
    shows = (contrast > least) & (dips.contrast > contrast / 8) & (widths_px >= 0.01)
    shift_px = running_mean(lines, dips.shift * step_px * shows, (guess_px / 6).astype(int))
    points = lines.points + normals * lines.blur(shift_px, 1)[:, None]

    radius = (2 + guess_px / 2).astype(int)
    total_px, seen = running_mean(lines, np.column_stack([span_px * shows, shows]), radius).T
    usual_px = total_px / np.maximum(seen, 1e-6)
    deep = np.maximum(np.interp(depth, OPEN_FROM_DEPTH, (0, 1)), (step_px > 1) | (sign < 0))
    may_be_open = np.interp(usual_px, OPEN_FROM_PX, (0, 1)) * deep * shows
    if len(at := np.flatnonzero(may_be_open)):
        breaks = (np.diff(at, prepend=-2) > 1) | (np.diff(lines.owner[at], prepend=-1) > 0)
        runs = Lines(points[at], np.diff(np.flatnonzero(breaks), append=len(at)))
        centres, by_edges, is_open = _open_cracks(image, runs, normals[at], sign[at], usual_px[at])
        weight = may_be_open[at] * is_open
        points[at] += weight[:, None] * (centres - points[at])
        widths_px[at] += weight * (by_edges - widths_px[at])
    return np.column_stack([points, np.where(shows, widths_px, np.nan), dips.contrast])


def _open_cracks(
    image: Pixels, runs: Lines, normals: Array, sign: Array, span_px: Array, looks: int = MOST_LOOKS
) -> tuple[Array, Array, Array]:
    """Centres, widths between the edges, and from 0 to 1 how plainly both edges show."""
    step_px = span_px / (2 * HALF)
    profiles = sample_profiles(image, runs.points, normals * step_px[:, None], OPEN_OFFSETS)
    profiles = _along(profiles, runs, 1)
    if span_px.max() > 12:  # debris on a wide floor must not pass for an edge
        profiles = _along(profiles, runs, (span_px / 12).astype(int))
    dips = open_dips(profiles, sign, HALF)
    seen_px, radius = dips.span * step_px, (2 + span_px / 4).astype(int)
    usual_px, depth = running_mean(runs, np.column_stack([seen_px, dips.depth]), radius).T
    usual_px = usual_px.clip(2, WIDEST_PX)
    shift_px = running_mean(runs, dips.shift * step_px, (span_px / 6).astype(int))
    points = runs.points + normals * runs.blur(shift_px, 1)[:, None]

    likely, least = gap_shares(dips, runs)
    is_wide = np.interp(usual_px, ALWAYS_OPEN_PX, (0, 1))
    gap = likely.clip(PLAIN_GAP[0], 1)
    widths_px = seen_px * (gap + is_wide * (1 - gap))
    is_open = is_wide * np.interp(depth, OPEN_FROM_DEPTH, (0, 1))
    is_open = np.maximum(is_open, np.interp(least, PLAIN_GAP, (0, 1)))

    unsettled = np.abs(np.log(usual_px / span_px)) + np.abs(shift_px) / span_px > 0.2
    again = np.bincount(runs.owner, unsettled & (is_wide > 0)) > 0.15 * runs.counts
    if looks > 1 and again.any():
        at, moved = again[runs.owner], runs.moved_to(points).select(again)
        better = _open_cracks(image, moved, normals[at], sign[at], usual_px[at], looks - 1)
        points[at], widths_px[at], is_open[at] = better
    return points, widths_px, is_open


def _along(profiles: Array, lines: Lines, apart: int | Array) -> Array:
    """Each profile averaged with two others, `apart` points up and down the line."""
    others = profiles.take(lines.neighbours(-apart), 0) + profiles.take(lines.neighbours(apart), 0)
    return np.asarray(others * np.float32(0.3) + profiles * np.float32(0.4))


def _grain(profiles: Array, lines: Lines) -> Array:
    """The spread of the wall along the line, on its quieter side, as a share of its level."""
    sides = profiles[:, [0, 2, -3, -1]]
    ahead, behind = (sides.take(lines.neighbours(way * STEADY // 2), 0) for way in (1, -1))
    change = np.abs(ahead - behind) / np.maximum(ahead + behind, 1)
    left, right = running_mean(lines, change[:, ::2] + change[:, 1::2], 3 * STEADY).T
    return np.asarray(np.minimum(left, right) * np.sqrt(np.pi) / 2)


def _sign(profiles: Array, lines: Lines) -> Array:
    """1 along dark lines, and -1 along pale ones."""
    mean, middle = np.add.reduceat(profiles, lines.starts, axis=0), len(OFFSETS) // 2
    near = mean[:, middle - SEARCH : middle + SEARCH + 1]
    left, right = median(mean[:, :5]), median(mean[:, -5:])
    dark = np.minimum(left, right) - near.min(axis=1)
    pale = near.max(axis=1) - np.maximum(left, right)
    is_pale = pale > np.maximum(PALE_BY * dark, 2 * LEAST_CONTRAST * (left + right))
    return np.where(is_pale, -1, 1).astype(np.float32)[lines.owner]
