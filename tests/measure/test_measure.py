import math
import tracemalloc
from itertools import product

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from support import sized_architectures

import geonas
from geonas import Block, Mcc, Network, build_network, disk_area, lemma, measure_polygons
from geonas.measure.samples import points_in_faces


@st.composite
def loose_networks(draw):
    """Blocks at any angle, many of them on or very near a wedge's bisector or edge."""
    classes = draw(st.integers(2, 4))
    lattice = st.integers(0, 7).map(lambda k: k * math.pi / (4 * classes))
    nudge = st.sampled_from([0, 1e-16, -1e-15, 5e-15, -2e-14, 3e-13, -1e-11, 1e-8, -1e-4])
    angle = st.floats(0, 7) | st.builds(float.__add__, lattice, nudge.map(float))
    cell = st.lists(st.builds(Block, st.sampled_from("ABC"), angle), max_size=7)
    return Network([draw(cell) for _ in range(classes - 1)], 2)


def overlay_confusion(network):
    """The confusion matrix by plain Shapely overlays of half-planes: slow, and independent."""

    def half_plane(angle, bias):
        box = shapely.box(bias, -3, 3, 3)
        return shapely.affinity.rotate(box, angle, origin=(0, 0), use_radians=True)

    problem, frame = network.problem, shapely.box(-1.5, -1.5, 1.5, 1.5)
    cells = [shapely.Polygon() for _ in network.cells]
    for index, group in network.groups():
        for row in zip(group.neurons.angle.tolist(), group.neurons.bias.tolist(), strict=True):
            block = shapely.intersection_all([frame, *map(half_plane, *row)])
            cells[index] = cells[index].union(block, grid_size=1e-11).buffer(0)
    confusion = np.zeros((problem.classes,) * 2)
    corner = [
        (math.cos(k * problem.theta), math.sin(k * problem.theta)) for k in range(problem.n + 1)
    ]
    for pattern in product((0, 1), repeat=len(cells)):
        region, c = frame, (0, *pattern, 0, 0)
        for fires, cell in zip(pattern, cells, strict=True):
            region = (region.intersection if fires else region.difference)(cell, grid_size=1e-11)
            region = region.buffer(0)
        tenths = [5 * c[i] + 10 * c[i + 1] + 4 * c[i + 2] for i in range(problem.classes)]
        tenths[-1] += 1
        for face, label in enumerate(problem.face_labels):
            p, q = np.array(corner[face % problem.n : face % problem.n + 2])
            shape = shapely.Polygon([(0, 0), p, q] if face < problem.n else [p, 2 * p, 2 * q, q])
            confusion[label - 1, np.argmax(tenths)] += disk_area(region.intersection(shape))
    return confusion


@given(sized_architectures())
def test_all_routes_give_lemma_3_2_under_the_paper_placement(sized):
    network, formula = build_network(*sized), lemma(*sized)
    result = geonas.evaluate(network, samples=1, seed=0)
    assert result.network.score == result.polygons.score == result.samples.score == formula.score
    assert result.polygons.accuracy == pytest.approx(formula.accuracy, abs=1e-14)
    assert result.polygons.coverage == pytest.approx(formula.accuracy, abs=1e-14)  # Eq. (1)
    assert result.agree


def test_polygons_are_exact_at_n_4000():
    counts = np.random.default_rng(0).integers(0, 22, (199, 3))
    polygons, formula = measure_polygons(build_network(counts, 10)), lemma(counts, 10)
    assert polygons.score == formula.score
    assert polygons.accuracy == pytest.approx(formula.accuracy, abs=1e-14)
    assert polygons.confusion.sum(1) == pytest.approx(math.pi / 200, abs=1e-14)
    assert polygons.errors.is_valid
    assert disk_area(polygons.errors) / math.pi == pytest.approx(1 - formula.accuracy, abs=1e-13)


