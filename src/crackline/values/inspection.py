"""What was found in one image."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from crackline.values.arrays import Array, Grey, Mask
from crackline.values.crack import Crack
from crackline.values.lines import Lines
from crackline.values.scale import Scale
from crackline.values.threshold import DEFAULT_THRESHOLD, check_threshold


@dataclass(frozen=True, eq=False)
class Inspection:
    """The cracks of one upright image of `size` (columns, rows).

    `candidates` holds every traced crack, the doubtful ones too, so that
    `dataclasses.replace(found, threshold=...)` or `scale=...` needs no second detection.
    `heat` is the network's response as uint8, smaller than the image.
    """

    size: tuple[int, int]
    candidates: list[Crack] = field(repr=False)
    heat: Grey = field(repr=False)
    model: str
    threshold: float = DEFAULT_THRESHOLD
    scale: Scale | None = None

    def __post_init__(self) -> None:
        check_threshold(self.threshold)

    @cached_property
    def cracks(self) -> list[Crack]:
        """The candidates whose confidence reaches the threshold, longest first."""
        kept = [crack for crack in self.candidates if crack.confidence >= self.threshold]
        scaled = [replace(crack, scale=self.scale) for crack in kept]
        return sorted(scaled, key=lambda crack: -crack.length_px)

    @property
    def score(self) -> float:
        """The confidence of the likeliest crack, from 0 to 1."""
        return max((crack.confidence for crack in self.candidates), default=0.0)

    @property
    def cracked(self) -> bool:
        return bool(self.cracks)

    def heatmap(self) -> Array:
        """The network's belief in a centre line at each pixel: float32, 0 to 1."""
        return cv2.resize(self.heat.astype(np.float32) / 255, self.size).clip(0, 1)

    def mask(self) -> Mask:
        """The reported cracks at their measured widths, and never thinner than a pixel."""
        canvas = np.zeros(self.size[::-1], np.uint8)
        for crack in self.cracks:
            widths = np.nan_to_num(np.concatenate(crack.widths_px), nan=crack.width_px or 1)
            _fill(canvas, crack.lines, widths)
        return canvas.view(bool)


def _fill(canvas: Grey, lines: Lines, widths_px: Array) -> None:
    # OpenCV paints a polygon's outline too, which adds a pixel to its width.
    half = lines.normals() * np.maximum(widths_px - 1, 0)[:, None] / 2
    left, right = (np.rint((lines.points + side) * 16).astype(np.int32) for side in (half, -half))
    quads = np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1)
    for quad in quads[lines.owner[:-1] == lines.owner[1:]]:
        cv2.fillConvexPoly(canvas, quad, 1, shift=4)
