import os
import resource
import signal
import sqlite3
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import pytest
import shapely
from support import GEONAS, start, wait_until

import geonas
from geonas import Algorithm, InputError, Mcc, NetworkEvaluator, evolve, report, sweep
from geonas.experiments import sweeps, writer

FORMULA = Algorithm(evaluator="formula")
LONG = (
    *GEONAS,
    "sweep",
    "-M",
    "20",
    "-r",
    "10",
    "--runs",
    "10000000",
    "--seed",
    "1",
    "--workers",
    "1",
)


def content(result):
    return [(runs.setting, runs.indices.tolist(), runs.records.tobytes()) for runs in result.runs]


def stored_runs(path):
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
            return db.execute("SELECT total(runs) FROM batches").fetchone()[0]
    except sqlite3.Error:
        return 0


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "whole.sqlite"
    return content(sweep(Mcc(20, 10), FORMULA, path, runs=100_000, seed=1))


def test_a_run_depends_on_its_seed_setting_and_index_alone(tmp_path, monkeypatch):
    problem = Mcc(3, 2)
    alone = sweep(problem, FORMULA, tmp_path / "a", runs=6, seed=1, workers=1).runs[0].records
    monkeypatch.setattr("geonas.experiments.tasks._MOST_RUNS", 4)
    algorithms = [
        replace(FORMULA, inner="global"),
        FORMULA,
        Algorithm(),
        Algorithm(evaluator="polygons"),
    ]
    wide = sweep([Mcc(2, 2), problem], algorithms, tmp_path / "b", runs=6, seed=1, workers=2)
    same = [
        r.records for r in wide.runs if (r.setting.problem, r.setting.inner) == (problem, "local")
    ]
    assert [records.tobytes() for records in same] == [alone.tobytes()] * 3
    for run, record in enumerate(alone):
        result = evolve(problem, seed=1, run=run)
        phase = next(step.generation for step in result.history if step.score.triangles == 12)
        assert record.tolist() == (result.generations, phase, 1.0, True)


def test_more_runs_and_a_wider_grid_add_only_what_is_missing(tmp_path, monkeypatch):
    path, problems = tmp_path / "r", [Mcc(3, 2), Mcc(4, 2)]
    seed = sweep(problems[0], FORMULA, path, runs=10).seeds[0]
    made, perform = [], sweeps.perform
    monkeypatch.setattr(
        sweeps, "perform", lambda task, stop: made.append(task) or perform(task, stop)
    )
    grown = sweep(problems, FORMULA, path, runs=25, workers=1)
    assert [(task.setting.classes, task.runs) for task in made] == [
        (3, range(10, 25)),
        (4, range(25)),
    ]
    assert content(grown) == content(sweep(problems, FORMULA, tmp_path / "s", runs=25, seed=seed))
    assert sweep(problems, FORMULA, path, runs=5).settings[0].runs == 5
    assert report(path).settings[0].runs == 25


