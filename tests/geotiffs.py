"""Small orthomosaics on disk."""

from functools import cache
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

from crackline.synthetic.walls import concrete_wall, stroke


def from_origin(west, north, across, down):
    return Affine(across, 0, west, 0, -down, north)


UTM = {"crs": "EPSG:32630", "transform": from_origin(500_000, 5_700_000, 0.0005, 0.0005)}


@cache
def cracked_wall():
    """1100 x 900 px, with a hairline from corner to corner and a wide crack beside it."""
    strokes = [stroke((30, 40), (1060, 850), 2.5, seed=1), stroke((60, 480), (560, 860), 8, seed=2)]
    return concrete_wall((1100, 900), strokes)


def write_geotiff(path, pixels, mask=None, **options):
    """`pixels` is (rows, columns) or (rows, columns, bands). It lies in UTM unless told."""
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    count, rows, columns = planes.shape
    options = {**UTM, "dtype": planes.dtype, **options}
    Path(path).unlink(missing_ok=True)
    with rasterio.open(path, "w", "GTiff", columns, rows, count, **options) as file:
        file.write(planes)
        if mask is not None:
            file.write_mask(mask)
    return path
