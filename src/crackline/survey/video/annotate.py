"""Write a video again with its cracks drawn and numbered as in cracks.csv, as WebM."""

import os
import tempfile
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from crackline.detect.merge import outline
from crackline.sources.video import Video
from crackline.survey.folder import Survey
from crackline.survey.pictures import BLACK, LINE_RGB, PX_PER_THICKNESS, WHITE
from crackline.survey.record import Record
from crackline.survey.reviewed import reviewed
from crackline.survey.video.motion import holds
from crackline.values.arrays import Array
from crackline.values.errors import InputError
from crackline.values.frame import Frame

LONGEST_PX, MOST_FPS = 1920, 30.0
MARGIN_S = 0.03  # a frame that was passed over, at either end of a shot, belongs to it
ENCODER_OPTIONS = "deadline;realtime|cpu-used;8|row-mt;1"  # libvpx's default is ten times slower


class _Sheet:
    """One record's reported cracks, ready to be drawn on any frame of its shot."""

    def __init__(self, survey: Survey, record: Record) -> None:
        assert record.clip is not None
        self._clip = record.clip
        self._cracks = reviewed(survey, record.key, record).cracks
        self._boxes = np.array([each.crack.box for each in self._cracks]).reshape(-1, 4)

    def draw(self, canvas: Array, frame: Frame) -> None:
        clip, size = self._clip, canvas.shape[1::-1]
        if not clip.start_s - MARGIN_S <= frame.time_s <= clip.end_s + MARGIN_S:
            return
        row = max(int(np.searchsorted(clip.path[:, 0], frame.time_s + 1e-4)) - 1, 0)
        to_canvas = clip.path[row, 1:].reshape(2, 3) * np.divide(size, frame.size)[:, None]
        view = cv2.transform(outline(size)[None], cv2.invertAffineTransform(to_canvas))[0]
        near = (self._boxes[:, :2] <= view.max(axis=0)) & (self._boxes[:, 2:] >= view.min(axis=0))
        thickness = max(round(max(size) / PX_PER_THICKNESS), 1)
        for index in np.flatnonzero(near.all(axis=1)):
            lines = self._cracks[index].crack.lines
            points = lines.points @ to_canvas[:, :2].T + to_canvas[:, 2]
            if not len(shown := points[holds(size, points)]):
                continue
            drawn = lines.split(np.rint(points * 16).astype(np.int32))
            for colour, width in ((BLACK, thickness + 2), (LINE_RGB[::-1], thickness)):
                cv2.polylines(canvas, drawn, False, colour, width, cv2.LINE_8, shift=4)
            at = (shown[len(shown) // 2] + 4 * thickness).astype(int).tolist()
            _text(canvas, str(self._cracks[index].number), at, thickness)
        _text(canvas, f"shot {clip.shot}", [8 * thickness, 20 * thickness], thickness)


def write_annotated(
    survey: Survey,
    path: Path,
    records: Sequence[Record],
    advance: Callable[[float], None] | None = None,
) -> Path:
    """Draw the records of the video at `path` on it. The result keeps its timing, not its sound."""
    sheets = [_Sheet(survey, record) for record in records]
    folder = survey.own_folder("annotated")
    target = folder / f"{records[0].key.rpartition('.')[0]}.webm"
    os.environ.setdefault("OPENCV_FFMPEG_WRITER_OPTIONS", ENCODER_OPTIONS)
    with Video(path) as video, tempfile.TemporaryDirectory(".part", ".", folder) as drafts:
        frames, fps, draft = video.frames(), min(video.fps, MOST_FPS), Path(drafts, "draft.webm")
        first = next(frames)
        zoom = min(LONGEST_PX / max(first.size), 1)
        size = [max(round(side * zoom / 2), 1) * 2 for side in first.size]
        writer = cv2.VideoWriter(
            str(draft), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"VP90"), fps, size
        )
        written, canvas = 0, None
        try:
            for frame in chain([first], frames):
                if (due := round(frame.time_s * fps)) < written:
                    continue
                while canvas is not None and written < due:  # the writer has one fixed rate
                    writer.write(canvas)
                    written += 1
                canvas = cv2.resize(frame.bgr, size, interpolation=cv2.INTER_LINEAR)
                for sheet in sheets:
                    sheet.draw(canvas, frame)
                writer.write(canvas)
                written += 1
                if advance:
                    advance(video.share(frame))
        finally:
            writer.release()
        _check_whole(draft, target)
        draft.replace(target)
    return target


def _text(canvas: Array, text: str, at: list[int], thickness: int) -> None:
    size = 0.3 + 0.25 * thickness
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 2)
    cv2.rectangle(canvas, (at[0] - 2, at[1] - height - 2, width + 4, height + below + 4), BLACK, -1)
    cv2.putText(canvas, text, at, cv2.FONT_HERSHEY_SIMPLEX, size, WHITE, 2, cv2.LINE_AA)


def _check_whole(draft: Path, target: Path) -> None:
    """OpenCV's writer says nothing when it fails, but only a finished file states its length."""
    try:
        with Video(draft) as video:
            if video.duration_s:
                return
    except InputError:
        pass
    raise InputError(f"{target}: could not be written; check that the disk has room")
