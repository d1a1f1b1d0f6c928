"""Searches under the placement free."""

import hashlib
import math
import struct
from array import array
from itertools import pairwise

import numpy as np
import pytest
import shapely
import torch

import geonas
from geonas import Algorithm, Mcc, NetworkEvaluator, evolve, example_problem, measure_polygons
from geonas.base.errors import CheckFailed, InputError
from geonas.placements.base import WeightedBlock
from geonas.placements.free import Free
from geonas.search import training
from geonas.search.evaluators.areas import scorer
from geonas.search.frames import replay_frames
from geonas.search.weights.geometry import FreeBirths
from geonas.streams.rng import Rng
from tests.support import cramp, records, run_of

HOUSE = example_problem("house")
TRIANGLE = example_problem("triangle")


def short_run(problem=HOUSE, generations=20, loop="plain", start=None, **options):
    algorithm = Algorithm(placement="free", max_generations=generations, **options)
    return evolve(problem, algorithm, seed=1, loop=loop, start=start)


def weights_of(result):
    return [weight.tolist() for weight in result.network.parameters()]


def test_the_defaults():
    result = evolve(HOUSE, Algorithm(max_generations=3), seed=1, loop="plain")
    assert short_run(inner="local").start == geonas.Architecture([(1, 1, 1)] * 3)
    assert result.evaluations == 1 + 3 * (1 + 8)
    assert result.network.placement == "free"


def test_a_run_ends_at_its_target():
    result = short_run(TRIANGLE, 1000, target=0.95)
    assert (result.stop_reason, result.reached_optimum) == ("target", True)
    assert result.history[-2][1] < 0.95 <= result.accuracy


@pytest.mark.parametrize("problem", [HOUSE, Mcc(3, 2)], ids=["shapes", "labelling"])
def test_a_result_has_the_accuracy_of_its_network(problem):
    result = short_run(problem)
    assert result.accuracy > result.history[0][1]
    assert result.accuracy == pytest.approx(measure_polygons(result.network).accuracy, abs=1e-13)


@geonas.mutation
def redraw_triangles(x, rng):
    x.set(0, 0, 0, 1 + rng.randrange(4))


@pytest.mark.parametrize(
    "options",
    [
        {"train_steps": 0},
        {"max_blocks": 9},
        {"selection": "aging:3", "parents": 4},
        {"population": 3, "crossover": "uniform", "outer": "bit-wise", "inner": "global"},
        {"mutation": redraw_triangles},
    ],
    ids=["untrained", "cap", "aging", "crossover", "custom"],
)
def test_any_search_ends_on_a_network_with_its_counts_and_accuracy(options):
    result = short_run(generations=8, **options)
    assert result.network.architecture == result.architecture
    assert result.architecture.blocks <= options.get("max_blocks", math.inf)
    assert result.accuracy == pytest.approx(measure_polygons(result.network).accuracy, abs=1e-13)


@pytest.mark.parametrize("evaluator", ["polygons", "forward"])
def test_measuring_each_candidate_afresh_gives_the_same_run(evaluator):
    assert weights_of(short_run(generations=4, evaluator=evaluator)) == weights_of(
        short_run(generations=4)
    )


def test_samples_are_refused():
    with pytest.raises(InputError, match="samples"):
        short_run(evaluator="samples")


def test_a_wrong_area_fails_the_audit(monkeypatch):
    right = scorer.area_difference
    monkeypatch.setattr(scorer, "area_difference", lambda *given: right(*given) * (1 - 1e-9))
    with pytest.raises(CheckFailed, match="polygons give"):
        short_run(generations=2)


def deafen(network):
    network.hidden.weight[0] = 0


def kill_the_or_neuron(network):
    network.cells[0].gate.register_forward_hook(lambda _, inputs, output: torch.zeros_like(output))


@pytest.mark.filterwarnings("ignore:.*forward pass")
@pytest.mark.parametrize("edit", [deafen, kill_the_or_neuron])
def test_a_broken_network_never_finds_the_triangle(edit):
    outside = 1 - TRIANGLE.regions[0].area / math.pi
    assert short_run(TRIANGLE, 12, start=[(0, 0, 3)]).accuracy > outside + 0.01
    broken = short_run(TRIANGLE, 12, start=[(0, 0, 3)], evaluator=NetworkEvaluator(edit))
    assert broken.accuracy == pytest.approx(outside)


