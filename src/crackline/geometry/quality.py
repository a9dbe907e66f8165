"""Sharpness, exposure, and the finest crack that a photo could have shown."""

import math
from functools import cache

import cv2
import numpy as np

from crackline.values.arrays import Array, Mask, Pixels
from crackline.values.quality import Quality

WINDOW_PX = 64
PX_PER_WINDOW, MOST_WINDOWS = 12_000, 48
BANDS = ((0.04, 0.09), (0.14, 0.22), (0.36, 0.5))  # coarse, fine and noise, in cycles a pixel
SHARP_RATIO = 0.12  # of fine power to coarse, on the wall itself
CLEAR_OF_NOISE = 4.0
SHARPEST_PX = 0.6
WHITE = 253
LEAST_PX = 0.5
STANDS_OUT = 4.0


def assess(grey: Pixels, valid: Mask | None = None) -> Quality:
    """Judge a photo by windows spread evenly over it, leaving out those not wholly `valid`."""
    windows = _windows(grey)
    if valid is not None and (whole := _windows(valid).all(axis=(1, 2))).any():
        windows = windows[whole]
    counts = np.cumsum(np.bincount(windows[:, ::4, ::4].ravel(), minlength=256))
    brightness = float(np.searchsorted(counts, counts[-1] / 2))
    clipped = 1 - float(counts[WHITE - 1] / counts[-1])
    spectra = np.array([cv2.dct(window) for window in windows.astype(np.float32)])
    power = np.square(spectra).reshape(len(windows), -1) @ _band_weights()
    blur_px = _blur_px(*power.mean(axis=0).tolist())
    grain = math.sqrt(float(np.sort(power[:, 1])[len(power) // 2]))
    spread_px = max(blur_px or 0, SHARPEST_PX) * math.sqrt(2 * math.pi)
    finest_px = math.hypot(LEAST_PX, STANDS_OUT * max(grain, 1) * spread_px / max(brightness, 1))
    return Quality(blur_px, round(grain, 2), brightness, round(clipped, 3), round(finest_px, 2))


def _windows(grey: Pixels) -> Array:
    """(n, 64, 64) uint8. A photo smaller than a window is mirrored to fill it."""
    rows, columns = grey.shape
    count = min(max(rows * columns / PX_PER_WINDOW, 1), MOST_WINDOWS)
    down = min(max(round(math.sqrt(count * rows / columns)), 1), int(count))
    tops, lefts = (
        [max(int((side - WINDOW_PX) * (place + 0.5) / parts), 0) for place in range(parts)]
        for side, parts in ((rows, down), (columns, max(round(count / down), 1)))
    )
    windows = np.array([grey[y : y + WINDOW_PX, x : x + WINDOW_PX] for y in tops for x in lefts])
    if min(rows, columns) >= WINDOW_PX:
        return windows
    return np.pad(
        windows, [(0, 0), *((0, WINDOW_PX - side) for side in windows.shape[1:])], "symmetric"
    )


@cache
def _band_weights() -> Array:
    frequency = np.hypot(*np.indices((WINDOW_PX, WINDOW_PX))).ravel() / (2 * WINDOW_PX)
    inside = np.column_stack([(frequency >= low) & (frequency < high) for low, high in BANDS])
    return np.asarray(inside / inside.sum(axis=0), np.float32)


def _blur_px(coarse: float, fine: float, noise: float) -> float | None:
    if coarse < CLEAR_OF_NOISE * noise + 0.5:
        return None
    ratio = max(fine - noise, 0.05 * noise, 1e-6) / (coarse - noise)
    gap = np.mean(BANDS[1]) ** 2 - np.mean(BANDS[0]) ** 2
    return round(math.sqrt(max(math.log(SHARP_RATIO / ratio), 0) / (4 * math.pi**2 * gap)), 2)
