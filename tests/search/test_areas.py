"""The incremental areas, against the polygons and against Shapely."""

import itertools
import math

import numpy as np
import pytest
import shapely
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from geonas import Mcc, Shapes, disk_area, example_problem, measure_polygons
from geonas.compiling.kernels import plain
from geonas.network.layers import HiddenLayer, decide, tie_slack
from geonas.placements.base import WeightedBlock
from geonas.placements.free import Free
from geonas.search.evaluators.areas import convex, labels
from geonas.search.evaluators.areas.decision import decision_of, predicted_class
from geonas.search.evaluators.areas.labels import area_difference
from geonas.search.evaluators.areas.partition import partition
from geonas.search.evaluators.network import Tabulated
from geonas.search.scores import TIE

HOUSE = example_problem("house")
PROBLEMS = [HOUSE, example_problem("checks"), example_problem("xor"), Mcc(4, 2)]
SLOTS = 8

# Multiples of 45° and these biases give lines that coincide, are parallel, touch the circle, miss
# it, and lie on the problems' borders. Then some are turned or shifted by next to nothing.
HAIR = st.sampled_from([0, 0, 0, 1e-16, -1e-15, 3e-15, 1e-13, -1e-9])
ANGLES = st.integers(0, 7).map(lambda k: k * math.pi / 4) | st.floats(-4, 4)
BIASES = st.sampled_from([0, 0.1, 0.5, -0.5, 0.6, -0.6, 0.15, 1, -1, 1.2, -2]) | st.floats(-1, 1)


def label_tree(regions, classes):
    return partition(regions, classes)[0]


def neuron(angle, bias):
    return [math.cos(angle), math.sin(angle), bias]


NEURONS = st.builds(lambda a, b, da, db: neuron(a + da, b + db), ANGLES, BIASES, HAIR, HAIR)
WEIGHTS = st.tuples(NEURONS, NEURONS, NEURONS).map(lambda neurons: np.ravel(neurons).tolist())
CHANGES = st.lists(
    st.tuples(
        st.integers(0, SLOTS - 1), st.integers(0, 2), st.integers(0, 2), WEIGHTS, st.integers(0, 4)
    ),
    min_size=4,
    max_size=16,
)


def new_scorer(problem, slots=SLOTS, edit=None):
    scorer = plain(Tabulated(edit).block_scorer(problem, Free(), slots))
    scorer.clear()
    return scorer


def random_blocks(problem, count, seed):
    rng = np.random.default_rng(seed)
    return [
        WeightedBlock(
            int(rng.integers(problem.classes - 1)),
            int(rng.integers(3)),
            [w for _ in range(3) for w in neuron(rng.uniform(0, 7), rng.uniform(-0.5, 0.7))],
        )
        for _ in range(count)
    ]


def by_polygons(problem, blocks):
    return measure_polygons(Free().network(problem, blocks)).accuracy


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(PROBLEMS), CHANGES)
def test_any_changes_give_the_accuracy_of_the_polygons(problem, changes):
    scorer = new_scorer(problem)
    held = {}
    for slot, cell, kind, weights, moved in changes:
        if slot not in held:
            held[slot] = WeightedBlock(cell % (problem.classes - 1), kind, weights)
            scorer.add(slot, *held[slot], True)
        elif moved == 4:
            scorer.remove(slot, *held.pop(slot), True)
        else:
            new = list(held[slot].weights)
            changed = slice(0, 9) if moved == 3 else slice(3 * moved, 3 * moved + 3)
            new[changed] = weights[changed]
            scorer.move(slot, *held[slot], new, True)
            held[slot] = held[slot]._replace(weights=new)
    assert scorer.accuracy == pytest.approx(by_polygons(problem, held.values()), abs=TIE)


def test_a_score_depends_on_neither_slots_nor_room_nor_history():
    blocks = random_blocks(HOUSE, 14, seed=1)
    blocks += [blocks[3], blocks[5]._replace(cell=(blocks[5].cell + 1) % 3)]  # equal sizes
    newcomers = random_blocks(HOUSE, 25, seed=2)
    scores = set()
    for seed, room in enumerate([17, 70, 200]):
        rng = np.random.default_rng(seed)
        scorer = new_scorer(HOUSE, room)
        free, *slots = rng.permutation(room).tolist()
        for k in rng.permutation(len(blocks)):
            scorer.add(slots[k], *blocks[k], False)
        gains = []
        for block in newcomers:
            scorer.assume(0.5, 0.5)
            scorer.add(free, *block, True)
            gains.append(scorer.accuracy)
            scorer.remove(free, *block, False)
        scores.add(tuple(gains))
    assert len(scores) == 1
    assert len(set(scores.pop())) > 3


