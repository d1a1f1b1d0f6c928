import re
import resource
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from support import GEONAS, start, wait_until

import geonas
from geonas.base import limits
from geonas.cli.app import app

X = '"{(0,3,0),(1,3,0)}" -r 2'
COMMANDS = [command.callback.__name__.replace("_", "-") for command in app.registered_commands]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    assert f"Example: geonas {command}" in cli(f"{command} --help").out


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "geonas", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"torch", "matplotlib", "numba", "scipy"}


def test_version_and_public_names(cli):
    assert cli("--version").out == f"geonas {geonas.__version__}\n"
    for module in (geonas, geonas.plots):
        assert all(getattr(module, name).__doc__ for name in module.__all__)


def test_demo(cli, tmp_path):
    shown = cli("demo -o out --seed 1 --json").json
    assert shown["start"]["agree"] and shown["start"]["polygons"]["accuracy"] < 1
    assert shown["end"]["polygons"]["accuracy"] == 1
    assert (tmp_path / "out" / "demo.png").stat().st_size > 10_000
    assert cli("evaluate --network out/network.json --json").json["network"]["accuracy"] == 1


def test_evaluate(cli):
    shown = cli(f"evaluate {X} --samples 2400 --json").json
    assert shown["network"] == {
        "accuracy": shown["formula"]["accuracy"],
        "triangles": 10,
        "segments": 8,
    }
    assert (shown["classes"], shown["r"], shown["agree"], shown["samples"]["count"]) == (
        3,
        2,
        True,
        2400,
    )
    assert len(shown["polygons"]["confusion"]) == 3
    assert shown == cli(f"evaluate {X} --samples 2400 --seed {shown['seed']} --json").json
    best = cli("evaluate '0,0,0;0,3,2' -r 2 --placement best --json").json
    assert best["optimal"] and best["agree"] and best["network"]["segments"] == 7
    trained = cli("evaluate '0,0,5;2,2,2' -r 2 --placement trained --save t.json --json").json
    assert trained["network"] is None and trained["agree"]
    assert cli("evaluate --network t.json --json").json["polygons"] == trained["polygons"]


def test_classify(cli, tmp_path):
    (tmp_path / "p.csv").write_text("y;x\n0,5;0,5\n1;-2\n")
    inside, outside = cli(f"classify {X} --points p.csv --json").json["points"]
    assert [inside, outside] == cli(f"classify {X} --point 0.5,0.5 --point -2,1 --json").json[
        "points"
    ]
    assert (inside["label"], inside["cells"], inside["predicted"]) == (2, [0, 1], 2)
    assert (outside["label"], outside["predicted"]) == (None, 2)


def test_search_replays_a_sweep(cli, tmp_path):
    algorithm = "-M 4 -r 3 --outer bitwise --population 2 --crossover uniform --seed 5"
    (setting,) = cli(f"sweep {algorithm} --runs 2 -o r.sqlite --json").json["settings"]
    runs = [cli(f"search {algorithm} --run {index} --json").json for index in range(2)]
    assert setting["mean"] == (runs[0]["generations"] + runs[1]["generations"]) / 2
    assert (setting["evaluator"], setting["successes"], runs[0]["reached_optimum"]) == (
        "formula",
        2,
        True,
    )
    assert "phase 1" in cli("report r.sqlite --csv r.csv --ioh ioh --plot r.svg").out
    assert {"r.csv", "ioh", "r.svg"} < {path.name for path in tmp_path.iterdir()}
    assert cli("report r.sqlite --csv r.sqlite").code == 2
    (tmp_path / "alias").hardlink_to(tmp_path / "r.sqlite")  # as another case is, on some disks
    assert cli("report r.sqlite --csv alias").code == 2
    cut_short = "sweep -M 9 -r 2 --runs 3 --max-generations 2 -o cut.sqlite"
    assert "mean error" in cli(cut_short).out
    assert "no mean" in cli(f"{cut_short} --measure time").out


@pytest.mark.slow
def test_reproduce(cli, tmp_path):
    shown = cli("reproduce --runs 2 --figures 3,3-network,7 -o out --json").json
    formula, network, seven = (
        shown["reports"][name]["settings"] for name in ("3", "3-network", "7")
    )
    assert [s["mean"] for s in formula] == [s["mean"] for s in network]
    assert (len(formula), len(seven)) == (16 * 4, 5 * 36)
    assert all((tmp_path / name).exists() for name in shown["files"])


