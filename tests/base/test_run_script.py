"""The run script, with stand-ins for Python that only say which of them ran."""

import os
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs bash")
PYTHON = """#!/bin/sh
case "$1 $2" in
  "-c "*) echo 3.{minor}; [ {minor} -ge 11 ] ;;
  "-m venv") mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && touch "$3/pyvenv.cfg" ;;
  "-m pip") [ {minor} -lt 99 ] && [ -f "$6" ] && [ "$5 ${{6##*/}}" = "-c constraints.txt" ] &&
    printf '#!/bin/sh\\necho 3.{minor}' >"${{0%/*}}/geonas" &&
    chmod +x "${{0%/*}}/geonas" ;;
esac
"""


@pytest.fixture
def folder(tmp_path, root):
    (tmp_path / "bin").mkdir()
    for name in ("run", "pyproject.toml", "constraints.txt"):
        shutil.copy(root / name, tmp_path)
    for tool in ("bash", "cat", "chmod", "cksum", "cp", "dirname", "ls", "mkdir", "rm", "touch"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def install(folder, name, minor):
    (folder / "bin" / name).write_text(PYTHON.format(minor=minor))
    (folder / "bin" / name).chmod(0o755)
    return folder / "bin" / name


def run(folder, **variables):
    environment = {"PATH": str(folder / "bin"), **variables}
    done = subprocess.run([folder / "run", "demo"], env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout.strip(), done.stderr


def test_an_old_python_is_passed_over_and_its_environment_rebuilt(folder):
    old = install(folder, "python3", 9)
    for variables in ({}, {"PYTHON": "python3"}):
        code, _, message = run(folder, **variables)
        assert code == 2 and "needs Python 3.11" in message and not (folder / ".venv").exists()
    subprocess.run([old, "-m", "venv", folder / ".venv"], check=True)
    install(folder, "python3.12", 12)
    assert run(folder)[:2] == (0, "3.12")
    assert run(folder) == (0, "3.12", "")
    (folder / ".venv" / "bin" / "python").unlink()  # as when its Python is uninstalled
    install(folder, "python3.13", 13)
    assert run(folder)[:2] == (0, "3.13")


def test_after_a_failed_install_another_python_can_be_named(folder):
    install(folder, "python3", 99)
    code, _, message = run(folder)
    assert code == 2 and "Intel Macs" in message
    assert run(folder, PYTHON=str(install(folder, "other", 11)))[:2] == (0, "3.11")


def test_a_python_that_the_pins_have_wheels_for_is_preferred(folder):
    install(folder, "python3", 99)
    assert "have wheels for Python" in run(folder)[2]
    install(folder, "python3.13", 13)
    assert run(folder)[:2] == (0, "3.13")


def test_a_newer_python_that_worked_is_kept(folder):
    install(folder, "python3", 15)
    assert run(folder)[:2] == (0, "3.15")
    install(folder, "python3.13", 13)
    (folder / "constraints.txt").write_text("# changed")
    assert run(folder)[:2] == (0, "3.15")


def test_a_folder_of_another_kind_is_left_alone(folder):
    install(folder, "python3", 11)
    (folder / ".venv").mkdir()
    (folder / ".venv" / "mine").touch()
    assert "no virtual environment" in run(folder)[2] and (folder / ".venv" / "mine").exists()
