import cv2
import pytest
from fastapi.testclient import TestClient
from filming import hover, schedule

from crackline.app import live
from crackline.app.server import create_app
from crackline.app.workspace import Workspace

JPEG = {"Content-Type": "image/jpeg"}


def client_of(folder):
    return TestClient(create_app(Workspace(folder)), base_url="http://127.0.0.1")


def started(client):
    """A session's address, and the answer to its first frame."""
    url = f"/api/live/{client.post('/api/live').json()['session']}"
    frame = cv2.imencode(".jpg", hover(2)[0])[1].tobytes()
    return url, client.post(f"{url}/frames", content=frame, headers=JPEG).json()


def test_a_frame_is_answered_with_its_lines_and_saved_on_stopping(tmp_path):
    with client_of(tmp_path) as client:
        url, shown = started(client)
        assert (shown["cracked"], shown["cracks"], shown["size"]) == (True, 1, [480, 320])
        assert min(shown["lines"][0][::2]) == pytest.approx(100, abs=12)
        assert client.post(f"{url}/snapshots").json() == {"name": "snapshot-001.jpg"}
        assert client.delete(url).json() == {"cracks": 1, "snapshots": 1}
        assert client.delete(url).status_code == 404
    assert len(schedule(tmp_path)) == 2


def test_a_frame_that_is_not_a_jpeg_is_refused_and_the_session_goes_on(tmp_path):
    with client_of(tmp_path) as client:
        url, _ = started(client)
        answer = client.post(f"{url}/frames", content=b"no picture", headers=JPEG)
        assert (answer.status_code, answer.json()) == (
            400,
            {"detail": "the frame is not a whole JPEG"},
        )
        assert client.delete(url).json()["cracks"] == 1


def test_a_running_camera_is_saved_when_the_server_stops(tmp_path):
    with client_of(tmp_path) as client:
        started(client)
    assert len(schedule(tmp_path)) == 1


def test_a_page_that_went_silent_is_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "IDLE_S", 1.5)
    with client_of(tmp_path) as client:
        started(client)
        (session,) = live.sessions_of(client.app).values()
        session.watch.overlays.after(1, timeout_s=30)
        assert len(schedule(tmp_path)) == 1
