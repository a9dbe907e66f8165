import time

import numpy as np
import pytest
from filming import FPS, streaming, write_video
from hypothesis import given
from hypothesis import strategies as st

from crackline.sources.feeds import Feed, public_name
from crackline.values.errors import InputError


def flat(level, count):
    return [np.full((48, 64, 3), level, np.uint8)] * count


def test_a_file_is_never_played_ahead_of_its_own_pace(tmp_path):
    with Feed(write_video(tmp_path / "a.avi", flat(90, 12))) as feed:
        shown = [(frame.time_s, time.monotonic() - feed.started) for frame in feed.frames()]
    assert shown[-1][0] == pytest.approx(11 / FPS, abs=1e-3)
    assert all(now_s >= time_s - 0.02 for time_s, now_s in shown)


def test_a_slow_reader_gets_the_newest_frame_and_no_backlog(tmp_path):
    with Feed(write_video(tmp_path / "a.avi", flat(90, 9))) as feed:
        numbers = []
        for frame in feed.frames():
            numbers.append(frame.number)
            time.sleep(0.3)
    assert len(numbers) < 6
    assert numbers[-1] == 8


def test_a_stream_is_joined_again_after_a_drop_and_given_up_in_the_end():
    told, levels = [], set()
    with (
        streaming([flat(50, 40), flat(200, 40)], login="pilot:secret") as host,
        Feed(f"http://pilot:secret@{host}/video", patience_s=0.4, tell=told.append) as feed,
        pytest.raises(InputError, match=r"not back within 0\.4 s"),
    ):
        for frame in feed.frames():
            levels.add(round(frame.bgr.mean(), -1))
    assert levels == {50, 200}
    assert told == [
        f"http://{host} {what}"
        for what in ("dropped; reconnecting", "is back", "dropped; reconnecting")
    ]


def test_a_refused_password_is_named_but_not_shown():
    with streaming([flat(50, 5)], login="pilot:secret") as host, pytest.raises(InputError) as error:
        Feed(f"http://pilot:mistake@{host}/video")
    assert str(error.value).startswith(f"http://{host}: no video there")


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://pilot:SECRET{}SECRET@camera.example:554/main",
        "http://camera.example/video?user=pilot&pwd=SECRET{}SECRET",
        "rtsp://camera.example/user=pilot&password=SECRET{}SECRET&channel=1",
        "rtmp://camera.example/live/SECRET{}SECRET",
        "pilot:SECRET{}SECRET@camera.example/main",
    ],
)
@given(middle=st.text("@:/?#%&= \\[]a1"))
def test_no_part_of_a_password_is_in_a_streams_name(address, middle):
    assert "SECRET" not in public_name(address.format(middle))


def test_a_streams_name_keeps_its_host():
    assert public_name("rtsp://pilot:p@ss@camera.example:554/main") == "rtsp://camera.example:554"
