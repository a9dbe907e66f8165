import signal
import subprocess
import sys

import pytest
from filming import hover, schedule, small_wall, streaming, write_video


def live(folder, *arguments):
    command = [sys.executable, "-m", "crackline", "live", "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command, *map(str, arguments)], cwd=folder, text=True, **pipes)


def test_a_file_ends_by_itself_with_its_cracks_and_snapshots_saved(tmp_path):
    video = write_video(tmp_path / "wall.mp4", hover(60))
    process = live(tmp_path, video, "-o", "out", "--mm-per-px", 0.5, "--snapshot-every", 1)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, "")
    assert "frames/s  cracked" in out
    assert "Cracks: 1. Snapshots: 1." in out
    lengths_mm = [float(row["length_mm"]) for row in schedule(tmp_path / "out")]
    assert lengths_mm == pytest.approx([small_wall().length_px / 2] * 2, rel=0.08)


def test_a_streams_password_is_neither_printed_nor_stored(tmp_path):
    with streaming([hover(40), hover(40)], login="pilot:hunter2") as host:
        process = live(tmp_path, f"http://pilot:hunter2@{host}/a?key=hunter2", "--patience", 0.4)
        out, err = process.communicate(timeout=60)
    assert "is back" in err
    assert process.returncode == 1
    assert len(schedule(tmp_path / "survey")) == 1
    assert "hunter2" not in out + err
    for path in tmp_path.rglob("*"):
        assert "hunter2" not in path.name
        assert path.is_dir() or b"hunter2" not in path.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="there is no such signal to send")
def test_being_stopped_saves_what_was_seen(tmp_path):
    process = live(tmp_path, write_video(tmp_path / "wall.avi", hover(30) * 20))
    next(line for line in process.stdout if "frames/s" in line)
    process.send_signal(signal.SIGTERM)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err, len(schedule(tmp_path / "survey"))) == (0, "", 1)


def test_a_missing_camera_is_one_line_and_leaves_no_survey(tmp_path):
    process = live(tmp_path, 63)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1
    (line,) = err.splitlines()
    assert line.startswith("crackline: camera 63: not found")
    assert not list(tmp_path.iterdir())
