"""Look for a crack of one visit in the other visit's pixels, and measure it in both alike."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely

from crackline.detect.onms import point_tree
from crackline.survey.registration.features import WORK_PIXELS
from crackline.survey.registration.homography import mapped, resizing, zoom_at
from crackline.survey.visits.patches import paired, resampled
from crackline.survey.visits.reading import (
    OUT_OF_VIEW,
    PRESENT,
    SURE_PX,
    UNCLEAR,
    paired_widths,
    presence,
)
from crackline.survey.visits.wall import PlacedWall, Whole
from crackline.values.arrays import Array, Points
from crackline.values.lines import Lines
from crackline.values.view import View

TILE_PX = 224  # small enough for one shift to align it, and large enough to hold its texture
LEAST_PATCH_PX = 160
RIM_PX = 12  # a profile needs this much wall on either side
WIDEST_PX = 24  # wider cracks are read at a lower resolution


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the other visit shows at each point of a crack. Sizes are in the wall's pixels.

    `ours_px` and `theirs_px` are paired widths, NaN where either cannot be read, and `dips` the
    two photos' line strengths. `grain_px` is the size of a pixel as compared, and `coarser` how
    many times coarser the other photo was. `tone_px` is the error that tone may leave in a paired width.
    `photos` holds ours and theirs, -1 if it has none, and
    `shift_px` moves their photo onto ours.
    """

    state: Array
    photos: Array
    ours_px: Array
    theirs_px: Array
    dips: Array
    grain_px: Array
    coarser: Array
    tone_px: Array
    shift_px: Points

    @classmethod
    def unread(cls, photos: Array) -> Self:
        count = len(photos)
        state = np.where(photos[:, 1] < 0, OUT_OF_VIEW, UNCLEAR)
        widths = np.full((2, count), np.nan)
        zeros, ones = np.zeros((2, count, 2)), np.ones((3, count))
        return cls(
            state, photos, widths[0], widths[1], zeros[0], ones[0], ones[1], ones[2], zeros[1]
        )


@dataclass(frozen=True, eq=False)
class Stretch:
    """The points `at` of one crack that are read from one patch of one pair of photos."""

    whole: Whole
    evidence: Evidence
    at: Array

    @property
    def photos(self) -> tuple[int, int]:
        ours, theirs = self.evidence.photos[self.at[0]].tolist()
        return ours, theirs


def planned(
    wholes: Sequence[Whole], ours: PlacedWall, theirs: PlacedWall
) -> tuple[list[Evidence], list[Stretch]]:
    """Each crack's evidence, still unread, and the stretches to read for it."""
    others = np.array(sorted(theirs.to_wall, key=lambda photo: -theirs.detail(photo)), int)
    tree = shapely.STRtree([shapely.Polygon(theirs.outline(photo)) for photo in others])
    evidence, stretches = [], []
    for whole in wholes:
        points = whole.crack.lines.points
        near = others[np.sort(tree.query(shapely.box(*whole.crack.box)))]
        photos = np.column_stack([_traced_in(whole, ours), _best_view(points, near, theirs)])
        evidence.append(Evidence.unread(photos))
        stretches += [
            Stretch(whole, evidence[-1], at) for at in _tiles(points, photos, ours, theirs)
        ]
    return evidence, stretches


