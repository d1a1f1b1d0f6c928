"""The proof's algebra and interval arithmetic against brute force, without any network."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geonas.proof.decomposition.terms import CellTable, Terms, Wiring
from geonas.proof.saturation import saturates
from geonas.proof.shrinking import shrink

CHOICES = 3


def take_apart(fired, head, labels):
    """The terms, and every score by brute force, of cells [cells, choices, faces] and a head."""
    tables = []
    for outputs in fired:
        rows, row_of = np.unique(outputs, axis=0, return_inverse=True)
        tables.append(CellTable.of(rows, row_of, np.arange(len(outputs))))
    wiring, bits = Wiring(tables), 2 ** np.arange(len(fired))
    scores = np.empty((*[fired.shape[1]] * len(fired), 2), int)
    for choices in np.ndindex(scores.shape[:-1]):
        right = head[bits @ fired[range(len(fired)), choices]] == labels
        scores[choices] = right.reshape(2, -1).sum(1)
    return Terms(wiring, head[wiring.patterns() @ bits], labels), scores


@given(st.integers(0, 2**32), st.integers(1, 4), st.sampled_from([0.1, 0.3, 0.6]))
def test_any_cells_and_any_head(seed, cells, density):
    rng = np.random.default_rng(seed)
    fired = rng.random((cells, CHOICES, 4)) < density
    terms, scores = take_apart(fired, rng.integers(1, 3, 2**cells), rng.integers(1, 3, 4))
    is_sum = True
    for choices in product(range(CHOICES), repeat=cells):
        assert (terms.score(np.array(choices)) == scores[choices]).all()
        own = sum(terms.own_term(cell)[choice] for cell, choice in enumerate(choices))
        is_sum &= (terms.constant + own == scores[choices]).all()
    assert is_sum == (not terms.interactions())
    for chosen in terms.interactions():
        corners = scores[np.ix_(*([0, chosen.get(cell, 0)] for cell in range(cells)))]
        for cell in sorted(chosen)[:2]:
            corners = np.diff(corners, axis=cell)
        assert corners[(-1,) * cells].any()


def test_faces_whose_joint_terms_cancel_are_no_interaction():
    fired, both = np.array([[[0, 0, 0, 0], [1, 1, 0, 0]]] * 2, bool), np.array([1, 1, 1, 2])
    assert take_apart(fired, both, np.array([1, 2, 1, 1]))[0].interactions() == []
    assert take_apart(fired, both, np.array([2, 2, 1, 1]))[0].interactions() == [{0: 1, 1: 1}]
    fired = fired[:, :, [0, 2, 1, 3]]  # a triangle does not cancel a segment
    assert take_apart(fired, both, np.array([1, 1, 2, 1]))[0].interactions()


def test_three_cells_can_interact_where_no_two_do():
    fired = np.array([[[0, 0], [1, 0]]] * 3, bool)
    terms, _ = take_apart(fired, np.array([1] * 7 + [2]), np.array([1, 1]))
    assert terms.interactions() == [{0: 1, 1: 1, 2: 1}]


@pytest.mark.parametrize(
    ("rule", "certain"),
    [
        (lambda a, b, c: (min(a + b, 3), max(0, min(b - 2, 2 - c))), True),
        (lambda a, b, c: min(c, 10**9), False),
        (lambda a, b, c: a, False),
        (lambda a, b, c: a == 1000, False),
        (lambda a, b, c: b % 1000 > 900, False),
        (lambda a, b, c: max(0, min(a - b, 1)), False),
        (lambda a, b, c: 1 if c - 1000 else 0, False),
    ],
)
def test_a_change_at_any_high_count_is_seen(rule, certain):
    assert saturates(rule, 5) == certain


def test_shrinking_keeps_just_what_fails():
    def fails(x):
        return x[1][0] >= 3 and x[4][2] >= 1

    assert shrink([(9, 9, 9)] * 5, fails) == ((0, 0, 0), (3, 0, 0), (0, 0, 0), (0, 0, 0), (0, 0, 1))
