"""How likely a traced crack is to be a real one: a second, small classifier of whole cracks."""

import numpy as np

from crackline.values.arrays import Array, Mask
from crackline.values.lines import Lines
from crackline.values.traced import STRENGTH, WIDTH

# A logistic model, fitted by benchmarks/calibrate.py on photos that the network never saw.
WEIGHTS = np.array([-10.18, 0.56, 10.53, -3.46, 0.53, -5.3])
BORDER_PX = 8.0
SLENDER = 30  # a whole crack is seldom shorter than this many times its width
PIT_PX = 400  # nothing longer is a pit, however wide
RUN_POINTS, RUN_WITHIN_PX = 40, 1.5  # points are about 2 px apart, so a straight run is 160 px


def confidence(lines: Lines, crack: Array, shape: tuple[int, ...] | None = None) -> Array:
    """For each crack, the chance that it is real."""
    return 1 / (1 + np.exp(-features(lines, crack, shape) @ WEIGHTS))


def features(lines: Lines, crack: Array, shape: tuple[int, ...] | None) -> Array:
    """(cracks, 6): one, log length, mean strength, the share that is dead straight, mean log
    width, and stubbiness.

    Short and wide is a pit, unless the border of an image of `shape` has cut it short.
    """
    owner = crack[lines.owner]
    points, width_px = np.bincount(owner), lines.values[:, WIDTH]
    log_width = np.bincount(owner, np.log(width_px)) / points
    log_length = np.log1p(np.bincount(owner, lines.steps_px))
    runs_out = np.zeros(len(points), bool)
    if shape:
        room_px = np.minimum(lines.points, shape[::-1] - lines.points).min(axis=1)
        runs_out = np.bincount(owner, room_px < BORDER_PX + width_px) > 0
    return np.column_stack(
        [
            np.ones(len(points)),
            log_length,
            np.bincount(owner, lines.values[:, STRENGTH]) / points,
            np.bincount(owner, dead_straight(lines)) / points,
            log_width,
            np.maximum(np.log(np.minimum(SLENDER * np.exp(log_width), PIT_PX)) - log_length, 0)
            * ~runs_out,
        ]
    )


def dead_straight(
    lines: Lines, run_points: int = RUN_POINTS, within_px: float = RUN_WITHIN_PX
) -> Mask:
    """The points on long, straight runs. Joints and formwork lines have them; cracks seldom do."""
    before, after = lines.neighbours(-run_points), lines.neighbours(run_points)
    middles = np.flatnonzero(after - before == 2 * run_points)[::2]
    first = lines.points[middles - run_points]
    dx, dy = (lines.points[middles + run_points] - first).T
    limit = within_px * np.hypot(dx, dy)
    for offset in np.linspace(-run_points, run_points, 13)[1:-1].astype(int):
        x, y = (lines.points[middles + offset] - first).T
        near = np.abs(x * dy - y * dx) < limit
        middles, first, dx, dy, limit = middles[near], first[near], dx[near], dy[near], limit[near]
    steps = np.zeros(len(before) + 1, int)
    steps[middles - run_points] += 1
    steps[middles + run_points + 1] -= 1
    return np.cumsum(steps[:-1]) > 0
