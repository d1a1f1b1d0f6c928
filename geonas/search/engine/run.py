"""The generation step: breed λ offspring, develop and score each, and select the next parents.

The population's *members* are numbered: first the λ offspring, and then the parents. Each is stored
in a *row* of a table (see `individuals`). Operators never work there, but on one *candidate*, which
becomes a copy of a parent and is saved into its offspring's row when it has been scored.
"""

from typing import Any, NamedTuple

from geonas.compiling.kernels import compilable, copy
from geonas.search.candidate import Candidate
from geonas.search.engine.developers import Counting, Inheritance
from geonas.search.engine.recorder import Recorder
from geonas.search.individuals import START, count_blocks
from geonas.search.population import Population
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, other_than

NO_CAP = -1
"""The `max_blocks` of a search that has no cap."""


@compilable
class Replacement(NamedTuple):
    """The selection step of every algorithm with μ parents. GSEMO's `Archive` is the other."""

    survival: Any

    @property
    def is_complete(self) -> bool:
        """Whether the parents are all that the search looks for, so that it ends."""
        return False

    def restart(self) -> None:
        """Begin a run."""
        self.survival.restart()

    def begin(self, population: Population) -> None:
        """Take in the initial parents, and name the leader."""
        population.leader = population.best_parent()

    def select(self, population: Population, rng: Rng) -> bool:
        """Choose the next parents and their leader. Returns whether the offspring succeeded."""
        scores = population.scores
        is_success = scores[population.best_offspring()] > scores[population.best_parent()]
        self.survival.survive(population, rng)
        population.replace_parents()
        return bool(is_success)

    def hypervolume(self, population: Population, scale: Any) -> float:
        """That of an archive, and so 0."""
        return 0.0


@compilable
class Run(NamedTuple):
    """The parts of a search and their state. It makes one run after another.

    `begin` and `step` make whole generations. `Search`, whose caller does the scoring, calls the
    methods that they are made of.

    Attributes:
        population: the offspring and the parents.
        x: the candidate, in which each new individual is made.
        rng: the operators' stream.
        parent_selection: chooses each offspring's parent.
        crossover: mixes the parent with a mate.
        mutation: changes the result. `parts` has the contracts of these three.
        developer: gives it its blocks, trains it and scores it.
        selection: chooses the next parents: a `Replacement`, or an `Archive`.
        recorder: notes what is to be reported.
        mates: whether there is a crossover.
        rescores: whether the parents are scored again in each generation.
        has_start: whether the initial parents are the individual in the row `START`.
        init_max: the greatest initial count otherwise.
        max_blocks: the most blocks that an offspring may have, or `NO_CAP`.
    """

    population: Population
    x: Candidate
    rng: Rng
    parent_selection: Any
    crossover: Any
    mutation: Any
    developer: Counting | Inheritance
    selection: Any
    recorder: Recorder
    mates: bool
    rescores: bool
    has_start: bool
    init_max: int
    max_blocks: int

    @property
    def is_over(self) -> bool:
        """Whether the run has found what it looks for."""
        return self.recorder.has_met_goal or self.selection.is_complete

    def restart(self, operators_word: int, noise_word: int) -> None:
        """Forget the last run. The words are the first states of the next one's two streams."""
        self.rng.state[0] = operators_word
        self.x.generation = 0
        self.x.improved = False
        self.population.parents = len(self.population.survivors)  # an archive has grown
        self.parent_selection.restart()
        self.crossover.restart()
        self.mutation.restart()
        self.developer.restart(self.x, noise_word)
        self.selection.restart()
        self.recorder.restart()

    def begin(self) -> None:
        """Make and score the initial parents."""
        population = self.population
        for member in range(population.offspring, population.members):
            self.draw_counts()
            self.enter(member, self.developer.create(self.x))
        self.select_initial()
        self.recorder.end_generation(0)

    def step(self) -> None:
        """Make one generation."""
        population = self.population
        x = self.x
        self.begin_generation()
        for child in range(population.offspring):
            self.breed(child)
            score = population.scores[population.offspring + population.bred_from[child]]
            true_score = population.individuals.true_scores[x.parent]
            self.enter(child, self.developer.develop(x, score, true_score))
        if self.rescores:
            for member in range(population.offspring, population.members):
                x.become(population.rows[member])
                self.enter(member, self.developer.create(x))
        self.select()
        self.recorder.end_generation(x.generation)

    def draw_counts(self) -> None:
        """Give the candidate the start's counts, or else draw each uniformly from 1..init_max."""
        genes = self.x.genes
        if self.has_start:
            copy(self.x.individuals.genes[START], genes)
        else:
            for gene in range(len(genes)):
                genes[gene] = 1 + below(self.rng.state, self.init_max)

    def begin_generation(self) -> None:
        """Let the operators and the developer know that a new generation is being made."""
        self.x.generation += 1
        self.developer.begin_generation()

    def breed(self, child: int) -> None:
        """Make the candidate offspring number `child`: copy a parent, cross it and mutate it."""
        population = self.population
        x = self.x
        parent = self.parent_selection.choose(population, child, self.rng)
        population.bred_from[child] = parent
        x.become(population.rows[population.offspring + parent])
        self.developer.inherit(x)
        if self.mates and population.parents > 1:
            mate = other_than(self.rng.state, parent, population.parents)
            x.meet(population.rows[population.offspring + mate])
            self.crossover.cross(x, self.rng)
            x.begin_log()  # the log of changed cells is the mutation's alone
        self.mutation.mutate(x, self.rng)
        if self.max_blocks != NO_CAP and count_blocks(x.genes) > self.max_blocks:
            x.revert()  # to the parent, which undoes the crossover too

    def enter(self, member: int, scores: tuple[Any, Any]) -> None:
        """Make the candidate a member, with the score that the selection sees and the true one."""
        self.x.save(self.population.rows[member])
        self.give_scores(member, scores)

    def give_scores(self, member: int, scores: tuple[Any, Any]) -> None:
        """Give a member the score that the selection sees, and the true one."""
        population = self.population
        population.scores[member] = scores[0]
        population.individuals.true_scores[population.rows[member]] = scores[1]
        if self.recorder.is_noisy:
            self.recorder.see_through_noise(member, self.x.generation)

    def select_initial(self) -> None:
        """Let the selection take in the initial parents, once they have their scores."""
        self.selection.begin(self.population)
        self.recorder.offer(self.population.leader)

    def select(self) -> None:
        """Choose the next parents, once all members have their scores."""
        population = self.population
        if self.recorder.keeps_copy:  # the best offspring may not survive
            self.recorder.offer(population.best_offspring())
        self.x.improved = self.selection.select(population, self.rng)
        self.recorder.offer(population.leader)
