import numpy as np
import pytest

from crackline.synthetic.cracks import coverage
from crackline.synthetic.walls import example_wall, stroke


@pytest.mark.parametrize("width_px", [0.2, 1, 3, 12, 60])
@pytest.mark.parametrize("end", [(500, 133.3), (400, 400)])
def test_a_drawn_crack_covers_its_length_times_its_width(width_px, end):
    cover = coverage((600, 600), [stroke((100, 100), end, width_px, roughness=0)])
    assert cover.sum() == pytest.approx(np.hypot(*np.subtract(end, 100)) * width_px, rel=0.03)


def test_a_seed_always_gives_the_same_wall():
    assert (example_wall(1).photo == example_wall(1).photo).all()
    assert (example_wall(1).photo != example_wall(2).photo).any()
