"""Depth from a registered depth map. The darkness of a crack says nothing of its depth."""

import numpy as np

from crackline.values.arrays import Array
from crackline.values.crack import Crack
from crackline.values.errors import InputError
from crackline.values.readings import Depth

ACROSS = np.linspace(-1, 1, 7)
MARGIN_PX = 2.0  # for a map that is registered to a pixel or two
DEEPEST_PERCENTILE = 90  # one bad sample is not a depth


def from_depth_map(
    crack: Crack, depth_mm: Array, size: tuple[int, int] | None = None
) -> Depth | None:
    """How far the crack's floor lies behind the wall beside it; None if the map does not show it.

    `depth_mm` is the distance from the camera at each pixel of the upright photo, with 0 or NaN
    where it is unknown. Give the photo's `size` if the map has another resolution. A scanner
    sees only the mouth of a crack, so the result is a lower bound.
    """
    depth_mm = np.asarray(depth_mm)
    if depth_mm.ndim != 2 or not depth_mm.size:
        raise InputError(f"a depth map of shape {depth_mm.shape}: give one value for each pixel")
    extent = np.array(depth_mm.shape[::-1])
    zoom = extent / (extent if size is None else size)
    if abs(zoom[0] / zoom[1] - 1) > 0.02 or ((crack.lines.points + 0.5) * zoom > extent).any():
        raise InputError(f"a depth map of {extent[0]} x {extent[1]} px does not fit the photo")
    half_px = (crack.max_width_px or 0) / 2 + MARGIN_PX / min(zoom[0], 1)

    def sampled(offsets: Array) -> Array:
        reach = crack.lines.normals()[:, None] * (offsets * half_px)[:, None]
        at = np.floor((crack.lines.points[:, None] + reach + 0.5) * zoom).astype(int)
        x, y = np.moveaxis(at.clip(0, extent - 1), 2, 0)
        values = depth_mm[y, x].astype(float)
        return np.where(
            (values > 0) & np.isfinite(values) & (at[..., 0] == x) & (at[..., 1] == y),
            values,
            np.nan,
        )

    def recess(centre: float) -> Array:
        """The deepest sample in a band, behind the straight line between its two sides."""
        left, right = sampled(centre + np.array([-1.5, 1.5])).T
        wall = left[:, None] + (right - left)[:, None] * (ACROSS / 3 + 0.5)
        behind = np.fmax.reduce(sampled(centre + ACROSS) - wall, axis=1)
        return np.asarray(behind[np.isfinite(behind)])

    inside, beside = recess(0), np.concatenate([recess(-3), recess(3)])
    if not len(inside) or not len(beside):
        return None
    # The same reading on sound wall is the map's own noise, which is not depth.
    deepest, noise = (float(np.percentile(each, DEEPEST_PERCENTILE)) for each in (inside, beside))
    if deepest <= max(2 * noise, 1e-3):
        return None
    return Depth(round(deepest - max(noise, 0), 3), "depth map", at_least=True)
