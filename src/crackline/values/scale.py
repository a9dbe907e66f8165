"""How large a pixel is on the wall."""

import math
from dataclasses import dataclass

from crackline.values.errors import InputError


@dataclass(frozen=True)
class Scale:
    """Millimetres of wall to a pixel, and where that figure came from."""

    mm_per_px: float
    source: str = "given"

    def __post_init__(self) -> None:
        if not 0 < self.mm_per_px < math.inf:
            raise InputError(f"a scale of {self.mm_per_px} mm per pixel: give a number above 0")
