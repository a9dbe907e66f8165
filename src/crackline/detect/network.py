"""Run an exported network with OpenVINO.

A model is one ONNX file. It takes the enhanced image as (1, 1, rows, columns) uint8, sides a
multiple of 32, and returns (1, 7, rows / 4, columns / 4): the centre-line logits of the 2 x 2
half-size cells, the cosine and sine of twice the crack's direction, and the log of its width.
"""

import hashlib
import os
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from crackline.values.arrays import Array, Grey
from crackline.values.errors import InputError

SHIPPED = Path(__file__).parent / "weights" / "crackline.onnx"
CENTRE, DIRECTION, LOG_WIDTH = slice(0, 4), slice(4, 6), 6
CHANNELS = 7
FIXED_SHAPE_FROM_PX = 1_500_000  # compiling for one shape takes 0.2 s and saves a third


class Network:
    """A model file, compiled as needed. Safe to call from several threads."""

    def __init__(self, path: Path, precision: str | None = None) -> None:
        try:
            self._onnx = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: cannot read the model ({error.strerror})") from error
        self.version = f"{path.stem}-{hashlib.sha256(self._onnx).hexdigest()[:12]}"
        self._path = path
        self._settings = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if precision:
            self._settings["INFERENCE_PRECISION_HINT"] = precision
        self._lock = threading.Lock()
        self._request = lru_cache(maxsize=4)(self._compile)

    def __call__(self, enhanced: Grey) -> Array:
        """The (7, rows / 4, columns / 4) response to one enhanced tile."""
        shape = enhanced.shape if enhanced.size >= FIXED_SHAPE_FROM_PX else (-1, -1)
        with self._lock:
            return self._request(shape).infer([enhanced[None, None]], share_inputs=True)[0][0]

    def _compile(self, shape: tuple[int, ...]) -> Any:
        core = _openvino()
        try:
            model = core.read_model(self._onnx)
            model.reshape([1, 1, *shape])
        except RuntimeError as error:
            raise InputError(f"{self._path}: not a crackline model") from error
        return core.compile_model(model, "CPU", self._settings).create_infer_request()


def load_network(path: str | os.PathLike[str] | None = None) -> Network:
    """The shipped network, or the one in `path`. A file is loaded once while it is unchanged."""
    file = Path(path or SHIPPED)
    return _loaded(file, file.stat().st_mtime_ns if file.exists() else 0)


@lru_cache(maxsize=2)
def _loaded(path: Path, _modified_ns: int) -> Network:
    return Network(path)


@cache
def _openvino() -> Any:
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # otherwise the import reports to its makers
    import openvino

    return openvino.Core()
