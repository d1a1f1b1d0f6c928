"""Networks with free weights, on shapes and on labellings: their measurements and their file."""

import json
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import Polygon, box

import geonas
from geonas import Block, FreeBlock, InputError, Mcc, Network, Shapes, disk_area, measure_polygons
from geonas.measure import polygons as polygons_module
from geonas.measure.overlays import common
from geonas.network.file import network_text, parse_network

HOUSE = geonas.example_problem("house")
PROBLEMS = [*map(geonas.example_problem, ("xor", "house", "checks", "spirals")), Mcc(3, 2)]
HAIRS = st.sampled_from([0.0, 0.0, 0.0, 1e-16, -1e-15, 1e-14, -1e-12, 1e-9])


def triangle_block(corners):
    """The C that fires on a triangle."""
    z = np.array([complex(*corner) for corner in shapely.orient_polygons(corners).exterior.coords])
    angles = np.angle(np.diff(z) * 1j)
    return FreeBlock(angles, (z[:-1] * np.exp(-1j * angles)).real)


def triangulated(problem):
    """A network whose cells fire exactly on their classes."""
    cells = map(shapely.constrained_delaunay_triangles, problem.regions[:-1])
    return Network([list(map(triangle_block, cell.geoms)) for cell in cells], problem)


def scattered(problem, blocks, seed=0):
    """A network of so many triangles of all sizes."""
    rng = np.random.default_rng(seed)
    cells = [[] for _ in range(problem.classes - 1)]
    for index in range(blocks):
        corners = rng.uniform(-1, 1, 2) + rng.normal(size=(3, 2)) * 10 ** rng.uniform(-2, -0.5)
        cells[index % len(cells)].append(triangle_block(Polygon(corners)))
    return Network(cells, problem)


@st.composite
def awkward_networks(draw):
    """Lines on the label's edges, through the origin, touching the rim, or a hair from those."""
    problem = draw(st.sampled_from(PROBLEMS))
    on_edges = [
        line
        for cell in triangulated(problem).free_blocks
        for block in cell[:8]
        for line in zip(block.angles, block.biases, strict=True)
    ]
    angles = st.sampled_from([0, math.pi / 4, math.pi / 2, math.pi]) | st.floats(-7, 7)
    biases = st.sampled_from([0, 1, -1, 0.5]) | st.floats(-1.1, 1.1)

    def neuron():
        angle, bias = draw(st.sampled_from(on_edges) | st.tuples(angles, biases))
        if draw(st.booleans()):
            angle, bias = angle + math.pi, -bias
        return angle + draw(HAIRS), bias + draw(HAIRS)

    def block():
        return FreeBlock(*zip(*(neuron() for _ in range(draw(st.integers(1, 3)))), strict=True))

    cells = [[block() for _ in range(draw(st.integers(0, 4)))] for _ in problem.regions[:-1]]
    return Network(cells, problem)


@given(awkward_networks())
def test_all_measurements_agree_on_awkward_lines(network):
    result = geonas.evaluate(network, samples=2000, seed=0)
    polygons = result.polygons
    assert result.passed and result.tolerance == 1e-12
    assert result.piece_probes == pytest.approx(polygons.accuracy, abs=1e-12)
    assert disk_area(polygons.errors) / math.pi == pytest.approx(1 - polygons.accuracy, abs=1e-9)
    labelled = [disk_area(region) for region in polygons.label_regions.values()]
    assert polygons.confusion.sum(1) == pytest.approx(labelled, abs=1e-12)


def test_edges_that_mislead_an_overlay_in_floating_point():
    first = [FreeBlock((2.748893571829793, -1.832595714594046), (1.3833280899357161e-14, -1))]
    second = [
        FreeBlock([1.0471975511965972], [4.743881092843423e-15]),
        FreeBlock(
            (-0.6544984694974753, 1.0471975511965974, -2.356194490192345),
            (-0.9914448613738107, -2.2574910314881443e-12, 1.916406405519593e-14),
        ),
        FreeBlock(
            (0.26179938779924844, -3.010692959690219, -1.7584883972847909e-15),
            (-1.0, 0.9914448613738105, -1.0),
        ),
        FreeBlock(
            (0.26179938779915035, -3.010692959690219, -1.2055289362373697e-13),
            (-1.0, 0.9914448613738105, -0.9999999999999998),
        ),
    ]
    network = Network([first, second, []], Shapes(Mcc(4, 3).regions))
    assert geonas.evaluate(network, samples=100, seed=0).passed


