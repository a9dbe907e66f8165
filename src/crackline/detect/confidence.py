"""How likely a traced crack is to be a real one: a second, small classifier of whole cracks."""

import numpy as np

from crackline.values.arrays import Array, Mask
from crackline.values.lines import Lines
from crackline.values.traced import STRENGTH, WIDTH

# A logistic model, fitted by benchmarks/calibrate.py on photos that the network never saw.
WEIGHTS = np.array([-3.94, 0.24, 5.08, -0.02, -2.76, 1.16])
SURE_STRENGTH = 0.75
RUN_POINTS, RUN_WITHIN_PX = 40, 1.5  # points are about 2 px apart, so a straight run is 160 px


def confidence(lines: Lines, crack: Array) -> Array:
    """For each crack, the chance that it is real."""
    return 1 / (1 + np.exp(-features(lines, crack) @ WEIGHTS))


def features(lines: Lines, crack: Array) -> Array:
    """(cracks, 6): one, log length, mean strength, log length that the network is sure of,
    the share that is dead straight, and mean log width.
    """
    owner = crack[lines.owner]
    points, strength = np.bincount(owner), lines.values[:, STRENGTH]
    return np.column_stack(
        [
            np.ones(len(points)),
            np.log1p(np.bincount(owner, lines.steps_px)),
            np.bincount(owner, strength) / points,
            np.log1p(np.bincount(owner, lines.steps_px * (strength >= SURE_STRENGTH))),
            np.bincount(owner, dead_straight(lines)) / points,
            np.bincount(owner, np.log(lines.values[:, WIDTH])) / points,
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
