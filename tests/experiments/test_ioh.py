"""Exports for IOHanalyzer: readers pool all that a folder holds, so it must hold each run once."""

import json
import resource
import shutil
import signal
from collections import defaultdict
from dataclasses import replace
from itertools import product

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, Note, Problem, report, sweep
from geonas.experiments import ioh_folder
from geonas.experiments.groups import Chunk, Group
from geonas.experiments.ioh_export import export
from geonas.experiments.setting import plan_of
from geonas.search.ioh_functions import function_id

FORMULA = Algorithm(evaluator="formula")


def pooled(folder):
    """Each run's rows, by what a reader groups them by: algorithm, function id and dimension."""
    found = defaultdict(list)
    for path in folder.rglob("*.json"):
        index = json.loads(path.read_text())
        for scenario in index["scenarios"]:
            runs = (path.parent / scenario["path"]).read_text().split("evaluations raw_y\n")[1:]
            for rows, entry in zip(runs, scenario["runs"], strict=True):
                assert int(rows.split()[-2]) == entry["evals"]
            found[index["algorithm"]["name"], index["function_id"], scenario["dimension"]] += runs
    return {key: sorted(runs) for key, runs in found.items()}


def export_some(result, indices, folder, **changes):
    """Export those of a report's runs, as a killed sweep might have left them."""
    (runs,) = result.runs
    chunk = Chunk(runs.indices[indices], runs.records[indices])
    group = Group(replace(runs.setting, **changes), runs.seed, folder, [chunk])
    export([(group, plan_of(runs.setting))], folder)


@pytest.fixture(scope="module")
def ten(tmp_path_factory):
    return sweep(Mcc(3, 2), FORMULA, tmp_path_factory.mktemp("ten") / "r", runs=10, seed=1)


@pytest.mark.parametrize(
    "parts",
    [
        ([0, 1, 5, 6], range(10)),
        (range(10), [0, 1, 5, 6]),
        ([0, 1, 7, 8, 9], range(7), [3, 4]),
        ([5, 6, 7, 8, 9], range(5)),
    ],
)
def test_exports_of_parts_add_up_to_that_of_the_whole(tmp_path, ten, parts):
    for part in parts:
        export_some(ten, list(part), tmp_path / "parts")
    ten.write_ioh(tmp_path / "whole")
    assert pooled(tmp_path / "parts") == pooled(tmp_path / "whole")


def test_a_second_export_neither_hides_nor_doubles_the_first(tmp_path):
    for classes, seed, runs in ((3, 1, 4), (4, 1, 5), (3, 2, 6), (3, 1, 7), (3, 1, 2)):
        path = tmp_path / f"{classes}-{seed}"
        sweep(Mcc(classes, 2), FORMULA, path, runs=runs, seed=seed).write_ioh(tmp_path / "ioh")
    counts = {key[1:]: len(runs) for key, runs in pooled(tmp_path / "ioh").items()}
    assert counts == {(2, 6): 7 + 6, (2, 9): 5}


def test_renamed_runs_move_and_another_setting_gets_another_name(tmp_path, ten):
    export_some(ten, [0, 1, 2], tmp_path, name="first")
    export_some(ten, [2, 3], tmp_path, name="次")
    with pytest.warns(Note, match="has another 次"):
        export_some(ten, [0], tmp_path, name="次", code="another version")
    counts = {name[:3]: len(runs) for (name, _, _), runs in pooled(tmp_path).items()}
    assert counts == {"次": 4, "次 #": 1} and len(list(tmp_path.rglob("*.dat"))) == 2


def test_an_export_of_1_1_is_recognised_or_refused(root, tmp_path, ten):
    """1.1.0 wrote the first four of these runs there."""
    old = shutil.copytree(root / "tests" / "data" / "ioh-0", tmp_path / "old")
    with pytest.raises(InputError, match="does not say which"):
        export_some(ten, [0, 2, 3, 4], old)
    ten.write_ioh(old)
    ten.write_ioh(tmp_path / "new")
    assert pooled(old) == pooled(tmp_path / "new")


def test_format_1_of_the_origins_opens(root, tmp_path, ten):
    """The folder has runs 0, 1, 5 and 6."""
    old = shutil.copytree(root / "tests" / "data" / "ioh-1", tmp_path / "old")
    export_some(ten, [1, 2, 6], old)
    assert [len(runs) for runs in pooled(old).values()] == [5]


