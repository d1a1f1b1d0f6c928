import math
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_follows, operation_law

from geonas.search import operators
from geonas.search.stream import Stream, draw, other_than, run_state, setting_key

DRAWS = 20_000


def mutants(genes, outer, inner):
    state, law, undo = [1], operators.mutation_law(len(genes) // 3, outer, inner), [0] * 100
    for _ in range(DRAWS):
        child = list(genes)
        picks = operators.mutate(state, law, child, undo)
        yield tuple(child), frozenset(undo[: 4 * picks : 4])


def test_the_generator_is_splitmix64():
    state = [1234567]
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [draw(state) for _ in range(3)] == expected


def test_streams_differ_by_seed_setting_and_run():
    keys = [setting_key(seed, classes, "local") for seed in range(10) for classes in range(10)]
    assert len({run_state(key, run) for key in keys for run in range(100)}) == 10_000


def test_a_stream_is_a_python_random():
    rng = Stream(5)
    saved, values = rng.getstate(), [rng.choice("abc") for _ in range(3000)]
    assert_follows(Counter(values), dict.fromkeys("abc", 1 / 3))
    rng.setstate(saved)
    assert [rng.choice("abc") for _ in range(3000)] == values
    assert 0 <= rng.random() < 1 and rng.getrandbits(130) < 2**130


@pytest.mark.parametrize("cell", [(0, 0, 0), (0, 2, 1), (3, 3, 3)])
def test_local_mutation_is_definition_2_1(cell):
    assert_follows(
        Counter(child for child, _ in mutants(cell, "one-bit", "local")), operation_law(cell)
    )


def test_global_mutation_is_a_poisson_number_of_operations():
    law, after = Counter(), {(0, 2, 1): 1.0}
    for k in range(12):
        following = Counter()
        for cell, chance in after.items():
            law[cell] += chance / math.e / math.factorial(k)
            following.update({to: chance * p for to, p in operation_law(cell).items()})
        after = following
    assert_follows(Counter(child for child, _ in mutants((0, 2, 1), "one-bit", "global")), law)


def test_outer_mutations_pick_cells_by_their_laws():
    subsets = [frozenset(s) for k in range(5) for s in combinations(range(4), k)]
    picked = Counter(cells for _, cells in mutants([1] * 12, "bit-wise", "local"))
    assert_follows(picked, {s: 0.25 ** len(s) * 0.75 ** (4 - len(s)) for s in subsets})
    picked = Counter(cells for _, cells in mutants([1] * 12, "one-bit", "local"))
    assert_follows(picked, {s: 0.25 for s in subsets if len(s) == 1})


@pytest.mark.parametrize("uniform", [False, True])
def test_crossover_takes_whole_cells_by_its_law(uniform):
    state, seen = [2], Counter()
    for _ in range(4000):
        genes = [0] * 12
        operators.cross(state, uniform, genes, [1] * 12)
        assert genes[::3] == genes[1::3] == genes[2::3]
        seen["".join(map(str, genes[::3]))] += 1
    children = [f"{k:04b}" for k in range(16)] if uniform else ["0111", "0011", "0001"]
    assert_follows(seen, dict.fromkeys(children, 1 / len(children)))


def test_a_mate_is_another_parent():
    state = [3]
    assert_follows(
        Counter(other_than(state, 1, 4) for _ in range(3000)),
        dict.fromkeys((0, 2, 3), 1 / 3),
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=8))
def test_selection_keeps_the_best_and_prefers_offspring(pairs):
    size, scores = len(pairs), [pair[side] for side in (0, 1) for pair in pairs]
    survivors = [0] * size
    operators.select([4], scores, survivors)
    ranks = [(score, i < size) for i, score in enumerate(scores)]
    assert len(set(survivors)) == size
    assert sorted(ranks[i] for i in survivors) == sorted(ranks)[size:]


def test_selection_breaks_other_ties_uniformly():
    state, seen, survivors = [5], Counter(), [0] * 4
    for _ in range(3000):
        operators.select(state, [1, 0, 0, 9, 1, 1, 1, 1], survivors)
        seen[tuple(survivors)] += 1
    assert_follows(seen, {(0, 3, *pair): 1 / 6 for pair in combinations(range(4, 8), 2)})