def new_block(kind):
    network = run_of(TRIANGLE).x.network
    slot = network.insert(kind, 0)
    return network.block_in(slot), network.weights[slot]


@pytest.mark.parametrize("kind", range(3))
def test_new_blocks_are_small_and_go_everywhere(kind):
    block, weights = new_block(kind)
    rng = Rng([kind])
    points = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    points = points[np.hypot(*points.T) < 1]
    blocks = []
    for _ in range(2000):
        block.renew(rng)
        blocks.append(WeightedBlock(0, kind, tuple(weights)))
    fired = Free().network(TRIANGLE, blocks).trace(points).blocks[0]["ABC"[kind]].numpy()
    assert np.isfinite([block.weights for block in blocks]).all()
    assert fired.mean() < 0.1
    assert fired.any(axis=1)[np.hypot(*points.T) > 0.8].mean() > 0.9


@pytest.mark.parametrize("kind", range(3))
def test_training_keeps_unit_normals_and_finite_weights(kind):
    block, weights = new_block(kind)
    rng = Rng([kind])
    block.renew(rng)
    for _ in range(2000):
        training.move_edge(block, rng)
        assert all(map(math.isfinite, weights))
        for neuron in range(kind + 1):
            assert abs(math.hypot(*weights[3 * neuron : 3 * neuron + 2]) - 1) < 1e-15


def fires(kind, weights, points):
    neurons = np.reshape(weights[: 3 * (kind + 1)], (-1, 3))
    return (points @ neurons[:, :2].T > neurons[:, 2]).all(axis=1)


@pytest.mark.parametrize(("old_kind", "kind"), [(0, 1), (0, 2), (1, 2)])
def test_a_block_that_gains_neurons_loses_a_corner(old_kind, kind):
    block, weights = new_block(kind)
    rng = Rng([kind])
    points = np.random.default_rng(0).uniform(-1, 1, (5000, 2))
    points = points[np.hypot(*points.T) < 1]
    old = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0] + [0.0] * 9  # the right half, or its upper quadrant
    before = fires(old_kind, old, points)
    kept = []
    for _ in range(200):
        weights[:] = array("d", old)
        FreeBirths().modify(block._network, block._slot, old_kind + 1, rng)
        after = fires(kind, weights, points)
        assert not (after & ~before).any()
        kept.append(after.sum() / before.sum())
    assert 0.3 < np.mean(kept) < 0.9


@pytest.mark.filterwarnings("ignore:aging with one member")
def test_a_modification_hands_its_block_on():
    def a_to_b(architecture, rng):
        return [(0, 1, 0)]

    def neurons(generations, seed):
        options = {"mutation": a_to_b, "selection": "aging:1", "train_steps": 0}
        algorithm = Algorithm(max_generations=generations, **options)
        blocks = evolve(TRIANGLE, algorithm, start=[(1, 0, 0)], seed=seed).evolved.individual.blocks
        return blocks[0].kind, blocks[0].weights[:3]

    pairs = [(neurons(0, seed), neurons(1, seed)) for seed in range(6)]
    assert any(kind == 1 for _, (kind, _) in pairs)
    assert all(before == after for (_, before), (_, after) in pairs)


def test_the_stream_is_a_stored_format():
    """Result files replay only while this holds. Never change the digest: add a placement."""
    run = run_of(HOUSE, inner="local")
    run.begin()
    for _ in range(150):
        run.step()
    blocks = run.x.individuals.read(run.recorder.best_row, 15).blocks
    packed = b"".join(struct.pack("<2i15d", cell, kind, *weights) for cell, kind, weights in blocks)
    assert hashlib.sha256(packed).hexdigest()[:16] == "08e22da57dd01856"


def test_a_run_does_not_depend_on_its_room(monkeypatch):
    roomy = short_run(TRIANGLE, 60)
    cramp(monkeypatch)
    assert max(roomy.architecture[0]) > 1
    assert short_run(TRIANGLE, 60, "compiled") == roomy


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"population": 3, "crossover": "uniform"}], ids=["in place", "population"]
)
def test_the_plain_and_the_compiled_loop_give_the_same_run(options):
    plain = short_run(generations=100, **options)
    compiled = short_run(generations=100, loop="compiled", **options)
    assert plain == compiled
    assert weights_of(plain) == weights_of(compiled)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "most"), [("triangle", 401, 4700), ("xor", 41, 16_000), ("star", 11, 86_000)]
)
def test_the_defaults_reach_the_target_soon(name, count, most):
    runs = records(example_problem(name), count, evaluator="network")
    assert runs["reached_optimum"].all()
    assert np.median(1 + 9 * runs["generations"]) < most


