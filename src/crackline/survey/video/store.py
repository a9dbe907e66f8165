"""A shot's keyframes, on disk so that memory does not grow with the length of the shot."""

import shutil
import tempfile
import weakref
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import simplejpeg

from crackline.survey.pictures import as_jpeg
from crackline.survey.video.motion import Thumbnail
from crackline.values.arrays import Array, Grey

JPEG_QUALITY = 95  # widths are read from these pixels again when a reviewer draws a crack


class Store:
    """Pictures by keyframe number, in a temporary folder that goes when the store does."""

    def __init__(self) -> None:
        self._folder = folder = Path(tempfile.mkdtemp(prefix="crackline-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

        @lru_cache(maxsize=24)
        def thumbnail(key: int) -> Thumbnail:
            return replace(thumbnails[key], texture=np.load(folder / f"{key}-texture.npy"))

        thumbnails: dict[int, Thumbnail] = {}
        self._thumbnails, self.thumbnail = thumbnails, thumbnail

    def put_thumbnail(self, key: int, thumbnail: Thumbnail) -> None:
        np.save(self._folder / f"{key}-texture.npy", thumbnail.texture)
        self._thumbnails[key] = replace(thumbnail, texture=np.zeros(0), light=np.zeros(0))

    def put_pictures(self, key: int, rgb: Array, heat: Grey) -> None:
        (self._folder / f"{key}.jpg").write_bytes(as_jpeg(rgb, JPEG_QUALITY))
        np.save(self._folder / f"{key}-heat.npy", heat)

    def jpeg(self, key: int) -> bytes:
        return (self._folder / f"{key}.jpg").read_bytes()

    def rgb(self, key: int) -> Array:
        return np.asarray(simplejpeg.decode_jpeg(self.jpeg(key)))

    def heat(self, key: int) -> Grey:
        return np.asarray(np.load(self._folder / f"{key}-heat.npy"))
