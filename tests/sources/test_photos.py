import io
import re
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from shared_data import DATA, needs_data

import crackline
from crackline.sources.photos import as_photo, decode_photo
from crackline.synthetic.walls import concrete_wall

RAMP = np.dstack([np.add.outer(np.arange(40) * 2, np.arange(56) * 3)] * 3).astype(np.uint8)


def saved(pixels, kind, mode=None, **options):
    file, image = io.BytesIO(), Image.fromarray(pixels)
    image.convert(mode or image.mode).save(file, kind, **options)
    return file.getvalue()


def difference(photo, expected):
    assert photo.grey.shape == expected.shape[:2]
    return np.abs(photo.grey.astype(int) - expected[..., 0]).mean()


@needs_data
def test_every_sample_file_opens_upright_and_is_inspected():
    table = (DATA / "formats/SOURCES.md").read_text()
    rows = re.findall(r"(?m)^\| (\S+) \|.*\| (\d+) x (\d+), \S+ \|", table)
    assert len(rows) >= 30
    for name, columns, rows_px in rows:
        photo = as_photo(DATA / "formats" / name)
        assert crackline.inspect(photo).mask().shape == (int(rows_px), int(columns)), name
        assert np.ptp(photo.grey) > 20, name


@needs_data
@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("Landscape_3.jpg", "Landscape_1.jpg"),
        ("Landscape_6.jpg", "Landscape_1.jpg"),
        ("Landscape_8.jpg", "Landscape_1.jpg"),
        ("kimono.rotate90.avif", "kimono.avif"),
        ("16bit.MM.cropped.tif", "16bit.cropped.tif"),
        ("tiff_strip_planar_16bit_RGB.tiff", "tiff_16bit_RGB.tiff"),
    ],
)
def test_one_picture_stored_two_ways_reads_the_same(name, twin):
    assert (
        difference(
            as_photo(DATA / "formats" / name), as_photo(DATA / "formats" / twin).grey[..., None]
        )
        < 4
    )


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_the_orientation_tag_is_applied_once(kind, orientation):
    image = Image.fromarray(RAMP)
    image.getexif()[274] = orientation
    photo = decode_photo(saved(RAMP, kind, exif=image.getexif().tobytes()), "x")
    expected = np.asarray(ImageOps.exif_transpose(image))
    assert difference(photo, expected) < 2
    assert photo.rgb().shape == expected.shape
    assert photo.size == expected.shape[1::-1]


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("encode", [imagecodecs.tiff_encode, imagecodecs.png_encode])
@pytest.mark.parametrize("colour", [False, True])
def test_deep_files_fill_the_range_whatever_bits_they_use(encode, bits, colour):
    deep = (RAMP if colour else RAMP[..., 0]).astype(np.uint16) << (bits - 8)
    assert difference(decode_photo(bytes(encode(deep)), "x"), RAMP) < 1


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "CMYK"), ("JPEG", "L"), ("TIFF", "CMYK"), ("BMP", "RGB")]
)
def test_other_colour_modes_read_as_the_same_grey(kind, mode):
    assert difference(decode_photo(saved(RAMP, kind, mode), "x"), RAMP) < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP"])
def test_a_cut_off_file_is_refused_by_name(kind):
    data = saved(concrete_wall((300, 200)).photo, kind)
    with pytest.raises(crackline.InputError, match=r"^wall: damaged or cut off"):
        decode_photo(data[: len(data) * 2 // 3], "wall")


def test_a_jpeg_with_a_hole_in_it_is_refused():
    data = saved(concrete_wall((600, 400)).photo, "JPEG", quality=95)
    with pytest.raises(crackline.InputError, match="damaged"):
        decode_photo(data[:9000] + data[30000:], "wall")


def test_a_jpeg_with_padding_that_cameras_write_is_read():
    data = saved(RAMP, "JPEG")
    assert difference(decode_photo(data[:-2] + bytes(16) + data[-2:], "x"), RAMP) < 2


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_an_image_past_the_limit_is_refused_from_its_header(side):
    data = bytearray(saved(RAMP, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(crackline.InputError, match="over the limit of 210 megapixels"):
        decode_photo(bytes(data), "x")


@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "BMP"]),
    st.integers(0, 150),
    st.binary(max_size=4),
)
def test_a_corrupted_file_is_read_or_refused_in_one_line(kind, at, junk):
    data = bytearray(saved(RAMP, kind))
    data[at : at + len(junk)] = junk
    try:
        assert decode_photo(bytes(data), "x").grey.dtype == np.uint8
    except crackline.InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "array", [np.zeros((4, 4)), np.zeros((0, 4), np.uint8), np.zeros((4, 4, 5), np.uint8)]
)
def test_an_unusable_array_is_explained(array):
    with pytest.raises(crackline.InputError, match="give uint8"):
        as_photo(array)
