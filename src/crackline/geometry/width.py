"""Width from the grey profile across a crack."""

from dataclasses import dataclass

import numpy as np

from crackline.geometry.profiles import sample_profiles
from crackline.values.arrays import Array, Pixels
from crackline.values.lines import Lines

FINE_PX = 7.0  # up to this width, profiles are sampled at every pixel
FINE_REACH, WIDE_REACH = 12, 36  # samples either side of the line
SKIRT_PX = 1.5  # how far blur carries a dip past its half-depth points
MIN_DEPTH = 0.015  # a shallower dip is noise
# A dip shows the crack's two edges apart when it is this many times wider than they are soft.
RESOLVED_RATIO = (2.9, 3.8)
RESOLVED_PX = (2.4, 3.0)
FLOOR_LIGHT = 0.1  # the share of light that a real gap still returns; from the gauged profiles


@dataclass(frozen=True)
class Dips:
    """What each profile shows, in pixels."""

    centre_px: Array
    half_depth_px: Array  # the dip's width at half its depth
    edge_px: Array  # how far each side takes to fall from a quarter to three quarters
    area_px: Array  # the width of the black gap that would take as much light
    depth: Array
    is_pale: Array


def measure_lines(image: Pixels, lines: Lines, guess_px: Array) -> tuple[Lines, Array]:
    """Centre the lines on their cracks, and read the width at each point; NaN where none shows.

    `guess_px` is a rough width at each point, right to within a factor of two or so.
    """
    normals = lines.normals(span=np.rint(2 + guess_px / 4).astype(int))
    octave = np.ceil(np.log2(np.maximum(guess_px / FINE_PX, 1))).astype(int)
    shift_px, widths_px = np.zeros(len(guess_px)), np.full(len(guess_px), np.nan)
    for level in np.unique(octave):
        some = np.flatnonzero(octave == level)
        reach = WIDE_REACH if level else FINE_REACH
        offsets_px = np.linspace(-1, 1, 2 * reach + 1) * FINE_REACH * 2.0**level
        profiles = sample_profiles(image, lines.points[some], normals[some], offsets_px)
        runs = Lines(lines.values[some], np.unique(lines.owner[some], return_counts=True)[1])
        dips = _dips(runs.blur(profiles, 1), offsets_px, guess_px[some], runs)
        shows = dips.depth >= MIN_DEPTH
        shift_px[some] = np.where(shows, dips.centre_px, 0)
        widths_px[some] = np.where(shows, _widths(dips, runs), np.nan)
    centred = lines.moved_to(lines.points + normals * lines.blur(shift_px, 2)[:, None])
    return centred, widths_px


def _widths(dips: Dips, runs: Lines) -> Array:
    """The dip's area for cracks finer than the blur, and its edges for the rest.

    Blur spreads a dip but nearly keeps its area, so area holds below one pixel. It reads low
    where the floor is lit, but a crack wide enough for that shows its edges.
    """
    ratio = runs.blur(dips.half_depth_px, 8) / np.maximum(runs.blur(dips.edge_px, 8), 0.1)
    resolved = np.interp(ratio, RESOLVED_RATIO, (0, 1))
    resolved *= np.interp(dips.half_depth_px, RESOLVED_PX, (0, 1))
    by_area = np.minimum(dips.area_px / (1 - FLOOR_LIGHT), dips.half_depth_px)
    # A pale filling may be any shade, so its area says nothing.
    unblurred = np.sqrt(np.maximum(dips.half_depth_px**2 - (2 * dips.edge_px) ** 2, 0.25))
    fine = np.where(dips.is_pale, unblurred, by_area)
    return resolved * dips.half_depth_px + (1 - resolved) * fine


def _dips(profiles: Array, offsets_px: Array, guess_px: Array, runs: Lines) -> Dips:
    step_px, flank = offsets_px[1] - offsets_px[0], len(offsets_px) // 4
    left, right = (_median(profiles[:, part]) for part in (slice(flank), slice(-flank, None)))
    across = np.linspace(-0.15, 1.15, len(offsets_px), dtype=np.float32).clip(0, 1)
    dip = 1 - profiles / np.maximum(left[:, None] + (right - left)[:, None] * across, 1)

    near = np.abs(offsets_px) <= 2 + guess_px[:, None] / 2
    darkest, palest = (dip * near).max(axis=1), -(dip * near).min(axis=1)
    is_pale = (np.bincount(runs.owner, palest - 2 * darkest) > 0)[runs.owner]
    dip[is_pale] *= -1
    peak = np.where(near, dip, -np.inf).argmax(axis=1)
    depth = dip[np.arange(len(dip)), peak]
    if len(offsets_px) > 2 * FINE_REACH + 1:  # the floor's level, not that of its darkest shadow
        core = np.abs(offsets_px) <= 0.3 * guess_px[:, None]
        depth = np.clip((dip * core).sum(axis=1) / core.sum(axis=1), 0.4 * depth, depth)

    (a, b), (start, stop), (c, d) = (_span(dip, peak, depth * part) for part in (0.25, 0.5, 0.75))
    samples = np.arange(len(offsets_px))
    skirt = SKIRT_PX / step_px + (stop - start) / 4
    inside = np.minimum(samples - (start - skirt)[:, None], (stop + skirt)[:, None] - samples)
    return Dips(
        centre_px=offsets_px[0] + (start + stop) / 2 * step_px,
        half_depth_px=(stop - start) * step_px,
        edge_px=((b - a) - (d - c)) / 2 * step_px,
        area_px=(dip.clip(0) * (inside + 0.5).clip(0, 1)).sum(axis=1) * step_px,
        depth=depth,
        is_pale=is_pale,
    )


def _span(dip: Array, peak: Array, level: Array) -> tuple[Array, Array]:
    """Where each dip first rises past `level` on either side of its peak, in samples."""
    rows, samples, last = np.arange(len(dip)), np.arange(dip.shape[1]), dip.shape[1] - 1
    outside = dip < level[:, None]
    outside[:, [0, last]] = True
    after = (outside & (samples > peak[:, None])).argmax(axis=1)
    before = last - (outside & (samples < peak[:, None]))[:, ::-1].argmax(axis=1)

    def crossing(out: Array, inward: int) -> Array:
        low, high = dip[rows, out], dip[rows, np.clip(out + inward, 0, last)]
        return out + inward * ((level - low) / np.maximum(high - low, 1e-6)).clip(0, 1)

    return crossing(before, 1), crossing(after, -1)


def _median(values: Array) -> Array:
    ordered, count = np.sort(values, axis=1), values.shape[1]
    return (ordered[:, (count - 1) // 2] + ordered[:, count // 2]) / 2
