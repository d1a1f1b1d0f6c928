"""(λ+λ)-ENAS on the combination encoding, with the selection and streams of the Mcc search."""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Floats
from geonas.base.jit import kernel, share
from geonas.hitting.encoding import Genotype, Operator, change, mutate_genotype
from geonas.search import kernels, native
from geonas.search.evaluators import copy_vectors
from geonas.search.kernels import copy, promote
from geonas.search.operators import select
from geonas.search.stream import Vector, below, run_state


class Landscape(NamedTuple):
    """What is searched. With no `ranks`, fitness is nearness to the target."""

    sizes: Vector
    target: Vector
    ranks: Vector  # of each genotype's accuracy, in lexical order of the genotypes
    goal: int  # a rank that counts as a hit besides the target, or −1


class _Memory(NamedTuple):
    state: Vector
    genes: Vector
    rows: Vector  # as in `kernels.Work`
    scores: Vector
    distances: Vector  # by row of `genes`
    survivors: Vector
    spare: Vector
    order: Vector


def landscape(sizes: Genotype, target: Genotype, accuracies: Floats | None, any_best: bool) -> Any:
    """A landscape as arrays. With `any_best`, each of several tied optima is a hit."""
    ranks = [] if accuracies is None else np.unique(accuracies, return_inverse=True)[1].tolist()
    return _arrays(Landscape(sizes, target, ranks, max(ranks) if any_best else -1))


def hitting_runs(
    space: Landscape,
    operator: Operator,
    population: int,
    budget: int,
    watch: Floats,
    key: int,
    runs: range,
    stop: Bools,
) -> Floats:
    """For each run: its generations, whether it hit, and the sum of `watch[d, γ]` before that."""
    size, n = 2 * population, len(space.sizes)
    shapes = ((size, n), size, size, size, population, size, n)
    memory = _Memory(np.zeros(1, np.uint64), *(np.zeros(shape, np.int64) for shape in shapes))
    results, word = np.zeros((len(runs), 3)), np.uint64(key)
    run = kernel(_run_batch, *native.RULES, native.put_cell, mutate_genotype, kernels.promote)
    run(space, _arrays(operator), memory, budget, watch, word, runs.start, results, stop)
    return results


def _arrays(record: Any) -> Any:
    return copy_vectors(record, lambda vector: np.array(vector, dtype=np.int64))


def _assess(space: Landscape, memory: _Memory, member: int) -> bool:
    """Score one member, and say whether it is a hit."""
    genotype, distance, index = memory.genes[memory.rows[member]], 0, 0
    for k in range(len(genotype)):
        distance += genotype[k] != space.target[k]
    if len(space.ranks):
        for k in range(len(genotype)):
            index = index * space.sizes[k] + genotype[k]
    memory.distances[memory.rows[member]] = distance
    memory.scores[member] = space.ranks[index] if len(space.ranks) else len(genotype) - distance
    return bool(distance == 0 or memory.scores[member] == space.goal)


def _run_batch(
    space: Landscape,
    operator: Operator,
    memory: _Memory,
    budget: int,
    watch: Floats,
    key: Any,
    first_run: int,
    results: Floats,
    stop: Bools,
) -> None:
    size, rows, n = len(memory.survivors), memory.rows, len(space.sizes)
    for run in range(len(results)):
        memory.state[0] = run_state(key, first_run + run)
        for k in range(n):
            memory.order[k] = k
        for i in range(2 * size):
            rows[i] = i
        hit, now, watched = False, 0, 0.0
        for i in range(size, 2 * size):
            for k in range(n):
                memory.genes[i, k] = below(memory.state, space.sizes[k])
            hit |= _assess(space, memory, i)
        while not hit and now < budget and not stop[0]:
            now += 1
            nearest, members = n + 1, 0
            for i in range(size):
                distance = memory.distances[rows[size + i]]
                members = 1 if distance < nearest else members + (distance == nearest)
                nearest = min(nearest, distance)
                copy(memory.genes[rows[size + i]], memory.genes[rows[i]])
                mutate_genotype(memory.state, operator, memory.genes[rows[i]], memory.order)
                hit |= _assess(space, memory, i)
            watched += watch[nearest, members]
            select(memory.state, memory.scores, memory.survivors)
            promote(memory.survivors, rows, memory.spare)
            promote(memory.survivors, memory.scores, memory.spare)
        if stop[0]:
            return
        results[run, 0], results[run, 1], results[run, 2] = now, hit, watched


share(change, mutate_genotype, _assess)
