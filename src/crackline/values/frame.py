"""One frame of a video or a camera."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from crackline.values.arrays import Array, Grey, Mask
from crackline.values.inspection import Inspection
from crackline.values.photo import Photo

BAR_LEVEL = 20  # black bars stay under this, with a codec's ringing
BAR_EDGE_PX = 4  # the picture's edge is smeared this far by scaling and coding


@dataclass(frozen=True, eq=False)
class Frame:
    """Upright pixels as the decoder gives them, blue first. `number` counts from 0.

    `found` is set if the frame has been inspected already, as for a live overlay.
    """

    number: int
    time_s: float
    bgr: Array = field(repr=False)
    found: Inspection | None = field(default=None, repr=False)

    @property
    def size(self) -> tuple[int, int]:
        return self.bgr.shape[1], self.bgr.shape[0]

    def photo(self) -> Photo:
        """The frame as a photo, in which black bars round the picture are not valid."""
        rgb = cv2.cvtColor(self.bgr, cv2.COLOR_BGR2RGB)
        return Photo(rgb, inside_bars(rgb[..., 1]))


def inside_bars(grey: Grey) -> Mask | None:
    """Where the picture is, if it lies between black bars."""
    if min(grey[[0, -1]].max(), grey[:, [0, -1]].max()) > BAR_LEVEL:
        return None
    window = []
    for axis in (1, 0):
        lit = np.flatnonzero(grey.max(axis=axis) > BAR_LEVEL)
        side = grey.shape[1 - axis]
        barred = len(lit) and lit[0] > 0 and lit[-1] < side - 1
        window.append(slice(lit[0] + BAR_EDGE_PX, lit[-1] - BAR_EDGE_PX) if barred else slice(None))
    valid = np.zeros(grey.shape, bool)
    valid[tuple(window)] = True
    return valid if 0.1 < valid.mean() < 1 else None
