"""The way of a photo: read, enhance, network, ONMS, trace, measure, scale."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crackline.detect.find import distinct, find
from crackline.detect.network import load_network
from crackline.geometry.centring import measured
from crackline.geometry.profiles import snap
from crackline.sources.photos import ImageLike, as_photo
from crackline.values.arrays import Points
from crackline.values.crack import Crack
from crackline.values.enhancement import Enhancement
from crackline.values.errors import InputError
from crackline.values.inspection import Inspection
from crackline.values.lines import Lines
from crackline.values.scale import Scale
from crackline.values.threshold import DEFAULT_THRESHOLD, check_threshold
from crackline.values.traced import Traced

SNAP_REACH_PX = 8.0
SNAP_WIDTHS_PX = np.geomspace(1, 128, 15)


def inspect(
    image: ImageLike,
    *,
    mm_per_px: float | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    enhancement: Enhancement | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Inspection:
    """Find and measure the cracks in a photo: a path, or an RGB or grey uint8 array.

    `mm_per_px` adds millimetres. A lower `threshold` reports more cracks and more false alarms.
    Raises `InputError` for a file or value that cannot be used.
    """
    check_threshold(threshold)
    scale = None if mm_per_px is None else Scale(mm_per_px)
    photo, network = as_photo(image), load_network(model)
    traced, heat = find(photo, enhancement or Enhancement(), network)
    candidates = distinct(measured(photo.grey, traced))
    return Inspection(photo.size, candidates, heat, network.version, threshold, scale)


def measure(
    image: ImageLike, line: Sequence[Sequence[float]] | Points, *, mm_per_px: float | None = None
) -> Crack:
    """Measure the crack along `line`, a list of x, y that may be a few pixels off it.

    The result's confidence is the share of the line along which a crack shows. Where none
    does, its widths are None.
    """
    scale = None if mm_per_px is None else Scale(mm_per_px)
    photo = as_photo(image)
    points, width_px = snap(photo.grey, _checked(line, photo.size), SNAP_REACH_PX, SNAP_WIDTHS_PX)
    lines = Lines.of([np.column_stack([points, np.tile([1, width_px], (len(points), 1))])])
    (crack,) = measured(photo.grey, Traced(lines, np.zeros(1, int), np.ones(1)))
    return replace(crack, confidence=float(np.isfinite(crack.widths_px[0]).mean()), scale=scale)


def _checked(line: Sequence[Sequence[float]] | Points, size: tuple[int, int]) -> Points:
    try:
        points = np.array(line, float).reshape(len(line), 2)
    except (TypeError, ValueError) as error:
        raise InputError("the line must be a list of x, y points") from error
    if not len(points):
        raise InputError("the line has no points")
    if not ((points >= -SNAP_REACH_PX) & (points <= np.add(size, SNAP_REACH_PX))).all():
        raise InputError(f"the line leaves the image, which is {size[0]} x {size[1]} px")
    return points
