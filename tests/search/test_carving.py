"""Carving: its geometry against Shapely, and what it learns."""

import math
from collections import Counter

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_follows, records, run_of

import geonas
from geonas import Algorithm, InputError, Mcc, Shapes, disk_area, evolve, example_problem
from geonas.compiling.kernels import plain
from geonas.search.evaluators.examples import tiles_of
from geonas.search.plan import SearchPlan
from geonas.search.subtraction import new_subtraction
from geonas.streams.rng import Rng

SQUARE = shapely.box(-0.65, -0.65, 0.65, 0.65)
# Multiples of 45° and few biases give lines that are parallel, coincide, or are redundant.
LINES = st.builds(
    lambda angle, bias: (math.cos(angle), math.sin(angle), bias),
    st.integers(0, 7).map(lambda k: k * math.pi / 4) | st.floats(-4, 4),
    st.sampled_from([0, 0.25, -0.25, -0.5, 0.5, -1, -2]) | st.floats(-0.9, 0.4),
)
BLOCKS = st.lists(LINES, min_size=1, max_size=3)


def region(lines):
    shape = shapely.box(-1, -1, 1, 1)
    for dx, dy, bias in lines:
        normal = np.array([dx, dy]) / math.hypot(dx, dy)
        middle = normal * np.clip(bias / math.hypot(dx, dy), -3, 3)
        along = np.array([-normal[1], normal[0]])
        corners = [
            middle + 9 * (a * along + b * normal) for a, b in ((-1, 0), (1, 0), (1, 1), (-1, 1))
        ]
        shape = shapely.intersection(shape, shapely.Polygon(corners), grid_size=1e-12)
    return shape.buffer(0)


def assert_same_region(one, other):
    assert disk_area(shapely.symmetric_difference(one, other, grid_size=1e-12).buffer(0)) < 1e-9


@settings(max_examples=400)
@given(BLOCKS, BLOCKS)
def test_a_subtraction_leaves_exactly_the_block_less_the_hole(block, hole):
    subtraction = plain(new_subtraction())
    for vector, lines in ((subtraction.block, block), (subtraction.hole, hole)):
        for k, number in enumerate(np.ravel(lines)):
            vector[k] = number
    pieces = [block]
    if subtraction.subtract(len(block), len(hole)):
        kept = zip(subtraction.pieces[: subtraction.count], subtraction.neurons, strict=False)
        pieces = [np.reshape(lines, (3, 3))[:neurons] for lines, neurons in kept]
    left = shapely.union_all(list(map(region, pieces)), grid_size=1e-12)
    assert_same_region(left, shapely.difference(region(block), region(hole), grid_size=1e-12))


def cell_regions(x):
    blocks = [[x.block(cell, k) for k in range(x.blocks(cell))] for cell in range(x.cells)]
    shapes = [[region(map(b.line, range(b.neurons))) for b in cell] for cell in blocks]
    return [shapely.union_all(cell, grid_size=1e-12) for cell in shapes]


def test_each_way_to_add_a_block_changes_its_cells_by_just_that_block():
    run = run_of(example_problem("house"), max_generations=0)
    run.begin()
    for _ in range(40):
        run.step()
    carver = run.mutation.inner
    seen = Counter()
    for trial in range(80):
        run.x.become(run.recorder.best_row)
        before = cell_regions(carver.offspring)
        cell = trial % 3
        carver._add_carve_or_paint(run.x, cell, 3, run.rng)
        hole = region(np.reshape(carver.subtraction.hole, (3, 3)))
        for other, (old, new) in enumerate(
            zip(before, cell_regions(carver.offspring), strict=True)
        ):
            change = disk_area(new) - disk_area(old)
            if abs(change) > 1e-9:
                seen[other == cell, change > 0] += 1
                assert_same_region(new, old | hole if change > 0 else old - hole)
    assert set(seen) == {(True, True), (True, False), (False, False)}


def test_an_example_of_a_class_is_uniform_in_it():
    ring = shapely.box(0, 0, 1, 1) - shapely.box(0.1, 0.1, 0.6, 0.5)
    problem = Shapes([ring, shapely.box(-0.5, -0.5, 0, 0)], classes=4)
    tiles, rng = plain(tiles_of(problem)), Rng([1])
    points = np.array([tiles.example_of(1, rng)[:2] for _ in range(4000)])
    law = {
        (i, j): disk_area(ring & shapely.box(i / 3, j / 3, (i + 1) / 3, (j + 1) / 3))
        / disk_area(ring)
        for i in range(3)
        for j in range(3)
    }
    assert_follows(Counter(map(tuple, (3 * points).astype(int).tolist())), law)
    anywhere = [tiles.example_of(3, rng) for _ in range(200)]  # that class has no area
    assert [label for *_, label in anywhere] == problem.labels_at(
        np.array(anywhere)[:, :2]
    ).tolist()


def test_the_start_keeps_only_blocks_that_gain():
    problem = example_problem("checks")
    empty = 1 - sum(map(disk_area, problem.regions[:-1])) / math.pi
    starts = [evolve(problem, Algorithm(max_generations=0), seed=seed) for seed in range(10)]
    assert all((start.accuracy > empty + 1e-12) == (start.start.blocks > 0) for start in starts)
    assert min(start.accuracy for start in starts) > empty - 1e-12


def test_a_success_means_that_a_small_shape_was_learnt():
    small = Shapes([shapely.box(0.3, 0.3, 0.35, 0.35)])
    assert SearchPlan(small, Algorithm()).target == pytest.approx(
        1 - 0.05**2 / math.pi / 20, abs=1e-9
    )
    assert SearchPlan(Shapes([SQUARE]), Algorithm()).target == 0.999
    result = evolve(small, seed=1, loop="compiled")
    assert result.stop_reason == "target"
    assert geonas.measure_polygons(result.network).by_class[0].accuracy > 0.95


def test_carving_needs_free_weights():
    for placement in ("paper", "inherited"):
        with pytest.raises(InputError, match="needs the placement free"):
            evolve(Mcc(3, 2), Algorithm(inner="carving", placement=placement))
    with pytest.raises(InputError, match="needs the placement free"):
        geonas.exact_runtime(3, 2, inner="carving")


def test_the_stream_is_a_stored_format():
    result = evolve(example_problem("house"), Algorithm(max_generations=60), seed=1, loop="plain")
    assert result.accuracy == pytest.approx(0.751930413481377, abs=1e-13)
    assert str(result.architecture) == "{(0,1,1),(0,0,2),(0,0,1)}"


HOLES = [(-0.3, -0.3), (0.3, -0.25), (0, 0.05), (-0.3, 0.35), (0.35, 0.3)]
ARROW = [(-0.8, -0.2), (0.1, -0.2), (0.1, -0.55), (0.85, 0), (0.1, 0.55), (0.1, 0.2), (-0.8, 0.2)]
STALLING = {
    "square": [SQUARE],
    "arrow": [shapely.Polygon(ARROW), shapely.Polygon([(-0.7, 0.3), (-0.1, 0.3), (-0.1, 0.8)])],
    "holes": [
        SQUARE - shapely.union_all([shapely.Point(h).buffer(0.05, cap_style=3) for h in HOLES])
    ],
    "grid": [
        shapely.box(i / 10, j / 10, (i + 1) / 10, (j + 1) / 10) for i in range(5) for j in range(5)
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STALLING)
def test_shapes_on_which_local_mutation_stalls_are_learnt(name):
    runs = records(Shapes(STALLING[name]), 5, evaluator="network", max_generations=55_000)
    assert runs["reached_optimum"].all()
