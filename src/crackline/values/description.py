"""What a model file says about itself."""

from dataclasses import dataclass
from typing import Literal

FORMAT = 1
METADATA_KEY = "crackline"
TILE_PX = 227  # the input of every network but the product's own, as in the paper

ArchitectureName = Literal["crackline", "ocnn", "unet", "vgg", "densenet", "fast-rcnn", "pixelnet"]


@dataclass(frozen=True)
class Description:
    """Stored as JSON in the ONNX file's metadata. A file without one is the product's network.

    `window_px` is the side of the piece of a photo that is resized to one input tile.
    """

    architecture: ArchitectureName = "crackline"
    window_px: int = TILE_PX
    format: int = FORMAT

    @property
    def slides(self) -> bool:
        """Whether the network is slid over a photo, window by window."""
        return self.architecture != "crackline"
