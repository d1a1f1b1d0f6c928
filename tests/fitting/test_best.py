"""The best placement on problems other than Mcc."""

from functools import reduce
from itertools import combinations, product
from operator import or_

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import InputError, Problem, best_placement, measure_polygons, measure_probes


def right_faces(problem, fired):
    """[..., cells, faces] → [..., faces], with h in whole tenths."""
    c = np.pad(fired, [(0, 0)] * (fired.ndim - 2) + [(1, 2), (0, 0)])
    tenths = 5 * c[..., :-2, :] + 10 * c[..., 1:-1, :] + 4 * c[..., 2:, :]
    tenths[..., -1, :] += 1
    return tenths.argmax(-2) + 1 == problem.face_labels


def brute_force(problem, architecture):
    """The best score over every way to put each block on any bisector, or nowhere."""
    n, options = problem.n, []
    for counts in architecture:
        per_type = [
            [
                sum(shape << k for k in ks)
                for m in range(count + 1)
                for ks in combinations(range(n), m)
            ]
            for shape, count in zip((1 << n, 1 << n | 1, 1), counts, strict=True)
        ]
        options.append({reduce(or_, masks) for masks in product(*per_type)})
    masks = np.array(list(product(*options)))
    fired = (masks[..., None] >> np.arange(2 * n) & 1).astype(np.int8)
    right = right_faces(problem, fired).reshape(-1, 2, n).sum(2)
    return divmod(int((right @ (n + 1, 1)).max()), n + 1)


@st.composite
def labelled(draw, most_classes, most_blocks):
    """A problem of 8 wedges with few distinct labels, and blocks in or next to their cells."""
    classes = draw(st.integers(2, most_classes))
    used = draw(st.lists(st.integers(1, classes), min_size=2, max_size=4))
    labels = draw(st.lists(st.sampled_from(used), min_size=16, max_size=16))
    cells = sorted({k + d for k in used for d in (-2, -1, 0)} & set(range(classes - 1)))
    counts = np.zeros((classes - 1, 3), dtype=int)
    block = st.tuples(st.sampled_from(cells), st.integers(0, 2))
    for place in draw(st.lists(block, min_size=most_blocks // 2, max_size=most_blocks)):
        counts[place] += 1
    return Problem(labels[:8], labels[8:], classes), counts.tolist()


@given(labelled(most_classes=16, most_blocks=4))
def test_best_matches_brute_force_on_any_labelling(case):
    problem, counts = case
    best = best_placement(counts, problem)
    assert best.optimal and best.network.problem == problem
    assert best.score == measure_polygons(best.network).score == brute_force(problem, counts)


@pytest.mark.parametrize("labels", [(1, 14), (14, 1), (5, 11), (11, 5), (7, 10), (9, 8), (13, 6)])
def test_best_uses_every_useful_pattern(labels):
    """Eight equal wedges and eight times the blocks score eight times one wedge's best."""
    problem, rng = Problem([labels[0]] * 8, [labels[1]] * 8, 14), np.random.default_rng(labels)
    cells = sorted({k + d for k in labels for d in (-2, -1, 0)} & set(range(13)))
    for _ in range(6):
        blocks = [(cell, kind) for cell in cells for kind in range(3) if rng.random() < 0.35]
        fired = np.zeros((2 ** len(blocks), 13, 16), dtype=np.int8)
        counts = np.zeros((13, 3), dtype=int)
        for bit, (cell, kind) in enumerate(blocks):
            counts[cell, kind] = 8
            chosen = np.arange(len(fired)) >> bit & 1 > 0
            fired[chosen, cell] |= np.repeat([kind > 0, kind < 2], 8)
        right = right_faces(problem, fired).reshape(-1, 2, 8).sum(2)
        assert best_placement(counts, problem).score == max(map(tuple, right.tolist()))


def test_best_beats_the_paper_placement_on_the_irregular_example(root):
    problem = geonas.load_problem(root / "examples" / "irregular.json")
    counts = [(0, 0, 1), (0, 3, 0)]
    paper = measure_probes(geonas.build_network(counts, problem)).score
    assert paper < best_placement(counts, problem).score == brute_force(problem, counts)


def test_too_many_kinds_of_wedge_are_refused():
    wedge = np.arange(101**2)
    with pytest.raises(InputError, match="pairs of labels"):
        best_placement([(0, 0, 0)] * 100, Problem(wedge // 101 + 1, wedge % 101 + 1))
