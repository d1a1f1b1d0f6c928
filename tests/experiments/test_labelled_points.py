"""Sweeps on labelled points, where a block has a cost and so a run's accuracy may fall."""

import json

import numpy as np

from geonas import Algorithm, Points, evolve, sweep
from geonas.experiments.names import Naming
from geonas.experiments.setting import describe
from geonas.search.plan import SearchPlan


def noise(count):
    rng = np.random.default_rng(1)
    return Points(rng.random((count, 2)), rng.integers(1, 3, count))


def test_the_default_cost_is_one_algorithm_on_problems_of_any_size():
    algorithms = [Algorithm(), Algorithm(block_cost=2)]
    settings = [describe(SearchPlan(noise(n), each)) for n in (20, 50) for each in algorithms]
    assert settings[0].block_cost != settings[2].block_cost
    assert settings[0].label == settings[2].label
    assert [series.name for series in Naming(settings).series] == ["default cost", "cost=2.0"]


def test_an_export_names_the_best_accuracy_though_the_run_ends_below_it(tmp_path):
    problem = noise(20)
    algorithm = Algorithm(
        inner="local", evaluator="forward", block_cost=3, max_generations=12, train_steps=2
    )
    sweep(problem, algorithm, runs=4, seed=1, workers=1).write_ioh(tmp_path)
    (index,) = tmp_path.rglob("*.json")
    entries = json.loads(index.read_text())["scenarios"][0]["runs"]
    results = [evolve(problem, algorithm, seed=1, run=run) for run in range(4)]
    peaks = [max(step.accuracy for step in result.history) for result in results]
    assert [entry["best"]["y"] for entry in entries] == peaks
    assert peaks != [result.accuracy for result in results]
