"""The product's design as a pixel segmenter on DeepCrack.

    python benchmarks/deepcrack.py FOLDER WEIGHTS          # train, and score on validation photos
    python benchmarks/deepcrack.py FOLDER WEIGHTS --test   # score those weights on the 237

FOLDER holds train_img, train_lab, test_img and test_lab. The data is for research only, so this
model never ships. Every tenth training photo is kept back for validation.
"""

import argparse
import os
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from crackline.detect.enhance import NEUTRAL, even_light
from crackline.synthetic.camera import photograph_badly
from crackline.synthetic.noise import log_uniform
from crackline.training import linenet
from crackline.training.fit import Budget, best_device, fit
from crackline.training.stream import batches

SIDE_PX = 256
ALSO_IN_TEST = "11158"


def pairs(folder, split):
    for path in sorted((folder / f"{split}_img").iterdir()):
        if not (split == "train" and path.stem.startswith(ALSO_IN_TEST)):
            mask = cv2.imread(str(folder / f"{split}_lab" / f"{path.stem}.png"), 0)
            yield cv2.imread(str(path), 0), mask


class Crops:
    def __init__(self, photos):
        self.photos = photos

    def __call__(self, rng):
        grey, mask = self.photos[rng.integers(len(self.photos))]
        centre = rng.uniform(0.25, 0.75, 2) * grey.shape[::-1]
        warp = cv2.getRotationMatrix2D(centre, rng.uniform(0, 90), log_uniform(rng, 0.6, 1.9))
        warp[:, 2] += SIDE_PX / 2 - centre
        grey, mask = (
            cv2.warpAffine(each, warp, (SIDE_PX,) * 2, borderMode=cv2.BORDER_REFLECT)
            for each in (grey, mask)
        )
        if rng.random() < 0.6:
            grey = photograph_badly(rng, grey.astype(np.float32), 1.2)
        return even_light(grey)[None], mask[None]


def loss(response, mask):
    logits, wanted = functional.pixel_shuffle(response.float(), 4), mask / 255
    predicted = logits.sigmoid()
    dice = 1 - 2 * (predicted * wanted).sum() / (predicted.sum() + wanted.sum() + 1)
    return 2 * functional.binary_cross_entropy_with_logits(logits, wanted) + dice


@torch.no_grad()
def best_f1(network, photos):
    """Pixels pooled, no tolerance, at the best threshold, as DeepCrack's authors score it."""
    counts = np.zeros(512)
    for grey, mask in photos:
        padding = [(0, -side % 32) for side in grey.shape]
        pixels = np.pad(even_light(grey), padding, constant_values=NEUTRAL)
        response = network(torch.tensor(pixels, device=best_device()).float()[None, None])
        level = (functional.pixel_shuffle(response, 4).sigmoid() * 255).long()[0, 0].cpu().numpy()
        level = level[: grey.shape[0], : grey.shape[1]]
        counts += np.bincount((level + 256 * (mask > 127)).ravel(), minlength=512)
    false, hit = counts.reshape(2, 256)[:, ::-1].cumsum(axis=1)
    return (2 * hit / (hit + false + hit[-1])).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--start", type=Path, help="float weights of the product's network")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--workers", type=int, default=os.cpu_count() - 1)
    parser.add_argument("--test", action="store_true")
    args = parser.parse_args()

    torch.manual_seed(0)
    network = linenet.LineNet()
    if args.start:
        linenet.load_weights(network, args.start)
    network.decoder.head = torch.nn.Conv2d(network.decoder.head.in_channels, 16, 3, padding=1)
    if args.test:
        linenet.load_weights(network.to(best_device()).eval(), args.weights)
        scored = list(pairs(args.folder, "test"))
    else:
        train = list(pairs(args.folder, "train"))
        scored = train[::10]
        del train[::10]
        stream = batches(Crops(train), args.batch, args.batch // 4, 0, best_device(), args.workers)
        fit(network, stream, loss, Budget(args.steps, args.minutes), args.rate, None)
        linenet.save_weights(network, args.weights)
    print(f"F1 {best_f1(network, scored):.4f} on {len(scored)} photos")


if __name__ == "__main__":
    main()
