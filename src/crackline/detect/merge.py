"""ONMS across views: the cracks of overlapping frames or photos, as whole cracks, each once.

Every point of every view is paired with the nearest crack point in each view that overlaps it.
A point that a better view also shows is suppressed, but hands its links to that view's point.
So a crack that is whole in any view stays whole, and one that runs through many is joined.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from crackline.detect.onms import Ridge, components, point_tree
from crackline.detect.trace import trace
from crackline.values.arrays import Array, Mask, Points
from crackline.values.crack import Crack
from crackline.values.lines import Lines
from crackline.values.traced import STRENGTH

TOLERANCE_PX = 12.0
RIM_PX = 24.0  # this near its view's edge, a line lacks context and its profile may be cut
CONFIDENCE_PERCENTILE = 90  # a view that holds only a crack's tip underrates the whole

Between = Callable[[int, int], Array | None]


@dataclass(frozen=True, eq=False)
class View:
    """The cracks of one image of `size` (columns, rows), and its 3 x 3 homography to the wall."""

    cracks: Sequence[Crack]
    size: tuple[int, int]
    to_wall: Array
    quality: float = 1.0


@dataclass(frozen=True, eq=False)
class Merged:
    """A crack in the wall's pixels, and the (view, crack) indices of all that were part of it.

    The part that gave the most of its length comes first.
    """

    crack: Crack
    parts: list[tuple[int, int]]

    @property
    def view(self) -> int:
        return self.parts[0][0]

    @property
    def views(self) -> list[int]:
        return sorted({view for view, _ in self.parts})


@dataclass(frozen=True, eq=False)
class _Points:
    """Every view's lines end to end, in their own pixels, and what is known of each point."""

    lines: Lines
    view: Array
    crack: Array
    width_px: Array
    confidence: Array
    spans: list[slice]  # of each view


def merge_views(
    views: Sequence[View],
    tolerance_px: float = TOLERANCE_PX,
    min_views: int = 1,
    between: Between | None = None,
) -> list[Merged]:
    """Whole cracks, longest first, with each stretch taken from the best view that shows it.

    `tolerance_px` is how far apart, on the wall, two views may place one crack. A stretch must
    show in `min_views` views. `between(i, j)` may give a homography from view i to view j that
    is closer than their two ways to the wall.
    """
    seen = _gathered(views)
    if not len(seen.view):
        return []
    on_wall, zoom = np.empty_like(seen.lines.points), np.empty(len(seen.view))
    for view, span in zip(views, seen.spans, strict=True):
        on_wall[span] = warped(seen.lines.points[span], view.to_wall)
        zoom[span] = _zoom(seen.lines.points[span], view.to_wall)
    twins = _twins(views, seen, zoom, tolerance_px, between)
    confidence, agreed = _vote(seen, twins, min_views)
    stand_in = _stand_ins(_ranks(views, seen), twins[agreed[twins].all(axis=1)])

    links = _links(seen)
    links = stand_in[links[agreed[links].all(axis=1)]]
    links = np.unique(np.sort(links[links[:, 0] != links[:, 1]], axis=1), axis=0)
    kept, edges = np.unique(links, return_inverse=True)
    edges, widths_px = edges.reshape(-1, 2), seen.width_px * zoom
    unused = np.zeros(len(kept))
    # Tracing carries each point's strength along, so that column brings back the point's index.
    ridge = Ridge(on_wall[kept], kept, unused, np.nan_to_num(widths_px[kept]), unused)
    lines, crack = trace(ridge, edges)
    group = np.full(len(seen.view), -1)
    group[kept] = components(len(kept), edges)
    parts = _parts(views, seen, group[stand_in], kept)

    merged = []
    branches = lines.split(lines.values[:, STRENGTH].astype(int))
    for first, count in zip(
        *np.unique(crack, return_index=True, return_counts=True)[1:], strict=True
    ):
        own = branches[first : first + count]
        points = np.concatenate(own)
        whole = Crack(
            [on_wall[branch].round(2) for branch in own],
            [widths_px[branch].round(2) for branch in own],
            round(float(np.percentile(confidence[points], CONFIDENCE_PERCENTILE)), 3),
        )
        merged.append(Merged(whole, parts[group[points[0]]]))
    return sorted(merged, key=lambda each: -each.crack.length_px)


def warped(points: Points, homography: Array) -> Points:
    """Points moved by a 3 x 3 homography."""
    if not len(points):
        return points
    return cv2.perspectiveTransform(np.array(points, float)[None], np.asarray(homography, float))[0]


def outline(size: Sequence[int]) -> Points:
    """The corners of an image of `size` (columns, rows), in order round it."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size - 0.5


def _gathered(views: Sequence[View]) -> _Points:
    cracks = [(index, crack) for index, view in enumerate(views) for crack in view.cracks]
    sizes = np.array([sum(map(len, crack.branches)) for _, crack in cracks], int)
    view = np.repeat(np.array([index for index, _ in cracks], int), sizes)
    cuts = np.searchsorted(view, np.arange(len(views) + 1)).tolist()
    return _Points(
        Lines.of([branch for _, crack in cracks for branch in crack.branches]),
        view,
        np.repeat(np.arange(len(cracks)), sizes),
        np.concatenate([[], *(widths for _, crack in cracks for widths in crack.widths_px)]),
        np.repeat([crack.confidence for _, crack in cracks], sizes),
        [slice(cuts[index], cuts[index + 1]) for index in range(len(views))],
    )


def _zoom(points: Points, homography: Array) -> Array:
    """Wall pixels to a view's pixel, at each point."""
    depth = points @ homography[2, :2] + homography[2, 2]
    return np.sqrt(np.abs(np.linalg.det(homography) / depth**3))


