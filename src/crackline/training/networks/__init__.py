"""The six networks that the paper compares. `tilenet.TileNet` is what they share."""

from crackline.training.networks.classifiers import DenseNet, Vgg
from crackline.training.networks.fastrcnn import FastRcnn
from crackline.training.networks.ocnn import Ocnn
from crackline.training.networks.pixelnet import PixelNet
from crackline.training.networks.tilenet import TileNet
from crackline.training.networks.unet import UNet

TILE_NETS: dict[str, type[TileNet]] = {
    "ocnn": Ocnn,
    "unet": UNet,
    "vgg": Vgg,
    "densenet": DenseNet,
    "fast-rcnn": FastRcnn,
    "pixelnet": PixelNet,
}
