"""A wheel and a git URL each install outside the checkout. Dependencies are this environment's."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import start

import geonas


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_an_install_runs_the_demo_and_the_explorer(root, tmp_path, source):
    project, site = tmp_path / "project", tmp_path / "site"
    shutil.copytree(root / "geonas", project / "geonas")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(root / name, project)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", project)
        (target,) = (project / "dist").glob("*.whl")
    else:
        git = ("git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            run(*git, *step)
        target = f"git+{project.as_uri()}"
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    pinned = ("-c", root / "constraints.txt")
    run(sys.executable, "-m", "pip", "install", *offline, *pinned, "--target", site, target)
    shutil.rmtree(project)

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(sys.executable, "-c", "import geonas; print(geonas.__file__)", **there)
    assert (site / "geonas" / "py.typed").exists()
    assert "Reached the optimum" in run(site / "bin" / "geonas", "demo", **there)
    explore = ("explore", "--port", "0", "--no-browser", "--json")
    with start(site / "bin" / "geonas", *explore, **there) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            for name in ("", "main.js", "api/setup"):
                assert httpx.get(url + name, trust_env=False, timeout=60).status_code == 200
        finally:
            server.kill()


def test_every_requirement_is_pinned_within_its_range(root):
    lines = (root / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [text for extra in project["optional-dependencies"].values() for text in extra]
    ranges = {
        canonicalize_name(requirement.name): requirement.specifier
        for requirement in map(Requirement, project["dependencies"] + extras)
        if requirement.name != "geonas"
    }
    assert [name for name in ranges if pins[name] not in ranges[name]] == []
    assert all(version in ranges["torch"] for version in ("2.6.0", "2.10.0", "2.14.1"))


def test_the_citation_has_this_version(root):
    assert f"\nversion: {geonas.__version__}\n" in (root / "CITATION.cff").read_text()
