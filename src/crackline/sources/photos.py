"""Read a photo of any supported format, or take one from an array."""

import io
import os
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError

from crackline.values.arrays import Array
from crackline.values.errors import InputError
from crackline.values.photo import Photo

MAX_PIXELS = 210_000_000  # a "200 MP" phone writes 16,384 x 12,288, which is 201 million
MAX_FILE_BYTES = 2 << 30
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF", "HEIF")  # JPEG opens MPO too
SIGNATURE = re.compile(rb"(?s)\xff\xd8|\x89PNG|II\*|MM\0\*|RIFF....WEBP|....ftyp(avi|hei|mif)")
EDGE_PX = 2  # resampling darkens the pixels beside a transparent area, so they go with it
# What libjpeg says of files that cameras really write, and whose pixels are whole.
HARMLESS_JPEG = re.compile(
    r": \d{1,2} extraneous bytes|Invalid SOS|JFIF revision|[Aa]dobe|subsampl"
)

# Pillow's own guard stops below what phones shoot. It is raised, never lowered, and `_opened`
# checks this module's limit from the header.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings(
    "ignore", message=".*(EXIF|Metadata|malformed MPO|Truncated File|bomb)", module="PIL"
)

ImageLike = str | os.PathLike[str] | Array | Photo


def as_photo(image: ImageLike) -> Photo:
    """A photo from a path, or from a grey, RGB or RGBA uint8 array."""
    if isinstance(image, Photo):
        return image
    if isinstance(image, str | os.PathLike):
        return decode_photo(read_file(Path(image)), str(image))
    pixels = np.asarray(image)
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))
    if pixels.dtype != np.uint8 or not shaped or not pixels.size:
        raise InputError(
            f"an array of {pixels.dtype} with shape {pixels.shape}: "
            "give uint8 of (rows, columns) or (rows, columns, 3)"
        )
    return Photo(*_without_alpha(np.ascontiguousarray(pixels)))


def read_file(path: Path) -> bytes:
    """The bytes of a photo's file."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_FILE_BYTES >> 30} GB for a photo")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error


def decode_photo(data: bytes, name: str) -> Photo:
    """Decode a file's bytes once. `name` is for messages."""
    try:
        with _opened(data, name) as image:
            pixels = _own_decoder(image, data)
            if pixels is None:
                pixels = _pillow_pixels(image)
            # Read after decoding: Pillow turns a TIFF as it loads it, and then drops the tag.
            tags = image.getexif()
            orientation = tags.get(ExifTags.Base.Orientation, 1)
            return Photo(
                *_without_alpha(_as_8_bit(pixels)),
                orientation=orientation if orientation in range(1, 9) else 1,
                # A TIFF file is itself an EXIF block.
                exif=image.info.get("exif") or (data if image.format == "TIFF" else b""),
                xmp=image.info.get("xmp") or b"",
            )
    except InputError:
        raise
    except UnidentifiedImageError as error:
        cause = "not a JPEG, PNG, TIFF, WebP, HEIC, AVIF or BMP image" if data else "empty file"
        if SIGNATURE.match(data):
            cause = "damaged or cut off (its header cannot be read); copy it again"
        raise InputError(f"{name}: {cause}") from error
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, ValueError, SyntaxError, RuntimeError, EOFError, TypeError) as error:
        detail = " ".join(str(error).split())
        raise InputError(f"{name}: damaged or cut off ({detail}); copy it again") from error


def _opened(data: bytes, name: str) -> Image.Image:
    if data[4:8] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener()
    image = Image.open(io.BytesIO(data), formats=FORMATS if data[4:8] == b"ftyp" else FORMATS[:-2])
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    return image


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels; cut it in parts"
    )


def _own_decoder(image: Image.Image, data: bytes) -> Array | None:
    """Pixels of the files that Pillow decodes slowly, silently wrong, or to 8 bits only."""
    if image.format in ("JPEG", "MPO") and image.mode in ("RGB", "L"):
        try:
            return simplejpeg.decode_jpeg(data, "RGB" if image.mode == "RGB" else "GRAY")
        except ValueError as error:
            if HARMLESS_JPEG.search(str(error)):
                return None
            raise
    deep_png = image.format == "PNG" and data[24] == 16
    tags = getattr(image, "tag_v2", {})
    deep_tiff = 16 in tags.get(ExifTags.Base.BitsPerSample, ())
    if image.mode not in ("RGB", "RGBA") or not (deep_png or deep_tiff):
        return None
    import imagecodecs

    pixels = np.asarray((imagecodecs.png_decode if deep_png else imagecodecs.tiff_decode)(data))
    is_planar = tags.get(ExifTags.Base.PlanarConfiguration) == 2
    pixels = np.moveaxis(pixels, 0, -1) if is_planar else pixels
    return np.ascontiguousarray(pixels[..., : len(image.mode)])


def _pillow_pixels(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _as_8_bit(pixels: Array) -> Array:
    """Scale by the bits in use, so that 12-bit values in a 16-bit file fill the range."""
    if pixels.dtype == np.uint8:
        return pixels
    has_alpha = pixels.ndim == 3 and pixels.shape[2] in (2, 4)
    colour = np.nan_to_num(pixels[..., :-1] if has_alpha else pixels).clip(0)
    brightest = float(colour.max())
    white = 2 ** max(int(brightest).bit_length(), 8) - 1
    if pixels.dtype.kind == "f" and brightest <= 1:
        white = 1
    native = colour.astype(np.uint16 if pixels.dtype.itemsize == 2 else np.float32, copy=False)
    scaled = cv2.convertScaleAbs(native, alpha=255 / white)
    return np.dstack([scaled, (pixels[..., -1] >> 8).astype(np.uint8)]) if has_alpha else scaled


def _without_alpha(pixels: Array) -> tuple[Array, Array | None]:
    """Grey or RGB pixels, and where they are opaque if some are not."""
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels, None
    if pixels.shape[2] == 1:
        return pixels[..., 0], None
    colour = np.ascontiguousarray(pixels[..., :3] if pixels.shape[2] == 4 else pixels[..., 0])
    opaque = (pixels[..., -1] >= 128).view(np.uint8)
    if opaque.all():
        return colour, None
    return colour, cv2.erode(opaque, np.ones((2 * EDGE_PX + 1,) * 2, np.uint8)).view(bool)
