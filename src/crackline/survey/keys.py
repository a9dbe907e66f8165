"""Which record belongs to which file, even after the survey or the files have moved."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from crackline.survey.folder import RECORDS, Entry, Survey
from crackline.survey.pixels import hash_of
from crackline.survey.record import key_of
from crackline.values.errors import InputError


@dataclass
class _Known:
    """A file that the survey has records of: one, or for a video one a shot."""

    entry: Entry
    keys: list[str]


class Keys:
    """The keys of a survey's files, by their paths relative to it.

    A record whose own file is gone is handed to the one among `wanted` that has its contents.
    So nothing is counted twice, and the reviewer's decisions, which are filed by key, follow it.
    """

    def __init__(self, survey: Survey, wanted: Sequence[str] = ()) -> None:
        self._survey = survey
        self._known: dict[str, _Known] = {}
        self._taken: set[str] = set()
        with survey.lock(RECORDS):
            for key, entry in survey.entries(skip_damaged=True):
                self._known.setdefault(entry.path, _Known(entry, [])).keys.append(key)
                self._taken.add(key)
            if self._known:
                self._follow_moves(wanted)

    def key(self, path: str, shot: int = 0) -> str:
        """The key that this file, or this shot of a video, has or will have."""
        if known := self._known.get(path):
            key = known.keys[0].rpartition(".")[0] if known.entry.clip else known.keys[0]
        else:
            key = key_of(path)
            while key in self._taken or _shot_key(key, 1) in self._taken:
                key = key_of(f"{key}/{path}")  # its first owner has moved elsewhere
        return _shot_key(key, shot) if shot else key

    def stored(self, path: str) -> list[str]:
        """The keys of the records that this file had when the run began."""
        return self._known[path].keys if path in self._known else []

    def missing(self) -> int:
        """How many of the survey's files are not where it says. A live camera never had one."""
        files = (path for path, known in self._known.items() if known.entry.file_bytes is not None)
        return sum(not self._survey.path_of(path).exists() for path in files)

    def _follow_moves(self, wanted: Sequence[str]) -> None:
        new = dict.fromkeys(path for path in wanted if path not in self._known)
        if not new:
            return
        by_size: dict[int | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for old, known in self._known.items():
            by_size[known.entry.file_bytes][known.entry.sha256].append(old)
        folders = {}
        for path in list(new):
            if old := self._same_contents(path, by_size):
                folders[posixpath.dirname(old)] = posixpath.dirname(path)
                self._move(old, path)
                del new[path]
        # A photo that was edited as well as moved is known by its neighbours.
        for old in list(self._known):
            folder, name = posixpath.split(old)
            path = posixpath.join(folders.get(folder, folder), name)
            if path in new and path not in self._known and not self._survey.path_of(old).exists():
                self._move(old, path)

    def _same_contents(
        self, path: str, by_size: dict[int | None, dict[str, list[str]]]
    ) -> str | None:
        """The path of a record that has this file's hash, and no such file of its own."""
        file = self._survey.path_of(path)
        with suppress(OSError, InputError):
            if file.is_file() and (
                by_hash := by_size.get(file.stat().st_size) or by_size.get(None)
            ):
                twins = by_hash.get(hash_of(file), [])
                for old in sorted(twins, key=lambda old: -_shared_tail(old, path)):
                    if self._has_left(old, path):
                        twins.remove(old)
                        return old
        return None

    def _has_left(self, old: str, path: str) -> bool:
        file = self._survey.path_of(old)
        if not file.is_file() or file.samefile(self._survey.path_of(path)):  # as in another case
            return True
        return hash_of(file) != self._known[old].entry.sha256

    def _move(self, old: str, path: str) -> None:
        self._known[path] = self._known.pop(old)
        for key in self._known[path].keys:
            with suppress(InputError):  # a damaged record is made again
                self._survey.save(replace(self._survey.record(key), path=path))


def _shot_key(key: str, shot: int) -> str:
    return f"{key}.{shot:04}"


def _shared_tail(a: str, b: str) -> int:
    """Of several copies of one picture, the one meant is that whose path ends most alike."""
    return len(posixpath.commonprefix([a[::-1], b[::-1]]))