def test_problems_that_prefer_one_id_get_two_of_16_bits(tmp_path):
    by_id = {}
    for labels in product((1, 2), repeat=16):
        problem = Problem(labels[:8], labels[8:], 2)
        if (other := by_id.setdefault(function_id(problem, {}), problem)) is not problem:
            break
    for each in (problem, other, problem):
        path = tmp_path / each.digest
        sweep(
            each, Algorithm(evaluator="polygons", max_generations=0), path, runs=1, workers=1
        ).write_ioh(tmp_path / "ioh")
    found = pooled(tmp_path / "ioh")
    assert [len(runs) for runs in found.values()] == [1, 1]
    assert all(number < 2**16 for _, number, _ in found)
    assert function_id(Mcc(2, 40_000), {}) == 40_000 and function_id(Mcc(2, 10**6), {}) < 2**16


def test_gsemo_is_left_out_as_its_accuracy_is_not_its_success(tmp_path, ten):
    with pytest.warns(Note, match="whole front"):
        export_some(ten, [0], tmp_path, selection="gsemo", size="blocks")
    assert not pooled(tmp_path)


def test_an_index_is_written_once_for_all_its_dimensions(tmp_path, monkeypatch):
    result = sweep([Mcc(classes, 2) for classes in range(2, 7)], FORMULA, tmp_path / "r", runs=2)
    written = []
    monkeypatch.setattr(ioh_folder, "write_text", lambda path, _: written.append(path.suffix))
    groups = [Group(s, seed, tmp_path, [Chunk(i, r)]) for s, seed, i, r in result.runs]
    export([(group, plan_of(group.setting)) for group in groups], tmp_path / "ioh")
    assert written.count(".json") == 1


def test_a_full_disk_gets_a_message_and_keeps_the_earlier_export(tmp_path, ten):
    export_some(ten, [0], tmp_path)
    before = pooled(tmp_path)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN  # as Python sets it
    with pytest.raises(InputError, match="cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, usual[1]))
        try:
            ten.write_ioh(tmp_path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert pooled(tmp_path) == before


def add_one(x, rng):
    return [geonas.operate(cell, rng) for cell in x]


def test_own_code_is_exported_if_it_is_at_hand_and_else_left_out(tmp_path):
    algorithms = [FORMULA, replace(FORMULA, mutation=add_one)]
    sweep(Mcc(3, 2), algorithms, tmp_path / "r", runs=3, workers=1).write_ioh(tmp_path / "a")
    report(tmp_path / "r").write_ioh(tmp_path / "b", algorithms=algorithms)
    with pytest.warns(Note, match="add_one.* is left out"):
        report(tmp_path / "r").write_ioh(tmp_path / "c")
    assert [len(pooled(tmp_path / name)) for name in "abc"] == [2, 2, 1]


def as_iohinspector_loads(folder):
    """Each run's rows, by the rules of iohinspector 0.0.8 under its defaults."""
    (path,) = folder.rglob("*.dat")
    runs = []
    previous = None
    for line in path.read_text().splitlines():
        if line.startswith("evaluations"):
            continue
        evaluations, accuracy = map(float, line.split())
        if evaluations == 1:
            runs.append([])
        if accuracy != previous:
            runs[-1].append((int(evaluations), accuracy))
        previous = accuracy
    return runs


@pytest.mark.parametrize(
    "options", [{}, {"population": 10}, {"population": 2, "parents": 3}, {"max_generations": 1}]
)
def test_a_reader_finds_every_run_and_improvement_at_our_evaluations(tmp_path, options):
    algorithm = replace(FORMULA, **options)
    sweep(Mcc(2, 2), algorithm, runs=60, seed=1).write_ioh(tmp_path)
    loaded = as_iohinspector_loads(tmp_path)
    assert len(loaded) == 60
    started_at_optimum = 0
    for run, rows in enumerate(loaded):
        result = geonas.evolve(Mcc(2, 2), algorithm, seed=1, run=run)
        started_at_optimum += result.generations == 0
        assert all(accuracy > 0 for _, accuracy in rows)  # for the logarithmic targets
        for generation, accuracy, _ in result.history:
            first_hit = min(evaluations for evaluations, y in rows if y >= accuracy)
            later = (result.generations - generation) * algorithm.population
            assert first_hit == result.evaluations - later
    assert started_at_optimum > 1


def test_the_runs_that_an_export_of_1_2_understated_are_mended_when_more_come(root, tmp_path):
    """The folder has the first six of these runs."""
    result = sweep(Mcc(2, 2), replace(FORMULA, population=10), runs=10, seed=1)
    old = shutil.copytree(root / "tests" / "data" / "ioh-1-population", tmp_path / "old")
    export_some(result, [6, 7, 8, 9], old)
    result.write_ioh(tmp_path / "new")
    for pattern in ("*.dat", "*.json"):
        (mended,), (fresh,) = old.rglob(pattern), (tmp_path / "new").rglob(pattern)
        assert mended.read_text() == fresh.read_text()
