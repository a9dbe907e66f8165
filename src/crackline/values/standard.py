"""A scheme that grades cracks by width, and the grade that it gives."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from crackline.values.errors import InputError


@dataclass(frozen=True)
class Standard:
    """Classes of width, from least to most severe.

    Class i holds the widths above `limits_mm[i - 1]`, up to and including `limits_mm[i]`.
    Where cracks lie closer together than each of `spacings_mm`, they are at least one class up
    from the first. `note` says what the scheme is for, and what width alone cannot tell.
    """

    name: str
    title: str
    limits_mm: tuple[float, ...]
    labels: tuple[str, ...]
    exposure: str = ""
    note: str = ""
    spacings_mm: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.limits_mm) + 1:
            raise InputError(f"{self.title}: give one more class than there are limits")
        limits = (*self.limits_mm, math.inf)
        if not limits[0] >= 0 or not all(low < high for low, high in pairwise(limits)):
            raise InputError(f"{self.title}: each width limit must be above the one before")

    def rank(self, width_mm: float) -> int:
        """The index of the class that holds this width."""
        return bisect_left(self.limits_mm, round(width_mm, 6))


@dataclass(frozen=True)
class Grade:
    """A crack's class. `doubt` names the other classes that its width's interval reaches."""

    label: str
    rank: int
    doubt: str = ""

    @property
    def text(self) -> str:
        return f"{self.label} ({self.doubt})" if self.doubt else self.label