@pytest.mark.parametrize(
    ("algorithm", "seed", "named"),
    [
        (FORMULA, 2, "seed 1"),
        (replace(FORMULA, init_max=5), 1, "init_max"),
        (replace(FORMULA, max_generations=9), 1, "max_generations"),
    ],
)
def test_a_conflict_changes_nothing(tmp_path, algorithm, seed, named):
    path = tmp_path / "r"
    sweep(Mcc(3, 2), FORMULA, path, runs=5, seed=1)
    before = path.read_bytes()
    with pytest.raises(InputError, match=named):
        sweep([Mcc(2, 2), Mcc(3, 2)], algorithm, path, runs=9, seed=seed)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "text").write_text("my notes, which are not a database\n" * 9)
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.execute("CREATE TABLE mine (x)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match="geonas result file"):
            sweep(Mcc(2, 2), FORMULA, path, runs=1)
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("PRAGMA user_version = 99", "newer"),
        ("UPDATE batches SET records = zeroblob(length(records))", "damaged"),
        ("UPDATE settings SET r = 'x'", "damaged"),
        ("DROP TABLE batches", "result file"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, damage, named):
    sweep(Mcc(2, 2), FORMULA, tmp_path / "r", runs=3)
    with closing(sqlite3.connect(tmp_path / "r")) as db, db:
        db.execute(damage)
    with pytest.raises(InputError, match=named):
        report(tmp_path / "r")


def test_a_users_mutation_is_swept_and_its_versions_never_mix(tmp_path):
    def grow(step):
        def mutation(architecture, rng):
            return [[count + rng.randrange(step) for count in cell] for cell in architecture]

        return replace(FORMULA, mutation=mutation)

    result = sweep(Mcc(3, 4), grow(2), tmp_path / "r", runs=8, seed=1, workers=2)
    assert result.settings[0].label.startswith("(1+1) mutation")
    assert (
        result.runs[0].records["generations"][5]
        == evolve(Mcc(3, 4), grow(2), seed=1, run=5).generations
    )
    with pytest.raises(InputError, match="another version"):
        sweep(Mcc(3, 4), grow(3), tmp_path / "r", runs=8)


def test_a_changed_edit_is_tabulated_anew(tmp_path):
    factor = [1]
    evaluator = NetworkEvaluator(lambda network: network.hidden.weight[0].mul_(factor[0]))
    algorithm = Algorithm(evaluator=evaluator, max_generations=2000)
    whole = sweep(Mcc(3, 2), algorithm, tmp_path / "a", runs=3, seed=1)
    factor[0] = 0  # class 1 can no longer win
    deaf = sweep(Mcc(3, 2), algorithm, tmp_path / "b", runs=3, seed=1)
    assert (whole.settings[0].successes, deaf.settings[0].successes) == (3, 0)


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_sweep_resumes_to_the_same_results(tmp_path, uninterrupted, stop, code):
    path = tmp_path / "r"
    with start(*LONG, "-o", path) as process:
        wait_until(lambda: stored_runs(path))
        with pytest.raises(InputError, match="another sweep"), writer.writing(path, 1):
            pass
        process.send_signal(stop)
        assert process.wait() == code and "Traceback" not in process.stderr.read()
    assert 0 < report(path).settings[0].runs < 10_000_000
    assert content(sweep(Mcc(20, 10), FORMULA, path, runs=100_000)) == uninterrupted


def test_a_full_disk_loses_nothing(tmp_path, uninterrupted):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with start(*LONG, "-o", tmp_path / "r", preexec_fn=cap) as process:
        assert process.wait() == 2 and "the same command resumes" in process.stderr.read()
    assert 0 < stored_runs(tmp_path / "r") < 100_000
    assert content(sweep(Mcc(20, 10), FORMULA, tmp_path / "r", runs=100_000)) == uninterrupted


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path, uninterrupted, monkeypatch):
    import json

    import distributed

    info, local = tmp_path / "scheduler.json", ("--host", "127.0.0.1", "--no-dashboard")
    with ExitStack() as stack:

        def launch(*command):
            process = stack.enter_context(
                start(sys.executable, "-m", "dask", *command, *local, cwd=tmp_path)
            )
            stack.callback(process.kill)
            return process

        scheduler = launch(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            info,
        )
        workers = [
            launch("worker", "--scheduler-file", info, "--nthreads", "1", "--no-nanny")
            for _ in range(2)
        ]
        wait_until(lambda: info.exists() and info.read_text().endswith("}"))
        address = json.loads(info.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)

        def kill_one(done, total):
            if workers[0].poll() is None and done < total:
                os.kill(workers[0].pid, signal.SIGKILL)

        result = sweep(
            Mcc(20, 10),
            FORMULA,
            tmp_path / "r",
            runs=100_000,
            seed=1,
            scheduler=address,
            progress=kill_one,
        )
        assert workers[0].wait(5) == -9

        @geonas.mutation
        def twice(x, rng):
            x.operate(rng.randrange(x.cells), rng)
            x.operate(rng.randrange(x.cells), rng)

        own, remote = replace(FORMULA, mutation=twice), partial(sweep, seed=1, scheduler=address)
        (summary,) = remote(Mcc(4, 2), own, tmp_path / "own", runs=1).settings
        assert summary.mean == evolve(Mcc(4, 2), own, seed=1, loop="plain").generations

        square = geonas.Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)])
        for problem, placement in ((Mcc(3, 2), "inherited"), (square, "free")):
            weighted = Algorithm(placement=placement, max_generations=200)
            here = sweep(problem, weighted, runs=2, seed=1)
            assert content(remote(problem, weighted, runs=2)) == content(here)

        with monkeypatch.context() as patch, pytest.raises(InputError, match="one version"):
            patch.setattr(distributed, "__version__", "2025.1.0")
            remote(Mcc(4, 2), FORMULA, tmp_path / "s", runs=1)

        monkeypatch.setattr("geonas.experiments.cluster._WORKER_SECONDS", 1)
        monkeypatch.setattr("geonas.experiments.cluster._SECONDS_BETWEEN_LOOKS", 0.1)
        long = partial(remote, Mcc(20, 10), FORMULA, tmp_path / "s", runs=10**7)
        with pytest.warns(geonas.Note), pytest.raises(InputError, match="no worker for 1 s"):
            long(progress=lambda done, total: workers[1].kill())
        monkeypatch.setattr("geonas.experiments.cluster.note", lambda _: scheduler.kill())
        with pytest.raises(InputError, match="the same command resumes"):
            long()
    assert content(result) == uninterrupted


def test_the_wait_for_a_worker_begins_when_none_is_seen(monkeypatch):
    from geonas.experiments import cluster

    now, workers = [0.0], {"one": 1}
    client = Mock(status="running", sync=lambda *_, **__: workers)
    monkeypatch.setattr(cluster, "time", Mock(monotonic=lambda: now[0]))
    watched = cluster.Cluster(client)
    workers.clear()
    now[0] = 1000  # such as after a laptop's sleep
    with pytest.warns(geonas.Note, match="no worker"):
        watched.watch()
    now[0] = 1059
    watched.watch()
    now[0] = 1062
    with pytest.raises(OSError, match="no worker for 60 s"):
        watched.watch()
