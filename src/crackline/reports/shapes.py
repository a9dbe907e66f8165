"""Lines made ready to draw or export."""

import cv2
import numpy as np

from crackline.values.arrays import Points

EXPORT_TOLERANCE_PX = 0.1  # on real cracks, drops 40% of the points and 0.02% of the length


def thinned(line: Points, tolerance: float = EXPORT_TOLERANCE_PX) -> Points:
    """The line with only the points that it needs to stay within `tolerance` of itself."""
    if len(line) <= 5 or (line[0] == line[-1]).all():  # OpenCV would open a closed line
        return line
    near_zero = (line - line[0]).astype(np.float32)
    return np.asarray(cv2.approxPolyDP(near_zero, tolerance, False)[:, 0] + line[0], float)


def frame(size: tuple[int, int]) -> Points:
    """The closed outer edge of a picture, in its own pixels."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * size - 0.5


def nearest(points: Points, to: Points) -> int:
    return int(np.hypot(*(points - to).T).argmin())