@pytest.mark.parametrize("shift", [1e-13, 5e-13, 1e-11, 1e-7, 1e-4])
def test_nearly_coinciding_edges_lose_exactly_their_slivers(shift):
    problem = Mcc(2, 1000)
    sectors = [problem.bisector(k) for k in range(1, problem.n // 2, 2)]
    exact = measure_polygons(Network([[Block("B", mu) for mu in sectors]], 1000)).accuracy
    doubled = [Block("B", mu + step) for mu in sectors for step in (0, shift)]
    loss = exact - measure_polygons(Network([doubled], 1000)).accuracy
    assert loss == pytest.approx(1000 * shift / 2 / math.pi, abs=1e-13)


@pytest.mark.parametrize("shift", [1e-14, -1e-13, 1e-12, -1e-11, 1e-10, -9e-10, 1e-8])
@pytest.mark.parametrize("r", [2, 1000])
def test_nearly_coinciding_chords_lose_exactly_their_slivers(r, shift):
    """A chord turned about the origin crosses its old self, and leaves a sliver on either side."""
    problem = Mcc(2, r)
    blocks = build_network([(r, r, r)], r).blocks[0]
    turned = [Block(b.type, b.angle + shift * (b.type == "A")) for b in blocks]
    polygons = measure_polygons(Network([turned], r))
    slivers = r * abs(shift) * math.sin(problem.theta / 2) ** 2
    assert polygons.accuracy == pytest.approx(1 - slivers / math.pi, abs=1e-14)
    assert polygons.confusion.sum(1) == pytest.approx(math.pi / 2, abs=1e-13)


@given(loose_networks())
def test_polygons_match_a_plain_overlay(network):
    polygons = measure_polygons(network)
    assert polygons.confusion == pytest.approx(overlay_confusion(network), abs=1e-9)
    assert polygons.confusion.sum(1) == pytest.approx(math.pi / len(polygons.confusion), abs=1e-13)


@given(loose_networks())
def test_regions_hold_the_points_that_the_forward_pass_gives_them(network):
    polygons, rng = measure_polygons(network), np.random.default_rng(0)
    points = points_in_faces(network.problem, np.arange(2000) % (2 * network.problem.n), rng)
    predicted = network.predict(points).numpy()
    for label, region in polygons.regions.items():
        assert region.is_valid
        assert (shapely.contains_xy(region, points) == (predicted == label)).all()
        assert disk_area(region) == pytest.approx(polygons.confusion[:, label - 1].sum(), abs=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_polygons_follow_any_weights(seed):
    network, rng = build_network("1,2,2;1,2,2", 2), np.random.default_rng(seed)
    for weights in network.parameters():
        weights += weights.new_tensor(rng.normal(0, 0.4, weights.shape))
    assert measure_polygons(network).confusion == pytest.approx(
        overlay_confusion(network), abs=1e-9
    )


def test_disk_area_against_closed_forms():
    cap = math.acos(0.5) - 0.5 * math.sqrt(0.75)
    assert disk_area(shapely.box(0.5, -2, 2, 2)) == pytest.approx(cap, abs=1e-15)
    holed = shapely.box(-1, -1, 1, 1).difference(shapely.box(-0.1, -0.1, 0.1, 0.1))
    assert disk_area(holed) == pytest.approx(math.pi - 0.04, abs=1e-15)
    assert disk_area(shapely.box(2, 2, 3, 3)) == pytest.approx(0, abs=1e-15)


def flip_c_bias(network):
    network.cells[0].c.neurons.bias[:, 2] *= -1


def shift_an_angle(network):
    network.cells[0].b.neurons.angle[0] += network.problem.theta


def swap_hidden_weights(network):
    network.hidden.weight[:] = network.hidden.weight.flip(1)


@pytest.mark.parametrize("damage", [flip_c_bias, shift_an_angle, swap_hidden_weights])
def test_every_measurement_sees_damage(damage):
    network = build_network("2,3,1;2,2,2", 2)
    before = geonas.evaluate(network, seed=0)
    damage(network)
    after = geonas.evaluate(network, seed=0)
    assert before.agree and after.consistent and not after.agree
    assert after.formula == before.formula
    for route in ("network", "polygons", "samples"):
        assert getattr(after, route).accuracy < getattr(before, route).accuracy - 1e-3


def test_measurements_that_differ_are_caught(example):
    example.cells[0].register_forward_hook(lambda module, points, output: 0 * output)
    assert not geonas.evaluate(example, seed=0).consistent  # the polygons read only the weights


def test_probes_are_withheld_off_the_bisectors():
    result = geonas.evaluate(Network([[Block("C", 0.5236)], [Block("A", 3.4034)]], 2), seed=0)
    assert result.network is None and result.agree and result.versus_formula == "below"


def test_points_are_uniform_within_a_face():
    problem = Mcc(2, 2)
    faces = np.repeat([2, problem.n + 2], 50_000)
    points = points_in_faces(problem, faces, np.random.default_rng(0))
    assert (problem.faces_at(points) == faces).all()
    chord, half = problem.chord_distance, math.sin(problem.theta / 2)
    centroids = [2 * chord / 3, 2 * half**3 / 3 / problem.segment_area]
    assert np.hypot(*points.reshape(2, -1, 2).mean(1).T) == pytest.approx(centroids, rel=4e-3)


@pytest.mark.parametrize("stratified", [True, False])
@pytest.mark.parametrize("shift", [0.002, 0.2])
def test_the_interval_covers_the_truth(stratified, shift):
    cells = build_network("2,2,2", 2).blocks
    network = Network([[Block(b.type, b.angle + shift) for b in cells[0]]], 2)
    truth = measure_polygons(network).accuracy
    draws = [
        geonas.measure_samples(network, 400, stratified=stratified, seed=s) for s in range(200)
    ]
    assert np.mean([s.low <= truth <= s.high for s in draws]) >= 0.94
    assert np.mean([s.accuracy for s in draws]) == pytest.approx(truth, abs=0.006)
    assert max(s.high - s.low for s in draws) < 0.25


def test_stratified_samples_see_one_thin_segment():
    network = build_network([(9, 10, 10)] + [(10, 10, 10)] * 22, 10)
    samples = geonas.measure_samples(network, 5000, seed=0)
    assert samples.score == (480, 479)
    assert 1 - samples.accuracy == pytest.approx(5.9e-8, rel=0.01)
    assert geonas.measure_samples(network, 5000, stratified=False, seed=0).accuracy == 1


def test_sampling_memory_does_not_grow_with_the_points(example):
    peaks = []
    for count in (300_000, 300_000, 1_500_000):
        tracemalloc.start()
        geonas.measure_samples(example, count, seed=0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_too_many_pieces_are_refused_before_any_point_is_forwarded():
    angles = np.random.default_rng(0).uniform(0, 7, 20_000)
    network = Network([[Block("A", angle) for angle in angles]], 2)
    network.register_forward_pre_hook(lambda *_: pytest.fail("a point was forwarded"))
    with pytest.raises(geonas.InputError, match="pieces"):
        geonas.evaluate(network)
