import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crackline.values.lines import Lines, length_px

point = st.tuples(st.integers(-200, 200), st.integers(-200, 200))
polylines = st.lists(st.lists(point, min_size=1, max_size=6).map(np.array), min_size=1, max_size=5)


@given(polylines)
def test_lines_in_one_array_do_not_run_into_each_other(each):
    lines = Lines.of(each)
    assert lines.lengths_px == pytest.approx([length_px(line) for line in each])
    together = lines.resampled(2).smoothed(3)
    for line, result in zip(each, together.split(together.points), strict=True):
        assert result[[0, -1]] == pytest.approx(line[[0, -1]], abs=1e-6)
        assert length_px(result) <= length_px(line) + 1e-6
