"""Compose training crops: real or synthetic walls, with look-alikes and cracks added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from crackline.detect.enhance import even_light, shrink
from crackline.detect.scan import COARSE
from crackline.synthetic import cracks, lookalikes, surfaces
from crackline.synthetic.camera import photograph_badly
from crackline.synthetic.noise import blurred, log_uniform
from crackline.training.pictures import MASK_CELL_PX, Picture, draw_segments, to_segments
from crackline.values.arrays import Array, Mask

WIDEST_PX = 36  # wider cracks take no loss: the quarter-size pass finds them
WIDTH_SHARES = (0.57, 0.28, 0.08, 0.07)  # of hairline, fine, open and wide synthetic cracks
WIDTH_CODE = 32  # widths travel as uint8: 128 + 32 x log(width)
LINE_SIGMA_PX, LINE_SIGMA_PER_WIDTH = 1.6, 0.12


@dataclass(frozen=True)
class Source:
    """How often a set is drawn from, and between which magnifications."""

    share: float
    zoom: tuple[float, float] = (0.6, 1.6)
    takes_cracks: float = 0.5  # the chance of adding a crack to a sound crop


SOURCES = {
    "walls": Source(24, (0.3, 1.7), 0.55),
    "crack-seg": Source(15, (0.45, 1.8)),
    "paving": Source(3),
    "cracktile": Source(1.5, (0.8, 2)),
    "metu-cracked": Source(4, (0.25, 1.3)),
    "metu-sound": Source(6, (0.4, 2.2)),
    "brick-cracked": Source(4, (0.25, 1.3)),
    "brick-sound": Source(5, (0.3, 1.5), 0.4),
    "facades": Source(15, (0.4, 2), 0.3),
    "joints": Source(3),
    "textures": Source(4, (0.25, 1.5)),
    "render": Source(8, takes_cracks=0.75),
    "brickwork": Source(9),
}
SYNTHETIC = ("render", "brickwork")
PLAIN = ("walls", "metu-sound")


@dataclass
class Crop:
    wall: Array
    segments: Array = field(default_factory=lambda: np.zeros((0, 5), np.float32))
    doubt: Mask | None = None
    valid: Mask | None = None

    @property
    def is_sound(self) -> bool:
        return not len(self.segments) and (self.doubt is None or not self.doubt.any())


class Composer:
    """Makes one crop from a random generator: its enhanced pixels and its targets."""

    def __init__(
        self,
        pictures: Mapping[str, Sequence[Picture]],
        side_px: int,
        sources: Mapping[str, Source] = SOURCES,
    ) -> None:
        self.pictures, self.sources, self.shape = pictures, sources, (side_px, side_px)
        self.kinds = [kind for kind in sources if kind in pictures or kind in SYNTHETIC]
        shares = np.array([sources[kind].share for kind in self.kinds])
        self.chances = shares / shares.sum()

    def __call__(self, rng: Generator) -> tuple[Array, Array]:
        """(1, side, side) enhanced pixels and (3, side / 2, side / 2) targets, both uint8."""
        kind = self.kinds[rng.choice(len(self.kinds), p=self.chances)]
        if kind == "brickwork":
            crop = self._brickwork(rng)
        else:
            crop = Crop(self._render(rng)) if kind == "render" else self._cut(rng, kind)
            if len(crop.segments) and kind in ("walls", "crack-seg") and rng.random() < 0.3:
                crop = _relaid(rng, crop, self._backdrop(rng))
            if kind != "facades":
                _mark(rng, crop)
            if crop.is_sound and rng.random() < self.sources[kind].takes_cracks:
                _add_crack(rng, crop, on_plain_only=kind == "facades")
        if crop.valid is None and rng.random() < 0.15:
            crop.valid = np.zeros(self.shape, bool)
            crop.valid[: rng.integers(40, 400), : rng.integers(40, 400)] = True
        # Blur must not wipe out a faint crack whose label stays.
        is_faint = len(crop.segments) and np.median(crop.segments[:, 4]) < 1.2
        if kind in SYNTHETIC or rng.random() < 0.75:
            photo = photograph_badly(rng, crop.wall.astype(np.float32), 1.1 if is_faint else 2.0)
        else:
            photo = np.clip(crop.wall, 0, 255).astype(np.uint8)
        return even_light(photo, crop.valid)[None], _targets(crop)

    def _cut(self, rng: Generator, kind: str, sound: bool = False) -> Crop:
        """A turned and zoomed crop of a real picture, on a crack half the time if it has one."""
        picture = self.pictures[kind][int(rng.integers(len(self.pictures[kind])))]
        side, size = self.shape[0], np.array(picture.grey.shape[::-1])
        as_taken = rng.random() < 0.3
        zoom = 1.0 if as_taken else log_uniform(rng, *self.sources[kind].zoom)
        if as_taken and self.sources[kind].zoom[0] <= 0.3 and rng.random() < 0.3:
            zoom = 1 / COARSE
        angle = 0.0 if as_taken else rng.uniform(0, 360) if rng.random() < 0.5 else rng.normal(0, 5)
        centre = rng.random(2) * size
        if len(picture.segments) and not sound and rng.random() < 0.55:
            centre = picture.segments[rng.integers(len(picture.segments)), :2]
            centre = centre + rng.uniform(-0.4, 0.4, 2) * side / zoom
        reach = np.minimum(side / zoom, size) / 2
        centre = np.clip(centre, reach, size - reach).round()
        warp = cv2.getRotationMatrix2D(centre.tolist(), angle, zoom)
        warp[:, 2] += side // 2 - centre

        low = np.maximum(centre - 0.75 * side / zoom, 0).astype(int)
        high = (centre + 0.75 * side / zoom).astype(int)
        part = picture.grey[low[1] : high[1], low[0] : high[0]]
        if zoom < 0.8:
            part = blurred(part, rng.uniform(0.25, 0.45) / zoom)
        local = np.column_stack([warp[:, :2], warp @ [*low, 1]])
        flags = cv2.INTER_CUBIC if zoom >= 0.8 else cv2.INTER_LINEAR
        wall = cv2.warpAffine(part, local, self.shape, flags=flags, borderMode=cv2.BORDER_REFLECT)

        ends = picture.segments[
            (np.abs(picture.segments[:, :2] - centre) < side / zoom).all(axis=1)
        ]
        moved = (ends[:, :4].reshape(-1, 2) @ warp[:, :2].T + warp[:, 2]).reshape(-1, 4)
        seen = (np.abs(moved[:, :2] - side / 2) < side / 2 + 8).all(axis=1)
        crop = Crop(wall.astype(np.float32), np.column_stack([moved, ends[:, 4] * zoom])[seen])
        if picture.doubt is not None:
            cells = np.column_stack([warp[:, :2] * MASK_CELL_PX, warp @ [1.5, 1.5, 1]])
            crop.doubt = cv2.warpAffine(picture.doubt.view(np.uint8), cells, self.shape) > 0
        labelled = len(picture.segments) or picture.doubt is not None
        if labelled or not (sound or rng.random() < 0.4):  # a mirrored crack would have no label
            inside = cv2.warpAffine(np.ones_like(part), local, self.shape, flags=cv2.INTER_NEAREST)
            crop.valid = None if inside.all() else inside > 0
        return crop

    def _backdrop(self, rng: Generator) -> Array:
        """A crop of plain, sound wall."""
        kinds = [kind for kind in PLAIN if kind in self.pictures]
        if kinds and rng.random() < 0.7:
            crop = self._cut(rng, kinds[rng.integers(len(kinds))], sound=True)
            if crop.is_sound and crop.valid is None:
                return crop.wall * (surfaces.relief(rng, self.shape) if rng.random() < 0.3 else 1)
        return self._render(rng)

    def _render(self, rng: Generator) -> Array:
        wall = surfaces.concrete(rng, self.shape, rng.uniform(70, 200))
        if rng.random() < 0.25:
            wall *= surfaces.aggregate(rng, self.shape)
        return wall * surfaces.relief(rng, self.shape) if rng.random() < 0.65 else wall

    def _brickwork(self, rng: Generator) -> Crop:
        wall, path, joint_px = surfaces.brickwork(rng, self._backdrop(rng), self._backdrop(rng))
        crop = Crop(wall)
        if rng.random() < 0.6:
            width_px = np.clip(joint_px * log_uniform(rng, 0.12, 1.5), 1, 34)
            strokes = [cracks.with_widths(rng, path, width_px)]
            crop.wall = cracks.paint_weathered_crack(rng, wall, strokes, darkest=True)
            crop.segments = to_segments(strokes)
        turn = cv2.getRotationMatrix2D((self.shape[0] / 2,) * 2, rng.normal(0, 7), 1.12)
        crop.wall = cv2.warpAffine(crop.wall, turn, self.shape, borderMode=cv2.BORDER_REPLICATE)
        ends = crop.segments[:, :4].reshape(-1, 2) @ turn[:, :2].T + turn[:, 2]
        crop.segments = np.column_stack([ends.reshape(-1, 4), crop.segments[:, 4] * 1.12])
        return crop


def _relaid(rng: Generator, crop: Crop, backdrop: Array) -> Crop:
    """A real crack cut out and laid, a little fainter or stronger, on another wall."""
    band = draw_segments(backdrop.shape, crop.segments, 3) > 0
    band = blurred((band if crop.valid is None else band & crop.valid).astype(np.float32), 1.5)
    around = blurred(crop.wall * (1 - band), 8) / np.maximum(blurred(1 - band, 8), 1e-3)
    taken = np.log((crop.wall + 5) / (around + 5)) * band
    wall = backdrop * np.exp(np.minimum(taken, 0.4) * rng.uniform(0.6, 1.3))
    return Crop(wall, crop.segments, valid=crop.valid)


def _mark(rng: Generator, crop: Crop) -> None:
    painters = lookalikes.FLAT + (lookalikes.COVERING if crop.is_sound else ())
    for _ in range(rng.choice([0, 0, 1, 1, 2] if crop.is_sound else [0, 0, 0, 1])):
        crop.wall = painters[rng.integers(len(painters))](rng, crop.wall).astype(np.float32)


def _add_crack(rng: Generator, crop: Crop, on_plain_only: bool) -> None:
    wall, shape = crop.wall, crop.wall.shape
    grain = np.abs(wall - blurred(wall, 2)) / (wall + 20)
    finest_px = min(
        0.07 + 8.5 * float(np.median(grain[::4, ::4])), 1.2
    )  # finer drowns in the grain
    low, high = ((finest_px, 1.5), (1.5, 6), (6, 16), (16, 34))[rng.choice(4, p=WIDTH_SHARES)]
    width_px = log_uniform(rng, low, high)
    if width_px < 3 and rng.random() < 0.07:
        strokes = cracks.crazing(rng, shape, rng.uniform(55, 160), width_px)
    elif width_px < 4 and rng.random() < 0.1:  # short, with both ends in view
        start = rng.uniform(0.2, 0.8, 2) * shape
        end = start + rng.choice([-1, 1], 2) * rng.uniform(15, 90, 2)
        strokes = [cracks.with_widths(rng, cracks.crack_path(rng, start, end, 1.2), 1.5 * width_px)]
    else:
        strokes = cracks.branching_crack(rng, shape, width_px)
        if rng.random() < 0.15:
            strokes += cracks.branching_crack(rng, shape, log_uniform(rng, finest_px, 3))
    cracked, segments = cracks.paint_weathered_crack(rng, wall, strokes), to_segments(strokes)
    if width_px > 6 and rng.random() < 0.3:  # a clean break, with sharp edges
        cracked = cracks.paint_crack(wall, strokes, rng.uniform(0.03, 0.55))
    if 1 < width_px < 8 and rng.random() < 0.35:  # painted over or out of focus: broad but faint
        fade = log_uniform(rng, min(1.8 * finest_px / width_px**0.7, 1), 1)
        cracked = wall + blurred(cracked - wall, rng.uniform(0.3, 1.4)) * fade
    shows = blurred(wall, 2) > 35
    if on_plain_only:  # walls, not windows or trees
        shows &= blurred(grain, 6) < 0.025
    x, y = np.clip(segments[:, :2], 0, shape[0] - 1).astype(int).T
    crop.wall = np.where(shows, cracked, wall)
    crop.segments = segments[shows[y, x] & (segments[:, 4] > finest_px * 0.35)]


def _targets(crop: Crop) -> Array:
    """Closeness to a centre line, the loss's weight, and the coded width, at half size."""
    shape = crop.wall.shape
    targets = np.zeros((3, shape[0] // 2, shape[1] // 2), np.uint8)
    counts = np.ones(shape, bool) if crop.doubt is None else ~crop.doubt
    if len(crop.segments):
        segments = crop.segments
        x, y = np.clip(segments[:, :2] / 2, 0, shape[0] // 2 - 1).astype(int).T
        targets[2, y, x] = np.clip(128 + WIDTH_CODE * np.log(segments[:, 4] + 1e-3), 1, 255)
        targets[2] = cv2.dilate(targets[2], np.ones((5, 5), np.uint8))
        spread = cv2.dilate(targets[2], np.ones((11, 11), np.uint8))
        targets[2] = np.where(targets[2] > 0, targets[2], spread)
        width_px = np.exp((targets[2].astype(np.float32) - 128) / WIDTH_CODE)
        distance = cv2.distanceTransform(~draw_segments(shape, segments), cv2.DIST_L2, 5)
        distance = cv2.resize(distance, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        sigma = LINE_SIGMA_PX + LINE_SIGMA_PER_WIDTH * width_px
        targets[0] = 255 * np.exp(-0.5 * (np.maximum(distance - 0.5, 0) / sigma) ** 2)
        counts &= draw_segments(shape, segments[segments[:, 4] > WIDEST_PX], 4) == 0
    if crop.valid is not None:
        counts &= crop.valid
    targets[1] = shrink(counts * np.uint8(255), 2)
    return targets
