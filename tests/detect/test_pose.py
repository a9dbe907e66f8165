import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crackline.detect.pose import Pose


@given(st.integers(20, 24), st.integers(20, 24), st.integers(0, 3), st.booleans())
def test_every_turn_of_a_picture_gets_one_pose_that_can_be_undone(rows, columns, turns, mirror):
    grey = np.random.default_rng(rows * columns).integers(0, 256, (rows, columns), np.uint8)
    turned = np.ascontiguousarray(np.rot90(grey[::-1] if mirror else grey, turns))
    pose = Pose.of(turned)
    posed = pose.apply(turned)
    assert (posed == Pose.of(grey).apply(grey)).all()
    assert (pose.undo(posed) == turned).all()
    x, y = pose.undo_points(np.array([[3, 7], [11, 2]])).T
    assert (turned[y, x] == posed[[7, 2], [3, 11]]).all()