def test_a_block_along_the_borders_of_another_ties():
    roof = example_problem("triangle")
    corners = shapely.get_coordinates(shapely.orient_polygons(roof.regions[0]))
    weights = []
    for (x0, y0), (x1, y1) in itertools.pairwise(corners):
        angle = math.atan2(x1 - x0, y0 - y1)
        weights += neuron(angle, x0 * math.cos(angle) + y0 * math.sin(angle))
    scorer = new_scorer(roof)
    scorer.add(0, 0, 2, weights, True)
    assert scorer.accuracy == pytest.approx(1, abs=TIE)
    scorer.assume(0.5, 0.5)
    scorer.add(1, 0, 2, [weight * (1 + 4e-15) for weight in weights], True)
    assert scorer.accuracy == pytest.approx(0.5, abs=TIE)


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_decision_is_that_of_the_torch_modules(classes):
    rng = np.random.default_rng(classes)
    patterns = list(itertools.product((0, 1), repeat=classes - 1))
    for trial in range(12):
        hidden = HiddenLayer(classes)
        if trial:  # tenths tie often, and only up to rounding
            hidden.weight[:] = torch.from_numpy(rng.integers(-3, 4, (classes, 3)) / 10)
            hidden.bias[:] = torch.from_numpy(rng.integers(-2, 3, classes) / 10)
        expected = decide(hidden(torch.tensor(patterns, dtype=torch.float64)).softmax(-1))
        decision = decision_of(hidden.weight.numpy(), hidden.bias.numpy(), tie_slack(torch.float64))
        for pattern, label in zip(patterns, expected, strict=True):
            decision.unwind(0)
            for cell in rng.permutation(np.flatnonzero(pattern)):
                decision.fire(cell)
            assert predicted_class(decision) == label


def test_the_hidden_weights_are_read_from_the_network():
    def swap(network):
        network.hidden.weight[:] = torch.tensor([-1.0, 0.3, 0.9])
        network.hidden.bias[1] = 0.2

    blocks = random_blocks(HOUSE, SLOTS, seed=3)
    scorer = new_scorer(HOUSE, edit=swap)
    for slot, block in enumerate(blocks):
        scorer.add(slot, *block, True)
    network = Free().network(HOUSE, blocks)
    swap(network)
    assert scorer.accuracy == pytest.approx(measure_polygons(network).accuracy, abs=TIE)
    assert abs(scorer.accuracy - by_polygons(HOUSE, blocks)) > 0.01


@pytest.mark.parametrize("bias", [-2, -1, -1 + 1e-12, -0.3, 0, 0.999, 1 - 1e-9, 1, 1.3])
@pytest.mark.parametrize("angle", [0, math.pi / 4, 2.0])
def test_a_half_plane_has_the_area_of_a_segment(angle, bias):
    corners = plain(convex.corners_with_room(64))
    _, above = convex.split(corners, convex.square(), convex.Line(*neuron(angle, bias)))
    arc = 2 * math.acos(min(max(bias, -1), 1))
    segment = (arc - math.sin(arc)) / 2
    assert convex.area_in_disk(corners, above) == pytest.approx(segment, abs=2e-15)


WAVY = shapely.Polygon(
    [
        ((0.8 + 0.3 * math.sin(9 * t)) * math.cos(t), (0.8 + 0.3 * math.sin(9 * t)) * math.sin(t))
        for t in np.linspace(0, 2 * math.pi, 300, endpoint=False)
    ],
    holes=[shapely.Point(0.1, 0).buffer(0.2).exterior],
)


@pytest.mark.parametrize(
    "problem",
    [
        Shapes([WAVY]),
        Shapes([shapely.box(-1, -1, 1, 1)], classes=2),
        Shapes([region.segmentize(0.03) for region in HOUSE.regions[:-1]]),
        Shapes([shapely.Point(0.3, 0.3).buffer(1e-5, quad_segs=9)]),
        Mcc(5, 4),
        HOUSE,
    ],
    ids=["wavy", "all", "collinear", "speck", "mcc", "house"],
)
def test_the_tree_gives_each_class_its_area_in_a_polygon(problem):
    tree = label_tree(problem.regions[:-1], problem.classes)
    tree, corners = plain(tree), plain(convex.corners_with_room(4))
    rng = np.random.default_rng(0)
    for _ in range(12):
        polygon = convex.square()
        for _ in range(2):
            line = convex.Line(*neuron(rng.uniform(0, 7), rng.uniform(-1, 0)))
            _, polygon = convex.split(corners, polygon, line)
        span = slice(*polygon)
        shape = shapely.Polygon(zip(corners.x[span], corners.y[span], strict=True))
        areas = [disk_area(shape & region) for region in problem.regions[:-1]]
        rest = disk_area(shape) - sum(areas)
        difference = area_difference(tree, corners, polygon, 1, problem.classes)
        assert difference == pytest.approx(areas[0] - rest, abs=1e-13)


def test_the_tree_is_shallow():
    assert len(label_tree([WAVY], 2).waiting) < 25


def test_a_polygon_beside_a_fine_curve_is_cut_few_times(monkeypatch):
    circle = shapely.Point(0, 0).buffer(0.5, quad_segs=256)
    tree, corners = plain(label_tree([circle], 2)), plain(convex.corners_with_room(4))
    _, above = convex.split(corners, convex.square(), convex.Line(0.0, 1.0, 0.51))
    cuts = []
    monkeypatch.setattr(labels, "cut", lambda *given: cuts.append(given) or convex.cut(*given))
    assert area_difference(tree, corners, above, 1, 0) == 0
    assert 0 < len(cuts) < 20


def test_a_scorer_on_lists_grows_as_it_needs():
    scorer = new_scorer(HOUSE, slots=1)
    scorer.corners = plain(convex.corners_with_room(4))
    blocks = random_blocks(HOUSE, 12, seed=4)
    for slot, block in enumerate(blocks):
        scorer.add(20 * slot, *block, True)
    assert scorer.accuracy == pytest.approx(by_polygons(HOUSE, blocks), abs=TIE)
