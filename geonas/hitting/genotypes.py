"""(λ+λ)-ENAS on the combination encoding, with the selection and streams of the Mcc search."""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Floats
from geonas.compiling import jit
from geonas.compiling.kernels import Vector, compilable, copy, zeros
from geonas.hitting.encoding import Genotype, Operator, mutate_genotype
from geonas.search.individuals import new_individuals
from geonas.search.population import Population, new_population
from geonas.search.truncation import Truncation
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
    """All that some runs need. `hitting_runs` has the fields that are not described here.

    Attributes:
        shared: `watch`, the results and `stop`, which the caller goes on seeing.
        key: one word, from which each run's stream derives.
        distances: each genotype's distance to the target, by its row in the population.
        order: a permutation of the positions, which the mutation shuffles.
    """

    space: Landscape
    operator: Operator
    budget: int
    shared: tuple[Floats, Floats, Bools]
    population: Population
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
    individuals = new_individuals(2 * population, positions)
    results = np.zeros((len(runs), 3))
    state = _RunState(
        space=space,
        operator=operator._replace(picks=np.array(operator.picks, np.int64)),
        budget=budget,
        shared=(np.ascontiguousarray(watch), results, stop),
        population=new_population(individuals, population, population),
        selection=Truncation(keeps_parents=True, offspring_first=True),
        rng=Rng(np.zeros(1, np.uint64)),
        key=np.array([key], np.uint64),
        distances=zeros(len(individuals.genes)),
        order=zeros(positions),
    )
    jit.Compiled(_make_runs, state)(runs.start)
    return results


@compilable
def _assess(space: Landscape, state: _RunState, member: int) -> bool:
    """Score one member, and say whether it is a hit."""
    population = state.population
    row = population.rows[member]
    genotype = population.individuals.genes[row]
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


def _make_runs(state: _RunState, first_run: int) -> None:
    space = state.space
    watch, results, stop = state.shared
    population = state.population
    genes = population.individuals.genes
    stream = state.rng.state
    positions = len(space.sizes)
    for run in range(len(results)):
        stream[0] = run_state(state.key[0], first_run + run)
        for position in range(positions):
            state.order[position] = position
        hit = False
        for parent in range(population.offspring, population.members):
            genotype = genes[population.rows[parent]]
            for position in range(positions):
                genotype[position] = below(stream, space.sizes[position])
            hit |= _assess(space, state, parent)

        generation = 0
        watched = 0.0
        while not hit and generation < state.budget and not stop[0]:
            generation += 1
            nearest, count = _nearest_parents(state)
            watched += watch[nearest, count]
            for child in range(population.offspring):
                genotype = genes[population.rows[child]]
                copy(genes[population.rows[population.offspring + child]], genotype)
                mutate_genotype(stream, state.operator, genotype, state.order)
                hit |= _assess(space, state, child)
            state.selection.survive(population, state.rng)
            population.replace_parents()
        if stop[0]:
            return
        results[run, 0] = generation
        results[run, 1] = hit
        results[run, 2] = watched
