"""Aligned pictures of one crack in both visits."""

from collections.abc import Callable

import numpy as np

from crackline.survey.registration.homography import mapped, resizing, zoom_at
from crackline.survey.visits.changes import CloseUp
from crackline.survey.visits.patches import warped, window_of
from crackline.survey.visits.wall import BARE_LEVEL, PlacedWall
from crackline.values.arrays import Array, Mask, Points
from crackline.values.lines import Lines
from crackline.values.view import View

SIZE = (640, 480)
MOST_ENLARGED, MOST_SHRUNK = 2.0, 2.0  # a hairline must still show


def close_up(
    wall: PlacedWall,
    lines: Lines,
    grown: Mask,
    at: Points,
    views: tuple[tuple[int, Points], tuple[int, Points]],
    pixels: Callable[[int], View],
    save: Callable[[Array], str],
) -> CloseUp:
    """The wall round the point `at`, from the earlier and the later of `views`.

    A view is a photo, or -1 for none, and the shift on the wall that brings it onto the lines.
    """
    subject = lines.points[grown] if grown.any() else lines.points
    finest_px = min(wall.zoom(photo) for photo, _ in views if photo >= 0)
    fitting = (np.divide(SIZE, 1.4 * np.ptp(subject, axis=0) + 1)).min()
    zoom = float(np.clip(fitting, 1 / (MOST_SHRUNK * finest_px), MOST_ENLARGED / finest_px))
    if zoom <= fitting:
        at = (subject.min(axis=0) + subject.max(axis=0)) / 2
    else:
        zoom = 1 / finest_px  # it does not fit anyway, so show a part of it at full detail
    to_picture = resizing(zoom, at - np.divide(SIZE, 2 * zoom))

    def picture(photo: int, shift_px: Points) -> str | None:
        if photo < 0:
            return None
        to_photo = np.linalg.inv(to_picture @ resizing(1, shift_px) @ wall.to_wall[photo])
        return save(_cut(pixels(photo), to_photo))

    shown = lines.moved_to(mapped(to_picture, lines.points))
    inside = np.minimum(shown.points, np.subtract(SIZE, 1) - shown.points).min(axis=1) >= 0
    return CloseUp(
        picture(*views[0]),
        picture(*views[1]),
        SIZE,
        wall.scale.mm_per_px / zoom if wall.scale else None,
        runs(shown, inside),
        runs(shown, inside & grown),
    )


def runs(lines: Lines, keep: Mask) -> list[Points]:
    """The unbroken stretches of the lines where `keep` is set."""
    cuts = np.flatnonzero(np.diff(keep * (lines.owner + 1))) + 1
    pieces = zip(np.split(lines.points.round(1), cuts), np.split(keep, cuts), strict=True)
    return [points for points, kept in pieces if len(points) > 1 and kept[0]]


def _cut(view: View, to_photo: Array) -> Array:
    box = window_of(to_photo, SIZE, view.size)
    shrink = max(int(zoom_at(to_photo, np.divide(SIZE, 2))), 1)
    rgb = warped(view.window(box, shrink), resizing(1 / shrink, box[:2]) @ to_photo, SIZE)
    there = mapped(to_photo, np.indices(SIZE).T.astype(np.float32))
    rgb[((there < -0.5) | (there > np.subtract(view.size, 0.5))).any(axis=2)] = BARE_LEVEL
    return rgb
