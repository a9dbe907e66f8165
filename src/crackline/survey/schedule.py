"""The schedule of cracks: cracks.csv, a row for each."""

import csv
import io
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields

from crackline.survey.atomic import write_atomically
from crackline.survey.folder import SCHEDULE, Survey
from crackline.values.crack import Crack


@dataclass(frozen=True)
class Row:
    """One crack. None is unknown, and is written as an empty cell."""

    source: str
    crack: int
    length_px: float | None
    width_px: float | None
    max_width_px: float | None
    length_mm: float | None
    width_mm: float | None
    max_width_mm: float | None
    confidence: float
    severity: str | None
    direction_deg: float | None
    area_px: float | None
    branches: int
    x1: float
    y1: float
    x2: float
    y2: float


def rows(survey: Survey) -> Iterator[Row]:
    for source, record in survey:
        for number, crack in enumerate(record.found.cracks, start=1):
            yield _row(source, number, crack)


def write_schedule(survey: Survey) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(field.name for field in fields(Row))
    writer.writerows(map(_as_text, astuple(row)) for row in rows(survey))
    write_atomically(survey.folder / SCHEDULE, text.getvalue().encode())


def _row(source: str, number: int, crack: Crack) -> Row:
    return Row(
        source,
        number,
        _rounded(crack.length_px, 1),
        _rounded(crack.width_px, 2),
        _rounded(crack.max_width_px, 2),
        _rounded(crack.length_mm, 2),
        _rounded(crack.width_mm, 4),
        _rounded(crack.max_width_mm, 4),
        crack.confidence,
        None,
        _rounded(crack.direction_deg, 1),
        _rounded(crack.area_px, 1),
        len(crack.branches),
        *crack.box,
    )


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe stops it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