def test_an_overlay_that_fails_is_tried_on_another_grid(monkeypatch):
    def failing_once(*operands, grid_size):
        monkeypatch.undo()
        if not grids:
            grids.append(grid_size)
            raise shapely.errors.GEOSException("side location conflict")
        assert grid_size not in grids
        return shapely.intersection(*operands, grid_size=grid_size)

    grids = []
    monkeypatch.setattr(shapely, "intersection", failing_once)
    assert common(box(0, 0, 2, 2), box(1, 1, 3, 3)).area == pytest.approx(1, abs=1e-13)


def test_areas_in_closed_form():
    right_of_a_quarter = Network([[FreeBlock([0], [0.25])]], Shapes([box(-0.5, -0.5, 0.5, 0.5)]))
    cap = math.acos(0.25) - 0.25 * math.sqrt(1 - 0.25**2)
    expected = [[0.25, 0.75], [cap - 0.25, math.pi - cap - 0.75]]
    assert measure_polygons(right_of_a_quarter).confusion == pytest.approx(
        np.array(expected), 1e-14
    )


@pytest.mark.parametrize("name", ["triangle", "xor", "frame", "house", "star", "checks", "spirals"])
def test_a_triangulation_is_exactly_perfect(name):
    result = geonas.evaluate(triangulated(geonas.example_problem(name)), samples=4000, seed=0)
    assert (result.polygons.accuracy, result.samples.accuracy, result.passed) == (1, 1, True)
    assert result.polygons.coverage == pytest.approx(1, abs=1e-13)
    assert result.polygons.errors.is_empty


@pytest.mark.parametrize("architecture", ["0,3,0;1,3,0", "2,2,2;2,2,2", "1,5,0;0,1,3;4,0,1"])
def test_mcc_written_as_shapes_gives_the_lemma(architecture):
    network = geonas.build_network(architecture, 2)
    on_faces = measure_polygons(network)
    on_shapes = measure_polygons(Network(network.free_blocks, Shapes(network.problem.regions)))
    assert on_shapes.accuracy == pytest.approx(geonas.lemma(architecture, 2).accuracy, abs=1e-14)
    assert on_shapes.confusion == pytest.approx(on_faces.confusion, abs=1e-13)
    assert on_shapes.coverage == pytest.approx(on_faces.coverage, abs=1e-13)


def test_hundreds_of_blocks_on_ten_thousand_vertices():
    angle = np.linspace(0, math.tau, 10_000, endpoint=False)
    coast = (0.8 + 0.25 * np.sin(7 * angle) + 0.01 * np.sin(900 * angle)) * np.exp(1j * angle)
    problem = Shapes([Polygon(np.stack([coast.real, coast.imag], axis=1))])
    assert geonas.evaluate(scattered(problem, 300), samples=20_000, seed=0).passed


def test_uniting_blocks_first_changes_no_area(monkeypatch):
    network = scattered(HOUSE, 150)
    united = measure_polygons(network)
    monkeypatch.setattr(polygons_module, "without_overlaps", lambda bands: bands)
    plain = measure_polygons(network)
    assert len(united.areas) < len(plain.areas)
    assert united.confusion == pytest.approx(plain.confusion, abs=1e-13)


@pytest.mark.parametrize("problem", [HOUSE, Mcc(3, 2)], ids=str)
def test_evaluate_sees_an_error_far_too_small_for_samples(problem, monkeypatch):
    tiny = triangle_block(Polygon([(0.3, -0.1), (0.30001, -0.1), (0.3, -0.09999)]))
    network = Network([[tiny], *[[]] * (problem.classes - 2)], problem)
    assert geonas.evaluate(network, samples=100, seed=0).passed
    network.cells[0].register_forward_hook(lambda module, points, fired: 0 * fired)
    assert not geonas.evaluate(network, samples=100, seed=0).passed


def test_evaluate_sees_a_wrong_area(monkeypatch):
    shared = polygons_module.shared_areas
    monkeypatch.setattr(polygons_module, "shared_areas", lambda *a: shared(*a) * (1 + 1e-10))
    assert not geonas.evaluate(scattered(HOUSE, 9), samples=100, seed=0).passed


