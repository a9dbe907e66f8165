"""Show the network each picture the same way up, however it was turned or mirrored.

A network answers a little differently in each of the eight poses, which decides the fate of
faint cracks. Choosing the pose from the picture itself costs a copy; trying all would cost
eight runs.
"""

from dataclasses import dataclass
from typing import Self

import cv2

from crackline.values.arrays import Array, Grey, Points


@dataclass(frozen=True)
class Pose:
    """Flips, then a swap of the axes, for an image of `shape`."""

    shape: tuple[int, ...]
    flip_x: bool
    flip_y: bool
    swap: bool

    @classmethod
    def of(cls, grey: Grey) -> Self:
        """The pose that lays the picture on its long side, its lighter halves left and top."""
        rows, columns = grey.shape
        across = _light(grey[:, columns - columns // 2 :]) - _light(grey[:, : columns // 2])
        down = _light(grey[rows - rows // 2 :]) - _light(grey[: rows // 2])
        return cls(grey.shape, across > 0, down > 0, (rows, abs(down)) > (columns, abs(across)))

    def apply(self, image: Array) -> Array:
        image = self._flipped(image)
        return cv2.transpose(image) if self.swap else image

    def undo(self, image: Array) -> Array:
        return self._flipped(cv2.transpose(image) if self.swap else image)

    def undo_points(self, points: Points) -> Points:
        points = points[:, ::-1].copy() if self.swap else points.copy()
        for axis, flip in enumerate((self.flip_x, self.flip_y)):
            if flip:
                points[:, axis] = self.shape[1 - axis] - 1 - points[:, axis]
        return points

    def _flipped(self, image: Array) -> Array:
        if not (self.flip_x or self.flip_y):
            return image
        return cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x))


def _light(grey: Grey) -> float:
    return float(cv2.sumElems(grey)[0]) if grey.size else 0.0