@pytest.mark.slow
def test_nine_runs_in_ten_solve_the_checks():
    runs = records(example_problem("checks"), 10, evaluator="network", max_generations=50_000)
    assert runs["reached_optimum"].sum() >= 9


@pytest.mark.slow
def test_a_long_run_keeps_few_blocks_and_exact_areas():
    square = geonas.Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)])
    result = short_run(square, 50_000, "compiled", target=1)
    assert result.accuracy > 1 - 1e-6
    assert result.architecture.blocks < 40


def coarse_ties(monkeypatch):
    """Ties so wide that a few generations gather a drift. The plain loop alone sees the change."""
    monkeypatch.setattr(
        "geonas.search.scores.FloatScale.unless_tied",
        lambda _, score, other: other if abs(score - other) <= 1e-4 else score,
    )


@pytest.mark.parametrize("options", [{}, {"population": 3, "crossover": "uniform"}])
def test_ties_do_not_add_up_in_any_accuracy_that_is_reported(monkeypatch, options):
    coarse_ties(monkeypatch)
    measured = {}
    drifts = []

    def observe(search):
        measured[search.generations] = measure_polygons(search.network).accuracy
        assert search.best_fitness == pytest.approx(measured[search.generations], abs=1e-13)
        assert search.best_fitness in search.fitnesses
        drifts.append(abs(search.best_fitness - search.batch.run.recorder.best_score))

    result = evolve(HOUSE, Algorithm(max_generations=25, **options), seed=1, observe=observe)
    assert max(drifts) > 1e-6
    assert result.accuracy == pytest.approx(measured[25], abs=1e-13)
    for step in result.history[:-1]:
        assert step.accuracy == pytest.approx(measured[step.generation], abs=1e-13)
        assert step.accuracy < result.accuracy


def test_a_drift_fails_the_audit(monkeypatch):
    coarse_ties(monkeypatch)
    monkeypatch.setattr(scorer.AreaScorer, "scores", lambda self: (self.accuracy,) * 2)
    with pytest.raises(CheckFailed, match="polygons give"):
        short_run(generations=25)


@pytest.mark.slow
def test_a_run_for_a_perfect_triangle_has_a_true_history_and_no_false_success():
    algorithm = Algorithm(inner="local", target=1)
    result = evolve(TRIANGLE, algorithm, seed=1)
    assert result.stop_reason == "budget"
    assert 1 - measure_polygons(result.network).accuracy > 1e-11
    assert all(a.accuracy < b.accuracy for a, b in pairwise(result.history))
    steps = [*result.history[::50], result.history[-1]]
    frames = replay_frames(TRIANGLE, algorithm, [step.generation for step in steps], seed=1)
    for step, frame in zip(steps, frames, strict=True):
        assert step.accuracy == pytest.approx(measure_polygons(frame.network()).accuracy, abs=1e-12)


@pytest.mark.slow
def test_a_sweep_succeeds_exactly_where_it_meets_its_target():
    (runs,) = geonas.sweep(TRIANGLE, Algorithm(target=0.9999999999), runs=8, seed=1).runs
    reached = runs.records["reached_optimum"]
    assert reached.any()
    assert (reached == (runs.records["accuracy"] >= 0.9999999999)).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "stored"),
    [
        (
            "star",
            {"max_blocks": 3, "max_generations": 20_000},
            [(20_000, 0.9932239274901674, 3), (20_000, 0.9937471350891056, 3)],
        ),
        (
            "house",
            {"population": 3, "crossover": "uniform"},
            [(826, 0.9990008074515284, 12), (1277, 0.9990045906790288, 13)],
        ),
    ],
    ids=["stalled", "crossed"],
)
def test_runs_that_geonas_1_2_stored_replay(name, options, stored):
    runs = records(example_problem(name), 2, evaluator="network", inner="local", **options)
    made = runs[["generations", "accuracy", "blocks"]].tolist()
    assert made == [pytest.approx(record, abs=1e-13) for record in stored]
