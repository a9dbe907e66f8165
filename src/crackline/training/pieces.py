"""Pieces of labelled photos, which is what every network learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np

from crackline.detect.classify import resized
from crackline.detect.enhance import shrink
from crackline.detect.onms import HIGH
from crackline.detect.scan import Respond, scan
from crackline.training import labels
from crackline.training.pictures import MASK_CELL_PX, Picture, draw_segments
from crackline.values.arrays import Array, Grey, Mask

CRACK_PIXELS = 16  # a piece with less of a mask in it is neither cracked nor sound
SOUND_PER_PHOTO = 8  # or as many as the photo has cracked pieces
ALARM_POINTS = 5  # strong ridge points in a sound piece: about 10 px of false line
MOST_MODEL_LABELLED = 4000  # further cracked pieces teach through their label alone

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Piece:
    """`mask` is the one that came with the data. Model-labelled lines are in `picture`.

    `misleads` marks a sound piece in which the starting model sees a crack.
    """

    picture: Picture
    cracked: bool
    mask: Mask | None = None
    misleads: bool = False

    @classmethod
    def whole(cls, grey: Grey, cracked: bool) -> "Piece":
        """A tile with a label and no mask: if it is cracked, the crack may be anywhere."""
        doubt = np.ones_like(grey[::MASK_CELL_PX, ::MASK_CELL_PX], bool) if cracked else None
        return cls(Picture(grey, doubt=doubt), cracked)

    def outline(self) -> Mask | None:
        """Where the crack is, by its mask or its model-labelled lines; None if unknown."""
        if self.mask is not None or not len(self.picture.segments):
            return self.mask
        return draw_segments(self.picture.grey.shape, self.picture.segments, 1) > 0


def windows(shape: tuple[int, ...], side_px: int) -> list[tuple[slice, slice]]:
    """The fewest squares that cover `shape`, evenly spread."""
    spans = (
        np.linspace(0, max(side - side_px, 0), -(-side // side_px)).astype(int) for side in shape
    )
    return [(slice(y, y + side_px), slice(x, x + side_px)) for y, x in product(*spans)]


def cut(
    grey: Grey, mask: Mask, unsure: Mask | None, side_px: int, alarms: Mask | None = None
) -> Iterator[Piece]:
    """Every cracked piece of a photo, every one with false `alarms`, and some of the sound rest."""
    sound, cracked = [], 0
    for window in windows(grey.shape, side_px):
        count = np.count_nonzero(mask[window])
        doubt = None
        if unsure is not None and unsure[window].any():
            doubt = shrink(unsure[window] * np.uint8(255), MASK_CELL_PX) > 0
        if count >= CRACK_PIXELS:
            cracked += 1
            yield Piece(Picture(grey[window].copy(), doubt=doubt), True, mask[window].copy())
        elif count == 0 and doubt is None:
            if alarms is not None and alarms[window].any():
                yield Piece(Picture(grey[window].copy()), False, misleads=True)
            else:
                sound.append(window)
    for window in spread(sound, max(SOUND_PER_PHOTO, cracked)):
        yield Piece.whole(grey[window].copy(), False)


def model_labelled(
    pieces: Sequence[Piece],
    network: Respond,
    show: Callable[[float, float], None] = lambda *_: None,
) -> list[Piece]:
    """Pieces without masks: cracked ones gain `network`'s sure lines, sound ones `misleads`."""
    pieces = list(pieces)
    if any(piece.mask is not None for piece in pieces):
        return pieces
    chosen = spread([at for at, piece in enumerate(pieces) if piece.cracked], MOST_MODEL_LABELLED)
    chosen += [at for at, piece in enumerate(pieces) if not (piece.cracked or piece.misleads)]
    for done, at in enumerate(chosen, start=1):
        piece = pieces[at]
        if piece.cracked:
            pieces[at] = replace(piece, picture=labels.from_network(piece.picture, network))
        elif (scan(piece.picture.grey, None, network).ridge.strength >= HIGH).sum() >= ALARM_POINTS:
            pieces[at] = replace(piece, misleads=True)
        show(done, len(chosen))
    return pieces


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` items, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]


def stacked(images: Sequence[Array], side_px: int) -> Array:
    """(n, 1, side, side) uint8: the images, resized."""
    stack = np.empty((len(images), 1, side_px, side_px), np.uint8)
    for image, place in zip(images, stack, strict=True):
        place[0] = resized(image, (side_px, side_px))
    return stack
