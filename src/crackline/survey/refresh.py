"""Give an orthomosaic or a video's shot a new threshold or scale, without detecting again."""

from dataclasses import replace
from pathlib import Path

from crackline.geometry.scaling import scaled
from crackline.survey.folder import Survey
from crackline.survey.jobs import draw, drawn_kinds, wanted_kinds
from crackline.survey.pixels import open_pixels
from crackline.survey.record import Record, encode
from crackline.values.inspection import Inspection
from crackline.values.settings import Settings


def refresh(survey: Survey, earlier: Record, path: Path, settings: Settings) -> Record:
    """Save the record and draw its pictures again, if these settings change either."""
    record = replace(earlier, found=rescaled(earlier.found, path, settings, earlier.found))
    drawn = drawn_kinds(survey, record.key)
    kinds = wanted_kinds(drawn, settings)
    if kinds != drawn or encode(record) != encode(earlier):
        view = open_pixels(survey, record)
        survey.save(record, draw(view, record, kinds))
    return record


def rescaled(
    found: Inspection, path: Path, settings: Settings, earlier: Inspection | None
) -> Inspection:
    return scaled(replace(found, threshold=settings.threshold), path, settings.scaling, earlier)
