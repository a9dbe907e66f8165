"""Detection from end to end: a photo in, traced lines out."""

import numpy as np

from crackline.detect import onms
from crackline.detect.confidence import confidence
from crackline.detect.network import Network
from crackline.detect.pose import Pose
from crackline.detect.prepare import prepare
from crackline.detect.scan import scan
from crackline.detect.trace import trace
from crackline.values.arrays import Grey
from crackline.values.crack import Crack
from crackline.values.enhancement import Enhancement
from crackline.values.lines import Lines
from crackline.values.photo import Photo
from crackline.values.traced import WIDTH, Traced

CANDIDATE_FLOOR = 0.05  # less likely cracks are not measured or stored
BOX_IOU, BOX_MARGIN_PX = 0.2, 4.0


def find(photo: Photo, enhancement: Enhancement, network: Network) -> tuple[Traced, Grey]:
    """The traced cracks in the photo's own pixels, and the network's heat map."""
    grey, valid = prepare(photo, enhancement)
    if network.description.slides:
        from crackline.detect.classify import slide

        traced, heat = slide(grey, valid, network)
    else:
        pose = Pose.of(grey)
        posed = pose.apply(grey)
        found = scan(posed, None if valid is None else pose.apply(valid.view("u1")) > 0, network)
        traced, heat = link(found.ridge, posed.shape), pose.undo(found.heat)
        traced.lines.values[:, :2] = pose.undo_points(traced.lines.points)
    zoom = np.divide(photo.size, grey.shape[::-1])
    traced.lines.values[:, :2] = (traced.lines.points + 0.5) * zoom - 0.5
    traced.lines.values[:, WIDTH] *= zoom.mean()
    return traced, heat


def link(ridge: onms.Ridge, shape: tuple[int, ...] | None = None) -> Traced:
    """Cracks from the crests of a scan, or of several scans in one frame of reference."""
    if not (ridge.strength >= onms.HIGH).any():  # bare wall: skip the graphs' set-up
        return Traced(Lines.of([], 4), np.zeros(0, int), np.zeros(0))
    lines, crack = trace(*onms.drop_unaligned(onms.hysteresis(ridge)))
    chance = confidence(lines, crack, shape)
    likely = chance[crack] >= CANDIDATE_FLOOR
    return Traced(lines.select(likely), crack[likely], chance)


def distinct(cracks: list[Crack]) -> list[Crack]:
    """The cracks that no likelier one covers, by ONMS on their boxes and lines."""
    margin = np.array([-1, -1, 1, 1, 0]) * BOX_MARGIN_PX
    boxes = np.array([(*crack.box, crack.confidence) for crack in cracks]).reshape(-1, 5) + margin

    def same(better: int, worse: int) -> bool:
        tolerance_px = 3 + (cracks[better].width_px or 0) / 2
        return onms.lines_coincide(
            cracks[better].lines.points, cracks[worse].lines.points, tolerance_px
        )

    return [cracks[index] for index in onms.suppress_boxes(boxes, BOX_IOU, same)]
