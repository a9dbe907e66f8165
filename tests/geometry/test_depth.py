import math

import numpy as np
import pytest
from cameras import made_crack

from crackline import InputError
from crackline.geometry.depth import from_depth_map
from crackline.values.readings import Depth, depth_text

CRACK = made_crack([(100, 20), (100, 180)], width_px=6)


def leaning_wall(noise_mm=0.1):
    return 2000 + 0.3 * np.arange(200) + np.random.default_rng(0).normal(0, noise_mm, (200, 200))


def test_depth_is_not_measured_until_someone_measures_it():
    assert depth_text(CRACK.readings.depth) == "not measured"
    assert depth_text(Depth.from_probe(25.4), "in") == "1.0 in (probe)"


def test_transit_times_give_the_depth_that_the_pulse_went_round():
    speed_mm_us, spacing_mm, depth_mm = 4.0, 300, 80
    times = spacing_mm / speed_mm_us, 2 * math.hypot(spacing_mm / 2, depth_mm) / speed_mm_us
    assert Depth.from_transit_times(*times, spacing_mm).mm == pytest.approx(depth_mm)


@pytest.mark.parametrize("values", [(85, 75, 300), (75, 75, 300), (0, 75, 300), (75, 85, math.nan)])
def test_impossible_transit_times_are_refused(values):
    with pytest.raises(InputError):
        Depth.from_transit_times(*values)


@pytest.mark.parametrize("shrink", [1, 2])
def test_a_depth_map_gives_a_lower_bound(shrink):
    depth_mm = leaning_wall()
    depth_mm[:, 97:104] += 12
    depth_mm[50:60], depth_mm[90, 100] = 0, 9000
    depth = from_depth_map(CRACK, depth_mm[::shrink, ::shrink], (200, 200))
    assert depth.mm == pytest.approx(12, abs=0.5)
    assert depth_text(depth) == "at least 12 mm (depth map)"


@pytest.mark.parametrize(
    "depth_mm", [leaning_wall(0), leaning_wall(2), np.full((200, 200), np.nan)]
)
def test_a_map_that_shows_no_recess_gives_no_depth(depth_mm):
    assert from_depth_map(CRACK, depth_mm) is None


@pytest.mark.parametrize("shape", [(50, 50), (200, 200, 3)])
def test_a_map_that_does_not_fit_is_refused(shape):
    with pytest.raises(InputError):
        from_depth_map(CRACK, np.ones(shape))
