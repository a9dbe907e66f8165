"""What the widths along a crack add up to, and how far they can be trusted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crackline.values.arrays import Array
from crackline.values.lines import Lines

# Half of the 90% interval: a part that no width escapes, and a part that grows with the width.
# From the gauged profiles of benchmarks/widths.py.
ERROR_PX, ERROR_SHARE = 0.4, 0.15
FINEST_MEASURED_PX = 0.5  # below this, the interval reaches zero
# The maximum width must hold for half of a stretch this long: longer than a pit or a junction.
STRETCH_PX, STRETCH_WIDTHS = 40.0, 5.0
MOST_PER_STRETCH = 21


def error_px(width_px: Array | float, scale_uncertainty: float = 0.0) -> Array:
    """Half of the 90% interval of a width that was read from a photo."""
    return np.asarray(np.hypot(ERROR_PX, np.hypot(ERROR_SHARE, scale_uncertainty) * width_px))


@dataclass(frozen=True, eq=False)
class Widths:
    """The width at each point of `lines`, NaN where unknown, in any one unit.

    `typical_px` is needed only where that unit is not the pixel.
    """

    values: Array
    lines: Lines
    typical_px: float | None = None

    @cached_property
    def typical(self) -> float | None:
        ordered, count = np.sort(self.values[self._read]), len(self._read)
        return float(ordered[(count - 1) // 2] + ordered[count // 2]) / 2 if count else None

    @property
    def mean(self) -> float | None:
        return float(self.values[self._read].mean()) if len(self._read) else None

    @property
    def greatest(self) -> float | None:
        return None if self.typical is None else max(self._widest[0], self.typical)

    @property
    def widest_at(self) -> int:
        return self._widest[1]

    @cached_property
    def _read(self) -> Array:
        return np.flatnonzero(np.isfinite(self.values))

    @cached_property
    def _widest(self) -> tuple[float, int]:
        """The greatest running median, and the index of its point."""
        if self.typical is None:
            return 0.0, int(self.lines.counts[0]) // 2
        step_px = self.lines.steps_px.sum() / max(len(self.values) - len(self.lines.counts), 1)
        stretch_px = max(STRETCH_PX, STRETCH_WIDTHS * (self.typical_px or self.typical))
        count = round(stretch_px / max(step_px, 0.1)) + 1
        skip = -(-count // MOST_PER_STRETCH)
        read, half = self._read[::skip], count // skip // 2
        if len(read) <= 2 * half:
            return self.typical, int(read[len(read) // 2])
        medians = np.sort(sliding_window_view(self.values[read], 2 * half + 1), axis=1)[:, half]
        tied = np.flatnonzero(medians == medians.max())
        return float(medians.max()), int(read[tied[len(tied) // 2] + half])
