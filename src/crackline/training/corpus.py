"""Gather the open data sets into one folder of grey pictures and labels.

The corpus holds `images/SET/NAME.jpg`, and a folder of `SET/NAME.npz` for each round of labels.
docs/model-card.md lists the sets and where each goes.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from crackline.detect.scan import Respond
from crackline.training import labels
from crackline.training.pictures import MASK_CELL_PX, Picture
from crackline.values.arrays import Grey, Mask

PUBLIC = "public"  # the round of labels that came with the data
WALL_TILE_PX, WALL_COLUMNS, WALL_ROWS = 256, 18, 14
VALIDATION_WALLS = ("7075", "7094", "7111", "7130")
METU_EVERY = 11  # neighbouring tiles are near copies, so a sample of them teaches as much
# Stone and marble have veins and fissures that nobody could call sound.
UNSOUND_TEXTURES = ("Rock", "Marble", "Ice")


def is_validation_brick(path: Path) -> bool:
    return int(path.stem) % 5 == 0


def is_held_out_metu(place: int) -> bool:
    return place % 40 == 20


def is_calibration(place: int) -> bool:
    """Whether the facade or joint photo at this place in sorted order is kept for calibration."""
    return place % 8 == 0


def outlined(path: Path) -> tuple[Grey, Mask]:
    """A crack-seg photo and its filled polygons."""
    grey = _read(path)
    outline = np.zeros_like(grey)
    for row in (path.parents[1] / "labels" / f"{path.stem}.txt").read_text().splitlines():
        corners = np.array(row.split()[1:], float).reshape(-1, 2) * grey.shape[::-1]
        cv2.fillPoly(outline, [corners.astype(np.int32)], 1)
    return grey, outline > 0


def joined_wall(folder: Path, photo: str, flags: int = cv2.IMREAD_GRAYSCALE) -> tuple[Grey, Mask]:
    """One SDNET2018 wall photo from its tiles, and the (14, 18) labels of those tiles."""
    paths = sorted(folder.glob(f"*/{photo}-*.jpg"), key=lambda path: int(path.stem.split("-")[1]))
    tiles = [_read(path, flags) for path in paths]
    rows = [np.hstack(tiles[at : at + WALL_COLUMNS]) for at in range(0, len(tiles), WALL_COLUMNS)]
    cracked = np.array([path.parent.name == "Positive" for path in paths])
    return np.vstack(rows), cracked.reshape(WALL_ROWS, WALL_COLUMNS)


def wall_photos(folder: Path) -> list[str]:
    return sorted({path.stem.split("-")[0] for path in folder.glob("*/*.jpg")})


def gather(data: Path, corpus: Path) -> None:
    """Write the corpus from `data`, which holds one folder for each open set."""
    for kind, name, picture in _pictures(data):
        path = corpus / "images" / kind / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        quality = {"facades": 60, "walls": 75, "crack-seg": 72}.get(kind, 82)
        settings = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        path.write_bytes(cv2.imencode(".jpg", picture.grey, settings)[1].tobytes())
        if len(picture.segments) or picture.doubt is not None:
            picture.save_labels(_labels_path(path, PUBLIC))


def relabel(corpus: Path, network: Respond, round_name: str) -> None:
    """Write a new round of labels: the public ones, completed by `network`."""
    for path in sorted(corpus.glob("images/*/*.jpg")):
        if (public := _labels_path(path, PUBLIC)).exists():
            picture = labels.from_network(Picture.load(path, public), network)
            picture.save_labels(_labels_path(path, round_name))


def load(corpus: Path, round_name: str) -> dict[str, list[Picture]]:
    """The pictures of each set, with that round's labels."""
    return {
        folder.name: [
            Picture.load(path, _labels_path(path, round_name)) for path in sorted(folder.iterdir())
        ]
        for folder in sorted(corpus.glob("images/*"))
    }


def _labels_path(image: Path, round_name: str) -> Path:
    return image.parents[2] / round_name / image.parent.name / f"{image.stem}.npz"


def _pictures(data: Path) -> Iterator[tuple[str, str, Picture]]:
    for photo in wall_photos(data / "walls/train"):
        if photo not in VALIDATION_WALLS:
            grey, cracked = joined_wall(data / "walls/train", photo)
            cells = np.ones((WALL_TILE_PX // MASK_CELL_PX,) * 2, bool)
            yield "walls", photo, Picture(grey, doubt=np.kron(cracked, cells))
    for label, kind in (("Positive", "cracked"), ("Negative", "sound")):
        bricks = [p for p in sorted(data.glob(f"brick/{label}/*")) if not is_validation_brick(p)]
        for name, paths in (("brick", bricks), ("metu", metu_tiles(data / "metu" / label))):
            for path in paths:
                grey = _read(path)
                picture = labels.from_darkness(grey) if kind == "cracked" else Picture(grey)
                yield f"{name}-{kind}", path.stem, picture
    for kind in ("facades", "joints", "textures"):
        for number, path in enumerate(sorted((data / kind).rglob("*.jpg"))):
            is_left_out = kind != "textures" and is_calibration(number)
            if not is_left_out and not path.name.startswith(UNSOUND_TEXTURES):
                yield kind, f"{number:04}", Picture(_read(path)[:1536, :1536])
    for kind, images, masks in (("paving", "images", "masks"), ("cracktile", "image", "label")):
        for path in sorted((data / kind / images).iterdir()):
            mask = _read(next((data / kind / masks).glob(f"{path.stem}.*")))
            mask = mask > mask.max() / 2
            yield (
                kind,
                path.stem,
                labels.from_mask(_read(path), ~mask if mask.mean() > 0.5 else mask),
            )
    # The set holds three augmented copies of most photos; one of each is enough.
    paths = sorted(data.glob("crack-seg/*/images/*.jpg"))
    copies = {path.name.split(".")[0]: path for path in paths if path.parts[-3] != "test"}
    for name, path in copies.items():
        yield "crack-seg", name, labels.from_mask(*outlined(path))


def metu_tiles(folder: Path) -> list[Path]:
    """A sample of the paper's tiles, without the held-out ones or their exact copies."""
    paths = sorted(folder.iterdir())
    digests = [hashlib.sha256(path.read_bytes()).digest() for path in paths]
    held_out = {digest for place, digest in enumerate(digests) if is_held_out_metu(place)}
    allowed = [path for path, digest in zip(paths, digests, strict=True) if digest not in held_out]
    return allowed[::METU_EVERY]


def _read(path: Path, flags: int = cv2.IMREAD_GRAYSCALE) -> Grey:
    return np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), flags))
