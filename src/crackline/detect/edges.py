"""What follows the paper's classifier: Canny edges, ONMS against the strongest, box suppression."""

import cv2
import numpy as np

from crackline.detect.onms import suppress_boxes
from crackline.values.arrays import Array, Grey, Mask

# The paper gives none of these values.
SMOOTH_PX = 1.5
HIGH_SHARE, LOW_SHARE = 0.5, 0.25  # Canny's thresholds, as shares of the strongest gradient
FAINTEST_GRADIENT = 12.0  # Sobel's answer to a step of about 6 grey levels
ALIGNED_DEG = 45.0
SHORTEST_PX = 10
BOX_IOU, BOX_MARGIN_PX = 0.1, 8


def crack_edges(tile: Grey, onms: bool = True) -> tuple[Mask, Array]:
    """A tile's edges, and their (n, 5) boxes: x1, y1, x2, y2 and summed gradient.

    With `onms`, edge points that are not aligned with the strongest edge go, then the pieces
    that this leaves too short, then the boxes that a stronger one overlaps. Without it, they
    are Canny's own.
    """
    smooth = cv2.GaussianBlur(tile, (0, 0), SMOOTH_PX)
    dx, dy = cv2.spatialGradient(smooth)
    gradient, angle = cv2.cartToPolar(dx.astype(np.float32), dy.astype(np.float32))
    top = max(float(gradient.max()), FAINTEST_GRADIENT / HIGH_SHARE)
    edges = cv2.Canny(dx, dy, LOW_SHARE * top, HIGH_SHARE * top, L2gradient=True)
    if onms:
        turn = np.abs(np.cos(angle - angle.flat[gradient.argmax()]))
        edges[turn < np.cos(np.radians(ALIGNED_DEG))] = 0
    count, piece, stats, _ = cv2.connectedComponentsWithStats(edges)
    strength = np.bincount(piece.ravel(), gradient.ravel(), count)
    low, high = stats[:, :2] - BOX_MARGIN_PX, stats[:, :2] + stats[:, 2:4] + BOX_MARGIN_PX
    kept = stats[:, cv2.CC_STAT_AREA] >= (SHORTEST_PX if onms else 1)
    kept[0] = False
    boxes = np.column_stack([low, high, strength])[kept]
    return kept[piece], boxes[suppress_boxes(boxes, BOX_IOU)] if onms else boxes
