"""Small labelled data sets on disk, in the layouts that training reads."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from crackline.synthetic.walls import concrete_wall, stroke


@cache
def tile(seed, cracked, side=227):
    """A grey tile, and the mask of its crack."""
    rng = np.random.default_rng(seed)
    start, end = rng.uniform(0.15, 0.85, 2) * side
    ends = np.array([(start, 0), (end, side - 1)])[:, :: rng.choice([1, -1])]
    strokes = [stroke(*ends, 5, seed)] if cracked else []
    mask = np.zeros((side, side), np.uint8)
    cv2.polylines(mask, [np.rint(s[:, :2]).astype(np.int32) for s in strokes], False, 1, 5)
    return concrete_wall((side, side), strokes, seed).photo, mask > 0


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def by_class(folder, each):
    for number in range(2 * each):
        name = "Positive" if number % 2 else "Negative"
        save(folder / name / f"{number:03}.png", tile(number, number % 2)[0])
    return folder


def with_masks(folder, count, side=227):
    for number in range(count):
        grey, mask = tile(number, True, side)
        save(folder / "images" / f"{number}.png", grey)
        save(folder / "masks" / f"{number}.png", mask)
    return folder
