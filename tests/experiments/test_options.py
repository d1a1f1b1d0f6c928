"""Sweeps with names, caps, targets and a user's evaluator, and without a file."""

import csv
import pickle
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

import geonas
from geonas import Algorithm, InputError, Mcc, Note, evolve, report, sweep
from geonas.experiments import groups
from geonas.experiments.setting import plan_of

FORMULA = Algorithm(evaluator="formula")
PROBLEM = Mcc(3, 2)


def content(result):
    return [(runs.setting, runs.indices.tolist(), runs.records.tobytes()) for runs in result.runs]


def test_a_sweep_without_a_path_leaves_no_file_and_keeps_every_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(groups, "_MOST_HELD", 3)
    result = sweep(PROBLEM, FORMULA, runs=9, seed=1)
    assert not list(tmp_path.iterdir())
    stored = sweep(PROBLEM, FORMULA, "r", runs=9, seed=1)
    assert content(pickle.loads(pickle.dumps(result))) == content(stored)


def test_a_name_changes_no_run_and_two_names_for_one_algorithm_are_refused(tmp_path):
    plain = sweep(PROBLEM, FORMULA, tmp_path / "r", runs=3, seed=1)
    named = sweep(PROBLEM, replace(FORMULA, name="mine"), tmp_path / "r", runs=3)
    assert content(named) == content(plain) == content(report(tmp_path / "r"))
    assert [summary.label for summary in report(tmp_path / "r").settings] == ["mine"]
    with pytest.raises(InputError, match="a and b are one algorithm"):
        sweep(PROBLEM, [replace(FORMULA, name=name) for name in "ab"], runs=1)


def keep(architecture, rng):
    return architecture


@pytest.mark.filterwarnings("ignore:.*will mutate nothing")
def test_an_outer_mutation_beside_a_users_is_named_as_the_cause(tmp_path):
    own = replace(FORMULA, mutation=keep, max_generations=1)
    other = replace(own, outer="bit-wise")
    with pytest.raises(InputError, match="outer and inner mutate nothing"):
        sweep(PROBLEM, [own, other], runs=1)
    sweep(PROBLEM, own, tmp_path / "r", runs=5, seed=1, workers=1)
    with pytest.raises(InputError, match="or outer or inner has"):
        sweep(PROBLEM, other, tmp_path / "r", runs=6, workers=1)


def easy(architecture):
    return min(1.0, architecture.blocks / 12)


@pytest.mark.filterwarnings("ignore:.*the budget is raised")
def test_an_imperfect_optimum_is_noted_in_every_later_report(tmp_path):
    def honest(architecture):
        return geonas.lemma(architecture, 2).accuracy

    algorithms = [Algorithm(evaluator=easy, max_generations=99), Algorithm(evaluator=honest)]
    with pytest.warns(Note, match="easy.*not a perfect network"):
        sweep(PROBLEM, algorithms, tmp_path / "r", runs=3, seed=1, workers=1)
    with pytest.warns(Note, match="easy.*not a perfect network"):
        sweep(
            PROBLEM, replace(algorithms[0], max_generations=200), tmp_path / "r", runs=3, workers=1
        )
    with pytest.warns(Note, match="easy.*not a perfect network") as notes:
        later = report(tmp_path / "r")
    assert len(notes) == 1
    assert [(s.imperfect_optimum, s.accuracy) for s in later.settings] == [(True, 1), (False, 1)]


def test_an_evaluator_that_takes_the_problem_scores_a_sweep_over_r(tmp_path):
    def told(architecture, problem):
        return geonas.lemma(architecture, problem).score

    problems = [Mcc(3, r) for r in (2, 3, 5)]
    for runs in (2, 4):
        own = sweep(
            problems, Algorithm(evaluator=told), tmp_path / "r", runs=runs, seed=1, workers=1
        )
    built_in = sweep(problems, FORMULA, runs=4, seed=1)
    assert [runs[1:] for runs in content(own)] == [runs[1:] for runs in content(built_in)]
    assert not any(summary.imperfect_optimum for summary in own.settings)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_workers_note_reaches_the_user_once(workers, monkeypatch):
    def talkative(architecture, rng):
        from geonas.base.notes import note

        note("hello from a worker")
        return architecture

    monkeypatch.setattr("geonas.experiments.tasks._MOST_RUNS", 1)
    with pytest.warns(Note) as notes:
        algorithm = replace(FORMULA, mutation=talkative, outer="bit-wise", max_generations=2)
        sweep(PROBLEM, algorithm, runs=4, seed=1, workers=workers)
    texts = [str(each.message) for each in notes]
    assert len(texts) == 2 and "will mutate nothing" in texts[0] and "hello" in texts[1]


@pytest.mark.slow
def test_caps_targets_and_choices_of_parents_are_swept_stored_and_replayed(cli, tmp_path):
    grid = "--parents 3 --parent-selection default,tournament:2 "
    grid += "--max-blocks none,13 --target default,0.9"
    cli(f"sweep -M 3 -r 2 {grid} --runs 3 --seed 1 -o r")
    result = report(tmp_path / "r")
    assert len({summary.label for summary in result.settings}) == 8
    assert (
        result.settings[-1].label == "(3+1) one-bit local parents by tournament:2 target=0.9 B=13"
    )
    result.write_csv(tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    for (setting, seed, _, records), row in zip(result.runs, rows[2::3], strict=True):
        again = evolve(PROBLEM, plan_of(setting).algorithm, seed=seed, run=2, loop="plain")
        assert (again.generations, again.accuracy) == records[["generations", "accuracy"]][2].item()
        assert again.evaluations == int(row["evaluations"])
    assert all(each.fixed_budget["at_optimum"][-1] == 1 for each in result.trajectories())


@pytest.mark.parametrize(("target", "bottom"), [(None, 0), (0.9, 0.1)])
def test_the_error_axis_ends_near_the_curves_if_they_have_a_target(target, bottom):
    algorithm = Algorithm(evaluator=lambda _: 0.8, target=target, max_generations=2)
    traced = sweep(PROBLEM, algorithm, runs=1, workers=1).trajectories()
    ax = geonas.plots.plot_fixed_budget(traced, Figure().subplots(), error=True)
    assert ax.get_ylim() == pytest.approx((bottom, 1))
