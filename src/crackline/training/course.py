"""From checked examples to a lesson for one architecture."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crackline.detect.network import load_network
from crackline.pipeline import inspect
from crackline.training.data.example import Truth
from crackline.training.data.split import Checked
from crackline.training.fit import best_device
from crackline.training.lesson import Lesson
from crackline.training.linelesson import (
    PIECE_PX,
    SHIPPED_WEIGHTS,
    LineLesson,
    Mixer,
    usual_recipe,
)
from crackline.training.networks import TILE_NETS
from crackline.training.pieces import Piece, cut, model_labelled, windows
from crackline.training.recipe import Recipe
from crackline.training.tilelesson import TileBank, TileLesson, pretrained_weights
from crackline.values.description import SMALLEST_WINDOW_PX, TILE_PX, ArchitectureName, Description
from crackline.values.errors import InputError

MAX_PIXELS = 4_000_000_000  # held in memory: twice the paper's 40,000 tiles

Show = Callable[[float, float], None]


@dataclass(frozen=True, eq=False)
class Course:
    """An architecture with its pieces, from which a lesson is made for each recipe tried."""

    architecture: ArchitectureName
    pieces: list[Piece]
    from_scratch: bool = False
    pretrained: bool = False

    @property
    def usual(self) -> Recipe:
        if self.architecture == "crackline":
            return usual_recipe(len(self.pieces), self.from_scratch)
        return TILE_NETS[self.architecture].usual

    def lesson(self, recipe: Recipe) -> Lesson:
        if self.architecture == "crackline":
            start = None if self.from_scratch else SHIPPED_WEIGHTS
            return LineLesson(self.pieces, recipe, self._mixer, start)
        # A mask shows sound wall beside its crack, but only to a network that learns from masks.
        has_masks = any(piece.mask is not None for piece in self.pieces)
        sees_both = has_masks and TILE_NETS[self.architecture].learns_masks
        if not sees_both and len({piece.cracked for piece in self.pieces}) < 2:
            raise InputError(
                f"{self.architecture} needs both cracked and sound wall to train on, "
                "beside what is held out; add photos of each"
            )
        side_px = np.median([min(piece.picture.grey.shape) for piece in self.pieces])
        description = Description(self.architecture, max(int(side_px), SMALLEST_WINDOW_PX))
        lesson = TileLesson(self.pieces, recipe, description, self._bank)
        if self.pretrained and (name := lesson.network.pretrained_as):
            lesson.start_from(pretrained_weights(name))
        return lesson

    @cached_property
    def _mixer(self) -> Mixer:
        return Mixer(self.pieces)

    @cached_property
    def _bank(self) -> TileBank:
        return TileBank(self.pieces, best_device())


def pieces_of(items: Sequence[Checked], architecture: ArchitectureName, show: Show) -> list[Piece]:
    pieces, pixels = [], 0
    for done, item in enumerate(items, start=1):
        for piece in _cut(item.example.load(), architecture):
            pieces.append(piece)
            pixels += piece.picture.grey.size
        if pixels > MAX_PIXELS:
            raise InputError(
                f"the data passes the limit of {MAX_PIXELS // 10**9} gigapixels at photo {done} "
                f"of {len(items)}; train on fewer"
            )
        show(done, len(items))
    if not pieces:
        raise InputError("no part of the photos is marked as cracked or as sound; review more")
    return pieces


def with_lines(pieces: list[Piece], architecture: ArchitectureName, show: Show) -> list[Piece]:
    """A network that learns where cracks are gets model-labelled lines if there are no masks."""
    if architecture == "crackline" or TILE_NETS[architecture].learns_masks:
        return model_labelled(pieces, load_network(), show)
    return pieces


def _cut(truth: Truth, architecture: ArchitectureName) -> Iterator[Piece]:
    grey, mask, is_product = truth.photo.grey, truth.mask, architecture == "crackline"
    if mask is None and (not is_product or max(grey.shape) <= PIECE_PX):
        yield Piece.whole(grey, truth.cracked)
    elif mask is None and truth.cracked:
        # The label holds for some part of a large photo: most likely where the model sees most.
        heat = inspect(truth.photo).heatmap()
        warmest = max(windows(grey.shape, PIECE_PX), key=lambda window: heat[window].sum())
        yield Piece.whole(grey[warmest].copy(), True)
    else:
        mask = np.zeros(grey.shape, bool) if mask is None else mask
        alarms = inspect(truth.photo).mask() if is_product else None
        yield from cut(grey, mask, truth.unsure, PIECE_PX if is_product else TILE_PX, alarms)
