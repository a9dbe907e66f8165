import cv2
import numpy as np
import pytest
from shared_data import DATA, needs_data

from crackline.geometry.quality import assess
from crackline.sources.photos import as_photo
from crackline.synthetic.camera import photograph
from crackline.synthetic.noise import field
from crackline.synthetic.walls import concrete_wall

WALL = concrete_wall((800, 600), seed=2).photo


def test_a_good_photo_has_no_flag_and_shows_cracks_under_a_pixel():
    assert assess(WALL).flags == ()
    assert 0.5 <= assess(WALL).finest_px < 1


@pytest.mark.parametrize("noise", [0, 1.5])
@pytest.mark.parametrize("blur_px", [2, 3, 4])
def test_blur_is_flagged_and_coarsens_the_finest_crack(blur_px, noise):
    quality = assess(photograph(np.random.default_rng(0), WALL.astype(np.float32), blur_px, noise))
    assert quality.flags == ("blurred",)
    assert quality.blur_px == pytest.approx(blur_px, rel=0.35)
    assert quality.finest_px > blur_px / 2.5


@pytest.mark.parametrize("smear", [(21, 1), (1, 21)])
def test_shake_in_one_direction_is_flagged(smear):
    assert "blurred" in assess(cv2.blur(WALL, smear)).flags


def test_bad_exposure_is_flagged():
    assert "too dark" in assess(WALL // 8).flags
    assert "overexposed" in assess(cv2.convertScaleAbs(WALL, alpha=1.7)).flags
    assert assess(WALL // 8).finest_px > assess(WALL).finest_px


def test_rough_render_hides_finer_cracks_than_smooth_concrete():
    rng = np.random.default_rng(1)
    rough = WALL * (1 + 0.15 * field(rng, WALL.shape, 3))
    assert assess(photograph(rng, rough)).finest_px > 2 * assess(WALL).finest_px


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (64, 64), (5000, 10)])
def test_a_featureless_picture_of_any_size_is_never_called_good(shape):
    assert assess(np.full(shape, 128, np.uint8)).flags == ("no detail",)


def test_transparent_areas_are_not_judged():
    valid = np.broadcast_to(np.arange(800) < 300, WALL.shape)
    assert assess(WALL * valid, valid).flags == ()


@needs_data
@pytest.mark.parametrize("name", ["swig_IMG_3691.JPG", "carrasco_05_plain.JPG"])
def test_a_real_photo_is_flagged_only_once_blurred(name):
    grey = as_photo(DATA / "photos" / name).grey
    assert assess(grey).flags == ()
    assert assess(cv2.GaussianBlur(grey, (0, 0), 2.5)).flags == ("blurred",)
