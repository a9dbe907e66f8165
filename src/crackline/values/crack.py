"""One crack: its lines, its widths, and the measures that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crackline.values.arrays import Array, Points
from crackline.values.lines import Lines
from crackline.values.scale import Scale

SUSTAINED_POINTS = 11  # about 20 px: the maximum width must hold for longer than a pit is wide


@dataclass(frozen=True, eq=False, repr=False)
class Crack:
    """A whole, branching crack in the upright photo.

    `branches` holds (n, 2) arrays of x, y, the main line first; (0, 0) is the centre of the
    first pixel. `widths_px` holds the width at each of those points, NaN where it cannot be
    read. A measure that the photo cannot support is None.
    """

    branches: list[Points]
    widths_px: list[Array]
    confidence: float
    scale: Scale | None = None

    def __repr__(self) -> str:
        width = "unknown" if self.width_px is None else f"{self.width_px:.2f}"
        return (
            f"Crack(length_px={self.length_px:.1f}, width_px={width}, "
            f"confidence={self.confidence:.2f}, branches={len(self.branches)})"
        )

    @cached_property
    def lines(self) -> Lines:
        return Lines.of(self.branches)

    @cached_property
    def length_px(self) -> float:
        """The length of all branches together."""
        return float(self.lines.steps_px.sum())

    @cached_property
    def width_px(self) -> float | None:
        """The typical (median) width."""
        return float(np.median(self._read_widths)) if len(self._read_widths) else None

    @cached_property
    def max_width_px(self) -> float | None:
        """The greatest width that holds over a short stretch."""
        if self.width_px is None or len(self._read_widths) <= SUSTAINED_POINTS:
            return self.width_px
        stretches = np.sort(sliding_window_view(self._read_widths, SUSTAINED_POINTS), axis=1)
        return max(float(stretches[:, SUSTAINED_POINTS // 2].max()), self.width_px)

    @property
    def area_px(self) -> float | None:
        """The area of the opening, in square pixels."""
        return float(self._read_widths.mean()) * self.length_px if len(self._read_widths) else None

    @property
    def box(self) -> tuple[float, float, float, float]:
        """x1, y1, x2, y2 of the upright box round the lines."""
        (x1, y1), (x2, y2) = self.lines.points.min(axis=0), self.lines.points.max(axis=0)
        return float(x1), float(y1), float(x2), float(y2)

    @property
    def oriented_box(self) -> Points:
        """The (4, 2) corners of the smallest rectangle round the lines."""
        return cv2.boxPoints(cv2.minAreaRect(self.lines.points.astype(np.float32))).astype(float)

    @property
    def direction_deg(self) -> float:
        """The main axis, anticlockwise from horizontal as seen: 0 to 180, and 90 is vertical."""
        x, y = (self.lines.points - self.lines.points.mean(axis=0)).T
        return float(np.degrees(np.arctan2(-2 * x @ y, x @ x - y @ y) / 2).round(6) % 180)

    @property
    def length_mm(self) -> float | None:
        return self._in_mm(self.length_px)

    @property
    def width_mm(self) -> float | None:
        return self._in_mm(self.width_px)

    @property
    def max_width_mm(self) -> float | None:
        return self._in_mm(self.max_width_px)

    @property
    def area_mm2(self) -> float | None:
        return self._in_mm(self._in_mm(self.area_px))

    @cached_property
    def _read_widths(self) -> Array:
        widths = np.concatenate(self.widths_px)
        return widths[np.isfinite(widths)]

    def _in_mm(self, pixels: float | None) -> float | None:
        return None if pixels is None or self.scale is None else pixels * self.scale.mm_per_px
