"""The checks that stand between a sweep's runs and a wrong number each get a fault to find."""

from dataclasses import replace

import pytest

import geonas
from geonas import Algorithm, CheckFailed, InputError, Mcc, Note, report, sweep
from geonas.experiments import tasks
from geonas.experiments.groups import Chunk, Group
from geonas.experiments.ioh_export import export
from geonas.experiments.replays import replay
from geonas.experiments.setting import describe, plan_of
from geonas.experiments.writer import writing
from geonas.search.plan import SearchPlan

PROBLEM = Mcc(3, 2)
FORMULA = Algorithm(evaluator="formula")


@pytest.mark.parametrize(("column", "error"), [("generations", 1), ("accuracy", -1e-6)])
def test_a_run_that_replays_to_another_record_is_refused(column, error):
    (runs,) = sweep(PROBLEM, FORMULA, runs=9, seed=1).runs
    records = runs.records.copy()
    records[column][7] += error
    with pytest.raises(InputError, match=r"run 7 of .* replays to"):
        list(replay(runs._replace(records=records), plan_of(runs.setting)))


def test_a_users_code_is_rechecked_where_only_its_accuracy_has_changed(tmp_path, monkeypatch):
    def constant(architecture):
        import os

        return float(os.environ["ACCURACY"])

    algorithm = Algorithm(evaluator=constant, max_generations=3)
    monkeypatch.setenv("ACCURACY", "0.5")
    sweep(PROBLEM, algorithm, tmp_path / "r", runs=2, workers=1)
    monkeypatch.setenv("ACCURACY", "0.6")
    with pytest.raises(InputError, match=r"accuracy 0\.5, and now has 3 generations .* 0\.6"):
        sweep(PROBLEM, algorithm, tmp_path / "r", runs=4, workers=1)


def test_a_sweep_in_the_plain_loop_is_audited_too(tmp_path, monkeypatch):
    from geonas.network import layers

    def each_cell(architecture, rng):
        return [geonas.operate(cell, rng) for cell in architecture]

    algorithm = Algorithm(mutation=each_cell)
    sweep(PROBLEM, algorithm, runs=1, seed=1, workers=1)  # its tables are kept
    monkeypatch.setattr(layers.OrNeuron, "forward", lambda self, *groups: 0 * groups[0].sum(1))
    with pytest.raises(CheckFailed, match="forward pass gives"):
        sweep(PROBLEM, algorithm, tmp_path / "r", runs=2, seed=1, workers=1)
    assert not report(tmp_path / "r").settings


def test_a_worker_with_another_geonas_makes_no_runs():
    setting = describe(SearchPlan(PROBLEM, FORMULA))
    task = tasks.Task(setting, FORMULA, seed=1, runs=range(1), sweep_id="", version="1.0.0")
    with pytest.raises(InputError, match=r"a worker has geonas .*, not 1\.0\.0"):
        tasks.perform(task)


def test_an_export_that_has_lost_rows_gets_them_back(tmp_path):
    sweep(PROBLEM, FORMULA, runs=5, seed=1).write_ioh(tmp_path)
    (data,) = tmp_path.rglob("*.dat")
    whole = data.read_text()
    data.write_text(whole.rpartition("evaluations")[0])
    sweep(PROBLEM, FORMULA, runs=2, seed=1).write_ioh(tmp_path)
    assert data.read_text() == whole


def test_a_problem_whose_accuracy_hides_a_segment_is_not_exported(tmp_path):
    (runs,) = sweep(PROBLEM, FORMULA, runs=1, seed=1).runs
    setting = replace(runs.setting, classes=2, r=10**6)
    group = Group(setting, runs.seed, None, [Chunk(runs.indices, runs.records)])
    with pytest.warns(Note, match="too thin"):
        export([(group, plan_of(setting))], tmp_path)
    assert not list(tmp_path.iterdir())


def test_free_weights_resume_on_a_machine_that_rounds_areas_otherwise(tmp_path):
    def grow(architecture, rng):
        return [[count + 1 for count in cell] for cell in architecture]

    def resume_with(error):
        path = tmp_path / str(error)
        records = runs.records.copy()
        records["accuracy"] += error
        with writing(path, 1) as results:
            results.register([runs.setting])
            results.add(runs.setting, 0, records)
            results.commit(wait=True)
        return sweep(PROBLEM, algorithm, path, runs=2, workers=1)

    algorithm = Algorithm(mutation=grow, placement="free", train_steps=0, max_generations=1)
    (runs,) = sweep(PROBLEM, algorithm, runs=1, seed=1, workers=1).runs
    assert resume_with(1e-15).settings[0].runs == 2
    with pytest.raises(InputError, match="another version"):
        resume_with(1e-10)