def read(stretch: Stretch, wall: PlacedWall, pixels: Callable[[int], View]) -> None:
    """Fill in the stretch's evidence."""
    crack, found, at = stretch.whole.crack, stretch.evidence, stretch.at
    ours, theirs = stretch.photos
    on_wall = crack.lines.points[at]
    from_ours, from_theirs = (np.linalg.inv(wall.to_wall[photo]) for photo in (ours, theirs))
    ours_px, theirs_px = (
        1 / zoom_at(way, on_wall.mean(axis=0)) for way in (from_ours, from_theirs)
    )
    widths = np.concatenate(crack.widths_px)[at]
    width_px = (
        float(np.nanmedian(widths)) if np.isfinite(widths).any() else crack.width_px or ours_px
    )
    # Our photo is left unresampled unless theirs is clearly coarser.
    grain_px = max(theirs_px if theirs_px > 1.3 * ours_px else ours_px, width_px / WIDEST_PX)
    width_px /= grain_px

    to_patch = resizing(ours_px / grain_px) @ from_ours
    points = mapped(to_patch, on_wall)
    spans = np.maximum(np.ptp(points, axis=0) + 2 * (32 + 4 * width_px), LEAST_PATCH_PX)
    origin = np.rint((points.min(axis=0) + points.max(axis=0) - spans) / 2)
    to_patch, size = resizing(1, origin) @ to_patch, (int(spans[0]), int(spans[1]))
    from_patch = np.linalg.inv(to_patch)
    patch, valid = resampled(pixels(ours).grey, from_ours @ from_patch, size)
    groove = np.zeros(size[::-1], np.uint8)
    whole_line = crack.lines.split(np.rint(mapped(to_patch, crack.lines.points)).astype(np.int32))
    cv2.polylines(groove, whole_line, False, 1, round(11 + 2 * width_px))
    pair = paired(
        patch,
        valid,
        pixels(theirs).grey,
        from_theirs @ from_patch,
        math.ceil(4 + _slack_px(wall, ours) / grain_px),
        groove.view(bool),
    )

    starts = np.flatnonzero(np.diff(at + crack.lines.owner[at], prepend=-2) != 1)
    lines = Lines(points - origin, np.diff(starts, append=len(at)))
    normals = crack.lines.moved_to(mapped(to_patch, crack.lines.points)).normals(3)[at]
    if pair.is_aligned or wall.error_px <= SURE_PX * grain_px:
        found.state[at], found.dips[at] = presence(pair, lines, normals, width_px)
        widths, tone_px = paired_widths(pair, lines, normals, width_px)
        widths[:, found.state[at] != PRESENT] = np.nan
        found.ours_px[at], found.theirs_px[at] = widths * grain_px
        found.tone_px[at] = tone_px * grain_px
    found.grain_px[at] = grain_px * math.hypot(1, pair.blur_px / 1.5)
    found.coarser[at] = grain_px / ours_px * math.hypot(1, max(pair.blur_px, 0))
    found.shift_px[at] = mapped(wall.to_wall[theirs] @ pair.to_theirs, lines.points) - on_wall


def _slack_px(wall: PlacedWall, photo: int) -> float:
    """How far off two placed photos may be: they were registered at a fraction of their size."""
    shrink = math.sqrt(math.prod(wall.entries[photo].size) / WORK_PIXELS)
    return 2 * wall.error_px + shrink * wall.zoom(photo)


def _traced_in(whole: Whole, wall: PlacedWall) -> Array:
    """For each point of a merged crack, the photo that it was taken from."""
    lines = [
        mapped(wall.to_wall[photo], wall.entries[photo].cracks[index].lines.points)
        for photo, index in whole.parts
    ]
    owner = np.repeat([photo for photo, _ in whole.parts], list(map(len, lines)))
    return np.asarray(owner[point_tree(np.concatenate(lines)).query(whole.crack.lines.points)[1]])


def _best_view(points: Points, photos: Array, wall: PlacedWall) -> Array:
    """For each point, the first of `photos` that shows it well inside, else at all, else -1."""
    best = np.full(len(points), -1)
    for rim_px in (RIM_PX, 4 * RIM_PX):
        for photo in photos[::-1].tolist():
            there = mapped(np.linalg.inv(wall.to_wall[photo]), points)
            inside = (there >= rim_px) & (there < np.subtract(wall.entries[photo].size, rim_px))
            best[inside.all(axis=1)] = photo
    return best


def _tiles(points: Points, photos: Array, ours: PlacedWall, theirs: PlacedWall) -> Iterator[Array]:
    """Indices of the points that share a pair of photos and a patch, of about equal lengths."""
    groups = defaultdict(list)
    for index, pair in enumerate(map(tuple, photos.tolist())):
        groups[pair].append(index)
    for (own, other), members in groups.items():
        if other >= 0:
            tile_px = TILE_PX * max(ours.zoom(own), theirs.zoom(other))
            waiting = [np.array(members)]
            while waiting:
                some = waiting.pop()
                spans = np.ptp(points[some], axis=0)
                if spans.max() <= tile_px:
                    yield some
                    continue
                along, parts = points[some, spans.argmax()], math.ceil(spans.max() / tile_px)
                part = ((along - along.min()) / (spans.max() + 1e-6) * parts).astype(int)
                waiting += [some[part == each] for each in np.unique(part)]
