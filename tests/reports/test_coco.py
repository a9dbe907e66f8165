import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from reported import SIZE, crack, survey_of, usual

from crackline.reports import write_report
from crackline.reports.coco import outline
from crackline.survey.review import Review
from crackline.values.crack import Crack

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def read(survey):
    return COCO(write_report(survey, survey.folder.parent / "labels.json"))


def test_every_photo_is_an_image_and_masks_lie_on_the_cracks(tmp_path):
    coco = read(usual(tmp_path))
    images = [(each["file_name"], each["width"], each["height"]) for each in coco.imgs.values()]
    assert images == [
        (name, *SIZE) for name in ("north/pier 1/a.png", "south/b.png", "south/c.png")
    ]
    wide = coco.anns[2]
    mask = coco.annToMask(wide)
    rows, columns = np.nonzero(mask)
    assert (columns.mean(), rows.mean()) == pytest.approx((420, 200), abs=0.55)
    assert mask[200].sum() == 10
    assert wide["area"] == pytest.approx(mask.sum(), rel=0.03)
    assert wide["bbox"] == pytest.approx([415.5, 95.5, 10, 210], abs=0.2)


def test_rejected_cracks_are_not_labels(tmp_path):
    survey = usual(tmp_path)
    Review(survey, "south/b.png").reject(1)
    assert [each["image_id"] for each in read(survey).anns.values()] == [1, 1]


def test_the_wall_inside_a_loop_is_not_labelled(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 300)
    ring = np.column_stack([240 + 100 * np.cos(angles), 180 + 100 * np.sin(angles)])
    coco = read(survey_of(tmp_path, {"a.png": [Crack([ring], [np.full(300, 4.0)], 0.9)]}))
    assert coco.annToMask(coco.anns[1]).sum() == pytest.approx(2 * np.pi * 100 * 4, rel=0.08)


points = st.tuples(st.integers(0, SIZE[0] - 1), st.integers(0, SIZE[1] - 1))


@given(points, points, st.floats(0, 60))
def test_an_outline_holds_its_line_and_stays_in_the_picture(start, end, width_px):
    line = crack(start, end, width_px)
    shape = shapely.union_all(outline(line, SIZE))
    assert shapely.box(0, 0, *SIZE).covers(shape)
    assert shapely.intersects_xy(shape, *(line.lines.points + 0.5).T).all()
