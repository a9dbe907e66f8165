"""Detect in an image too large to hold: window by window, linking cracks across the seams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crackline.detect import onms, tiles
from crackline.detect.find import link
from crackline.detect.onms import Ridge
from crackline.detect.prepare import prepare
from crackline.detect.scan import CELL_PX, Respond, scan
from crackline.values.arrays import Array, Mask, Points
from crackline.values.enhancement import Enhancement
from crackline.values.photo import Photo
from crackline.values.traced import WIDTH, Traced
from crackline.values.view import Box

SIDE_PX = 2 * tiles.MAX_SIDE_PX - 2 * tiles.HALO_PX  # two by two of the network's largest tiles
REACH_PX = onms.MAX_GAP_PX + 4  # ridge points farther apart than this have no say in each other


@dataclass(frozen=True)
class Window:
    """The pixels to detect in, and the part of them whose result counts."""

    box: Box
    core: Box


@dataclass(frozen=True, eq=False)
class Seen:
    """What a window's core holds. `ridge` is in the whole image's pixels times the resize.

    `warm` is the x, y of each cell of the heat map that is not 0, and `warmth` its value.
    """

    ridge: Ridge
    warm: Points
    warmth: Array
    filled_px: int


def windows(size: tuple[int, int], steps: Enhancement) -> list[Window]:
    """Row by row, and all of one size, so that the network is compiled for them once."""
    side_px = int(SIDE_PX / max(steps.resize, 1)) // tiles.ALIGN_PX * tiles.ALIGN_PX
    cut = []
    for tile in tiles.cut(size[::-1], side_px):
        (y1, y2), (x1, x2) = map(_inside, tile.window, size[::-1])
        rows, columns = tile.core
        core = (columns.start, rows.start, min(columns.stop, size[0]), min(rows.stop, size[1]))
        if core[0] < core[2] and core[1] < core[3]:
            cut.append(Window((x1, y1, x2, y2), core))
    return cut


def scan_window(piece: Photo, window: Window, steps: Enhancement, network: Respond) -> Seen:
    """Run the network on `piece`, the pixels of `window`."""
    x1, y1, x2, y2 = np.subtract(window.core, window.box[:2] * 2)
    core = None if piece.valid is None else piece.valid[y1:y2, x1:x2]
    filled_px = int((x2 - x1) * (y2 - y1) if core is None else np.count_nonzero(core))
    if not filled_px:
        return Seen(_nothing(), np.zeros((0, 2)), np.zeros(0, np.uint8), 0)
    grey, valid = prepare(piece, steps)
    found = scan(grey, valid, network)
    zoom = np.divide(piece.size, grey.shape[::-1])
    points = (found.ridge.points + 0.5) * zoom + window.box[:2]
    ridge = replace(found.ridge, points=points * steps.resize - 0.5)[_within(points, window.core)]
    rows, columns = np.divmod(np.flatnonzero(found.heat != 0), found.heat.shape[1])
    warm = np.column_stack([columns, rows]) * CELL_PX * zoom + window.box[:2]
    own = _within(warm, window.core)
    return Seen(ridge, warm[own], found.heat[rows, columns][own], filled_px)


class Linker:
    """Takes each window's ridge in order, and hands back the cracks that no later one can touch.

    So a crack is whole however many windows it crosses, and is measured while its pixels are at
    hand; and what is held grows with the cracks along one seam, not with the image.
    """

    def __init__(self, size: tuple[int, int], steps: Enhancement) -> None:
        self._size, self._resize = size, steps.resize
        self._open = _nothing()

    def add(self, window: Window, ridge: Ridge) -> Traced:
        ridge = Ridge.joined([self._open, ridge])
        is_open = self._reaches_unseen(ridge.points, window.core)
        self._open = ridge[is_open]
        traced = link(ridge[~is_open])
        traced.lines.values[:, :2] = (traced.lines.points + 0.5) / self._resize - 0.5
        traced.lines.values[:, WIDTH] /= self._resize
        return traced

    def _reaches_unseen(self, points: Points, core: Box) -> Mask:
        """Whether each point is near, or joined through others to one near, a later window."""
        if not len(points):
            return np.zeros(0, bool)
        _, y1, x2, y2 = np.multiply(core, self._resize) - REACH_PX
        x, y = points.T
        near = (y > y2) & (core[3] < self._size[1]) | (x > x2) & (y > y1) & (
            core[2] < self._size[0]
        )
        # Points are grouped by the squares that they fall in, which are far fewer.
        squares = (points // REACH_PX).astype(np.int64) + 1
        _, first, square = np.unique(squares @ [1, 1 << 32], return_index=True, return_inverse=True)
        touching = onms.point_tree(squares[first]).query_pairs(1.5, output_type="ndarray")
        group = onms.components(len(first), touching)[square]
        return np.asarray((np.bincount(group, near) > 0)[group])


def _inside(span: slice, side: int) -> tuple[int, int]:
    """A window that would reach past the edge is moved back from it."""
    stop = min(span.stop, side)
    return max(stop - (span.stop - span.start), 0), stop


def _within(points: Points, box: Sequence[int]) -> Mask:
    return np.asarray(((points >= box[:2]) & (points < box[2:])).all(axis=1))


def _nothing() -> Ridge:
    return Ridge(np.zeros((0, 2)), np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0, int))
