import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import geonas
from geonas import InputError, Mcc, Problem, lemma
from geonas.problem.front import pareto_front
from geonas.problem.size import size_of

WEIGHTS = {"blocks": (1, 1, 1), "neurons": (1, 3, 4)}


def brute_force(classes, r, size):
    """The front of all architectures with counts in 0..2r+1, by Lemma 3.2 as the paper has it."""
    cells = np.array(list(product(range(2 * r + 2), repeat=3)), dtype=np.int16)
    picks = np.indices([len(cells)] * (classes - 1), dtype=np.int16).reshape(classes - 1, -1)
    a, b, c = np.moveaxis(cells[picks], -1, 0)
    triangles = np.minimum(b + c, 2 * r).sum(0) + 2 * r
    segments = (np.minimum(b, r) + np.minimum(a, r + np.maximum(r - b, 0))).sum(0) + 2 * r
    segments -= np.maximum(0, np.minimum(b[-1] - r, r - c[-1]))
    sizes = (cells @ WEIGHTS[size])[picks].sum(0)
    front = []
    for code in np.unique(sizes * 10**6 + (999 - triangles) * 1000 + 999 - segments).tolist():
        score = 999 - code // 1000 % 1000, 999 - code % 1000
        if not front or score > front[-1][1]:
            front.append((code // 10**6, score))
    return front


@pytest.mark.parametrize("size", WEIGHTS)
@pytest.mark.parametrize(("classes", "r"), [(2, 2), (2, 9), (3, 2), (3, 3)])
def test_the_front_is_that_of_brute_force(classes, r, size):
    points = pareto_front(Mcc(classes, r), size).points
    assert [(point.size, point.score) for point in points] == brute_force(classes, r, size)


@pytest.mark.parametrize("size", WEIGHTS)
def test_each_points_real_network_has_its_size_and_score(size):
    for point in pareto_front(Mcc(4, 2), size).points:
        network = geonas.build_network(point.architecture, 2)
        polygons = geonas.measure_polygons(network)
        assert polygons.score == geonas.measure_probes(network).score == point.score
        assert polygons.accuracy == pytest.approx(point.accuracy, abs=1e-14)
        groups = [group for _, group in network.groups()]
        neurons = sum(g.neurons.bias.numel() + len(g) * (g.kind != "A") for g in groups)
        assert point.size == {"blocks": sum(map(len, groups)), "neurons": neurons}[size]


def test_known_points():
    small = {point.size: point.score for point in pareto_front(Mcc(3, 2), "Neurons").points}
    known = {0: (4, 4), 3: (5, 5), 15: (9, 8), 21: (11, 7), 24: (12, 6), 30: (12, 12)}
    assert len(small) == 31 and known.items() <= small.items()


@pytest.mark.parametrize(("size", "count"), [("blocks", 3 * 10 * 23 + 1), ("neurons", 1621)])
def test_the_papers_largest_size(size, count):
    points = pareto_front(Mcc(24, 10), size).points
    assert len(points) == count and points[0].architecture.blocks == 0 and points[-1].accuracy == 1
    for point in points[::7]:
        assert size_of(point.architecture, size) == point.size
        assert lemma(point.architecture, 10).score == point.score


def test_any_problem_with_mccs_labels_has_its_front():
    same = Problem(*Mcc(3, 2).face_labels.reshape(2, -1))
    assert pareto_front(same) == pareto_front(Mcc(3, 2))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((Problem([1] * 8, [2] * 8),), "Lemma 3.2.*gsemo"),
        ((Mcc(3, 2), "weights"), "blocks, neurons"),
        ((Mcc(2, 101),), "r of an exact front"),
        ((Mcc(10**6, 2),), "limit"),
        ((3,), "problem"),
    ],
)
def test_refusals(arguments, named):
    with pytest.raises(InputError, match=named):
        pareto_front(*arguments)


def test_the_command(cli, tmp_path):
    points = cli("front -M 3 -r 2 --size neurons --plot front.svg --json").json["points"]
    assert [point["size"] for point in points] == list(range(31))
    assert points[3] == {
        "size": 3,
        "triangles": 5,
        "segments": 5,
        "accuracy": pytest.approx(5 / 12),
        "architecture": [[0, 1, 0], [0, 0, 0]],
    }
    assert "exact front (31 points)" in (tmp_path / "front.svg").read_text(encoding="utf-8")
    short, full = (cli(f"front -M 8 -r 3 {flag}").out.splitlines() for flag in ("", "--all"))
    assert "21 of them" in short[-1] and short[-2].split()[:3] == ["63", "48", "48"]
    assert len(full) == 2 + 64 and "…" not in full[-1]


def test_the_command_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "geonas", "front", "-M", "3", "-r", "2"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"torch", "matplotlib", "numba", "scipy"}
