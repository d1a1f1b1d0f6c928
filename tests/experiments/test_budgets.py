"""Raising a sweep's budget: the file ends up as if it had had the larger one from the start."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, Note, report, sweep
from geonas.experiments import raising, tasks
from geonas.experiments.writer import writing

pytestmark = pytest.mark.filterwarnings("ignore:.*the budget is raised")

PROBLEM = Mcc(3, 2)  # a run takes about 24 generations


def budget(generations, **options):
    return Algorithm(**{"evaluator": "formula", "max_generations": generations, **options})


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        names = ("meta", "settings", "batches")
        return [db.execute(f"SELECT * FROM {name} ORDER BY 1, 2").fetchall() for name in names]


def run(path, algorithms, runs=30, **options):
    return sweep(PROBLEM, algorithms, path, runs=runs, seed=1, workers=1, **options)


def interrupt(path, algorithms):
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(path, algorithms, progress=stop)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(tasks, "_MOST_RUNS", 8)


@pytest.mark.parametrize("larger", [30, 10**12])
@pytest.mark.parametrize(("runs_before", "runs_after"), [(30, 30), (13, 30), (30, 5)])
def test_the_file_equals_one_that_had_the_larger_budget(tmp_path, larger, runs_before, runs_after):
    other = budget(20, outer="bit-wise")
    run(tmp_path / "raised", [budget(20, name="mine"), other], runs_before)
    with pytest.warns(Note, match=f"raised from 20 to {larger}"):
        (summary,) = run(tmp_path / "raised", budget(larger), runs_after).settings
    assert (summary.label, summary.runs) == ("mine", runs_after)
    run(tmp_path / "fresh", budget(larger, name="mine"), 30)
    run(tmp_path / "fresh", other, runs_before)
    assert tables(tmp_path / "raised") == tables(tmp_path / "fresh")


def test_only_the_runs_that_were_cut_off_are_made_again(tmp_path, monkeypatch):
    (before,) = run(tmp_path / "r", budget(20)).runs
    made, make = [], tasks._make_runs
    monkeypatch.setattr(raising, "_CALL_SECONDS", 0)
    monkeypatch.setattr(
        tasks, "_make_runs", lambda task, *rest: made.extend(task.runs) or make(task, *rest)
    )
    run(tmp_path / "r", budget(40))
    assert made == before.indices[~before.records["reached_optimum"]].tolist()
    assert 5 < len(made) < 25


@pytest.mark.parametrize("last", [40, 60])
def test_an_interrupted_raise_loses_nothing_and_reports_no_biased_sample(tmp_path, last):
    before = run(tmp_path / "r", budget(20))
    interrupt(tmp_path / "r", budget(40))
    smaller, larger = report(tmp_path / "r").runs
    assert smaller.records.tobytes() == before.runs[0].records.tobytes()
    assert len(larger.indices) == 8  # whichever batch finished first
    run(tmp_path / "r", budget(last))
    run(tmp_path / "fresh", budget(last))
    assert tables(tmp_path / "r") == tables(tmp_path / "fresh")


def test_asking_for_both_budgets_keeps_both(tmp_path):
    both = [budget(20), budget(40)]
    run(tmp_path / "fresh", both)
    for interrupted in (False, True):
        path = tmp_path / str(interrupted)
        run(path, budget(20))
        if interrupted:
            interrupt(path, budget(40))
        run(path, both)
        run(path, budget(40))
        assert tables(path) == tables(tmp_path / "fresh")


def test_a_budget_is_neither_lowered_nor_raised_along_with_something_else(tmp_path):
    run(tmp_path / "r", [budget(20), budget(40)])
    before = (tmp_path / "r").read_bytes()
    for algorithm, message in (
        (budget(30), "only be raised"),
        (budget(50, init_max=3), "init_max"),
    ):
        with pytest.raises(InputError, match=message):
            run(tmp_path / "r", algorithm)
    assert (tmp_path / "r").read_bytes() == before


def test_a_users_code_is_checked_before_its_finished_runs_are_reused(tmp_path, monkeypatch):
    def mutation(x, rng):
        import os

        rate = float(os.environ["RATE"])
        return [geonas.operate(cell, rng) if rng.random() < rate else cell for cell in x]

    small = budget(20, mutation=mutation)
    monkeypatch.setenv("RATE", "0.9")
    run(tmp_path / "r", small)
    monkeypatch.setenv("RATE", "0.4")
    with pytest.raises(InputError, match="another version"):
        run(tmp_path / "r", replace(small, max_generations=40))
    monkeypatch.setenv("RATE", "0.9")
    for name in ("r", "fresh"):
        run(tmp_path / name, replace(small, max_generations=40))
    assert tables(tmp_path / "r") == tables(tmp_path / "fresh")


@pytest.mark.parametrize(
    "options",
    ["", "--selection comma --population 2", "--placement inherited --evaluator polygons"],
)
def test_a_budget_that_is_left_out_is_the_files_own(cli, tmp_path, options):
    line = f"sweep -M 3 -r 2 --runs 3 --seed 1 --workers 1 --json {options} -o"
    first = cli(f"{line} r --max-generations 5").json
    stored = tables(tmp_path / "r")
    again = cli(f"{line} r")
    assert again.json == first and "the file's own, max_generations = 5" in again.err
    assert tables(tmp_path / "r") == stored
    wider = cli(f"{line} r -M 3,4 --runs 4").json
    assert wider == cli(f"{line} fresh -M 3,4 --runs 4 --max-generations 5").json


def test_each_stored_setting_keeps_its_own_budget(tmp_path):
    run(tmp_path / "r", [budget(20), budget(40), budget(7, outer="bit-wise")])
    asked = [budget(None), budget(None, outer="bit-wise"), budget(None, inner="global")]
    with pytest.warns(Note, match="the file's own"):
        result = run(tmp_path / "r", asked)
    assert {each.max_generations for each in result.settings} == {40, 7, None}
    assert len(report(tmp_path / "r").settings) == 4


def test_runs_that_do_not_replay_stay_marked_under_a_larger_budget(tmp_path):
    (runs,) = run(tmp_path / "r", budget(20)).runs
    with writing(tmp_path / "r", 1) as results:
        results.remark(runs.setting, unrepeatable=True)
        results.commit(wait=True)
    with pytest.warns(Note, match="do not replay"):
        assert run(tmp_path / "r", budget(40)).settings[0].unrepeatable


def test_the_default_budget_can_be_kept_beside_another(tmp_path):
    run(tmp_path / "r", budget(20))
    both = run(tmp_path / "r", [budget(20), budget(None)])
    assert [each.max_generations for each in both.settings] in ([20, None], [None, 20])


def test_a_budget_that_is_left_out_beside_a_named_one_replaces_nothing(tmp_path):
    run(tmp_path / "r", [budget(20), budget(40)])
    stored = tables(tmp_path / "r")
    with pytest.warns(Note, match="the file's own, max_generations = 40"):
        run(tmp_path / "r", [budget(20), budget(None)])
    assert tables(tmp_path / "r") == stored
