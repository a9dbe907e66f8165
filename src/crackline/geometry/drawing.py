"""From a few clicks on a crack to a rough line that follows it between them."""

from itertools import pairwise

import cv2
import numpy as np

from crackline.geometry.profiles import sample_profiles
from crackline.values.arrays import Array, Pixels, Points
from crackline.values.lines import Lines

WANDER = 0.25  # a crack strays from the chord between two clicks by less than this share of it
MOST_WANDER_PX = 160
CLICK_PX = 8  # how far from the crack a click may land
STEP_PX = 2.0
MOST_SWERVE = 4  # pixels sideways for each step forward
SWERVE_COST = 0.02  # of one pixel sideways, squared, against a crack's typical response
DARK_BAR_PX = 21  # dips narrower than this are looked for; a wider crack is followed by its edge


def follow(image: Pixels, clicks: Points) -> Points:
    """The darkest thin path from each click to the next."""
    legs = [_leg(image, start, end) for start, end in pairwise(clicks) if (start != end).any()]
    if not legs:
        return clicks
    route = Lines.of([np.concatenate(legs)]).smoothed(6).points
    return np.asarray(np.clip(route, 0, np.array(image.shape[::-1]) - 1))


def _leg(image: Pixels, start: Points, end: Points) -> Points:
    chord = Lines.of([np.array([start, end])]).resampled(STEP_PX)
    normals = chord.normals()
    reach = int(np.clip(WANDER * chord.lengths_px[0], CLICK_PX, MOST_WANDER_PX))
    offsets_px = np.arange(-reach, reach + 1.0)
    strip = cv2.GaussianBlur(sample_profiles(image, chord.points, normals, offsets_px), (3, 1), 0)
    depth = cv2.morphologyEx(strip, cv2.MORPH_BLACKHAT, np.ones((1, DARK_BAR_PX), np.uint8))
    # Capped, so that a black joint nearby draws the path no more than the crack does.
    response = np.minimum(depth / max(np.median(depth.max(axis=1)), 1), 1)
    response[[0, -1]] -= 1e3 * (np.abs(offsets_px) > CLICK_PX)
    return np.asarray(chord.points + normals * offsets_px[_connected_path(response), None])


def _connected_path(response: Array) -> Array:
    """The column of each row on the best path that moves a few columns a row at most."""
    moves = np.arange(-MOST_SWERVE, MOST_SWERVE + 1)
    cost = (SWERVE_COST * moves**2).astype(np.float32)
    totals = np.pad(response, [(0, 0), (MOST_SWERVE, MOST_SWERVE)], constant_values=-np.inf)
    reachable = np.lib.stride_tricks.sliding_window_view(totals, response.shape[1], axis=1)
    for row in range(1, len(totals)):
        totals[row, MOST_SWERVE:-MOST_SWERVE] += (reachable[row - 1] - cost[:, None]).max(axis=0)
    path = [int(reachable[-1, MOST_SWERVE].argmax())]
    for row in range(len(totals) - 2, -1, -1):
        path.append(path[-1] + int((reachable[row, :, path[-1]] - cost).argmax()) - MOST_SWERVE)
    return np.array(path[::-1])
