from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from crackline.detect.classify import slide
from crackline.detect.edges import crack_edges
from crackline.synthetic.walls import concrete_wall, stroke
from crackline.values.description import Description

CRACK = stroke((80, 60), (420, 330), 5, seed=2)
WALL = concrete_wall((1000, 700), [CRACK], seed=1)


@dataclass
class DarkIsCracked:
    """Stands in for a trained network."""

    description: Description

    def outputs(self, tile):
        dark = (cv2.blur(tile, (5, 5)) < 0.4 * np.median(tile)).astype(np.float32)
        chance = np.float32(0.9 if dark.sum() > 100 else 0.01)
        return [chance, dark[None]] if self.description.architecture == "unet" else [chance]


@pytest.mark.parametrize("window_px", [227, 300])
@pytest.mark.parametrize("architecture", ["ocnn", "vgg", "unet"])
def test_a_slid_network_gives_the_whole_crack_in_its_place_and_a_heat_map(architecture, window_px):
    traced, heat = slide(WALL.photo, None, DarkIsCracked(Description(architecture, window_px)))
    likely = np.bincount(traced.crack, traced.lines.lengths_px).argmax()
    lines = traced.lines.select(traced.crack == likely)
    assert traced.confidence[likely] == pytest.approx(0.9)
    np.testing.assert_allclose(lines.points.min(axis=0), CRACK[:, :2].min(axis=0), atol=10)
    np.testing.assert_allclose(lines.points.max(axis=0), CRACK[:, :2].max(axis=0), atol=10)
    assert lines.lengths_px.sum() == pytest.approx(WALL.length_px, rel=0.15)
    assert heat.shape == (350, 500) and heat[:170, :220].max() > 200 > 10 > heat[300:, 400:].max()


def test_nothing_is_found_where_the_photo_is_transparent():
    valid = np.ones_like(WALL.photo, bool)
    valid[:, :500] = False
    traced, heat = slide(WALL.photo * valid, valid, DarkIsCracked(Description("vgg")))
    assert not (traced.confidence > 0.5).any() and not heat[:, :250].any()


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (227, 227)])
def test_a_flat_image_of_any_shape_has_no_crack(shape):
    traced, _ = slide(np.full(shape, 90, np.uint8), None, DarkIsCracked(Description("ocnn", 256)))
    assert not len(traced.confidence)


def test_onms_keeps_the_edges_along_the_strongest_and_one_box_for_both_sides():
    tile = np.full((227, 227), 200, np.uint8)
    tile[:, 60:66], tile[150:156, 110:] = 20, 70
    edges, boxes = crack_edges(tile, onms=False)
    assert edges[145:160, 120:].any() and len(boxes) >= 3

    edges, ((x1, y1, x2, y2, _),) = crack_edges(tile)
    assert edges[:, 55:70].sum() > 400 and not edges[:, 120:].any()
    assert x1 < 63 < x2 and y2 - y1 >= 227
