"""Film a picture of a wall with a shaky camera, for tests and benchmarks of video."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from crackline.values.arrays import Array, Points

TREMOR_PER_FRAME = (0.11, 0.23, 0.71)  # radians: a hand's sway and tremble at 30 frames a second
ROLL_PER_PX = 0.001  # radians of roll for each pixel of shake
JOLT_EVERY, JOLT_BLUR = 23, 3.0  # frames, and how much longer such a frame's smear is


def route(stops: Sequence[Sequence[float]], speed_px: float) -> Points:
    """The camera's centre in each frame, going from stop to stop at an even speed."""
    along = np.append(0, np.cumsum(np.hypot(*np.diff(stops, axis=0).T)))
    at = np.linspace(0, along[-1], round(along[-1] / speed_px) + 1)
    return np.column_stack([np.interp(at, along, axis) for axis in np.transpose(stops)])


def film(
    wall: Array,
    size: tuple[int, int],
    centres: Points,
    shake_px: float = 0.0,
    shutter: float = 0.0,
    seed: int = 0,
) -> Iterator[Array]:
    """Frames of `size` (columns, rows), mirrored past the wall's edges.

    `shutter` is the share of a frame's time for which light is taken in; motion smears so far.
    """
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, (3, len(TREMOR_PER_FRAME)))
    times = np.arange(len(centres))[:, None, None]
    shakes = shake_px * np.sin(times * np.array(TREMOR_PER_FRAME) + phases) @ (0.7, 0.4, 0.15)
    places = centres + shakes[:, :2]
    speeds = np.diff(places, axis=0, prepend=places[:1])
    for number, (place, speed, roll) in enumerate(zip(places, speeds, shakes[:, 2], strict=True)):
        to_frame = cv2.getRotationMatrix2D(tuple(place), np.degrees(roll * ROLL_PER_PX), 1)
        to_frame[:, 2] += np.divide(size, 2) - place
        frame = cv2.warpAffine(wall, to_frame, size, borderMode=cv2.BORDER_REFLECT)
        smear = speed * shutter * (JOLT_BLUR if number % JOLT_EVERY == JOLT_EVERY - 1 else 1)
        yield cv2.filter2D(frame, -1, _smear(smear)) if np.hypot(*smear) > 0.5 else frame


def _smear(motion_px: Array) -> Array:
    points = np.linspace(-0.5, 0.5, 64)[:, None] * motion_px
    x, y = (np.arange(-reach, reach + 1) for reach in np.ceil(np.abs(motion_px) / 2).astype(int))
    across, down = (np.maximum(1 - np.abs(points[:, [i]] - at), 0) for i, at in enumerate((x, y)))
    return np.asarray(down.T @ across / len(points), np.float32)
