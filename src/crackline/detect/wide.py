"""Choose, place by place, between a pass and one a quarter of its size."""

import numpy as np

from crackline.detect.onms import HIGH, Ridge, point_tree

# Chosen on the validation sets with benchmarks/accuracy.py.
COARSE_FROM_PX = 16.0  # narrower cracks are the full-size pass's alone
COARSE_LOW = 0.3  # a coarse point stands for four fine ones, so it must be surer
SAME_CRACK = 0.55  # a fine line with this share of the coarse width is the crack, not its edge
BODY = 0.7  # of the width, either side of a wide crack's centre


def with_wide(fine: Ridge, coarse: Ridge) -> Ridge:
    """The fine ridge, with the wide cracks that it missed in place of their edges and debris."""
    wide = coarse[(coarse.width_px >= COARSE_FROM_PX) & (coarse.strength >= COARSE_LOW)]
    if not len(wide):
        return fine
    broad = fine[(fine.width_px >= SAME_CRACK * COARSE_FROM_PX) & (fine.strength >= HIGH)]
    if len(broad):
        distance_px, nearest = point_tree(broad.points).query(wide.points)
        is_same = broad.width_px[nearest] >= SAME_CRACK * wide.width_px
        wide = wide[~(is_same & (distance_px <= np.maximum(wide.width_px / 2, wide.step_px)))]
    if len(wide) and len(fine):
        reach_px = BODY * wide.width_px
        tree = point_tree(wide.points)
        distance_px, nearest = tree.query(fine.points, distance_upper_bound=reach_px.max())
        nearest = np.minimum(nearest, len(wide) - 1)
        is_same = fine.width_px >= SAME_CRACK * wide.width_px[nearest]
        fine = fine[(is_same & (fine.strength >= HIGH)) | (distance_px > reach_px[nearest])]
    return Ridge.joined([fine, wide])
