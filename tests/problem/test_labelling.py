from functools import cached_property

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import Block, InputError, Mcc, Problem
from geonas.problem.mcc import check_problem

IRREGULAR = Problem([1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2])


class Mirrored(Mcc):
    @cached_property
    def face_labels(self):
        wedge = np.arange(self.n)
        return np.concatenate([wedge, wedge - (wedge >= self.n // 2)]) % self.classes + 1


@pytest.mark.parametrize(
    ("problem", "architecture", "score"),
    [(Mirrored(4, 2), "1,5,2;1,4,1;2,3,3", (16, 14)), (IRREGULAR, "3,0,1;0,2,4", (8, 8))],
)
def test_the_paper_placement_carries_over(problem, architecture, score):
    network = geonas.build_network(architecture, problem)
    assert geonas.measure_probes(network).score == geonas.measure_polygons(network).score == score


def test_labels_decide_whether_a_problem_is_mcc():
    assert check_problem(Problem(*Mcc(3, 2).face_labels.reshape(2, -1))) == Mcc(3, 2)
    assert not check_problem(Mirrored(3, 2)).has_formula and not Mirrored(3, 2).has_formula


def test_a_subclass_that_changes_more_than_labels_is_refused():
    class Lenient(Mcc):
        def accuracy(self, score):
            return 1.0

    with pytest.raises(InputError, match="overrides accuracy"):
        geonas.build_network("1,1,1", Lenient(2, 2))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (([1] * 8, [1] * 9), "8 triangles but 9"),
        (([1] * 7, [2] * 7), "at least 8"),
        (([1] * 8, [2] * 7 + [4], 3), "segment 8 has class 4"),
        (([0] + [1] * 7, [2] * 8), "triangle 1"),
        (("12121212", [2] * 8), "list"),
    ],
)
def test_bad_labels_are_named(arguments, named):
    with pytest.raises(InputError, match=named):
        Problem(*arguments)


def test_the_examples(root):
    assert geonas.load_problem(root / "examples" / "irregular.json") == IRREGULAR
    assert geonas.load_problem(root / "examples" / "mirrored.json") == check_problem(Mirrored(4, 2))


@st.composite
def labelled(draw):
    """A problem in which a class often lacks sectors or any face, and an architecture for it."""
    classes, n = draw(st.integers(2, 7)), draw(st.integers(8, 13))
    labels = st.lists(st.integers(1, classes), min_size=n, max_size=n)
    cell = st.tuples(*[st.integers(0, 5)] * 3)
    counts = draw(st.lists(cell, min_size=classes - 1, max_size=classes - 1))
    return Problem(draw(labels), draw(labels), classes), counts


def rules_one_to_four(problem, label, a, b, c):
    """The wedges that each type takes, by the rules of docs/problems.md, and the shapes' faces."""
    wedges = list(enumerate(problem.face_labels.reshape(2, -1).T.tolist(), 1))
    sectors = [k for k, pair in wedges if pair == [label, label]]
    triangles = [k for k, (inner, outer) in wedges if inner == label != outer]
    segments = [k for k, (inner, outer) in wedges if outer == label != inner]
    taken = {
        "A": (segments + sectors[b:])[:a],
        "B": (sectors + triangles[c:])[:b],
        "C": (triangles + sectors[b:])[:c],
    }
    return taken, {"A": sectors + segments, "B": sectors, "C": sectors + triangles}


@given(labelled())
def test_a_block_left_over_changes_no_decision(case):
    problem, counts = case
    network, needed = geonas.build_network(counts, problem), []
    for label, (cell, blocks) in enumerate(zip(counts, network.blocks, strict=True), 1):
        taken, own = rules_one_to_four(problem, label, *cell)
        needed.append([Block(kind, problem.bisector(k)) for kind in "ABC" for k in taken[kind]])
        for kind, count in zip("ABC", cell, strict=True):
            seats = [problem.wedge_at(block.angle) for block in blocks if block.type == kind]
            assert set(taken[kind]) <= set(seats) <= set(taken[kind] + own[kind])
            assert len(seats) == (count if taken[kind] or own[kind] else 0)
    bare = geonas.measure_probes(geonas.Network(needed, problem))
    assert (geonas.measure_probes(network).predicted == bare.predicted).all()
    assert geonas.measure_polygons(network).score == bare.score


@given(labelled())
def test_an_optimum_always_exists(case):
    problem, _ = case
    plenty = [(problem.n,) * 3] * (problem.classes - 1)
    assert geonas.measure_polygons(geonas.build_network(plenty, problem)).accuracy == 1


def test_a_block_whose_shape_fits_no_face_is_left_out():
    problem = Problem([1] * 8, [4] * 4 + [2] * 4)  # class 3 has no face, and none has a sector
    network = geonas.build_network([(2, 2, 8), (5, 2, 2), (2, 2, 2)], problem)
    assert network.architecture == ((0, 0, 8), (5, 0, 0), (0, 0, 0))
    assert geonas.measure_probes(network).score == problem.optimum


def test_the_formula_takes_mccs_labels_only():
    assert geonas.lemma("0,3,0;1,3,0", Problem(*Mcc(3, 2).face_labels.reshape(2, -1))).segments == 8
    with pytest.raises(InputError, match=r"needs Lemma 3.2.*evaluate"):
        geonas.lemma("0,3,0;1,3,0", IRREGULAR)


def test_a_name_is_shown_on_one_short_line():
    assert str(Problem([1] * 8, [2] * 8, name="a\nb\x1b" + "c" * 99)).startswith(
        "a b " + "c" * 35 + "…"
    )
