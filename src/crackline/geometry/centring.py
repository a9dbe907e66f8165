"""From lines to cracks: centred on the photo's own grey values, ended, and measured."""

import numpy as np

from crackline.geometry.ends import STEP_PX, WIDE_PX, straightened, until_the_dip_ends
from crackline.geometry.profiles import running_mean
from crackline.geometry.width import SNAPPED, gauge
from crackline.values.arrays import Array, Pixels, Points
from crackline.values.crack import Crack
from crackline.values.lines import Lines
from crackline.values.traced import WIDTH, Traced

CHANCE_PX = 40.0  # a snapped line finds this much dark grain on any wall


def measured(image: Pixels, traced: Traced) -> list[Crack]:
    """Cracks from traced lines, centred and measured on the image's own grey values."""
    if not len(traced.crack):
        return []
    numbers, first, counts = np.unique(traced.crack, return_index=True, return_counts=True)
    is_main = np.zeros(len(traced.crack), bool)
    is_main[first] = True  # any other line starts at its junction, and must stay there
    lines = straightened(traced.lines.resampled(STEP_PX), is_main, image.shape[::-1])
    guess_px = running_mean(lines, lines.values[:, WIDTH], 4)
    gauged = gauge(image, _steadied(lines, guess_px), guess_px)
    shown = until_the_dip_ends(lines, gauged.contrast, guess_px, is_main)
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
    if shown < 0.5 and shown * lines.lengths_px[0] < CHANCE_PX:
        gauged.widths_px[:], shown = np.nan, 0.0
    return Crack(*_finished(image, lines.moved_to(gauged.points), gauged.widths_px), shown)


def _finished(image: Pixels, lines: Lines, widths_px: Array) -> tuple[list[Points], list[Array]]:
    """Rounded as they are stored, so that a survey gives back exactly what was found."""
    usual_px = running_mean(lines, np.nan_to_num(widths_px), 16)
    points = np.clip(_steadied(lines, usual_px).points, 0, np.array(image.shape[::-1]) - 1)
    return lines.split(points.round(2)), lines.split(widths_px.round(2))


def _steadied(lines: Lines, width_px: Array) -> Lines:
    """Smooth out jitter, which would add length. A wide crack's centre is less sharply known."""
    points = (lines.blur(lines.points, 1) + lines.points) / 2
    if width_px.max() > WIDE_PX:
        place = np.arange(len(points))
        room = np.minimum(
            place - lines.neighbours(-len(place)), lines.neighbours(len(place)) - place
        )
        radius = np.minimum(width_px / WIDE_PX, room).astype(int)  # narrowing, so that ends stay
        points = running_mean(lines, running_mean(lines, points, radius), radius)
    return lines.moved_to(points)
