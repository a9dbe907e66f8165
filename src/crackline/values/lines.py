"""Many polylines in one array, so that a wall of crazing costs no Python loop per line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from crackline.values.arrays import Array, Points


def length_px(line: Points) -> float:
    """Length of one polyline."""
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


@dataclass(frozen=True, eq=False)
class Lines:
    """Polylines laid end to end.

    `values` is (n, 2 + k): x, y, then any k quantities that travel with the points.
    `counts` is the number of points in each line.
    """

    values: Array
    counts: Array

    @classmethod
    def of(cls, lines: Sequence[Array], columns: int = 2) -> Self:
        values = np.concatenate(lines) if len(lines) else np.zeros((0, columns))
        return cls(values.astype(float), np.array([len(line) for line in lines], int))

    @property
    def points(self) -> Points:
        return self.values[:, :2]

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def owner(self) -> Array:
        """For each point, the index of its line."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def steps_px(self) -> Array:
        """Each point's distance from the one before it; 0 where a line starts."""
        steps = np.hypot(*np.diff(self.points, axis=0, prepend=self.points[:1]).T)
        steps[self.starts] = 0
        return steps

    @property
    def lengths_px(self) -> Array:
        return np.bincount(self.owner, self.steps_px, len(self.counts))

    def split(self, per_point: Array) -> list[Array]:
        """Cut an array with a row per point into one array per line."""
        spans = zip(self.starts.tolist(), self.counts.tolist(), strict=True)
        return [per_point[start : start + count] for start, count in spans]

    def select(self, keep: Array) -> Self:
        """The lines where the bool array `keep` is set."""
        return replace(self, values=self.values[keep[self.owner]], counts=self.counts[keep])

    def moved_to(self, points: Points) -> Self:
        return replace(self, values=np.column_stack([points, self.values[:, 2:]]))

    def neighbours(self, offset: int | Array) -> Array:
        """Index of the point `offset` places on from each point, stopping at its line's ends."""
        first = self.starts[self.owner]
        last = first + self.counts[self.owner] - 1
        return np.minimum(np.maximum(np.arange(len(first)) + offset, first), last)

    def resampled(self, step_px: float | Array) -> Self:
        """The same lines with evenly spaced points, about `step_px` apart, ends kept."""
        if not len(self.counts):
            return self
        steps = self.steps_px.copy()
        steps[self.starts] = 1  # keeps one line's end apart from the next one's start
        along = np.cumsum(steps)
        lengths = self.lengths_px
        counts = np.maximum(np.rint(lengths / step_px).astype(int), 1) + 1
        place = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        at = np.repeat(along[self.starts], counts)
        at += place * np.repeat(lengths / (counts - 1), counts)
        values = np.column_stack([np.interp(at, along, column) for column in self.values.T])
        return replace(self, values=values, counts=counts)

    def blur(self, per_point: Array, passes: int) -> Array:
        """Smooth values along each line by `passes` of the 1-2-1 filter; ends stay as they are."""
        ends = np.concatenate([self.starts, self.starts + self.counts - 1])
        values, fixed = per_point.copy(), per_point[ends]
        for _ in range(passes):
            values[1:-1] = (values[:-2] + values[2:]) * 0.25 + values[1:-1] * 0.5
            values[ends] = fixed
        return values

    def smoothed(self, passes: int) -> Self:
        return self.moved_to(self.blur(self.points, passes))

    def normals(self, span: int | Array = 2) -> Points:
        """Unit vectors across the lines, from the chord `span` points either side."""
        dx, dy = (self.points[self.neighbours(span)] - self.points[self.neighbours(-span)]).T
        angle = np.arctan2(dy, dx)
        return np.column_stack([-np.sin(angle), np.cos(angle)])
