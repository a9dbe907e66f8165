"""Grade cracks by their maximum width."""

from collections.abc import Sequence

from crackline.geometry.pattern import map_spacings
from crackline.geometry.standards import BANDS
from crackline.values.crack import Crack
from crackline.values.standard import Grade, Standard


def grade(crack: Crack, standard: Standard = BANDS) -> Grade | None:
    """The crack's class; None where its width in millimetres is unknown."""
    return grades([crack], standard)[0]


def grades(cracks: Sequence[Crack], standard: Standard = BANDS) -> list[Grade | None]:
    """The class of each crack of one photo, with the spacing of map cracking where it counts."""
    spacings = map_spacings(cracks) if standard.spacings_mm else [None] * len(cracks)
    return [
        _graded(crack, standard, spacing if crack.scale else None)
        for crack, spacing in zip(cracks, spacings, strict=True)
    ]


def _graded(crack: Crack, standard: Standard, spacing_mm: float | None) -> Grade | None:
    width_mm, interval = crack.max_width_mm, crack.max_width_range_mm
    if width_mm is None or interval is None:
        return None
    least = sum(spacing_mm < limit for limit in standard.spacings_mm) if spacing_mm else 0
    # Any crack is wider than nothing, which matters where the limit is 0.
    rank, low, high = (max(standard.rank(max(mm, 1e-5)), least) for mm in (width_mm, *interval))
    others = [standard.labels[other] for other in range(low, high + 1) if other != rank]
    return Grade(standard.labels[rank], rank, f"could be {' or '.join(others)}" if others else "")
