import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from support import assert_follows

from geonas import Encoding, FitnessTable, InputError, hitting_time, transitions
from geonas.hitting.laws import drift_bounds, start_distance

MUTATIONS = [(1, None), (2, None), (3, 1), (3, 2), (3, 3), (4, None)]


def genotypes(encoding):
    return list(product(*map(range, encoding.sizes)))


def chance(encoding, mutation, q, x, y):
    """P(x → y), straight from the definition of each mutation."""
    changed = [size - 1 for size, a, b in zip(encoding.sizes, x, y, strict=True) if a != b]
    n, k, values = encoding.n, len(changed), math.prod(changed)
    if mutation == 2:
        return (k == 1) / encoding.neighbours
    if mutation == 4:
        return n**-k * (1 - 1 / n) ** (n - k) / values
    return (k == (q or 1)) / math.comb(n, k) / values


@pytest.mark.parametrize(("mutation", "q"), MUTATIONS)
@pytest.mark.parametrize(
    "encoding", [Encoding(2, 2, 3), Encoding(4, 0, 1), Encoding(0, 3, 2), Encoding(1, 2, 1)]
)
def test_the_laws_against_complete_enumeration(encoding, mutation, q):
    for x in genotypes(encoding):
        law = np.zeros(encoding.n + 1)
        for y in genotypes(encoding):
            law[np.count_nonzero(y)] += chance(encoding, mutation, q, x, y)
        distance = encoding.distance(x, [0] * encoding.n)
        assert transitions(encoding, mutation, distance, q=q) == pytest.approx(law, abs=1e-14)


@pytest.mark.parametrize(("mutation", "q"), MUTATIONS)
def test_the_operators_follow_their_laws(mutation, q):
    encoding, x, rng = Encoding(2, 2, 3), (1, 0, 2, 0), random.Random(0)
    children = Counter(encoding.mutate(x, mutation, rng, q=q) for _ in range(5000))
    law = {y: p for y in genotypes(encoding) if (p := chance(encoding, mutation, q, x, y))}
    assert_follows(children, law)


def test_the_laws_are_stable_in_the_hundreds():
    encoding, n, distance = Encoding(300, 200, 4), 500, (120, 90)
    law = transitions(encoding, 3, distance, q=250)
    assert law.min() >= 0 and law.sum() == pytest.approx(1)
    assert law @ np.arange(n + 1) == pytest.approx(210 + 250 * (290 - 120 - 90 / 4) / n)
    weights = [math.comb(n, q) * n**-q * (1 - 1 / n) ** (n - q) for q in range(40)]
    mixture = sum(weights[q] * transitions(encoding, 3, distance, q=q) for q in range(1, 40))
    mixture[210] += weights[0]  # Eq. (5), as the supplement writes it
    assert transitions(encoding, 4, distance) == pytest.approx(mixture, rel=1e-9, abs=1e-30)


def exact_chain(encoding, mutation, q, size, fitness):
    """The exact hitting time of (λ+λ), and the bound under the exact pooled law of (d, γ).

    Among equals the survivors are drawn by trying every order of the offspring and the parents.
    """
    space = genotypes(encoding)
    step = {x: [(y, p) for y in space if (p := chance(encoding, mutation, q, x, y))] for x in space}
    states = list(product(space[1:], repeat=size))
    index, moves = {state: i for i, state in enumerate(states)}, np.zeros((len(states),) * 2)
    for state, i in index.items():
        for draw in product(*(step[x] for x in state)):
            children, p = tuple(y for y, _ in draw), math.prod(p for _, p in draw)
            if space[0] not in children:
                for one, other in product((1, -1), repeat=2):
                    ranked = sorted(children[::one] + state[::other], key=lambda g: -fitness(g))
                    moves[i, index[tuple(ranked[:size])]] += p / 4
    visits = np.linalg.solve(
        np.eye(len(states)) - moves.T, np.full(len(states), len(space) ** -size)
    )
    distances = np.count_nonzero(states, axis=2)
    d = distances.min(1)
    drift = drift_bounds(encoding, mutation, q, size)[d, (distances == d[:, None]).sum(1)]
    assert start_distance(encoding, size) == pytest.approx(d.sum() / len(space) ** size)
    return visits.sum(), start_distance(encoding, size) * visits.sum() / (visits @ drift)


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize(("mutation", "q"), [(1, None), (2, None), (3, 1), (4, None)])
def test_times_and_bounds_against_exact_chains(mutation, q, size):
    encoding = Encoding(2, 1, 2)
    mean, bound = exact_chain(encoding, mutation, q, size, lambda g: -np.count_nonzero(g))
    result = hitting_time(encoding, mutation, q=q, population=size, runs=20_000, seed=1)
    assert 0.3 * mean < bound <= mean
    assert abs(result.mean - mean) < 1.8 * (result.high - result.mean)
    assert abs(result.lower_bound - bound) < 1.8 * (result.lower_bound_high - result.lower_bound)


def test_a_rugged_table_against_its_exact_chain():
    encoding, rng = Encoding(1, 2, 2), random.Random(2)
    fitness = {g: rng.random() if any(g) else 2.0 for g in genotypes(encoding)}
    mean, bound = exact_chain(encoding, 4, None, 2, fitness.get)
    table = FitnessTable({encoding.spell(g): value for g, value in fitness.items()})
    result = hitting_time(table, 4, population=2, runs=20_000, seed=1)
    assert bound <= mean and abs(result.mean - mean) < 1.8 * (result.high - result.mean)
    assert result.lower_bound == pytest.approx(bound, rel=0.02)


def test_the_bound_is_tight_for_one_parent_on_bits():
    mean, bound = exact_chain(Encoding(4, 0, 1), 2, None, 1, lambda g: -sum(g))
    assert bound == pytest.approx(mean)


def test_stalled_runs_give_no_mean():
    parity = hitting_time(Encoding(6, 0, 1), 3, q=2, runs=400, max_generations=2000, seed=1)
    assert parity.mean is parity.lower_bound is None
    assert 160 < parity.cut_off < 240 and "parity" in parity.notes[0]
    trap = FitnessTable({"00": 1.0, "01": 0.1, "10": 0.2, "11": 0.5})
    assert hitting_time(trap, 1, runs=50, max_generations=500, seed=1).mean is None
    assert hitting_time(trap, 4, runs=50, seed=1).cut_off == 0
    hurried = hitting_time(Encoding(21, 5, 2), 1, runs=3, max_generations=5, seed=1)
    assert "raise --max-generations" in hurried.notes[0]


def test_tied_optima_need_a_target():
    table = FitnessTable({"00": 1.0, "01": 0.1, "10": 0.2, "11": 1.0})
    either, one = hitting_time(table, 4, seed=1), hitting_time(table, 4, target="00", seed=1)
    assert either.lower_bound is None and "00 or 11" in either.notes[0]
    assert either.mean < one.mean and one.lower_bound < one.mean
    with pytest.raises(InputError, match="not an optimum"):
        hitting_time(table, 4, target="01")


def test_workers_change_nothing():
    one, three = (
        hitting_time(Encoding(21, 5, 2), 4, population=4, seed=1, workers=w) for w in (1, 3)
    )
    assert one == three and one.lower_bound < one.low
