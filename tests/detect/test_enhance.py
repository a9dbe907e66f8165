import numpy as np
import pytest

import crackline
from crackline.detect.enhance import NEUTRAL, even_light
from crackline.detect.prepare import prepare
from crackline.synthetic.walls import concrete_wall, stroke
from crackline.values.enhancement import Enhancement
from crackline.values.photo import Photo


def test_a_crack_looks_alike_in_sun_and_in_shade():
    wall = np.tile(np.linspace(220, 70, 900), (300, 1))
    wall[150] *= 0.7
    enhanced = even_light(wall.astype(np.uint8)).astype(int)
    assert np.abs(enhanced[40, 100:800] - NEUTRAL).max() <= 8
    assert enhanced[150, 100] == pytest.approx(enhanced[150, 800], abs=6)
    assert enhanced[150, 100] < 70


def test_what_lies_under_transparency_has_no_effect():
    wall = concrete_wall((200, 150)).photo
    valid = np.indices(wall.shape)[1] < 120
    black, white = (even_light(np.where(valid, wall, np.uint8(fill)), valid) for fill in (0, 255))
    assert (black == white).all()
    assert (black[~valid] == NEUTRAL).all()


def test_denoising_lowers_noise_and_sharpening_deepens_a_line():
    noisy = np.random.default_rng(0).normal(150, 5, (64, 64)).astype(np.uint8)
    assert prepare(Photo(noisy), Enhancement(denoise=True))[0].std() < noisy.std() / 2
    line = np.full((64, 64), 150, np.uint8)
    line[32] = 120
    assert prepare(Photo(line), Enhancement(sharpen=True))[0].min() < 110


def test_colour_normalisation_gives_a_dim_channel_its_share():
    rgb = np.full((64, 64, 3), (220, 200, 20), np.uint8)
    rgb[32, :, 2] = 0
    plain, balanced = (prepare(Photo(rgb), Enhancement(on))[0] for on in (False, True))
    assert np.ptp(plain) <= 3
    assert np.ptp(balanced) > 15


@pytest.mark.parametrize("resize", [0.5, 1.5])
def test_resizing_keeps_results_in_the_photos_own_pixels(resize):
    wall = concrete_wall((700, 500), [stroke((60, 80), (640, 420), 3)])
    (crack,) = crackline.inspect(wall.photo, enhancement=Enhancement(resize=resize)).cracks
    assert crack.length_px == pytest.approx(wall.length_px, rel=0.04)
    assert crack.width_px == pytest.approx(3, rel=0.15)
