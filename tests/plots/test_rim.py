import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import Block, Mcc, Network
from geonas.plots.paths import block_paths, polar, region_path
from geonas.plots.rim import INNER, magnify, magnify_path


def drawn_area(path):
    rings = [ring @ (1, 1j) for ring in np.split(path.vertices, np.flatnonzero(path.codes == 1))]
    return sum((ring[:-1].conj() * ring[1:]).imag.sum() / 2 for ring in rings)


@pytest.mark.parametrize("r", [2, 120, 50_000])
def test_a_segment_is_a_band_at_any_n(r):
    problem = Mcc(2, r)
    for wedge in (1, 3, problem.n):
        network = Network([[Block(kind, problem.bisector(wedge)) for kind in "ABC"]], r)
        areas = [drawn_area(magnify_path(problem, path)) for path in block_paths(network)]
        expected = np.array([1 - INNER**2, 1, INNER**2]) * math.pi / problem.n
        assert areas == pytest.approx(expected, rel=2e-3)


@given(
    st.lists(st.tuples(st.sampled_from("ABC"), st.floats(0, 6.28)), max_size=8), st.integers(2, 9)
)
def test_magnified_regions_hold_the_magnified_points_that_the_network_gives_them(blocks, r):
    network = Network([[Block(*block) for block in blocks[k::2]] for k in (0, 1)], r)
    problem, rng = network.problem, np.random.default_rng(r)
    depth = rng.random(400) * np.repeat([1, 1 - problem.chord_distance], 200)
    points = polar(1 - depth, rng.random(400) * math.tau)
    shown, predicted = magnify(problem, points), network.predict(points).numpy()
    total = 0.0
    for label, region in geonas.measure_polygons(network).regions.items():
        path = magnify_path(problem, region_path(region))
        if len(path):
            total += drawn_area(path)
            rings = [shapely.LinearRing(ring) for ring in path.to_polygons() if len(ring) > 3]
            inside = sum(shapely.contains_xy(shapely.Polygon(ring), *shown.T) for ring in rings)
            clear = shapely.distance(shapely.MultiLineString(rings), shapely.points(shown)) > 0.005
            assert ((inside % 2 == 1) == (predicted == label))[clear].all()
    assert total == pytest.approx(math.pi, rel=1e-3)
