"""One photo's record, and its form as JSON. docs/survey-format.md describes the fields."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import msgspec
import numpy as np

from crackline.values.arrays import Grey
from crackline.values.enhancement import Enhancement
from crackline.values.errors import InputError
from crackline.values.inspection import Inspection

FORMAT = 1
HEAT_LONGEST_PX = 1280


@dataclass(frozen=True, eq=False)
class Record:
    """What the detector found in the photo at `path`, which is relative to the survey folder."""

    path: str
    sha256: str
    found: Inspection
    enhancement: Enhancement = Enhancement()  # noqa: RUF009
    format: int = FORMAT


class _Versioned(msgspec.Struct):
    format: int


def encode(record: Record) -> bytes:
    found = replace(record.found, heat=_small(record.found.heat))
    return msgspec.json.encode(replace(record, found=found), enc_hook=_from_array)


def decode(data: bytes, name: str) -> Record:
    try:
        check_format(msgspec.json.decode(data, type=_Versioned).format, name)
        return msgspec.json.decode(data, type=Record, dec_hook=_to_array)
    except msgspec.DecodeError as error:
        raise InputError(f"{name}: damaged record ({error}); inspect its photo again") from error


def check_format(number: int, name: str) -> None:
    if number > FORMAT:
        raise InputError(
            f"{name}: written by a newer crackline (format {number}); upgrade to open it"
        )


def _from_array(array: Any) -> object:
    """Images become PNG in base64, and numbers become lists with null for unknown."""
    if array.dtype == np.uint8:
        return cv2.imencode(".png", array)[1].tobytes()
    return array.tolist()


def _to_array(_kind: type, value: object) -> object:
    if not isinstance(value, str):
        return np.array(value, float)
    png = np.frombuffer(msgspec.convert(value, bytes), np.uint8)
    if not len(png) or (image := cv2.imdecode(png, cv2.IMREAD_GRAYSCALE)) is None:
        raise ValueError("not a PNG")
    return image


def _small(heat: Grey) -> Grey:
    """Halved by taking maxima, so that thin lines keep their strength."""
    while max(heat.shape) > HEAT_LONGEST_PX:
        heat = cv2.dilate(heat, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2]
    return heat