def _overlapping(views: Sequence[View]) -> Iterator[tuple[int, int]]:
    import shapely

    shapes = shapely.polygons([warped(outline(view.size), view.to_wall) for view in views])
    return ((i, j) for i, j in shapely.STRtree(shapes).query(shapes).T.tolist() if i != j)


def _twins(
    views: Sequence[View], seen: _Points, zoom: Array, tolerance_px: float, between: Between | None
) -> Array:
    """The (m, 2) pairs of a point and its like in another view."""
    trees = [point_tree(seen.lines.points[span]) for span in seen.spans]
    width_px = np.nan_to_num(seen.width_px)
    pairs = [np.zeros((0, 2), int)]
    for i, j in _overlapping(views):
        here, there = seen.spans[i], seen.spans[j]
        if not trees[i].n or not trees[j].n:
            continue
        direct = between(i, j) if between else None
        across = np.linalg.inv(views[j].to_wall) @ views[i].to_wall if direct is None else direct
        points = warped(seen.lines.points[here], across)
        reach_px = tolerance_px / zoom[there].mean() + width_px[here] / 2
        near = np.flatnonzero(_depth_px(points, views[j].size) >= -reach_px)
        gap_px, twin = trees[j].query(points[near], distance_upper_bound=reach_px.max())
        found = gap_px <= reach_px[near]
        pairs.append(np.column_stack([near[found] + here.start, twin[found] + there.start]))
    return np.concatenate(pairs)


def _depth_px(points: Points, size: tuple[int, int]) -> Array:
    """How far inside an image each point lies; negative outside."""
    return np.minimum(points, np.subtract(size, 1) - points).min(axis=1)


def _vote(seen: _Points, twins: Array, needed: int) -> tuple[Array, Mask]:
    """The confidence that `needed` views reach at each point, and whether that many show it."""
    point = np.concatenate([np.arange(len(seen.view)), twins[:, 0]])
    offered = np.concatenate([seen.confidence, seen.confidence[twins[:, 1]]])
    votes = np.bincount(point)
    place = np.cumsum(votes) - votes + np.minimum(needed, votes) - 1
    agreed = votes >= needed
    confidence = np.where(agreed, offered[np.lexsort((-offered, point))][place], 0)
    # On a line that is mostly agreed, a stretch between two agreed ones is the others' gap.
    lines, passed = seen.lines, np.cumsum(agreed)
    before: Array = passed - (passed - agreed)[lines.starts][lines.owner]
    total = np.bincount(lines.owner, agreed)[lines.owner]
    gap = (before > 0) & (before < total) & (2 * total >= lines.counts[lines.owner])
    return confidence, agreed | gap


def _ranks(views: Sequence[View], seen: _Points) -> Array:
    """0 for the inside of the best view, and so on; then the views' rims in the same order."""
    rank = np.argsort(np.argsort([-view.quality for view in views], kind="stable"))[seen.view]
    for view, span in zip(views, seen.spans, strict=True):
        rank[span] += len(views) * (_depth_px(seen.lines.points[span], view.size) < RIM_PX)
    return rank


def _stand_ins(rank: Array, twins: Array) -> Array:
    """For each point, the point that is reported for it: its own, or a better view's."""
    stand_in = np.arange(len(rank))
    twins = twins[rank[twins[:, 1]] < rank[twins[:, 0]]]
    twins = twins[np.lexsort((rank[twins[:, 1]], twins[:, 0]))]
    suppressed, best = np.unique(twins[:, 0], return_index=True)
    stand_in[suppressed] = twins[best, 1]
    while not np.array_equal(further := stand_in[stand_in], stand_in):
        stand_in = further
    return stand_in


def _links(seen: _Points) -> Array:
    """The (m, 2) pairs of points that are joined within a view: along lines, and at junctions."""
    lines = seen.lines
    along = np.flatnonzero(lines.owner[1:] == lines.owner[:-1])
    links = [np.column_stack([along, along + 1])]
    crack_starts = np.searchsorted(seen.crack, seen.crack[lines.starts])
    side = lines.starts > crack_starts
    for first, start, count in np.column_stack([crack_starts, lines.starts, lines.counts])[side]:
        ends = np.array([start, start + count - 1])
        gaps = np.linalg.norm(lines.points[first:start] - lines.points[ends, None], axis=2)
        end, junction = np.unravel_index(gaps.argmin(), gaps.shape)
        links.append(np.array([[ends[end], first + junction]]))
    return np.concatenate(links)


def _parts(
    views: Sequence[View], seen: _Points, group: Array, kept: Array
) -> dict[int, list[tuple[int, int]]]:
    """For each group of points, the views' cracks that lie in it, the most used first."""
    names = [(i, j) for i, view in enumerate(views) for j in range(len(view.cracks))]
    used = np.bincount(seen.crack[kept], minlength=len(names))
    placed = np.unique(seen.crack[group >= 0] * len(group) + group[group >= 0])
    pairs = np.column_stack(np.divmod(placed, len(group))).tolist()
    parts: dict[int, list[tuple[int, int]]] = {}
    for crack, own in sorted(pairs, key=lambda pair: -used[pair[0]]):
        parts.setdefault(own, []).append(names[crack])
    return parts
