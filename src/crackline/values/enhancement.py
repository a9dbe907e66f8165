"""The optional steps that come before the evening of light."""

from dataclasses import dataclass

from crackline.values.errors import InputError

LARGEST_RESIZE = 4


@dataclass(frozen=True)
class Enhancement:
    """Optional steps before detection. Widths are always read from the untouched photo.

    Parameters
    ----------
    normalise_colour
        Balance the colour channels, for a strong colour cast.
    denoise
        Smooth sensor noise and keep edges, for photos taken in poor light.
    sharpen
        Enhance edges, for soft photos.
    resize
        Detect at this multiple of the photo's size. Results stay in the photo's own pixels.
    """

    normalise_colour: bool = False
    denoise: bool = False
    sharpen: bool = False
    resize: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.resize <= LARGEST_RESIZE:
            raise InputError(f"resize {self.resize}: give a number above 0, up to {LARGEST_RESIZE}")
