"""What a photo is recognised by: the blotches and pores of its wall."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from crackline.survey.registration.homography import resizing
from crackline.values.arrays import Array, Grey, Points

WORK_PIXELS = 400_000  # photos are shrunk to this; finer grain does not survive a second shot
MOST_FEATURES = 2000
DARK_LEVEL = 12.0  # added before taking logs, so that noise in deep shade is not blown up
FLAT_CONTRAST = 0.004  # fainter texture is noise, and is not amplified


@dataclass(frozen=True, eq=False)
class Features:
    """A shrunken photo with its SIFT features, the most prominent first.

    `size` is the full photo's (columns, rows). `points` are in the pixels of `grey`.
    """

    size: tuple[int, int]
    grey: Grey = field(repr=False)
    points: Points = field(repr=False)
    descriptors: Array = field(repr=False)

    @property
    def from_full(self) -> Array:
        """The homography from the full photo's pixels to those of `grey`."""
        return resizing(np.divide(self.grey.shape[::-1], self.size))


def describe(grey: Grey, size: tuple[int, int] | None = None) -> Features:
    """The features of a photo. Give its full `size` if `grey` is a shrunken copy."""
    small = shrunk(grey)
    found, descriptors = cv2.SIFT_create(
        MOST_FEATURES, 3, 0.02, 10, 1.6, cv2.CV_8U, enable_precise_upscale=True
    ).detectAndCompute(_levelled(small), None)
    points = np.array([point.pt for point in found], np.float32).reshape(-1, 2)
    order = np.argsort([-point.response * point.size for point in found], kind="stable")
    descriptors = descriptors[order] if found else np.zeros((0, 128), np.uint8)
    return Features(size or (grey.shape[1], grey.shape[0]), small, points[order], descriptors)


def shrunk(picture: Array) -> Array:
    """The picture at the size that registration works at, or itself if it is smaller."""
    rows, columns = picture.shape[:2]
    zoom = (WORK_PIXELS / (rows * columns)) ** 0.5
    size = max(round(columns * zoom), 1), max(round(rows * zoom), 1)
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA) if zoom < 1 else picture


def grain(grey: Array, finest_px: float, coarsest_px: float) -> Array:
    """The texture between two scales, as a share of the local brightness, so light drops out."""
    light = cv2.log(grey.astype(np.float32) + DARK_LEVEL)
    return np.asarray(_blurred(light, finest_px) - _blurred(light, coarsest_px))


def unit_vectors(descriptors: Array) -> Array:
    """RootSIFT (Arandjelović and Zisserman, 2012): a dot product of these measures likeness."""
    values = descriptors.astype(np.float32)
    return np.sqrt(values / np.maximum(values.sum(axis=1, keepdims=True), 1))


def _levelled(grey: Grey) -> Grey:
    """Equal contrast everywhere, or a window frame would take every feature from bare concrete."""
    texture = grain(grey, 0.5, 6)
    contrast = _blurred(np.abs(texture), 6) + FLAT_CONTRAST
    return (128 + 32 * texture / contrast).clip(0, 255).astype(np.uint8)


def _blurred(values: Array, sigma_px: float) -> Array:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma_px))
