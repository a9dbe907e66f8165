"""Cut an image into overlapping tiles of one size, whose cores cover it once."""

from dataclasses import dataclass
from itertools import product

ALIGN_PX = 32  # the network's coarsest stride; tiles start on its grid, as the whole image would
HALO_PX = 96  # the context that a tile adds round its core
MAX_SIDE_PX = 2560


@dataclass(frozen=True)
class Tile:
    """Rows and columns to run the network on, and the part of them whose result counts."""

    window: tuple[slice, slice]
    core: tuple[slice, slice]


def cut(shape: tuple[int, ...], max_side_px: int = MAX_SIDE_PX) -> list[Tile]:
    """The fewest equal tiles for an image of `shape`. The last may reach past its edge."""
    rows, columns = (_spans(side, max_side_px) for side in shape)
    return [Tile((y[0], x[0]), (y[1], x[1])) for y, x in product(rows, columns)]


def _spans(side: int, max_side_px: int) -> list[tuple[slice, slice]]:
    inner = side - 2 * HALO_PX
    count = max(-(-inner // (max_side_px - 2 * HALO_PX)), 1)
    stride = -(-inner // (count * ALIGN_PX)) * ALIGN_PX
    cuts = [0, *(HALO_PX + i * stride for i in range(1, count)), side]
    return [
        (slice(i * stride, (i + 1) * stride + 2 * HALO_PX), slice(cuts[i], cuts[i + 1]))
        for i in range(count)
    ]
