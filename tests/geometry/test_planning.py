import numpy as np
import pytest
from cameras import tagged

from crackline import InputError
from crackline.cli import main
from crackline.geometry.distance import from_distance
from crackline.geometry.planning import Optics, Plan, parse_shutter_s, parse_wall_m
from crackline.values.camera import Camera

OPTICS = Optics((4000, 3000), 10_000)


def test_at_the_planned_distance_the_crack_is_a_pixel_wide():
    plan = Plan(OPTICS, 0.5)
    assert (plan.distance_m, plan.longer_lens_mm) == (5, None)
    scale = from_distance(Camera(focal_px=10_000), OPTICS.size, plan.distance_m, "distance")
    assert scale.mm_per_px == 0.5


def test_under_the_stand_off_a_longer_lens_is_suggested_in_place_of_coming_closer():
    plan = Plan(OPTICS, 0.1, stand_off_m=3)
    assert plan.distance_m == 3 and "longer lens" in plan.describe()
    longer = Plan(Optics.of_equivalent(OPTICS.size, plan.longer_lens_mm), 0.1)
    assert longer.longer_lens_mm is None and longer.distance_m == pytest.approx(3, rel=0.01)


def test_speed_is_bound_by_smear_or_by_the_time_between_photos():
    assert Plan(OPTICS, 0.5, shutter_s=1 / 200).speed_m_s == pytest.approx(0.1)
    assert Plan(OPTICS, 0.5, shutter_s=1 / 4000, overlap=0.5).speed_m_s == pytest.approx(0.5)


@pytest.mark.parametrize(("wall_m", "photos"), [((1, 1), 1), ((10, 3), 9 * 3), ((10.1, 3), 10 * 3)])
def test_the_photos_just_cover_the_wall(wall_m, photos):
    assert Plan(OPTICS, 0.5, wall_m, overlap=0.5).photos == photos


def test_walls_and_shutter_times_are_read_as_typed():
    assert {parse_wall_m(text) for text in ("30x12", "30 X 12 m", "30m by 1200cm")} == {(30, 12)}
    assert parse_wall_m("100 x 50 ft") == pytest.approx((30.48, 15.24))
    assert {parse_shutter_s(text) for text in ("1/500", "500", "0,002 s")} == {0.002}


@pytest.mark.parametrize("options", [{"overlap": 1}, {"interval_s": 0}, {"wall_m": (3, 0)}])
def test_a_senseless_plan_is_refused(options):
    with pytest.raises(InputError):
        Plan(OPTICS, 0.5, **options)


def test_the_command_takes_the_camera_from_a_photo(tmp_path, capsys):
    file = tmp_path / "a.jpg"
    file.write_bytes(tagged(np.zeros((300, 400), np.uint8), dji={"CalibratedFocalLength": 2000}))
    with pytest.raises(SystemExit) as stopped:
        main(["plan", str(file), "--width", "2mm", "--wall", "0.8x0.6m"])
    assert not stopped.value.code
    assert "3.00 m to 4.00 m" in (said := capsys.readouterr().out) and "1 (1 a pass" in said


def test_the_command_asks_for_the_camera(capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["plan"])
    assert "--focal-35" in capsys.readouterr().err
