"""Inspect many photos into a survey, several at a time."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crackline.detect.enhance import even_light
from crackline.detect.prepare import prepare
from crackline.pipeline import inspect
from crackline.sources.files import THERMAL, is_thermal
from crackline.sources.photos import decode_photo, read_file
from crackline.survey import pictures
from crackline.survey.atomic import write_atomically
from crackline.survey.folder import Survey, key_of
from crackline.survey.record import Record
from crackline.values.errors import InputError
from crackline.values.photo import Photo
from crackline.values.settings import Settings

MOST_WORKERS = 4  # each holds a photo in memory, and the network already uses every core


@dataclass(frozen=True)
class Outcome:
    """What became of one file: a record, or one line on why it was skipped or failed."""

    path: Path
    record: Record | None = None
    skipped: str | None = None
    failed: str | None = None


def inspect_files(survey: Survey, paths: Iterable[Path], settings: Settings) -> Iterator[Outcome]:
    """Inspect and save each photo, and yield the outcomes in order. A bad file stops no other."""
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    pool = ThreadPoolExecutor(workers)
    waiting: deque[Future[Outcome]] = deque()
    try:
        for path in paths:
            waiting.append(pool.submit(inspect_file, survey, path, settings))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def inspect_file(survey: Survey, path: Path, settings: Settings) -> Outcome:
    """Inspect one photo, and save its pictures and then its record."""
    try:
        relative = survey.relative_path(path)
        key, data = key_of(relative), read_file(path)
        photo = decode_photo(data, str(path))
    except InputError as error:
        return Outcome(path, failed=str(error))
    except UnicodeEncodeError:
        return Outcome(path, failed=f"{path}: the name is not valid Unicode; rename the file")
    if is_thermal(photo):
        return Outcome(path, skipped=f"{path}: {THERMAL}")
    try:
        found = inspect(
            photo,
            mm_per_px=settings.mm_per_px,
            threshold=settings.threshold,
            enhancement=settings.enhancement,
            model=settings.model,
        )
    except InputError as error:
        return Outcome(path, failed=f"{path}: {error}")
    record = Record(relative, hashlib.sha256(data).hexdigest(), found, settings.enhancement)
    for name, picture in _pictures(photo, record, settings):
        write_atomically(survey.folder / name.format(key), picture)
    survey.save(record)
    return Outcome(path, record)


def _pictures(photo: Photo, record: Record, settings: Settings) -> Iterator[tuple[str, bytes]]:
    found = record.found
    yield "overlays/{}.jpg", pictures.as_jpeg(pictures.overlay(photo, found.cracks))
    if "heatmap" in settings.save:
        yield "heatmaps/{}.jpg", pictures.as_jpeg(pictures.heat_picture(photo, found))
    if "mask" in settings.save:
        yield "masks/{}.png", pictures.as_png(found.mask() * np.uint8(255))
    if "enhanced" in settings.save:
        yield "enhanced/{}.png", pictures.as_png(even_light(*prepare(photo, record.enhancement)))
    if "onms" in settings.save:
        yield "onms/{}.jpg", pictures.as_jpeg(pictures.before_and_after_onms(photo, found))
