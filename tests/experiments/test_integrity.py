"""Results that can never be mixed up, and sweeps that outlive their troubles."""

import csv
import os
import pickle
import random
import shutil
import signal
import sqlite3
import sys
import threading
import tracemalloc
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import PureWindowsPath

import pytest
from support import GEONAS, start

import geonas
from geonas import Algorithm, InputError, Mcc, Note, report, sweep
from geonas.experiments import database, groups
from geonas.experiments.setting import plan_of

FORMULA = Algorithm(evaluator="formula")


def content(result):
    return [(runs.setting, runs.indices.tolist(), runs.records.tobytes()) for runs in result.runs]


def alter(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def mutated(x, rng, rate):
    return [geonas.operate(cell, rng) if rng.random() < rate else cell for cell in x]


def test_a_change_that_no_digest_sees_is_found_by_replaying(tmp_path, monkeypatch):
    algorithm = replace(FORMULA, mutation=lambda x, rng: mutated(x, rng, float(os.getenv("RATE"))))
    run = partial(sweep, Mcc(3, 2), algorithm, seed=1, workers=1)
    monkeypatch.setenv("RATE", "0.9")
    run(tmp_path / "a", runs=10)
    assert run(tmp_path / "a", runs=12).settings[0].runs == 12
    monkeypatch.setenv("RATE", "0.45")
    before = (tmp_path / "a").read_bytes()
    with pytest.raises(InputError, match="another version of your function: run"):
        run(tmp_path / "a", runs=12)
    assert (tmp_path / "a").read_bytes() == before
    run(tmp_path / "b", runs=10)
    with pytest.raises(InputError, match="differ from those with the same seed"):
        report(tmp_path / "a", tmp_path / "b")


def test_namesakes_keep_their_order_and_get_labels_of_their_own(tmp_path):
    def make(k):
        return replace(FORMULA, mutation=lambda x, rng: mutated(x, rng, k / 9), max_generations=5)

    made = sweep(
        [Mcc(2, 2), Mcc(3, 2)], list(map(make, (4, 1, 8, 2))), tmp_path / "r", runs=2, workers=1
    )
    for result in (made, report(tmp_path / "r")):
        assert [s.label for s in result.settings] == 2 * [
            f"(1+1) <lambda> budget=5 k={k}" for k in (4, 1, 8, 2)
        ]


def test_the_summary_tells_every_setting_apart(tmp_path):
    variants = [
        {},
        {"init_max": 5},
        {"max_generations": 9},
        {"selection": "strict"},
        {"outer": "bit-wise:2"},
    ]
    result = sweep(Mcc(3, 2), [replace(FORMULA, **v) for v in variants], tmp_path / "r", runs=2)
    result.write_summary(tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    keys = (
        "outer",
        "init_max",
        "max_generations",
        "selection",
        "placement",
        "parents",
        "validation",
    )
    assert len({tuple(row[key] for key in keys) for row in rows}) == 5


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE settings SET r = 2",
        "UPDATE settings SET options = '{\"parents\": 2}'",
        "UPDATE meta SET value = '3' WHERE key = 'seed'",
        "PRAGMA user_version = 1",
    ],
)
def test_a_changed_setting_or_seed_is_refused(tmp_path, damage):
    sweep(Mcc(3, 3), FORMULA, tmp_path / "r", runs=3, seed=1)
    alter(tmp_path / "r", damage)
    for use in (report, partial(sweep, Mcc(3, 3), FORMULA, runs=3)):
        with pytest.raises(InputError, match="damaged"):
            use(tmp_path / "r")


@pytest.mark.parametrize(
    "change", ["records = zeroblob(length(records))", "first_run = 1", "runs = 2", "setting = 9"]
)
def test_a_damaged_batch_is_made_again(tmp_path, change):
    whole = content(sweep(Mcc(3, 3), FORMULA, tmp_path / "r", runs=3, seed=1))
    alter(tmp_path / "r", f"UPDATE batches SET {change}")
    with pytest.raises(InputError, match="damaged"):
        report(tmp_path / "r")
    with pytest.warns(Note, match="made again"):
        sweep(Mcc(3, 3), FORMULA, tmp_path / "r", runs=3)
    assert content(report(tmp_path / "r")) == whole


def test_format_1_resumes_whole(root, tmp_path):
    path = shutil.copy(root / "tests" / "data" / "results-1.sqlite", tmp_path / "r")
    before = report(path)
    assert path.read_bytes() == (root / "tests" / "data" / "results-1.sqlite").read_bytes()
    first = before.settings[0]
    with pytest.warns(Note, match="format is raised"):
        grown = sweep(first.problem, plan_of(first).algorithm, path, runs=9)
    assert content(report(path)) == content(grown) + content(before)[1:]
    fresh = sweep(first.problem, plan_of(first).algorithm, tmp_path / "s", runs=9, seed=2026)
    assert content(grown) == content(fresh)


def only_add(architecture, rng):
    cells = [list(cell) for cell in architecture]
    rng.choice(cells)[rng.randrange(3)] += 1
    return cells


def test_a_users_function_resumes_from_format_1(root, tmp_path):
    """1.0.0 wrote this file, with five runs of the function above."""
    path = shutil.copy(root / "tests" / "data" / "results-1-own.sqlite", tmp_path / "r")
    sweep(Mcc(3, 3), replace(FORMULA, mutation=only_add), path, runs=8, workers=1)
    assert [s.runs for s in report(path).settings] == [8]


