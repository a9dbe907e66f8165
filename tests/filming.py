"""Small films of synthetic walls, and a stream of them on loopback."""

import base64
import csv
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from crackline.synthetic.film import film, route
from crackline.synthetic.walls import concrete_wall, stroke

SIZE, FPS = (480, 320), 30
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".avi": "MJPG", ".mkv": "MJPG", ".webm": "VP80"}
LEFT, RIGHT = (260, 200), (1240, 200)

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


@cache
def long_wall():
    """A crack of more than two frames' length, and a short upright one at either end."""
    strokes = [
        stroke((200, 170), (1290, 230), 3, seed=1, roughness=0.5),
        stroke((90, 90), (110, 310), 3, seed=2),
        stroke((1420, 90), (1400, 310), 3, seed=3),
    ]
    return concrete_wall((1500, 400), strokes, seed=1)


@cache
def small_wall(seed=5):
    return concrete_wall((520, 360), [stroke((120, 60), (400, 300), 3, seed=seed)], seed=seed)


def filmed(wall, centres, size=SIZE, **camera):
    return [cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR) for grey in film(wall, size, centres, **camera)]


def pan(*stops, speed_px=20):
    return filmed(long_wall().photo, route(stops, speed_px), shake_px=3, shutter=0.05)


def hover(count, seed=5):
    return filmed(
        small_wall(seed).photo, route([(259, 180), (261, 180)], 2 / (count - 1)), shake_px=2
    )


def write_video(path, frames, fps=FPS):
    codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, fps, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def schedule(survey):
    with (survey / "cracks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@contextmanager
def streaming(connections, login=None):
    """Yield the host and port of an MJPEG camera that sends each list of frames, then drops."""
    waiting = list(connections)
    wanted = login and f"Basic {base64.b64encode(login.encode()).decode()}"

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            if wanted and self.headers["Authorization"] != wanted:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                return self.end_headers()
            if not waiting:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for frame in waiting.pop(0):
                    jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(head.encode() + b"\r\n\r\n" + jpeg + b"\r\n")
                    time.sleep(1 / FPS)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
