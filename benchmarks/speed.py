"""The whole command beside decoding and two peers' networks: python benchmarks/speed.py

The photos are the 12 joined test walls, twice over, as JPEG files. Each figure is the best of
three runs. The peers need `pip install ultralytics`; --no-peers leaves them out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from sets import walls

from crackline.synthetic import cracks
from crackline.synthetic.walls import concrete_wall

# A small parent, since a child's peak memory starts from its parent's size.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def best_s(job, runs=3):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def command(*arguments):
    return [sys.executable, "-m", "crackline", *map(str, arguments)]


def inspect_s(path):
    def run():
        with tempfile.TemporaryDirectory() as survey:
            subprocess.run(command("inspect", path, "-o", survey), check=True, capture_output=True)

    return best_s(run)


def peer_rate(model, side_px, photo, tiles):
    """MP/s of a network alone on a photo's tiles, at OpenVINO's fastest default precision."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    pixels = np.asarray(photo, np.float32).transpose(2, 0, 1)[None] / 255
    starts = [(y, x) for y in range(0, 2560, side_px) for x in range(0, 3840, side_px)][:tiles]
    inputs = [pixels[..., y : y + side_px, x : x + side_px].copy() for y, x in starts]
    compiled = openvino.Core().compile_model(model, "CPU", {"PERFORMANCE_HINT": "LATENCY"})
    request = compiled.create_infer_request()
    seconds = best_s(lambda: [request.infer([tile], share_inputs=True) for tile in inputs])
    return len(inputs) * side_px**2 / 1e6 / seconds


def rates(folder, with_peers):
    (photos := folder / "photos").mkdir()
    for case in walls("test"):
        for copy, pixels in enumerate((case.photo.rgb(), case.photo.rgb()[::-1, ::-1])):
            Image.fromarray(pixels).save(photos / f"{case.name}-{copy}.jpg", quality=90)
    paths = sorted(photos.iterdir())
    megapixels = sum(np.prod(Image.open(path).size) for path in paths) / 1e6
    ours = megapixels / inspect_s(photos)
    found = {
        "crackline inspect, whole command": ours,
        "Pillow decoding, one core": megapixels
        / best_s(lambda: [Image.open(p).load() and 0 for p in paths]),
    }
    if with_peers:
        import peers

        for name, network, side_px, tiles in (
            ("YOLOv8n-seg, network alone", peers.yolo(), 640, 24),
            ("U-Net, network alone", peers.UNet(), 512, 2),
        ):
            model = peers.write(network, side_px, folder / "peer.onnx")
            found[name] = peer_rate(model, side_px, Image.open(paths[0]), tiles)
    print(f"{len(paths)} photos, {megapixels:.0f} MP, {os.cpu_count()} cores")
    for name, rate in found.items():
        print(f"{name:34} {rate:7.1f} MP/s   crackline is {ours / rate:.2f} times as fast")
    if sys.platform == "linux":
        job = [sys.executable, "-c", PEAK, *command("inspect", photos, "-o", folder / "survey")]
        print(f"peak memory {int(subprocess.check_output(job)) / 1024:.0f} MB")


def hard_walls(folder):
    """Walls that load the steps after the network, against a plain one. Four of each."""
    rng, size = np.random.default_rng(0), (4000, 3000)
    stones = Image.fromarray(rng.integers(0, 256, (250, 333), np.uint8))
    kinds = {
        "plain": concrete_wall(size).photo,
        "crazing": concrete_wall(size, cracks.crazing(rng, size[::-1], 100, 1.5)).photo,
        "noise": rng.integers(0, 256, size[::-1], np.uint8),
        "gravel": np.asarray(stones.resize(size, Image.Resampling.BICUBIC)),
    }
    seconds = {}
    for kind, grey in kinds.items():
        (folder / kind).mkdir()
        for copy in range(4):
            photo = Image.fromarray(np.roll(grey, copy, 0)).convert("RGB")
            photo.save(folder / kind / f"{copy}.jpg", quality=90)
        seconds[kind] = inspect_s(folder / kind)
        print(f"{kind:8} {seconds[kind]:.2f} s, {seconds[kind] / seconds['plain']:.2f} times plain")


def cold_starts(folder):
    subprocess.run(command("example", folder / "small.jpg"), check=True, capture_output=True)
    print(f"one 2.4 MP photo from a cold start {inspect_s(folder / 'small.jpg'):.2f} s")
    print(f"--help {best_s(lambda: subprocess.run(command('--help'), capture_output=True)):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rates(Path(name), not args.no_peers)
        hard_walls(Path(name))
        cold_starts(Path(name))


if __name__ == "__main__":
    main()
