"""A survey: a plain folder of records, pictures and cracks.csv."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Self

import msgspec

from crackline.survey import record as records
from crackline.survey.atomic import write_atomically
from crackline.survey.record import Record
from crackline.values.errors import InputError

MARKER, RECORDS, SCHEDULE = "survey.json", "records", "cracks.csv"
PICTURE_FOLDERS = ("overlays", "heatmaps", "masks", "enhanced", "onms")
OWN_NAMES = frozenset({RECORDS, SCHEDULE, *PICTURE_FOLDERS})


class _Marker(msgspec.Struct):
    format: int


class _Located(msgspec.Struct):
    path: str


class Survey:
    """An existing survey folder. A photo is known by its key, which names its files here."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        try:
            marker = msgspec.json.decode((self.folder / MARKER).read_bytes(), type=_Marker)
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"{folder}: not a survey; make one with crackline inspect") from error
        records.check_format(marker.format, str(folder))
        self._real = self.folder.resolve()

    @classmethod
    def create(cls, folder: str | os.PathLike[str]) -> Self:
        """Open the survey in `folder`, or start one there without touching other files."""
        path = Path(folder)
        if not (path / MARKER).exists():
            if taken := sorted(name for name in OWN_NAMES if (path / name).exists()):
                raise InputError(
                    f"{path}: holds {taken[0]} but is not a survey; choose another folder"
                )
            write_atomically(path / MARKER, msgspec.json.encode(_Marker(records.FORMAT)))
        return cls(path)

    def relative_path(self, photo: Path) -> str:
        """How a record refers to `photo`, so that both can be moved together."""
        real = photo.parent.resolve() / photo.name
        try:
            return Path(os.path.relpath(real, self._real)).as_posix()
        except ValueError:  # on another drive
            return real.as_posix()

    def photo_path(self, record: Record) -> Path:
        return Path(os.path.normpath(self._real / record.path))

    def save(self, record: Record) -> None:
        write_atomically(self._record_file(key_of(record.path)), records.encode(record))

    def record(self, key: str) -> Record:
        file = self._record_file(key)
        return records.decode(file.read_bytes(), str(file))

    def sources(self) -> dict[str, str]:
        """Each photo's key and name, in name order.

        A name is the photo's path from the deepest folder that holds all of them.
        """
        paths = {}
        for file in (self.folder / RECORDS).glob("[!.]*.json"):
            try:
                path = msgspec.json.decode(file.read_bytes(), type=_Located).path
            except msgspec.DecodeError as error:
                raise InputError(f"{file}: damaged record; inspect its photo again") from error
            paths[file.stem] = Path(os.path.normpath(self._real / path)).parts
        shared = len(os.path.commonprefix([parts[:-1] for parts in paths.values()]))  # noqa: RUF071
        names = {key: Path(*parts[shared:]).as_posix() for key, parts in paths.items()}
        return dict(sorted(names.items(), key=lambda item: item[1]))

    def __iter__(self) -> Iterator[tuple[str, Record]]:
        """Each photo's name and record, read one at a time."""
        return ((name, self.record(key)) for key, name in self.sources().items())

    def _record_file(self, key: str) -> Path:
        return self.folder / RECORDS / f"{key}.json"


def key_of(path: str) -> str:
    """A file name that is safe on any system, and differs for photos of one name."""
    stem = re.sub(r"[^\w-]+", "_", PurePosixPath(path).stem)[:40]
    return f"{stem}-{hashlib.sha256(path.encode()).hexdigest()[:10]}"


def is_output(path: Path) -> bool:
    """Whether `path` is something that crackline wrote into a survey."""
    return path.name in OWN_NAMES and (path.parent / MARKER).exists()
