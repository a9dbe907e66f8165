"""From traced lines to cracks: centred on the photo's own grey values, and measured."""

import numpy as np

from crackline.geometry.width import measure_lines
from crackline.values.arrays import Array, Pixels
from crackline.values.crack import Crack
from crackline.values.lines import Lines
from crackline.values.traced import WIDTH, Traced

STEP_PX = 2.0  # between the points of a reported line


def measured(image: Pixels, traced: Traced) -> list[Crack]:
    """Cracks from traced lines, centred and measured on the image's own grey values."""
    lines, crack, chance = traced.lines.resampled(STEP_PX), traced.crack, traced.confidence
    if not len(crack):
        return []
    guess_px = lines.blur(lines.values[:, WIDTH], 8)
    lines, widths_px = measure_lines(image, _steadied(lines, guess_px), guess_px)
    points = np.clip(_steadied(lines, guess_px).points, 0, np.array(image.shape[::-1]) - 1)
    # Rounded as they are stored, so that a survey gives back exactly what was found.
    branches, widths = lines.split(points.round(2)), lines.split(widths_px.round(2))
    numbers, first, counts = np.unique(crack, return_index=True, return_counts=True)
    return [
        Crack(branches[at : at + count], widths[at : at + count], round(float(chance[number]), 3))
        for number, at, count in zip(numbers, first, counts, strict=True)
    ]


def _steadied(lines: Lines, width_px: Array) -> Lines:
    """Smooth out jitter, which would add length. A wide crack's centre is less sharply known."""
    points = lines.blur(lines.points, 1)
    for from_px, passes in ((8, 4), (20, 16), (45, 64)):
        if (width_px > from_px).any():
            share = np.interp(width_px, (from_px, 1.5 * from_px), (0, 1))[:, None]
            points += share * (lines.blur(points, passes) - points)
    return lines.moved_to(points)
