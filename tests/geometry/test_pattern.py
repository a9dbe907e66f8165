from itertools import pairwise

import numpy as np
import pytest
from cameras import made_crack

from crackline.geometry.pattern import pattern, patterns
from crackline.synthetic.cracks import crack_path, crazing
from crackline.values.scale import Scale


def jagged(*corners, seed=0, roughness=0.8):
    rng, corners = np.random.default_rng(seed), np.array(corners, float)
    return np.concatenate([crack_path(rng, *ends, roughness) for ends in pairwise(corners)])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ((900, 40), "horizontal"),
        ((-60, 900), "vertical"),
        ((700, 700), "diagonal"),
        ((800, -600), "diagonal"),
    ],
)
def test_a_single_line_is_named_by_its_direction(end, expected, seed):
    assert pattern(made_crack(jagged((0, 0), end, seed=seed))) == expected


@pytest.mark.parametrize(("run", "rise"), [(40, 25), (110, 75), (500, 300)])
def test_a_crack_along_mortar_joints_is_stepped(run, rise):
    corners = [((step + 1) // 2 * run, step // 2 * rise) for step in range(9)]
    assert pattern(made_crack(jagged(*corners, roughness=0.4))) == "stepped"


def test_a_fork_is_branching_and_a_spur_is_not():
    main = [(0, 0), (0, 600)]
    assert pattern(made_crack(main, [(0, 300), (200, 500)])) == "branching"
    assert pattern(made_crack(main, [(0, 300), (20, 310)])) == "vertical"


def test_crazing_is_map_cracking_whole_or_in_pieces():
    pieces = [each[:, :2] for each in crazing(np.random.default_rng(1), (500, 500), 110, 1)]
    assert pattern(made_crack(*pieces)) == "map"
    *network, apart = patterns([*map(made_crack, pieces), made_crack([(2000, 0), (2000, 300)])])
    assert network.count("map") > 0.9 * len(network) and apart == "vertical"


def test_parallel_cracks_are_not_map_cracking():
    assert set(patterns([made_crack([(x, 0), (x, 400)]) for x in range(0, 200, 20)])) == {
        "vertical"
    }


def test_direction_is_taken_on_the_wall_and_not_in_a_slanted_view():
    foreshortened = Scale(1, to_wall=(3, 0, 0, 0, 1, 0, 0, 0, 1))
    assert pattern(made_crack([(0, 0), (100, 300)], scale=foreshortened)) == "diagonal"
