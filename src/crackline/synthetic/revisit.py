"""Photograph a flat wall again: from another spot, in other light, among identical windows."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from crackline.synthetic.camera import photograph
from crackline.synthetic.noise import log_uniform
from crackline.values.arrays import Array, Grey

FOCAL = 1.2  # in frame widths: a 43 mm lens
WINDOW_PITCH_PX = 288


def viewpoint(
    rng: Generator,
    at: Sequence[float] | Array,
    size: Sequence[int],
    most_slant_deg: float = 0,
    distance: tuple[float, float] = (1, 1),
) -> Array:
    """The homography to the wall from a pinhole camera's frame of `size`, aimed at a point.

    At a `distance` of 1, a square-on frame has the wall's own pixels.
    """
    turn = np.radians(most_slant_deg) * rng.uniform(-1, 1, 3) * [0.7, 1, 0.2]
    rotation, focal = cv2.Rodrigues(turn)[0], FOCAL * size[0]
    lens = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
    place = [0, 0, focal * log_uniform(rng, *distance)] - rotation[:, :2] @ np.asarray(at)
    return np.asarray(np.linalg.inv(lens @ np.column_stack([rotation[:, :2], place])))


def shot(rng: Generator, wall: Array, view: Array, size: Sequence[int], relit: bool) -> Grey:
    """A photo of a grey wall. `relit` draws its exposure, tone curve, shadow, focus and noise.

    Past the wall's edge is plain grey.
    """
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    level = float(wall[::16, ::16].mean())
    frame = cv2.warpPerspective(wall, view, size, flags=flags, borderValue=level).astype(np.float32)
    if not relit:
        return photograph(rng, frame, blur_px=0.3, noise=0.7)
    way = np.exp(2j * np.pi * rng.random())
    x, y = (np.arange(side, dtype=np.float32) - side * rng.uniform(0.3, 0.7) for side in size)
    across = x * float(way.real) + y[:, None] * float(way.imag)
    shade = rng.uniform(0.1, 0.45) * (across / log_uniform(rng, 10, 400)).clip(0, 1)
    frame = cv2.pow(np.maximum(frame, 0.1) / level, log_uniform(rng, 0.85, 1.18))
    frame *= (1 - shade) * rng.uniform(110, 190)
    return photograph(rng, frame, rng.uniform(0.3, 1.0), rng.uniform(0.7, 2.5))


def with_windows(wall: Array) -> Array:
    """The wall with a grid of windows that are the same to the pixel, curtains and all."""
    rng = np.random.default_rng(0)
    window = np.full((170, 150), 235, np.float32)
    window[8:-8, 8:-8] = 40
    window[8:-8, 8:50] = cv2.resize(rng.uniform(40, 200, (20, 8)), (42, 154), None, 0, 0, 2)
    window[70:76], window[:, 72:78], window[-4:] = 235, 235, 70
    facade = wall.astype(np.float32)
    for top in range(60, wall.shape[0] - len(window), WINDOW_PITCH_PX):
        for left in range(70, wall.shape[1] - window.shape[1], WINDOW_PITCH_PX):
            facade[top : top + window.shape[0], left : left + window.shape[1]] = window
    return facade
