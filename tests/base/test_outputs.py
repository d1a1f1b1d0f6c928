import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support import GEONAS

import geonas
from geonas import InputError
from geonas.base.errors import CheckFailed
from geonas.base.notes import Note, note
from geonas.cli.output import show, table
from geonas.cli.streams import guarded_streams, printing_notes
from geonas.files.output import replacing, write_csv, write_text
from geonas.files.text import located


@pytest.fixture
def results(root):
    return root / "tests" / "data" / "results-1.sqlite"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a1.sqlite", "report --csv a1.sqlite a2.sqlite"),
        ("a1.sqlite", "report --summary a1.sqlite a2.sqlite"),
        ("a1.png", "report a2.sqlite --plot a1.png"),
        ("a1.sqlite", "evaluate 1,1,1 -r 2 --save a1.sqlite"),
        ("a1.sqlite", "validate -M 2 -r 2 --csv a1.sqlite"),
    ],
)
def test_no_command_replaces_a_result_file(cli, results, name, line):
    for copy in (name, "a2.sqlite"):
        shutil.copy(results, copy)
    outcome = cli(line)
    assert outcome.code == 2 and f"{name}: it is a result file" in outcome.err
    assert Path(name).read_bytes() == results.read_bytes()


def test_no_function_replaces_a_result_file(tmp_path, results, example):
    path, link = Path(shutil.copy(results, tmp_path / "runs")), tmp_path / "link.csv"
    link.symlink_to(path)
    for write in (
        lambda: write_text(path, ""),
        lambda: write_csv(link, ["a"], []),
        lambda: geonas.save_network(example, path),
    ):
        with pytest.raises(InputError, match="result file"):
            write()
    with pytest.raises(InputError, match="result file"), replacing(tmp_path / "late") as scratch:
        scratch.touch()
        shutil.copy(results, tmp_path / "late")
    assert path.read_bytes() == (tmp_path / "late").read_bytes() == results.read_bytes()


PATH_OPTIONS = [
    "evaluate {} -r 2",
    "evaluate --network {}",
    "evaluate 1,1,1 --problem {}",
    "evaluate 1,1,1 -r 2 --save {}",
    "classify 1,1,1 -r 2 --points {}",
    "plot 1,1,1 -r 2 -o {}",
    "validate -M 2 -r 2 --csv {}",
    "sweep -M 2 -r 2 --runs 1 -o {}",
    "report {}",
    "hitting-time --mutation 1 --table {}",
    "hitting-time --mutation 1 --bits 2 --plot {}",
    "demo -o {}",
]


@pytest.mark.parametrize("line", PATH_OPTIONS)
@pytest.mark.parametrize("name", ["a" * 300 + ".png", "loop.png"], ids=["long", "loop"])
def test_an_unusable_path_is_one_message(cli, line, name):
    Path("loop.png").symlink_to("loop.png")
    outcome = cli(line.format(name))
    assert outcome.code == 2 and outcome.err.count("\n") == 1 and name in outcome.err


def test_any_refusal_by_the_system_is_one_message(cli, monkeypatch):
    def fail(*arguments, **options):
        raise PermissionError(13, "Permission denied", "locked/f")

    monkeypatch.setattr(geonas, "exact_runtime", fail)
    assert cli("runtime -M 2 -r 2") == (2, "", "Error: cannot use locked/f: Permission denied\n")


def test_another_database_is_a_file_like_any_other(tmp_path):
    with closing(sqlite3.connect(tmp_path / "f")) as other:
        other.execute("CREATE TABLE t (x)")
    write_text(tmp_path / "f", "new")
    assert (tmp_path / "f").read_text() == "new"


def test_a_note_names_its_file_and_points_at_the_caller(capsys):
    with pytest.warns(Note, match="^f.csv: line 2: mind this$") as caught:  # noqa: SIM117
        with located("f.csv"), located("line 2"):
            note("mind this")
    assert caught[0].filename == __file__
    with printing_notes():
        for message in ("one", "two", "one"):
            note(message)
    assert capsys.readouterr() == ("", "Note: one\nNote: two\n")


def test_a_long_table_is_printed_whole_and_aligned_by_its_letters_widths(capsys):
    show(False, None, table(("name", "k"), [("图", k) for k in range(1500)]))
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[0], lines[-1]) == (1501, "name     k", "图    1499")


def run(line, **options):
    return subprocess.run([*GEONAS, *line.split()], stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("line", ["--help", "--version"])
def test_a_full_stdout_is_one_message(line):
    with Path("/dev/full").open("w") as full:
        done = run(line, stdout=full)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("Error: cannot print the result: No space left")


def test_a_reader_that_has_left_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("--help", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("encoding", "accent"), [("cp1252", "é"), ("ascii", r"\xe9")])
def test_what_an_encoding_lacks_is_escaped(monkeypatch, tmp_path, encoding, accent):
    with (tmp_path / "f").open("w", encoding=encoding) as pipe:
        monkeypatch.setattr("sys.stdout", pipe)
        with guarded_streams():
            show(False, None, ["é 图", *table(("λ", "n"), [(16, 2)])])
            show(True, {"name": "é λ 🙂"}, [])
    *lines, as_json = (tmp_path / "f").read_text(encoding).splitlines()
    assert lines == [rf"{accent} \u56fe", r"\u03bb  n", "16      2"]
    assert json.loads(as_json) == {"name": "é λ 🙂"}


def test_a_failed_check_is_one_message(cli, monkeypatch):
    def fail(*arguments, **options):
        raise CheckFailed("the two disagree")

    monkeypatch.setattr(geonas, "exact_runtime", fail)
    assert cli("runtime -M 2 -r 2") == (1, "", "Error: the two disagree\n")
