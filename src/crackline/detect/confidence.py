"""How likely a traced crack is to be a real one."""

import numpy as np

from crackline.values.arrays import Array
from crackline.values.lines import Lines
from crackline.values.traced import STRENGTH

WEIGHTS = np.array([-7.0, 0.7, 7.0])


def features(lines: Lines, crack: Array) -> Array:
    """(cracks, 3): one, the log of the length, and the mean strength."""
    owner = crack[lines.owner]
    strength = np.bincount(owner, lines.values[:, STRENGTH]) / np.bincount(owner)
    length_px = np.bincount(crack, lines.lengths_px)
    return np.column_stack([np.ones(len(strength)), np.log(length_px + 1), strength])


def confidence(lines: Lines, crack: Array) -> Array:
    """For each crack, the chance that it is real."""
    return 1 / (1 + np.exp(-features(lines, crack) @ WEIGHTS))
