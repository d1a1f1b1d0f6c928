"""Sweeps in which offspring inherit their weights, on labellings and on shapes."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

import geonas
from geonas import Algorithm, InputError, Mcc, Note, evolve, report, sweep
from geonas.experiments.arrangement import arranged
from geonas.experiments.setting import describe
from geonas.search.plan import SearchPlan

SQUARE = geonas.Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)], name="square")


def content(result):
    return [(runs.setting, runs.indices.tolist(), runs.records.tobytes()) for runs in result.runs]


def test_default_budgets_split_no_label_and_the_paper_stays_the_baseline():
    algorithms = [Algorithm(placement="inherited"), Algorithm(evaluator="formula")]
    plans = [SearchPlan(Mcc(size, size), each) for size in (2, 20) for each in algorithms]
    assert plans[0].budget != plans[2].budget
    assert [setting.label for setting in arranged(map(describe, plans))] == 2 * [
        "(1+1) one-bit local",
        "(1+1) one-bit local network inherited",
    ]


def test_the_default_placement_on_shapes_is_the_setting_of_free_weights():
    implied, named = (
        describe(SearchPlan(SQUARE, Algorithm(placement=p))) for p in ("paper", "free")
    )
    assert implied == named and implied.label == "(1+1) one-bit carving network free"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*the budget is raised")
@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (Mcc(3, 2), {"placement": "inherited", "train_steps": 2, "max_generations": 400}),
        (SQUARE, {"target": 0.97, "max_generations": 60}),
        (SQUARE, {"target": 0.8, "max_generations": 8, "evaluator": "polygons"}),
    ],
)
def test_a_sweep_resumes_and_replays_exactly(tmp_path, problem, options):
    algorithm = Algorithm(**options)
    shorter = replace(algorithm, max_generations=algorithm.max_generations // 2)
    sweep(problem, shorter, tmp_path / "r", runs=3, seed=1, workers=1)
    sweep(problem, algorithm, tmp_path / "r", runs=6, workers=1)
    result = report(tmp_path / "r")
    assert content(result) == content(sweep(problem, algorithm, runs=6, seed=1, workers=2))

    runs = [evolve(problem, algorithm, seed=1, run=run, loop="plain") for run in range(6)]
    result.write_csv(tmp_path / "runs.csv")
    rows = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert [
        (int(row["evaluations"]), int(row["blocks"]), float(row["accuracy"])) for row in rows
    ] == [(run.evaluations, run.architecture.blocks, run.accuracy) for run in runs]

    (traced,) = result.trajectories()
    best = [
        [max(step.accuracy for step in run.history if step.generation <= mark) for run in runs]
        for mark in traced.fixed_budget["generations"]
    ]
    assert traced.fixed_budget["mean"] == pytest.approx(np.mean(best, axis=1), abs=1e-12)
    assert traced.sizes["mean"][-1] == np.mean([run.architecture.blocks for run in runs])
    assert traced.counts_faces == problem.has_faces == bool(len(traced.drift))

    result.write_ioh(tmp_path / "ioh")
    (index,) = (tmp_path / "ioh").rglob("*.json")
    (scenario,) = json.loads(index.read_text())["scenarios"]
    assert [(entry["evals"], entry["best"]["y"]) for entry in scenario["runs"]] == [
        (run.evaluations, run.accuracy) for run in runs
    ]


@pytest.mark.slow
def test_drift_on_shapes_is_left_out_or_refused_with_its_reason(tmp_path):
    traced = sweep(SQUARE, Algorithm(max_generations=5), runs=2, seed=1).trajectories()
    with pytest.warns(Note, match="counts faces"):
        traced.write_csv("drift", tmp_path / "d.csv")
    with pytest.raises(InputError, match="counts faces"):
        geonas.plots.plot_drift(traced)
