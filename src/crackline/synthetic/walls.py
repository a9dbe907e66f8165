"""Whole synthetic photos, with the true lines and widths of their cracks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crackline.synthetic import cracks, surfaces
from crackline.synthetic.camera import photograph
from crackline.synthetic.noise import blurred
from crackline.values.arrays import Array
from crackline.values.lines import Lines, length_px


@dataclass(frozen=True, eq=False)
class Wall:
    """A uint8 photo, and the (n, 3) strokes of x, y and width that were drawn on it."""

    photo: Array
    strokes: list[Array]

    @property
    def length_px(self) -> float:
        return sum(length_px(stroke[:, :2]) for stroke in self.strokes)


def stroke(
    start: Sequence[float],
    end: Sequence[float],
    width_px: float,
    seed: int = 0,
    roughness: float = 0.8,
) -> Array:
    """A crack of even width between two points; `roughness` 0 makes it straight."""
    path = cracks.crack_path(np.random.default_rng(seed), np.array(start), np.array(end), roughness)
    # Wiggles finer than the crack's own width would leave no trace in the picture.
    points = Lines.of([path]).smoothed(int(4 + width_px**2 / 4)).points
    return np.insert(points, 2, width_px, axis=1)


def concrete_wall(
    size: tuple[int, int],
    strokes: Sequence[Array] = (),
    seed: int = 0,
    floor: float = 0.1,
    blur_px: float = 0.6,
) -> Wall:
    """A grey photo of `size` (columns, rows) of cast concrete with these cracks in it."""
    rng = np.random.default_rng(seed)
    wall = cracks.paint_crack(surfaces.concrete(rng, size[::-1]), strokes, floor)
    return Wall(photograph(rng, wall, blur_px), list(strokes))


def example_wall(seed: int = 0) -> Wall:
    """An RGB wall with a branching crack, two hairlines, a formwork line and a shadow."""
    rng = np.random.default_rng(seed)
    shape = (1200, 2000)

    def crack(start: Sequence[float], end: Sequence[float], width_px: float) -> Array:
        path = cracks.crack_path(rng, np.array(start), np.array(end))
        return cracks.with_widths(rng, path, width_px, taper=True)

    main = crack((620, 0), (1150, 1199), 4)
    strokes = [
        main,
        crack(main[len(main) // 2, :2].tolist(), (330, 1010), 1.8),
        crack((1999, 260), (1330, 520), 1.2),
        crack((1650, 1199), (1560, 800), 0.8),
    ]
    wall = surfaces.concrete(rng, shape, level=185)
    wall[:, 250:252] *= 0.7
    rows, columns = np.mgrid[: shape[0], : shape[1]]
    wall *= 1 - 0.4 * blurred((columns + 0.8 * rows > 2150).astype(np.float32), 6)
    grey = photograph(rng, cracks.paint_crack(wall, strokes))
    return Wall((grey[..., None] * [1, 0.98, 0.94]).astype(np.uint8), strokes)
