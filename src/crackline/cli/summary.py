"""The progress bar, and the table that ends a batch."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.table import Table
from rich.text import Text

from crackline.cli import printable
from crackline.survey.batch import Outcome

SHOWN = 10
T = TypeVar("T")


def with_progress(items: Iterable[T], total: int, doing: str = "Inspecting") -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, doing, total, console=Console(stderr=True), transient=True)


@dataclass
class Summary:
    """Counts for the whole batch, and table rows for the photos with the most cracking."""

    photos: int = 0
    cracked: int = 0
    cracks: int = 0
    unscaled: int = 0
    skipped: int = 0
    failed: int = 0
    worst: list[tuple[float, list[str]]] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.skipped += outcome.skipped is not None
        self.failed += outcome.failed is not None
        if outcome.record is None:
            return
        found = outcome.record.found
        self.photos += 1
        self.cracked += found.cracked
        self.cracks += len(found.cracks)
        self.unscaled += found.scale is None
        unit = "px" if found.scale is None else "mm"
        length = sum(crack.length_mm or crack.length_px for crack in found.cracks)
        widths = [crack.max_width_mm or crack.max_width_px for crack in found.cracks]
        widest = max(filter(None, widths), default=None)
        cells = [
            printable(str(Path(*outcome.path.parts[-2:]))),
            "cracked" if found.cracked else "none found",
            f"{found.score:.2f}",
            str(len(found.cracks)),
            f"{length:,.0f} {unit}" if length else "",
            f"{widest:.2f} {unit}" if widest else "",
        ]
        self.worst = sorted([*self.worst, (length, cells)], key=lambda row: -row[0])[:SHOWN]

    def show(self, survey: Path) -> None:
        console = Console(markup=False, highlight=False, emoji=False)
        table = Table(box=None, pad_edge=False)
        table.add_column("Photo", overflow="fold")
        table.add_column("Verdict", no_wrap=True)
        for heading in ("Score", "Cracks", "Length", "Widest"):
            table.add_column(heading, justify="right", no_wrap=True)
        for _, cells in self.worst:
            table.add_row(*map(Text, cells))
        if self.photos:
            console.print(table)
        if self.photos > SHOWN:
            console.print(f"... and {self.photos - SHOWN} more")
        console.print(
            f"\nPhotos: {self.photos} inspected, {self.cracked} cracked, {self.skipped} skipped, "
            f"{self.failed} failed. Cracks: {self.cracks}.\nSurvey: {printable(str(survey))}",
            soft_wrap=True,
        )
        if self.unscaled:
            console.print("No scale, so sizes are in pixels. For millimetres, give --mm-per-px.")
