import math
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from geonas import Architecture, InputError, Mcc, lemma
from geonas.problem.disk import segment_area


@pytest.mark.parametrize(("classes", "r"), [(2, 2), (3, 2), (5, 4)])
def test_labels_follow_definition_3_1(classes, r):
    triangles, segments = Mcc(classes, r).face_labels.reshape(2, -1)
    for m in range(1, classes + 1):
        sectors = [m + (k - 1) * classes for k in range(1, r + 1)]
        upper = range(r + 1, 2 * r + 1)
        own_triangles = [m + (k - 1) * classes for k in upper]
        own_segments = [k * classes if m == 1 else m - 1 + (k - 1) * classes for k in upper]
        assert list(np.flatnonzero(triangles == m) + 1) == sectors + own_triangles
        assert list(np.flatnonzero(segments == m) + 1) == sectors + own_segments


def test_points_find_their_labels():
    points = [(0.5, 0.5), (-0.96, -0.25), (-0.5, -0.1), (1, 0), (0.5, -1e-300), (1, 0.1)]
    assert Mcc(3, 2).labels_at(points).tolist() == [2, 2, 1, 1, 3, 0]


@pytest.mark.parametrize("theta", [1e-8, 2 * math.pi / 4000, 0.1, 0.2499, 0.25, math.pi / 4])
def test_a_segments_area_does_not_cancel(theta):
    x = Fraction(theta)
    exact = sum(
        (-1) ** (k + 1) * x ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(1, 20)
    )
    assert segment_area(theta) == pytest.approx(float(exact / 2), rel=1e-14, abs=0)


@pytest.mark.parametrize(("classes", "r"), [(2, 2), (24, 10), (200, 10)])
def test_one_triangle_outweighs_all_segments(classes, r):
    problem = Mcc(classes, r)
    assert problem.triangle_area > problem.n * problem.segment_area
    assert problem.n * (problem.triangle_area + problem.segment_area) == pytest.approx(math.pi)


def test_the_worked_example():
    result = lemma("{(0,3,0),(1,3,0)}", 2)
    assert (sum(result.I), sum(result.J), result.epsilon, result.score) == (6, 5, 1, (10, 8))
    assert result.accuracy == pytest.approx(0.825822, abs=5e-7)


def test_the_last_cell_is_optimal_exactly_under_the_conditions_of_section_3_1():
    r = 3
    for a, b, c in product(range(2 * r + 2), repeat=3):
        conditions = a >= max(r, 2 * r - b) and b + c >= 2 * r and c >= r
        assert (lemma([(a, b, c)], r).accuracy == 1) == conditions


def test_an_architecture_is_a_value():
    x = Architecture(np.array([[0, 3.0, 0], [1, 3, 0]]))
    assert x == ((0, 3, 0), (1, 3, 0)) == pickle.loads(pickle.dumps(x))
    assert repr(x) == "Architecture('{(0,3,0),(1,3,0)}')"


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: Mcc(1, 2), "classes"),
        (lambda: Mcc(3, 1), "r must"),
        (lambda: Mcc(3, 2.5), "r must"),
        (lambda: Mcc(math.nan, 2), "classes"),
        (lambda: Mcc(10**400, 2), "limit"),
        (lambda: Architecture([(1, -1, 1)]), "nB of cell 1"),
        (lambda: Architecture([(1, 1, 1), (1, 1, 0.5)]), "nC of cell 2"),
        (lambda: Architecture([(True, 1, 1)]), "nA of cell 1"),
        (lambda: Architecture([(1, 1)]), "three counts"),
        (lambda: Architecture([1, 1, 1]), "three counts"),
        (lambda: Architecture([]), "at least one cell"),
        (lambda: Architecture({(0, 3, 0), (1, 3, 0)}), "set"),
        (lambda: Architecture(None), "architecture"),
    ],
)
def test_bad_arguments_are_named(call, named):
    with pytest.raises(InputError, match=named):
        call()
