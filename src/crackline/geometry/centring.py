"""From lines to cracks: centred on the photo's own grey values, ended, and measured."""

import numpy as np

from crackline.geometry.profiles import running_mean
from crackline.geometry.width import SNAPPED, Gauged, gauge
from crackline.values.arrays import Array, Pixels, Points
from crackline.values.crack import Crack
from crackline.values.lines import Lines
from crackline.values.traced import WIDTH, Traced

STEP_PX = 2.0  # between the points of a reported line
OVERRUN_PX = 10.0  # how far the network may carry a line past the end of its crack
WIDE_PX = 6.0  # the line of a wider crack may stop short, by up to its width


def measured(image: Pixels, traced: Traced) -> list[Crack]:
    """Cracks from traced lines, centred and measured on the image's own grey values."""
    if not len(traced.crack):
        return []
    numbers, first, counts = np.unique(traced.crack, return_index=True, return_counts=True)
    is_main = np.zeros(len(traced.crack), bool)
    is_main[first] = True  # any other line starts at its junction, and must stay there
    lines = _lengthened(traced.lines.resampled(STEP_PX), is_main, image.shape[::-1])
    guess_px = running_mean(lines, lines.values[:, WIDTH], 4)
    gauged = gauge(image, _steadied(lines, guess_px), guess_px)
    shown = _until_the_dip_ends(lines, gauged, guess_px, is_main)
    lines = Lines(gauged.points[shown], np.bincount(lines.owner[shown]))
    branches, widths = _finished(image, lines, gauged.widths_px[shown])
    chances = traced.confidence[numbers].round(3).tolist()
    return [
        Crack(branches[at : at + count], widths[at : at + count], chance)
        for chance, at, count in zip(chances, first.tolist(), counts.tolist(), strict=True)
    ]


def measured_along(image: Pixels, line: Points, width_px: float) -> Crack:
    """The crack on a snapped line. Its confidence is the share of the line where one shows."""
    lines = Lines.of([line]).resampled(STEP_PX)
    guess_px = np.full(len(lines.points), width_px)
    gauged = gauge(image, _steadied(lines, guess_px), guess_px, SNAPPED)
    shown = float(np.isfinite(gauged.widths_px).mean())
    return Crack(*_finished(image, lines.moved_to(gauged.points), gauged.widths_px), shown)


def _finished(image: Pixels, lines: Lines, widths_px: Array) -> tuple[list[Points], list[Array]]:
    """Rounded as they are stored, so that a survey gives back exactly what was found."""
    usual_px = running_mean(lines, np.nan_to_num(widths_px), 16)
    points = np.clip(_steadied(lines, usual_px).points, 0, np.array(image.shape[::-1]) - 1)
    return lines.split(points.round(2)), lines.split(widths_px.round(2))


def _steadied(lines: Lines, width_px: Array) -> Lines:
    """Smooth out jitter, which would add length. A wide crack's centre is less sharply known."""
    points = lines.blur(lines.points, 1)
    if width_px.max() > WIDE_PX:
        place = np.arange(len(points))
        room = np.minimum(
            place - lines.neighbours(-len(place)), lines.neighbours(len(place)) - place
        )
        radius = np.minimum(width_px / WIDE_PX, room).astype(int)  # narrowing, so that ends stay
        points = running_mean(lines, running_mean(lines, points, radius), radius)
    return lines.moved_to(points)


def _lengthened(lines: Lines, is_main: Array, size: tuple[int, ...]) -> Lines:
    """Wide lines carried straight on by their width, as far as the image goes."""
    ends = np.concatenate([lines.starts[is_main], lines.starts + lines.counts - 1])
    inward = np.repeat([1, -1], [is_main.sum(), len(is_main)])
    width_px = running_mean(lines, lines.values[:, WIDTH], 8)
    if not (wide := width_px[ends] > WIDE_PX).any():
        return lines
    ends, inward = ends[wide], inward[wide]
    back = np.zeros(len(width_px), int)
    back[ends] = inward * (3 + width_px[ends] / STEP_PX)
    way = lines.points[ends] - lines.points[lines.neighbours(back)[ends]]
    way /= np.maximum(np.hypot(*way.T), 1e-6)[:, None]
    to_border = np.where(way > 0, np.subtract(size, 1) - lines.points[ends], lines.points[ends])
    reach_px = (to_border / np.maximum(np.abs(way), 1e-6)).min(axis=1).clip(0, width_px[ends])
    tips = lines.values[ends]
    tips[:, :2] += way * reach_px[:, None]
    order = np.argsort(ends)  # where one line ends and the next starts, in that order
    values = np.insert(lines.values, (ends + (inward < 0))[order], tips[order], axis=0)
    added = np.bincount(lines.owner[ends], minlength=len(is_main))
    return Lines(values, lines.counts + added).resampled(STEP_PX)


def _until_the_dip_ends(lines: Lines, gauged: Gauged, guess_px: Array, is_main: Array) -> Array:
    """False for the points at a free end where the dip has under half of its nearby depth."""
    place, keep = np.arange(len(guess_px)) - lines.starts[lines.owner], np.ones(len(guess_px), bool)
    last = lines.starts + lines.counts - 1
    # The middle third always stays, so no line vanishes.
    most = (lines.counts - 2) // 3
    usual_px = running_mean(lines, guess_px, 8)
    for ends, from_end, is_free in (
        (lines.starts, place, is_main),
        (last, (lines.counts - 1)[lines.owner] - place, np.ones_like(is_main)),
    ):
        width_px = usual_px[ends]
        reach = (OVERRUN_PX + 2 * width_px * (width_px > WIDE_PX)) / STEP_PX
        reach = np.minimum(reach.astype(int), most) * is_free
        inside = (from_end >= reach[lines.owner]) & (from_end < reach[lines.owner] + 8)
        usual = np.bincount(lines.owner, gauged.contrast * inside) / np.bincount(
            lines.owner, inside
        )
        shows = np.where(gauged.contrast >= usual[lines.owner] / 2, from_end, len(place))
        keep &= from_end >= np.minimum(np.minimum.reduceat(shows, lines.starts), reach)[lines.owner]
    return keep
