"""The peers that speed is measured against, as ONNX files. Timing needs no trained weights."""

import os
import warnings
from pathlib import Path

import torch
from torch import nn


class UNet(nn.Module):
    """Ronneberger's U-Net, 64 to 1,024 channels, with padded convolutions."""

    def __init__(self):
        super().__init__()
        widths = [64, 128, 256, 512, 1024]
        self.down = nn.ModuleList(map(self.block, [3, *widths], widths))
        self.up = nn.ModuleList(nn.ConvTranspose2d(2 * w, w, 2, 2) for w in widths[-2::-1])
        self.merge = nn.ModuleList(self.block(2 * w, w) for w in widths[-2::-1])
        self.head = nn.Conv2d(64, 1, 1)

    @staticmethod
    def block(before, after):
        first, second = (
            nn.Conv2d(before, after, 3, padding=1),
            nn.Conv2d(after, after, 3, padding=1),
        )
        return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())

    def forward(self, x):
        skips = []
        for level in self.down:
            skips.append(x := level(nn.functional.max_pool2d(x, 2) if skips else x))
        for up, merge, skip in zip(self.up, self.merge, skips[-2::-1], strict=True):
            x = merge(torch.cat([skip, up(x)], 1))
        return self.head(x)


def yolo():
    os.environ["YOLO_OFFLINE"] = "1"  # otherwise the import looks up hosts
    from ultralytics.nn.tasks import SegmentationModel

    network = SegmentationModel("yolov8n-seg.yaml", nc=1, verbose=False).eval().fuse(verbose=False)
    network.model[-1].export, network.model[-1].format = True, "onnx"
    return network


def write(network, side_px: int, path: Path) -> Path:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(), (torch.zeros(1, 3, side_px, side_px),), path, dynamo=False
        )
    return path
