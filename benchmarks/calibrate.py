"""Fit the confidence model, and print its weights: python benchmarks/calibrate.py

It learns from open photos that the network never saw, and from none of the scored sets.
"""

import argparse

import cv2
import numpy as np
from sets import OPEN_DATA, walls
from sklearn.linear_model import LogisticRegression

from crackline.detect import onms
from crackline.detect.confidence import features
from crackline.detect.network import load_network
from crackline.detect.scan import scan
from crackline.detect.trace import trace
from crackline.sources.photos import as_photo
from crackline.synthetic import cracks
from crackline.synthetic.camera import photograph
from crackline.synthetic.noise import log_uniform
from crackline.synthetic.walls import concrete_wall, stroke
from crackline.training import corpus

HAIRLINE_SHARE = 0.2
ZOOMS = (0.8, 1, 1.3, 1.7)


def photos():
    """Grey photos, each with a mask of where its cracks are, or True for "somewhere"."""
    rng = np.random.default_rng(0)
    for case in walls("validation"):
        yield case.photo.grey, np.kron(case.tiles, np.ones((corpus.WALL_TILE_PX,) * 2, bool))
    for path in sorted(OPEN_DATA.glob("crack-seg/test/images/*")):
        grey, outline = corpus.outlined(path)
        yield grey, cv2.dilate(outline.view(np.uint8), np.ones((9, 9), np.uint8))
    for seed in range(40):  # the open sets have no wide crack with both ends in view
        width_px = log_uniform(rng, 4, 60)
        ends = (100, 150), (min(100 + width_px * rng.uniform(15, 50), 1100), 250)
        wall = concrete_wall((1200, 400), [stroke(*ends, width_px, seed, 1.2)], seed, 0.3)
        yield wall.photo, cracks.coverage(wall.photo.shape, wall.strokes)
    for kind in ("facades", "joints"):
        for place, path in enumerate(sorted((OPEN_DATA / kind).rglob("*.jpg"))):
            if corpus.is_calibration(place):
                grey = as_photo(path).grey  # a building has far more sound wall than these sets
                yield from ((cv2.resize(grey, None, fx=zoom, fy=zoom), False) for zoom in ZOOMS)
    for label in ("Positive", "Negative"):
        trained = set(corpus.metu_tiles(OPEN_DATA / "metu" / label))
        for path in sorted((OPEN_DATA / "metu" / label).iterdir())[7::40]:
            if path not in trained:
                grey = as_photo(path).grey
                yield grey, label == "Positive"
                if label == "Negative" and rng.random() < HAIRLINE_SHARE:
                    yield with_hairline(rng, grey)


def with_hairline(rng, grey):
    """The open sets label few hairlines; without these, fine would mean false."""
    start = rng.uniform(0.1, 0.9, 2) * grey.shape
    path = cracks.crack_path(
        rng, start, start + rng.choice([-1, 1], 2) * rng.uniform(15, 160, 2), 1.2
    )
    strokes = [cracks.with_widths(rng, path, log_uniform(rng, 0.25, 2))]
    where = cv2.dilate(cracks.coverage(grey.shape, strokes), np.ones((9, 9), np.uint8)) > 0
    return photograph(rng, cracks.paint_crack(grey.astype(np.float32), strokes, 0.25)), where


def examples(network):
    for grey, where in photos():
        lines, crack = trace(*onms.drop_unaligned(onms.hysteresis(scan(grey, None, network).ridge)))
        rows = features(lines, crack, grey.shape)
        if where is True:  # only the longest line of a cracked tile is surely the crack
            yield from ((row, True) for row in rows[np.argsort(-rows[:, 1])[:1]])
        elif where is False:
            yield from ((row, False) for row in rows)
        else:
            x, y = np.rint(lines.points).astype(int).T
            owner = crack[lines.owner]
            inside = np.bincount(owner, where[y, x]) / np.bincount(owner)
            yield from zip(rows, inside >= 0.5, strict=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    rows, real = map(np.array, zip(*examples(load_network(parser.parse_args().model)), strict=True))
    fitted = LogisticRegression(C=10, max_iter=1000).fit(rows[:, 1:], real)
    print(f"{real.sum()} real and {(~real).sum()} false cracks")
    print("WEIGHTS =", np.append(fitted.intercept_, fitted.coef_).round(2).tolist())


if __name__ == "__main__":
    main()
