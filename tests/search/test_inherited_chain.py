"""Runs with inherited weights against an exact Markov chain, and against independent simulators."""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy import sparse
from support import assert_follows, assert_mean, operation_law, records

from geonas import Mcc, Problem

# Class 1 has the sector of wedge 0 and the triangle of wedge 1. With two classes a face gets
# class 1 exactly where some block covers it, so the chain needs no network.
N = 8
TINY = Problem([1, 1] + [2] * (N - 2), [1] + [2] * (N - 1))
CAP = 3
COVERS = ({"segment"}, {"segment", "triangle"}, {"triangle"})
WANTED = {("triangle", 0), ("segment", 0), ("triangle", 1)}
BLOCKS = list(product(range(3), range(N)))
NETWORKS = [
    blocks for size in range(CAP + 1) for blocks in combinations_with_replacement(BLOCKS, size)
]
INDEX = {network: index for index, network in enumerate(NETWORKS)}


@cache
def score(network):
    wrong = WANTED ^ {(shape, wedge) for kind, wedge in network for shape in COVERS[kind]}
    shapes = Counter(shape for shape, _ in wrong)
    return N - shapes["triangle"], N - shapes["segment"]


def without(network, place):
    return network[:place] + network[place + 1 :]


def mutants(network):
    """Each offspring before training, with its chance."""
    counts = tuple(sum(kind == own for own, _ in network) for kind in range(3))
    for new_counts, chance in operation_law(counts).items():
        if sum(new_counts) > CAP:
            new_counts = counts
        lost = [k for k, (kind, _) in enumerate(network) if new_counts[kind] < counts[kind]]
        kept = [without(network, place) for place in lost] or [network]
        gained = [(block,) for block in BLOCKS if new_counts[block[0]] > counts[block[0]]] or [()]
        for old, new in product(kept, gained):
            yield tuple(sorted(old + new)), chance / len(kept) / len(gained)


def trained(network):
    """Each result of one training step, with its chance."""
    if not network:
        yield network, 1
    for place, wedge in product(range(len(network)), range(N)):
        moved = tuple(sorted([*without(network, place), (network[place][0], wedge)]))
        yield moved if score(moved) >= score(network) else network, 1 / len(network) / N


@cache
def matrix(outcomes):
    entries = [(p, INDEX[old], INDEX[new]) for old in NETWORKS for new, p in outcomes(old)]
    chances, *places = zip(*entries, strict=True)
    return sparse.csr_array((chances, places), shape=(len(NETWORKS),) * 2)


def chain(train_steps):
    """The moves between networks that are not optimal, and the chance to start on each."""
    offspring = matrix(mutants)
    for _ in range(train_steps):
        offspring = offspring @ matrix(trained)
    offspring = offspring.tocoo()
    rank = np.array([score(network) for network in NETWORKS]) @ (N + 1, 1)
    survivor = np.where(rank[offspring.col] >= rank[offspring.row], offspring.col, offspring.row)
    moves = sparse.csr_array((offspring.data, (offspring.row, survivor)), shape=offspring.shape)
    start = np.zeros(len(NETWORKS))
    for wedges in product(range(N), repeat=3):
        start[INDEX[tuple(enumerate(wedges))]] = N**-3
    unfinished = rank < rank.max()
    return moves[unfinished][:, unfinished], start[unfinished]


def runs(problem, count, **options):
    return records(problem, count, evaluator="network", placement="inherited", **options)


@pytest.mark.parametrize(
    "train_steps", [0, *(pytest.param(steps, marks=pytest.mark.slow) for steps in (1, 2))]
)
def test_the_runtime_has_the_law_of_the_exact_chain(train_steps):
    moves, alive = chain(train_steps)
    times = runs(TINY, 20_000, init_max=1, max_blocks=CAP, train_steps=train_steps)["generations"]
    law = {0: 1 - alive.sum()}
    while alive.sum() > 1e-6:
        unfinished = alive.sum()
        alive = alive @ moves
        law[len(law)] = unfinished - alive.sum()
    mean = sum(generations * chance for generations, chance in law.items())
    assert_mean(times, mean)
    assert_follows(Counter(times.tolist()), law)


# Means and standard errors of a simulator in C that shares no code with geonas.
@pytest.mark.parametrize(
    ("size", "options", "count", "generations", "error", "blocks"),
    [
        ((3, 2), {}, 2000, 859, 4, 23.9),
        ((4, 2), {}, 1000, 1828, 7, 42.7),
        ((4, 2), {"outer": "bit-wise"}, 500, 2702, 15, 43.0),
        ((4, 2), {"train_steps": 4}, 500, 587.5, 2.7, 39.2),
        ((4, 2), {"train_steps": 64}, 300, 108.1, 0.7, 30.2),
        pytest.param((8, 4), {}, 500, 22_800, 500, 235, marks=pytest.mark.slow),
        *(
            pytest.param(
                (8, 4), {"outer": outer}, 200, mean, 0.03 * mean, 238, marks=pytest.mark.slow
            )
            for outer, mean in (
                ("bit-wise", 36_900),
                ("bit-wise:2", 28_300),
                ("bit-wise:4", 45_500),
            )
        ),
        pytest.param((20, 10), {}, 50, 506_000, 17_000, 1938, marks=pytest.mark.slow),
    ],
)
def test_means_are_those_of_an_independent_simulator(
    size, options, count, generations, error, blocks
):
    found = runs(Mcc(*size), count, **options)
    assert found["reached_optimum"].all()
    assert_mean(found["generations"], generations, error)
    assert found["blocks"].mean() == pytest.approx(blocks, rel=0.03)
