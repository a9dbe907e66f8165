"""Which part of the building a photo shows."""

import re
from dataclasses import dataclass

CARD_FOLDER = re.compile(r"DCIM|\d{3}[A-Z_][A-Z0-9_]{4}|DJI_\d+(_\d+)?")
# Where a survey keeps uploads, and each live run under its date and time.
OWN_FOLDERS = re.compile(r"^(uploads/|(live/)?\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d[^/]*/)")


@dataclass(frozen=True)
class Labels:
    elevation: str = ""
    element: str = ""


def labels_of(source: str, given: Labels) -> Labels:
    """The `given` labels, or else the folders of a name like `north/column 3/a.jpg`."""
    parts = OWN_FOLDERS.sub("", source).split("/")
    folders = [name for name in parts[:-1] if not CARD_FOLDER.fullmatch(name)]
    return Labels(given.elevation or "".join(folders[:1]), given.element or "/".join(folders[1:]))
