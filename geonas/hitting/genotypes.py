"""(λ+λ)-ENAS on the combination encoding, with the selection and streams of the Mcc search."""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Floats
from geonas.compiling import jit
from geonas.compiling.kernels import Vector, compilable, copy, zeros
from geonas.hitting.encoding import Genotype, Operator, mutate_genotype
from geonas.search.engine.population import Population, new_population
from geonas.search.individuals import NothingCarried
from geonas.search.selection.truncation import Truncation
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, run_state

_NO_RANK = -1


@compilable
class Landscape(NamedTuple):
    """The space of genotypes, with their fitness and the goal of a search.

    Attributes:
        sizes: how many values each position has.
        target: the genotype whose first appearance ends a run.
        ranks: that of each genotype's accuracy, in lexical order of the genotypes. If it is empty,
            fitness is nearness to the target.
        goal: a rank that counts as a hit besides the target, or `_NO_RANK`.
    """

    sizes: Vector
    target: Vector
    ranks: Vector
    goal: int


@compilable
class _RunState(NamedTuple):
    """The population, random stream and scratch arrays of a run.

    Attributes:
        key: one word, from which each run's stream derives.
        distances: each genotype's distance to the target, by its row in the population.
        order: a permutation of the positions, which the mutation shuffles.
    """

    population: Population
    carried: NothingCarried
    selection: Truncation
    rng: Rng
    key: Vector
    distances: Vector
    order: Vector


def landscape(sizes: Genotype, target: Genotype, accuracies: Floats | None, any_best: bool) -> Any:
    """A landscape as arrays. With `any_best`, each of several tied optima is a hit."""
    ranks = [] if accuracies is None else np.unique(accuracies, return_inverse=True)[1].tolist()
    goal = max(ranks) if any_best else _NO_RANK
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
    """For each run: its generations, whether it hit, and the sum of `watch[d, γ]` before that.

    d is a population's least distance to the target, and γ the number of members that have it.
    """
    positions = len(space.sizes)
    state = _RunState(
        population=new_population(population, population, positions),
        carried=NothingCarried(),
        selection=Truncation(keeps_parents=True, offspring_first=True),
        rng=Rng(np.zeros(1, np.uint64)),
        key=np.array([key], np.uint64),
        distances=zeros(2 * population),
        order=zeros(positions),
    )
    on_arrays = operator._replace(picks=np.array(operator.picks, np.int64))
    results = np.zeros((len(runs), 3))
    kernels = jit.for_kernel(space, on_arrays, state)
    arguments: tuple[Any, ...] = (*kernels, budget, watch, runs.start, results, stop)
    jit.specialised(_run_batch, arguments)(*arguments)
    return results


@compilable
def _assess(space: Landscape, state: _RunState, member: int) -> bool:
    """Score one member, and say whether it is a hit."""
    population = state.population
    row = population.rows[member]
    genotype = population.genes[row]
    distance = 0
    for position in range(len(genotype)):
        distance += genotype[position] != space.target[position]
    state.distances[row] = distance
    if len(space.ranks):
        index = 0
        for position in range(len(genotype)):
            index = index * space.sizes[position] + genotype[position]
        population.scores[member] = space.ranks[index]
    else:
        population.scores[member] = len(genotype) - distance
    return bool(distance == 0 or population.scores[member] == space.goal)


@compilable
def _nearest_parents(state: _RunState) -> tuple[int, int]:
    """The parents' least distance to the target, and how many of them have it."""
    population = state.population
    nearest = len(state.order) + 1
    count = 0
    for parent in range(population.offspring, population.members):
        distance = state.distances[population.rows[parent]]
        count = 1 if distance < nearest else count + (distance == nearest)
        nearest = min(nearest, distance)
    return nearest, count


def _run_batch(
    space: Landscape,
    operator: Operator,
    state: _RunState,
    budget: int,
    watch: Floats,
    first_run: int,
    results: Floats,
    stop: Bools,
) -> None:
    population = state.population
    stream = state.rng.state
    positions = len(space.sizes)
    for run in range(len(results)):
        stream[0] = run_state(state.key[0], first_run + run)
        for position in range(positions):
            state.order[position] = position
        hit = False
        for parent in range(population.offspring, population.members):
            genotype = population.genes[population.rows[parent]]
            for position in range(positions):
                genotype[position] = below(stream, space.sizes[position])
            hit |= _assess(space, state, parent)

        generation = 0
        watched = 0.0
        while not hit and generation < budget and not stop[0]:
            generation += 1
            nearest, count = _nearest_parents(state)
            watched += watch[nearest, count]
            for child in range(population.offspring):
                genotype = population.genes[population.rows[child]]
                copy(population.genes[population.rows[population.offspring + child]], genotype)
                mutate_genotype(stream, operator, genotype, state.order)
                hit |= _assess(space, state, child)
            state.selection.survive(population.scores, population.survivors, state.rng)
            population.replace_parents(state.carried)
        if stop[0]:
            return
        results[run, 0] = generation
        results[run, 1] = hit
        results[run, 2] = watched
