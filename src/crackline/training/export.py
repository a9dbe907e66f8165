"""Write a trained network as the ONNX file that `detect.network` runs."""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from crackline.training.stream import Compose

CALIBRATION_CROPS = 96


class _FromBytes(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, enhanced: Tensor) -> Tensor:
        return self.network(enhanced.float())


def export(network: nn.Module, path: Path, compose: Compose | None = None) -> None:
    """Export in floating point or, given crops to calibrate on, in 8-bit integers."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        plain = Path(folder, "plain.onnx") if compose else path
        torch.onnx.export(
            _FromBytes(network).cpu().eval(),
            (torch.zeros(1, 1, 256, 256, dtype=torch.uint8),),
            str(plain),
            input_names=["enhanced"],
            output_names=["response"],
            dynamic_axes={"enhanced": {2: "rows", 3: "columns"}},
            dynamo=False,
        )
        if compose:
            _quantise(plain, path, compose)


def _quantise(plain: Path, path: Path, compose: Compose) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime import quantization

    crops = (
        {"enhanced": compose(np.random.default_rng(seed))[0][None]}
        for seed in range(CALIBRATION_CROPS)
    )

    class Crops(quantization.CalibrationDataReader):
        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(crops, None)

    quantization.quantize_static(
        plain,
        path,
        Crops(),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        reduce_range=True,  # 7-bit weights: a CPU without VNNI would overflow on 8
        op_types_to_quantize=["Conv"],
        extra_options={"OpTypesToExcludeOutputQuantization": ["Conv"]},
    )
