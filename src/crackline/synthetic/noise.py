"""Random numbers, curves and fields with a chosen grain."""

import cv2
import numpy as np
from numpy.random import Generator

from crackline.values.arrays import Array


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def wander(rng: Generator, count: int, period: float) -> Array:
    """`count` values of about unit spread, running straight between knots `period` apart."""
    knots = np.cumsum(rng.uniform(0.4, 1.6, int(count / period * 2.5) + 4) * period) - 2 * period
    return np.interp(np.arange(count), knots, rng.standard_normal(len(knots)))


def field(rng: Generator, shape: tuple[int, ...], grain_px: float, stretch: float = 1) -> Array:
    """Smooth float32 noise of about unit spread; `stretch` draws it out down the image."""
    rows, columns = shape
    cells = (int(rows / (grain_px * stretch)) + 3, int(columns / grain_px) + 3)
    noise = (rng.random(cells, np.float32) - 0.5) * 4
    return cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC)


def clouds(rng: Generator, shape: tuple[int, ...], grain_px: float, falloff: float = 0.5) -> Array:
    """Noise with detail at every size from `grain_px` down: the outline of a stain."""
    total, weight = field(rng, shape, grain_px), 1.0
    while (grain_px := grain_px / 2.7) > 1.5:
        weight *= falloff
        total += weight * field(rng, shape, grain_px)
    return total


def blurred(image: Array, sigma_px: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def shifted(image: Array, dx: float, dy: float) -> Array:
    move = np.array([[1, 0, dx], [0, 1, dy]], np.float32)
    return cv2.warpAffine(image, move, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