def test_a_viewer_with_an_open_cursor_only_delays_a_sweep(tmp_path):
    path = tmp_path / "r"
    sweep(Mcc(2, 2), FORMULA, path, runs=2, seed=1)
    viewer = sqlite3.connect(path, check_same_thread=False)
    cursors, leave = [], threading.Timer(1.6, viewer.close)

    def look(done, total):
        if not cursors:
            cursors.append(viewer.execute("BEGIN").execute("SELECT * FROM meta").fetchone())
            leave.start()

    with pytest.warns(Note, match="viewer"):
        result = sweep([Mcc(3, 2), Mcc(4, 2)], FORMULA, path, runs=9, workers=1, progress=look)
    assert [s.runs for s in result.settings] == [9, 9]


def test_paths_of_windows_and_stale_locks(tmp_path):
    assert (
        database.uri_of(PureWindowsPath(r"\\lab\runs\a#1.db"), "rw")
        == "file:////lab/runs/a%231.db?mode=rw"
    )
    assert database.uri_of(PureWindowsPath(r"C:\a b?.db"), "rw") == "file:///C:/a%20b%3F.db?mode=rw"
    with database.only_writer(tmp_path / "r"), pytest.raises(InputError, match=r"delete .*r\.lock"):
        sweep(Mcc(2, 2), FORMULA, tmp_path / "r", runs=1)


@pytest.mark.slow
def test_a_killed_workers_runs_are_made_again(tmp_path):
    mark = str(tmp_path / "killed")

    def deadly(x, rng):
        if not os.path.exists(mark):  # noqa: PTH110
            os.mkdir(mark)  # noqa: PTH102
            os.kill(os.getpid(), signal.SIGKILL)
        return mutated(x, rng, 0.5)

    run = partial(sweep, Mcc(3, 2), replace(FORMULA, mutation=deadly), runs=4, seed=1)
    with pytest.warns(Note, match="died"):
        survived = run(tmp_path / "a", workers=2)
    assert content(survived) == content(run(tmp_path / "b", workers=1))


def test_many_runs_stay_in_their_file(tmp_path, monkeypatch):
    held = sweep(Mcc(2, 2), FORMULA, tmp_path / "r", runs=1_000_000, seed=1)
    monkeypatch.setattr(groups, "_MOST_HELD", 1000)
    tracemalloc.start()
    lazy = report(tmp_path / "r")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < held.runs[0].records.nbytes / 2 and lazy.settings == held.settings
    assert lazy.runs[0].records.tobytes() == held.runs[0].records.tobytes()


@pytest.mark.slow
def test_a_damaged_cache_only_costs_a_compilation(tmp_path):
    (tmp_path / "k.py").write_text(
        "from geonas.compiling.jit import kernel\ndef f(x): return x + 1\nprint(kernel(f)(1))"
    )
    for cut in (None, 0, 40):
        for entry in tmp_path.rglob("*.nb?"):
            entry.write_bytes(
                entry.read_bytes()[: 0 if entry.suffix == ".nbi" and not cut else cut or None]
            )
        with start(sys.executable, tmp_path / "k.py") as process:
            assert process.stdout.read() == "2\n", process.stderr.read()
        assert list(tmp_path.rglob("*.nbi"))


def test_sweeps_are_the_same_without_the_compiler(tmp_path):
    line = "sweep -M 3 -r 2 --outer one-bit,bit-wise --population 1,2 --runs 5 --seed 1 -o"
    with start(
        *GEONAS, *line.split(), tmp_path / "a", env=os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ) as process:
        assert process.wait() == 0, process.stderr.read()
    slow = report(tmp_path / "a")
    algorithms = [plan_of(setting).algorithm for setting in slow.settings]
    assert content(slow) == content(sweep(Mcc(3, 2), algorithms, tmp_path / "b", runs=5, seed=1))


def test_no_flipped_bit_changes_a_report_in_silence(tmp_path):
    whole = sweep([Mcc(2, 2), Mcc(3, 3)], FORMULA, tmp_path / "r", runs=3, seed=1)
    data, rng = (tmp_path / "r").read_bytes(), random.Random(1)
    for place in rng.sample([place for place, byte in enumerate(data) if byte], 250):
        flipped = bytes([data[place] ^ 1 << rng.randrange(8)])
        (tmp_path / "f").write_bytes(data[:place] + flipped + data[place + 1 :])
        with suppress(InputError):
            assert content(report(tmp_path / "f")) == content(whole), place


def test_someones_file_under_the_locks_name_is_left_alone(tmp_path):
    (tmp_path / "r.lock").write_text("mine")
    with pytest.raises(InputError, match=r"r\.lock"):
        sweep(Mcc(2, 2), FORMULA, tmp_path / "r", runs=1)
    assert (tmp_path / "r.lock").read_text() == "mine"


def test_what_cannot_be_pickled_still_sweeps_on_one_worker(tmp_path):
    evaluator = cache(lambda x: geonas.lemma(x, 2).score)
    result = sweep(Mcc(3, 2), Algorithm(evaluator=evaluator), tmp_path / "r", runs=2, workers=1)
    assert pickle.loads(pickle.dumps(result)) == result and result.settings[0].successes == 2