def test_theory_commands(cli):
    assert cli("runtime -M 3 -r 2 --json").json["mean"] == pytest.approx(24.1314, abs=1e-4)
    law = cli("transitions --bits 2 --genes 1 -L 2 --mutation 2 --distance 1,1 --json").json
    assert law["probabilities"] == [0, 0.5, 0.25, 0.25]
    one = cli(
        "hitting-time --bits 4 --genes 2 -L 2 --mutation 4 --population 2 --runs 99 --seed 1 --json"
    ).json
    many = cli(
        "hitting-time --bits 4 --genes 2 -L 2 --mutation 3,4 -q 2 --population 1,2 --runs 99 "
        "--seed 1 --plot h.png --json"
    ).json
    assert many["results"][-1] == one and one["lower_bound"] < one["low"]


BAD = [
    ("evaluate 0,3,0 -r 1", "r must"),
    ("evaluate 0,-3,0 -r 2", "nB of cell 1"),
    ("evaluate 0,3 -r 2", "three counts"),
    ("evaluate nowhere.txt -r 2", "nowhere.txt"),
    ("evaluate 0,3,0", "--network"),
    ("evaluate --network nowhere.json", "nowhere.json"),
    (f"evaluate {X} --save no/such/n.json", "no folder"),
    (f"evaluate {X} --samples 0", "samples"),
    (f"evaluate {X} --seed -1", "seed"),
    (f"evaluate {X} --placement best --time-limit nan", "time_limit"),
    (f"classify {X} --point nan,0", "finite"),
    (f"classify {X}", "--point"),
    (f"plot {X} -o x.bmp", ".png"),
    (f"plot {X} -o x.png --view pie", "regions"),
    (f"plot {X} -o x.png --view blocks --cell 3", "cell"),
    (f"plot {X} -o x.png --point 0,0", "network"),
    ("search -M 1 -r 2", "classes"),
    ("search -M 4 -r 2 --start 1,1,1", "needs 3"),
    ("sweep -M 2 -r 2 -o r", "--runs"),
    ("sweep -M 2 -r 2 --runs 1 -o r --crossover uniform", "population"),
    ("report nowhere.sqlite", "no such file"),
    ("validate -M 2 -r 2 --csv x.png --plot x.png", "already uses"),
    ("hitting-time --bits 3 --mutation 1 --column top1", "--table"),
    ("reproduce --figures 5", "figures"),
    ("runtime -M 3 -r 2 --outer bit-wise", "sweep"),
    ("transitions --bits 2 --mutation 3 --distance 1,0", "q"),
    ("transitions --bits 2 --mutation 1 --distance 3,0", "distance"),
    ("hitting-time --mutation 1", "--bits"),
    ("explore --port 70000", "port"),
]
TOO_LARGE = [
    "evaluate 1,1,1 -r 100000000",
    "evaluate 900000000,1,1 -r 2",
    "evaluate 1,1,1 -r 2 --samples 1000000000000",
    "evaluate 1,1,1 -r 2000 --placement trained",
    "search -M 900000 -r 2",
    "search -M 900000 -r 1000 --evaluator formula",
    "search -M 3 -r 2 --evaluator polygons --init-max 100000000",
    "validate -M 900000 -r 2",
    "validate -M 3 -r 2 --random 1000000000000",
    "sweep -M 2:90000 -r 2:90000 --runs 1 -o r",
    "runtime -M 3 -r 5000",
    "transitions --bits 1000000000 --mutation 1 --distance 1,0",
    "hitting-time --bits 5 --mutation 1 --population 1000000000",
]


@pytest.mark.parametrize(("line", "named"), BAD + [(line, "limit of") for line in TOO_LARGE])
def test_bad_input_gets_one_message(cli, tmp_path, line, named):
    outcome = cli(line)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert named in outcome.err and not list(tmp_path.iterdir())


