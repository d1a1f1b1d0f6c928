"""(λ+λ)-ENAS on the combination encoding, with the selection and streams of the Mcc search."""

from typing import Any, NamedTuple

import numpy as np

import geonas.search
from geonas.base.arrays import Bools, Floats
from geonas.compiling import jit
from geonas.compiling.kernels import Vector, compilable, copy, zeros
from geonas.hitting.encoding import Genotype, Operator, mutate_genotype
from geonas.search.engine.breeding import Population, new_population
from geonas.search.selection.truncation import Truncation
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, run_state


@compilable
class Landscape(NamedTuple):
    """What is searched. With no `ranks`, fitness is nearness to the target."""

    sizes: Vector
    target: Vector
    ranks: Vector  # of each genotype's accuracy, in lexical order of the genotypes
    goal: int  # a rank that counts as a hit besides the target, or −1


@compilable
class _Memory(NamedTuple):
    population: Population
    selection: Truncation
    rng: Rng
    key: Vector  # one word
    distances: Vector  # by row of the genes
    order: Vector


def landscape(sizes: Genotype, target: Genotype, accuracies: Floats | None, any_best: bool) -> Any:
    """A landscape as arrays. With `any_best`, each of several tied optima is a hit."""
    ranks = [] if accuracies is None else np.unique(accuracies, return_inverse=True)[1].tolist()
    goal = max(ranks) if any_best else -1
    return Landscape(np.array(sizes), np.array(target), np.array(ranks, np.int64), goal)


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
    n, results = len(space.sizes), np.zeros((len(runs), 3))
    memory = _Memory(
        new_population(population, population, n),
        Truncation(keeps_parents=True, offspring_first=True),
        Rng(np.zeros(1, np.uint64)),
        np.array([key], np.uint64),
        zeros(2 * population),
        zeros(n),
    )
    records = jit.for_kernel(
        space, operator._replace(picks=np.array(operator.picks, np.int64)), memory
    )
    arguments: tuple[Any, ...] = (*records, budget, watch, runs.start, results, stop)
    jit.specialised(_run_batch, arguments, _run_batch, geonas.search, mutate_genotype)(*arguments)
    return results


@compilable
def _assess(space: Landscape, memory: _Memory, member: int) -> bool:
    """Score one member, and say whether it is a hit."""
    population = memory.population
    genotype, distance, index = population.genes[population.rows[member]], 0, 0
    for k in range(len(genotype)):
        distance += genotype[k] != space.target[k]
    if len(space.ranks):
        for k in range(len(genotype)):
            index = index * space.sizes[k] + genotype[k]
    memory.distances[population.rows[member]] = distance
    population.scores[member] = space.ranks[index] if len(space.ranks) else len(genotype) - distance
    return bool(distance == 0 or population.scores[member] == space.goal)


def _run_batch(
    space: Landscape,
    operator: Operator,
    memory: _Memory,
    budget: int,
    watch: Floats,
    first_run: int,
    results: Floats,
    stop: Bools,
) -> None:
    population, state, n = memory.population, memory.rng.state, len(space.sizes)
    size = population.size
    for run in range(len(results)):
        state[0] = run_state(memory.key[0], first_run + run)
        for k in range(n):
            memory.order[k] = k
        hit, now, watched = False, 0, 0.0
        for i in range(size, 2 * size):
            for k in range(n):
                population.genes[population.rows[i]][k] = below(state, space.sizes[k])
            hit |= _assess(space, memory, i)
        while not hit and now < budget and not stop[0]:
            now += 1
            nearest, members = n + 1, 0
            for i in range(size):
                distance = memory.distances[population.rows[size + i]]
                members = 1 if distance < nearest else members + (distance == nearest)
                nearest = min(nearest, distance)
                copy(
                    population.genes[population.rows[size + i]],
                    population.genes[population.rows[i]],
                )
                mutate_genotype(state, operator, population.genes[population.rows[i]], memory.order)
                hit |= _assess(space, memory, i)
            watched += watch[nearest, members]
            memory.selection.survive(population.scores, population.survivors, memory.rng)
            population.promote()
        if stop[0]:
            return
        results[run, 0], results[run, 1], results[run, 2] = now, hit, watched
