"""The examples, the notebook, and the README's commands and code all run."""

import json
import re
import runpy
import shutil
import textwrap

import pytest
from matplotlib import pyplot

SCRIPTS = {
    "self_adjusting": "self_adjusting(grow=1.5)",
    "self_adaptive_step": "self_adaptive(tau=1)",
    "two_moons": "280 points and 120 held out",
    "distribution_estimation": "UMDA",
    "two_objectives": "of the 31 points",
    "train_on_points": "0.98 of the 1,548 training points\nperfect: 1.00",
    "decision_regions": "accuracy 0.825822",
    "validate_lemma": "paper placement: 0 mismatches in 200",
    "real_network_search": "the same run under the formula: True",
    "own_mutation": "(1+1) only_add",
    "outside_optimiser": "accuracy 1.0 after",
}


@pytest.fixture(autouse=True)
def scratch(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


def fenced(path, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.S)
    return [textwrap.dedent(block) for block in blocks]


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.slow
def test_script(root, capsys, name):
    assert {path.stem for path in (root / "examples").glob("*.py")} == set(SCRIPTS)
    runpy.run_path(f"examples/{name}.py", run_name="__main__")
    assert SCRIPTS[name] in capsys.readouterr().out


def test_notebook(root, capsys):
    notebook, names = json.loads((root / "examples" / "walkthrough.ipynb").read_bytes()), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["result"].agree and "2,009.33" in capsys.readouterr().out


@pytest.mark.slow
def test_readme_commands(root, cli):
    lines = [line for block in fenced(root / "README.md", "sh") for line in block.splitlines()]
    commands = [re.match(r"(?:\./run|geonas) (?!test|explore)([^#]*)", line) for line in lines]
    assert sum(map(bool, commands)) >= 5
    for command in filter(None, commands):
        outcome = cli(command[1])
        assert outcome.code == 0, (command[1], outcome.err)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        "docs/lemma.md",
        "docs/torch.md",
        "docs/problems.md",
        "docs/front.md",
        "docs/extending.md",
        "docs/runtime.md",
    ],
)
def test_python_blocks(root, page):
    names = {}
    for block in fenced(root / page, "python"):
        exec(block, names)
    assert "geonas" in names


def test_the_docs_point_at_things_that_exist(root):
    tests = "".join(path.read_text(encoding="utf-8") for path in (root / "tests").rglob("*.py"))
    for page in (root / "README.md", *(root / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (page.parent / target).exists(), (page.name, target)
        for module, name in re.findall(r"`([\w/]+\.py): (\w+)`", text):
            source = (root / "geonas" / module).read_text(encoding="utf-8")
            assert re.search(rf"(def|class) {name}\b|^{name} =", source, re.M), (module, name)
        for name in re.findall(r"`(test_\w+_\w+)`", text):
            assert f"def {name}(" in tests, name