@pytest.mark.slow
def test_limits_hold_under_a_memory_cap(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    for line in TOO_LARGE[::3]:
        with start(*GEONAS, *line.split(), preexec_fn=cap, cwd=tmp_path) as process:
            assert process.wait() == 2 and "limit of" in process.stderr.read()


def test_the_docs_state_every_limit(root):
    page = (root / "docs" / "limits.md").read_text(encoding="utf-8")
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert re.search(rf"\| {re.escape(limit.what)} \| {limit.most:,} \|", page)


def processor_seconds(process):
    return sum(each.cpu_times().user for each in [process, *process.children(recursive=True)])


@pytest.mark.parametrize(
    "line",
    [
        "search -M 3000 -r 1000 --evaluator formula --population 200",
        "sweep -M 900000 -r 1000 --runs 9 -o r",
        "validate -M 24 -r 10 --random 1000000 --workers 2",
        "hitting-time --bits 9 --mutation 3 -q 2 --max-generations 1000000000000",
    ],
)
@pytest.mark.slow
def test_ctrl_c_stops_work_that_would_take_hours(tmp_path, line):
    with start(*GEONAS, *line.split(), cwd=tmp_path) as process:
        watched = psutil.Process(process.pid)
        try:
            wait_until(lambda: processor_seconds(watched) > 5)  # it is well past its imports
            children = watched.children(recursive=True)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
        assert process.stderr.read() == "Interrupted.\n"
    wait_until(lambda: not any(c.is_running() and c.status() != "zombie" for c in children), 30)


@pytest.mark.parametrize(
    ("module", "line", "extra"),
    [
        ("fastapi", "explore", "explorer"),
        ("distributed", "sweep -M 2 -r 2 --runs 1 -o r --scheduler 127.0.0.1:1", "cluster"),
    ],
)
def test_a_missing_extra_gives_its_install_line(cli, monkeypatch, module, line, extra):
    monkeypatch.setitem(sys.modules, module, None)
    outcome = cli(line)
    assert outcome.code == 2 and f'".[{extra}]"' in outcome.err


@pytest.mark.slow
def test_a_read_only_install_still_compiles(root, tmp_path):
    """Files stand where each cache folder would go, which stops even a superuser."""
    shutil.copytree(
        root / "geonas", tmp_path / "geonas", ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in (tmp_path / "geonas").rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    with start(
        *GEONAS, "runtime", "-M", "2", "-r", "2", cwd=tmp_path, env={"HOME": str(tmp_path / "home")}
    ) as process:
        assert "8.5291" in process.stdout.read(), process.stderr.read()
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("in.wkt", "search --problem in.wkt --max-generations 1 --save {}"),
        ("a.txt", "search -M 3 -r 2 --start a.txt --save {}"),
        ("a.txt", "evaluate a.txt -r 2 --save {}"),
        ("n.json", "evaluate --network n.json --save {}"),
        ("n.svg", "plot --network n.svg -o {}"),
        ("n.svg", "plot a.txt -r 2 --compare n.svg -o {}"),
        ("points.png", "plot a.txt -r 2 --points points.png -o {}"),
        ("labels.csv", "validate --problem labels.csv --random 1 --csv {}"),
        ("sweep.toml", "sweep sweep.toml -o {}"),
    ],
)
def test_no_output_replaces_an_input(cli, root, tmp_path, name, line, link):
    network = (root / "examples" / "figure2b.json").read_text()
    inputs = {
        "in.wkt": "POLYGON((0 0, 0.5 0, 0 0.5, 0 0))",
        "a.txt": "0,3,0;1,3,0",
        "n.json": network,
        "n.svg": network,
        "points.png": "x,y\n0.1,0.2\n",
        "labels.csv": (root / "tests" / "data" / "problem-1.csv").read_text(),
        "sweep.toml": "classes = 2\nr = 2\nruns = 1\n",
    }
    for file, text in inputs.items():
        (tmp_path / file).write_text(text)
    output = tmp_path / (f"link-{name}" if link else name)
    if link:
        getattr(output, link)(tmp_path / name)
    outcome = cli(line.format(output))
    assert outcome.code == 2 and "already uses it as an input" in outcome.err
    assert output.read_text() == (tmp_path / name).read_text() == inputs[name]


def test_a_program_may_save_a_file_that_it_has_loaded(example, tmp_path):
    geonas.save_network(example, tmp_path / "n.json")
    saved = (tmp_path / "n.json").read_text()
    geonas.save_network(geonas.load_network(tmp_path / "n.json"), tmp_path / "n.json")
    assert (tmp_path / "n.json").read_text() == saved