@pytest.mark.parametrize("stratified", [True, False])
def test_sampled_intervals_hold_the_exact_accuracy_on_shapes(stratified):
    network = scattered(HOUSE, 30)
    exact = measure_polygons(network).accuracy
    runs = [geonas.measure_samples(network, 999, stratified=stratified, seed=k) for k in range(40)]
    assert sum(run.low <= exact <= run.high for run in runs) >= 36
    assert np.mean([run.accuracy for run in runs]) == pytest.approx(exact, abs=0.007)
    assert runs[0].score is None and runs[0].count >= 999


def test_what_needs_faces_says_so():
    network = scattered(HOUSE, 3)
    for ask in (
        lambda: measure_polygons(network).score,
        lambda: geonas.measure_probes(network),
        lambda: geonas.SmoothNetwork(network),
        lambda: geonas.best_placement(network.architecture, HOUSE),
        lambda: geonas.train_placement(network.architecture, HOUSE),
    ):
        with pytest.raises(InputError, match=r"house .* is made of shapes"):
            ask()
    with pytest.raises(InputError, match="FreeBlock"):
        Network([[Block("A", 0)], [], []], HOUSE)


def test_a_block_beside_free_ones_keeps_its_weights():
    centred = Network([[Block("B", 1)]], 2).free_blocks[0]
    free = FreeBlock([1, 2], [0.1, 0.2])
    assert Network([[Block("B", 1), free]], 2).blocks == [[*centred, free]]


def test_other_weights_end_the_placement():
    network = Network([[FreeBlock([1], [0.5])]], 2, placement="free")
    network.load_state_dict(network.state_dict())
    assert geonas.evaluate(network, samples=50).placement == "free"
    network.load_state_dict(Network([[FreeBlock([1], [0.6])]], 2).state_dict())
    assert network.placement == "custom"


@pytest.mark.parametrize("problem", [HOUSE, Mcc(3, 2), geonas.Problem([1] * 8, [2] * 8)], ids=str)
def test_the_file_keeps_every_weight(problem):
    network = scattered(problem, 7)
    network.hidden.weight[1, 0] = 1 / 3
    text = network_text(network)
    loaded = parse_network(text)
    assert json.loads(text)["format"] == 3 and network_text(loaded) == text
    assert (loaded.problem, loaded.free_blocks) == (problem, network.free_blocks)
    assert loaded.hidden.weight.equal(network.hidden.weight)


def test_the_oldest_format_that_holds_a_network_is_written(example):
    assert json.loads(network_text(example))["format"] == 1
    example.cells[0].b.neurons.bias[0, 0] = 0.1
    loaded = parse_network(network_text(example))
    assert loaded.free_blocks == example.free_blocks
    assert loaded.blocks[1] == example.blocks[1]  # unedited, so still by their directions


def test_format_3_keeps_opening(root):
    network = geonas.load_network(root / "tests" / "data" / "network-3.json")
    assert network.problem == geonas.load_problem(root / "tests" / "data" / "problem-2.geojson")
    assert network.problem.class_names == ("wall", "roof", "ground", "sky")
    assert network.hidden.bias.tolist() == [0, 0, 0, 0.25]
    assert measure_polygons(network).accuracy == pytest.approx(0.7129139484947, abs=1e-12)


@pytest.mark.parametrize(
    ("block", "more", "message"),
    [
        ({"type": "B"}, {}, "cell 1, block 1: .* must be A"),
        ({"biases": [0, 1]}, {}, "1 angles and 2 biases"),
        ({"biases": ["x"]}, {}, "finite number"),
        ({"angles": 1}, {}, "list of numbers"),
        ({"angle": 1}, {}, "Keep one"),
        ({"weights": [1]}, {}, "looks like a weight"),
        (
            {},
            {"hidden": {"weight": [[1, 2, 3]], "bias": [0, 0]}},
            "hidden: weight needs a list of 2",
        ),
        ({}, {"format": 1}, '"angle" is missing'),
    ],
)
def test_a_bad_file_of_weights_is_refused(block, more, message):
    cells = [[{"type": "A", "angles": [1], "biases": [0.5]} | block]]
    with pytest.raises(InputError, match=message):
        parse_network(json.dumps({"format": 3, "classes": 2, "r": 2, "cells": cells} | more))
