"""What a camera does to a wall: blur, noise, sharpening and compression."""

import cv2
import numpy as np
from numpy.random import Generator

from crackline.synthetic.noise import blurred, field, log_uniform
from crackline.values.arrays import Array, Grey


def photograph(rng: Generator, wall: Array, blur_px: float = 0.6, noise: float = 1.5) -> Grey:
    """A sharp, clean uint8 photo of a float32 wall."""
    return _stored(blurred(wall, blur_px) + noise * rng.standard_normal(wall.shape, np.float32))


def photograph_badly(rng: Generator, wall: Array, most_blur_px: float) -> Grey:
    """A photo with random softness, shake, exposure, noise, sharpening and JPEG damage."""
    if rng.random() < 0.65:
        wall = blurred(wall, log_uniform(rng, 0.35, most_blur_px))
    if rng.random() < 0.12:
        smear = np.zeros((7, 7), np.float32)
        reach = np.clip(rng.normal(0, most_blur_px, 2), -3, 3).round().astype(int)
        cv2.line(smear, (3 - reach).tolist(), (3 + reach).tolist(), 1)
        wall = cv2.filter2D(wall, -1, smear / smear.sum())
    wall = cv2.pow(np.maximum(wall, 0.1) / 255, log_uniform(rng, 0.65, 1.5)) * 255
    if rng.random() < 0.5:
        wall *= log_uniform(rng, 50, 215) / max(float(wall.mean()), 40)
    if rng.random() < 0.6:
        wall += field(rng, wall.shape, rng.choice([1, 1, 1.6])) * log_uniform(rng, 0.4, 4)
    if rng.random() < 0.25:
        wall += (wall - blurred(wall, rng.uniform(0.7, 2))) * rng.uniform(0.3, 1.3)
    photo = _stored(wall)
    if rng.random() < 0.6:
        _, file = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))])
        photo = np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))
    return photo


def _stored(wall: Array) -> Grey:
    return np.clip(wall + 0.5, 0, 255).astype(np.uint8)
