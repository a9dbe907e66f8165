import io
import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from cameras import tagged
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shared_data import DATA, needs_data

from crackline.sources.metadata import camera_of
from crackline.sources.photos import as_photo, decode_photo
from crackline.values.camera import Camera, Position

FULL = {"ExifImageWidth": 400, "ExifImageHeight": 300}
EQUIVALENT = {"FocalLengthIn35mmFilm": 26}
FOCAL_PX = 26 * 500 / math.hypot(36, 24)
SENSOR = {"FocalLength": 18.0, "FocalPlaneXResolution": 200.0, "FocalPlaneResolutionUnit": 3}
GPS = {
    "GPSLatitudeRef": "S",
    "GPSLatitude": (33.0, 30.0, 0.0),
    "GPSLongitudeRef": "W",
    "GPSLongitude": (70.0, 15.0, 36.0),
    "GPSAltitudeRef": 1,
    "GPSAltitude": 12.5,
}


def photo(size=(400, 300), **tags):
    return decode_photo(tagged(np.zeros(size[::-1], np.uint8), **tags), "photo")


@pytest.mark.parametrize(
    ("size", "tags", "focal_px"),
    [
        ((400, 300), EQUIVALENT, FOCAL_PX),
        ((300, 400), FULL | EQUIVALENT, FOCAL_PX),
        ((200, 150), FULL | EQUIVALENT, FOCAL_PX / 2),
        ((400, 200), FULL | EQUIVALENT, FOCAL_PX),
        ((400, 225), EQUIVALENT, FOCAL_PX),
        ((400, 300), EQUIVALENT | {"DigitalZoomRatio": 2.0}, 2 * FOCAL_PX),
        ((400, 300), EQUIVALENT | {"DigitalZoomRatio": 0.0}, FOCAL_PX),
        ((400, 300), EQUIVALENT | {"DigitalZoomRatio": 2.0, "make": "Apple"}, FOCAL_PX),
        ((400, 300), FULL | SENSOR, 360),
        ((100, 75), FULL | SENSOR, 90),
        ((200, 150), SENSOR | EQUIVALENT, FOCAL_PX / 2),
        ((200, 150), FULL | {"dji": {"CalibratedFocalLength": 310}}, 155),
        (
            (200, 150),
            {
                "dji": {
                    "CalibratedFocalLength": 310,
                    "CalibratedOpticalCenterX": 200,
                    "CalibratedOpticalCenterY": 150,
                }
            },
            155,
        ),
        ((400, 300), EQUIVALENT | {"format": "TIFF"}, FOCAL_PX),
        ((400, 300), EQUIVALENT | {"format": "PNG"}, FOCAL_PX),
        ((400, 300), {"FocalLength": 4.5}, None),
        ((250, 100), FULL | EQUIVALENT, None),
        ((100, 75), SENSOR, None),
    ],
)
def test_focal_length_is_in_this_copys_own_pixels(size, tags, focal_px):
    assert camera_of(photo(size, **tags)).focal_px == (
        focal_px and pytest.approx(focal_px, rel=1e-4)
    )


def test_a_shrunk_copy_says_what_was_assumed():
    assert "shrunk" in camera_of(photo((200, 150), **FULL, **EQUIVALENT)).note


def test_a_dpi_tag_is_no_scale():
    file = io.BytesIO()
    Image.new("L", (40, 30)).save(file, "TIFF", dpi=(300, 300))
    assert camera_of(decode_photo(file.getvalue(), "scan")) == Camera()


def test_position_has_its_signs_and_no_fix_is_no_position():
    position = camera_of(photo(gps=GPS, dji={"RelativeAltitude": "+8.20"})).position
    assert position == Position(-33.5, -70.26, -12.5, 8.2)
    assert camera_of(photo(dji={"GpsLatitude": "0.0", "GpsLongitude": "0.0"})).position is None


def test_xmp_that_an_editor_rewrote_as_elements_is_read():
    xmp = b"<drone-dji:LRFStatus>Normal</drone-dji:LRFStatus><drone-dji:LRFTargetDistance>7.5<"
    assert camera_of(replace(photo(), xmp=xmp)).range_m == 7.5


SOUND = photo(gps=GPS, **FULL, **SENSOR, **EQUIVALENT)


@given(
    st.lists(st.tuples(st.integers(0, len(SOUND.exif) - 1), st.integers(0, 255)), max_size=12),
    st.integers(0, 2 * len(SOUND.exif)),
    st.sampled_from(
        ["LRFTargetDistance", "GimbalYawDegree", "GpsLatitude", "CalibratedFocalLength"]
    ),
    st.text() | st.floats().map(str),
)
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_damaged_tags_never_crash_and_can_always_be_stored(changes, cut, field, text):
    exif = bytearray(SOUND.exif)
    for at, value in changes:
        exif[at] = value
    xmp = f'drone-dji:LRFStatus="Normal" drone-dji:{field}="{text}"'.encode()
    camera = camera_of(replace(SOUND, exif=bytes(exif[:cut]), xmp=xmp))
    assert msgspec.json.decode(msgspec.json.encode(camera), type=Camera) == camera


@needs_data
@pytest.mark.parametrize(
    ("name", "focal_px", "place"),
    [
        ("formats/pixel_phone_gps.jpg", 760, (50.299603, 14.820294)),
        ("formats/dji_mavic2pro_xmp.jpg", 77.8, (47.354184, 10.191315)),
        ("formats/arrow.heic", 3262, None),
        ("photos/carrasco_05_plain.JPG", 5575, None),
    ],
)
def test_real_cameras(name, focal_px, place):
    camera = camera_of(as_photo(DATA / name))
    assert camera.focal_px == pytest.approx(focal_px, rel=0.002)
    if place:
        assert (camera.position.latitude, camera.position.longitude) == pytest.approx(place)


@needs_data
def test_a_real_range_finder():
    camera = camera_of(as_photo(DATA / "formats/dji_h20n_thermal_lrf.jpg"))
    assert (camera.range_m, camera.pitch_deg, camera.position.height_m) == (79.572, -32.9, 42.602)
