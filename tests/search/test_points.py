"""Learning from labelled points, and from a validation set where weights are inherited."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geonas
from geonas import Algorithm, CheckFailed, InputError, Mcc, Points, evolve, example_problem
from geonas.compiling.kernels import plain
from geonas.placements.base import WeightedBlock
from geonas.placements.free import Free
from geonas.search.evaluators import points
from geonas.search.plan import SearchPlan

MOONS = example_problem("moons")


def scattered(seed, count=150, classes=4):
    """Points of which many repeat, with labels by chance."""
    rng = np.random.default_rng(seed)
    return Points(rng.normal(size=(count, 2)).round(1), rng.integers(classes, size=count))


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([2, 3, 6]))
def test_any_changes_give_the_accuracy_of_the_torch_network(seed, classes):
    problem, rng = scattered(seed, classes=classes), np.random.default_rng(seed)
    scorer = plain(SearchPlan(problem, Algorithm(block_cost=0)).scorer(growth=None))
    scorer.points.restart(0)
    scorer.clear()
    held = {}
    for slot in rng.integers(6, size=20).tolist():
        angles, biases = rng.uniform(0, 7, 3), rng.uniform(-0.6, 0.2, 3)
        weights = np.column_stack([np.cos(angles), np.sin(angles), biases]).ravel().tolist()
        if slot not in held:
            held[slot] = WeightedBlock(
                int(rng.integers(classes - 1)), int(rng.integers(3)), weights
            )
            scorer.add(slot, *held[slot], True)
        elif rng.random() < 0.3:
            scorer.remove(slot, *held.pop(slot), True)
        else:
            kept = 3 * int(rng.integers(3))
            weights[:kept] = held[slot].weights[:kept]
            scorer.move(slot, *held[slot], weights, True)
            held[slot] = held[slot]._replace(weights=weights)
        accuracy = geonas.measure_points(Free().network(problem, held.values())).accuracy
        assert scorer.scores() == (accuracy, accuracy)


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (MOONS, {}),
        (scattered(1), {"population": 2, "selection": "gsemo"}),
        (example_problem("xor"), {"validation": 200, "block_cost": 1}),
        (Mcc(3, 2), {"validation": 200, "placement": "inherited", "train_steps": 2}),
    ],
    ids=["moons", "gsemo", "free", "inherited"],
)
def test_the_scorer_and_the_forward_pass_give_one_run(problem, options):
    algorithm = Algorithm(max_generations=6, **options)
    counted = evolve(problem, algorithm, seed=2, loop="plain")
    passed = evolve(problem, replace(algorithm, evaluator="forward"), seed=2)
    assert counted.evolved.individual == passed.evolved.individual
    assert counted.accuracy == pytest.approx(passed.accuracy, abs=1e-12)


def test_the_default_learns_the_moons_with_few_blocks_and_no_cost_learns_noise():
    result = evolve(MOONS, seed=1, loop="compiled")
    measured = geonas.measure_points(result.network)
    assert (result.accuracy, result.test_accuracy) == (measured.accuracy, measured.test_accuracy)
    assert result.test_accuracy > 0.9 and result.architecture.blocks <= 5
    assert result.history[-1].accuracy == result.accuracy
    short = Algorithm(max_generations=15)
    assert evolve(MOONS, short, seed=1, loop="plain") == evolve(
        MOONS, short, seed=1, loop="compiled"
    )
    noise = scattered(3, classes=2)
    thrifty, free = (evolve(noise, Algorithm(block_cost=c), seed=1) for c in (None, 0))
    assert free.accuracy > thrifty.accuracy + 0.1
    assert free.architecture.blocks > 2 * thrifty.architecture.blocks


def test_held_out_points_never_steer():
    other = MOONS.with_test(100 * MOONS.held_out[:5], [MOONS.class_names[0]] * 5)
    first, second = (evolve(p, Algorithm(max_generations=300), seed=1) for p in (MOONS, other))
    assert first.evolved.individual == second.evolved.individual
    assert first.test_accuracy != second.test_accuracy


def test_a_wrong_count_fails_the_audit(monkeypatch):
    monkeypatch.setattr(points, "classes_without_and_with", lambda *_: (0, 1))
    with pytest.raises(CheckFailed, match="forward pass gives"):
        evolve(MOONS, Algorithm(max_generations=5), seed=1, loop="plain")


def test_a_sweep_reports_the_error_on_held_out_points(cli):
    line = "--problem moons --block-cost 0.5,2 --max-generations 200 --runs 3 --seed 1"
    assert cli(f"sweep {line} --workers 1 -o r").code == 0
    result = geonas.report("r")
    assert [summary.block_cost for summary in result.settings] == [0.5, 2]
    alone = evolve(MOONS, Algorithm(block_cost=2, max_generations=200), seed=1, run=2)
    records = result.runs[1].records
    assert (records["accuracy"][2], records["test_accuracy"][2]) == (
        alone.accuracy,
        alone.test_accuracy,
    )
    assert result.settings[1].error.mean == pytest.approx(1 - records["test_accuracy"].mean())
    assert cli("report r --plot p.png --along block_cost --csv r.csv --latex r.tex").code == 0


def test_the_command_learns_a_table_in_its_own_terms(cli, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"{k};{x:.1f};{y:.0f};{'tall' if y > 900 else 'short'}"
        for k, (x, y) in enumerate(rng.uniform((0, 0), (9, 2000), (60, 2)))
    ]
    (tmp_path / "t.csv").write_text("\n".join(["id;age;height;kind", *rows]))
    line = "search --problem t.csv --columns age,height,kind --test-share 0.25 --seed 1"
    found = cli(
        f"{line} --save n.json --plot p.png --animate a.gif --max-generations 200 --json"
    ).json
    assert found["accuracy"] == 1 and found["test_accuracy"] > 0.8
    assert "Spent the budget" in cli(line).out
    assert "tall" in cli("classify --network n.json --point 4,1900").out


def test_a_validation_set_is_a_training_set_and_the_accuracy_stays_true():
    star = example_problem("star")
    few, many = (
        evolve(star, Algorithm(validation=n, max_generations=1500), seed=1, loop="compiled")
        for n in (30, 3000)
    )
    for result in (few, many):
        assert result.accuracy == pytest.approx(geonas.measure_polygons(result.network).accuracy)
    assert few.validated_at is not None and few.accuracy < 0.96 < many.accuracy
    short = Algorithm(validation=30, max_generations=20)
    assert evolve(star, short, seed=1, run=1, loop="plain") == evolve(
        star, short, seed=1, run=1, loop="compiled"
    )


@pytest.mark.parametrize(
    ("problem", "options", "named"),
    [
        (MOONS, {"validation": 10}, "made of points"),
        (MOONS, {"evaluator": "polygons"}, "made of points"),
        (MOONS, {"placement": "inherited"}, "made of points"),
        (MOONS, {"block_cost": -1}, "block_cost"),
        (MOONS, {"block_cost": math.nan}, "block_cost"),
        (Mcc(3, 2), {"block_cost": 1}, "goes with labelled points"),
        (Mcc(3, 2), {"validation": 10**6, "placement": "free"}, "250,000"),
    ],
)
def test_what_does_not_go_with_points_is_named(problem, options, named):
    with pytest.raises(InputError, match=named):
        evolve(problem, Algorithm(**options))
