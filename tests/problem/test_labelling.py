from functools import cached_property

import numpy as np
import pytest

import geonas
from geonas import InputError, Mcc, Problem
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
