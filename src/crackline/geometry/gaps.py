"""Tell a lit gap from a blurred hairline, which have dips of the same depth and span.

Under Gaussian blur the log of a dip's spectrum is a parabola. A gap of width w bends it down
towards a zero at 1 / w, whatever the blur and however light the floor.
"""

from functools import cache

import numpy as np

from crackline.geometry.dips import Dips
from crackline.values.arrays import Array
from crackline.values.lines import Lines

HALF = 5  # profiles are scaled so that the dip reaches this many samples either way
OPEN_OFFSETS = np.arange(-4.0 * HALF, 4 * HALF + 1)
FREQUENCIES = np.array([1, 2, 3]) / 3 * 0.95  # in cycles to the dip's span
POOLED = 64  # the bend is slight, so it is read from the mean profile of this many points
GRAIN_IN_SPECTRUM = 7.0  # the most that the wall's grain adds to it, to each unit of that grain


def gap_shares(dips: Dips, runs: Lines) -> tuple[Array, Array]:
    """How much of each dip's span is the gap itself, the rest being blur; and how much at least."""
    place = np.arange(len(runs.owner)) - runs.starts[runs.owner]
    length = -(-runs.counts // np.maximum(runs.counts // POOLED, 1))
    starts = np.flatnonzero(place % length[runs.owner] == 0)
    counts = np.diff(starts, append=len(place))
    mean = np.add.reduceat(dips.shares, starts, axis=0) / counts[:, None]
    span = np.maximum(np.add.reduceat(dips.span, starts) / counts / (2 * HALF), 0.5)

    waves, bends, shares = _tables()
    low, middle, top = (mean @ waves).T
    unbent = _unbent(np.maximum(low, 1e-3), middle)
    grain = np.hypot(mean[:, : HALF + 2].std(axis=1), mean[:, -HALF - 2 :].std(axis=1))
    likely, least = (
        np.repeat(np.interp((top + doubt) / unbent, bends, shares) / span, counts)
        for doubt in (0, GRAIN_IN_SPECTRUM * grain)
    )
    return likely, least


def _unbent(low: Array, middle: Array) -> Array:
    """What a Gaussian with these two amplitudes has at the third frequency."""
    return np.asarray(low * np.clip(middle / low, 0.05, 1) ** (8 / 3))


@cache
def _tables() -> tuple[Array, Array, Array]:
    """Cosines at the three frequencies, and the rising bends that falling shares of gap give."""
    taper = np.interp(np.abs(OPEN_OFFSETS), (3 * HALF, 4 * HALF), (1, 0))
    waves = np.cos(2 * np.pi * np.outer(OPEN_OFFSETS / (2 * HALF), FREQUENCIES)) * taper[:, None]
    shares = np.linspace(1.2, 0.3, 46)
    low, middle, top = np.sinc(np.outer(FREQUENCIES, shares))
    return waves, top / _unbent(low, middle), shares
