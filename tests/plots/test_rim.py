import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import geonas
from geonas import Algorithm, Block, Mcc, Network, build_network, plots
from geonas.plots.paths import block_paths, polar, region_path
from geonas.plots.rim import INNER, magnify, magnify_path
from geonas.plots.runs import journey_figure
from geonas.plots.style import ALERT, class_colour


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


def colours_at(ax, points):
    """What the rendered figure shows at some points of the axes, as RGB."""
    sheet = FigureCanvasAgg(ax.get_figure(root=True))
    sheet.draw()
    x, y = ax.transData.transform(np.reshape(points, (-1, 2))).astype(int).T
    return np.asarray(sheet.buffer_rgba())[::-1][y, x, :3] / 255


def named(ax, gid):
    return [child for child in ax.get_children() if child.get_gid() == gid]


def test_each_band_has_its_segments_colour(example):
    labels, decisions, _ = plots.plot_regions(example, Figure((12, 4)).subplots(1, 3), rim=True)
    points = polar(np.array([[0.7], [0.9]]), (np.arange(12) + 0.5) * math.tau / 12)
    predicted = geonas.measure_probes(example).predicted
    for ax, classes in ((labels, example.problem.face_labels), (decisions, predicted)):
        assert np.allclose(colours_at(ax, points), [to_rgb(class_colour(k)) for k in classes])
        assert "Not to scale" in named(ax, "note")[0].get_text()


@pytest.mark.parametrize("r", [2, 120, 2500])
def test_the_one_wrong_segment_is_marked_at_any_n(r):
    network = build_network([(r - 1, r, r)], r)
    errors = plots.plot_regions(network, Figure((12, 4)).subplots(1, 3), rim=True)[2]
    (pointer,) = named(errors, "errors-segments")
    tip = pointer.get_path().vertices[0]
    assert len(pointer.get_path()) == 4
    assert network.problem.wedge_at(math.atan2(tip[1], tip[0])) == 4 * r
    marked, opposite = colours_at(errors, [1.04 * tip, -1.04 * tip])
    assert np.allclose(marked, to_rgb(ALERT)) and np.allclose(opposite, 1)


@pytest.mark.parametrize("rim", [False, True])
def test_wedges_finer_than_a_pixel_blend_by_area(rim):
    """Class 1 has its sectors, in the upper half, and its segments, in the lower."""
    network = build_network([(2000, 2000, 0)], 2000)
    labels, decisions, errors = plots.plot_regions(network, Figure((12, 4)).subplots(1, 3), rim=rim)
    one, two = (np.array(to_rgb(class_colour(k))) for k in (1, 2))
    points, half = [(0.1, 0.5), (0.1, -0.5), (0.1, -0.9)], (one + two) / 2
    assert np.allclose(colours_at(labels, points), half, atol=0.01)
    assert np.allclose(colours_at(decisions, points), [half, two, half if rim else two], atol=0.01)
    red = np.diff(colours_at(errors, points)[:, 1::-1]).ravel() > 0.2
    assert red.tolist() == [False, True, not rim]
    assert "blend" in named(labels, "note")[-1].get_text() and len(labels.patches) < 5


def test_a_large_strip_marks_its_wrong_face():
    ax = plots.plot_faces(build_network([(1999, 2000, 2000)], 2000), Figure().subplots())
    image = np.asarray(ax.images[0].get_array())
    ((line, column),) = np.argwhere((image == (193, 39, 45, 255)).all(-1))
    assert line % 9 == 0 and line // 9 * image.shape[1] + column + 1 == 8000


def test_the_blocks_and_the_diagram_magnify_too():
    network = Network([[Block("A", Mcc(2, 30).bisector(1))]], 30)
    ax = plots.plot_blocks(network, Figure().subplots(), rim=True)
    band = drawn_area(named(ax, "block")[0].get_path())
    assert band == pytest.approx((1 - INNER**2) * math.pi / 120, rel=1e-3)
    on_chord = polar(network.problem.chord_distance, network.problem.bisector(1))
    plain, wide = (
        plots.plot_network(network, Figure().subplots(), point=on_chord, rim=rim)
        for rim in (False, True)
    )
    moved = plain.lines[0].get_xydata()[0] - wide.lines[0].get_xydata()[0]  # in the input's disk
    assert np.hypot(*moved) == pytest.approx(0.85 * (np.hypot(*on_chord) - INNER))
    assert "Not to scale" in ax.get_title() and "Not to scale" in wide.get_title()
    assert "Not to scale" not in plain.get_title()


def test_a_runs_pictures_magnify_too(tmp_path):
    problem, start = Mcc(2, 2), "1,2,2"
    result = geonas.evolve(problem, seed=1, start=start)
    ends = [geonas.measure_polygons(build_network(x, 2)) for x in (start, result.architecture)]
    _, before, after, _ = journey_figure(result, *ends, rim=True).axes
    assert [len(named(ax, "errors-segments")[0].get_path()) for ax in (before, after)] == [4, 0]
    plots.animate_search(problem, Algorithm(), result, tmp_path / "a.gif", start=start, rim=True)
    with Image.open(tmp_path / "a.gif") as image:
        disk = np.asarray(image.convert("RGB"))[:, : image.width * 2 // 5] / 255
    assert (np.abs(disk - to_rgb(ALERT)).max(-1) < 0.05).sum() > 10  # the pointer
