"""Names for the kinds of array that pass between the steps."""

from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]
Grey = Array  # (rows, columns) uint8
Points = Array  # (n, 2) float x, y; (0, 0) is the centre of the first pixel
Mask = Array  # bool


class Pixels(Protocol):
    """A grey image that hands out windows: an array, or a raster too large to hold."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, window: tuple[slice, slice], /) -> Grey: ...
