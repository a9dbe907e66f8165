"""What a batch is asked to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from crackline.values.enhancement import Enhancement
from crackline.values.scale import Scale
from crackline.values.threshold import DEFAULT_THRESHOLD, check_threshold

ExtraPicture = Literal["heatmap", "mask", "enhanced", "onms"]


@dataclass(frozen=True)
class Settings:
    """The options of `crackline inspect`, checked before any photo is read."""

    mm_per_px: float | None = None
    threshold: float = DEFAULT_THRESHOLD
    enhancement: Enhancement = Enhancement()  # noqa: RUF009
    model: Path | None = None
    save: tuple[ExtraPicture, ...] = ()

    def __post_init__(self) -> None:
        check_threshold(self.threshold)
        if self.mm_per_px is not None:
            Scale(self.mm_per_px)
