"""How well a photo could have shown a crack."""

from dataclasses import dataclass

BLURRED_PX = 1.5
DARK_LEVEL = 45.0
MOST_CLIPPED = 0.25


@dataclass(frozen=True)
class Quality:
    """The sharpness and exposure of a photo.

    `blur_px` is the Gaussian blur that would soften it as much; None where the wall is too
    smooth to tell. `noise` is the wall's fine grain in grey levels, `brightness` the median grey
    level, and `clipped` the share that is pure white. `finest_px` is the width of the finest
    dark crack that would show.
    """

    blur_px: float | None
    noise: float
    brightness: float
    clipped: float
    finest_px: float

    @property
    def flags(self) -> tuple[str, ...]:
        faults = {
            "blurred": (self.blur_px or 0) > BLURRED_PX,
            "no detail": self.blur_px is None,
            "too dark": self.brightness < DARK_LEVEL,
            "overexposed": self.clipped > MOST_CLIPPED,
        }
        return tuple(fault for fault, found in faults.items() if found)
