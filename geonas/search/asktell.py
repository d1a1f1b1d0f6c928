"""One run of ENAS, a generation at a time."""

from collections.abc import Sequence
from itertools import chain
from operator import ne
from typing import Any

from geonas.base import limits
from geonas.base.checks import expect, seed_or_draw, whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.size import size_of
from geonas.search.algorithm import Algorithm
from geonas.search.custom.copies import fresh_objects
from geonas.search.custom.operators import sized
from geonas.search.evaluators.base import Judge
from geonas.search.offspring import GENERATION, IMPROVED, from_genes
from geonas.search.plan import Job
from geonas.search.scores import Fitness, PlainGauge
from geonas.streams.splitmix import Stream, below, run_state


class Search:
    """Ask for architectures, score them however you like, and tell the scores.

    The first `ask` gives the μ initial parents, and each later one a generation's λ offspring,
    followed by the parents if the algorithm scores them again. Fitnesses need only be comparable;
    higher is better. When to stop is up to the caller.

    Args:
        problem: an `Mcc` or any `Problem`.
        algorithm: by default the paper's (1+1).
        seed: without one, a seed is drawn.
        run: with `seed`, names one run of a sweep.
        start: an architecture that fills the initial population.

    Attributes:
        algorithm: the run's own, whose operator objects are copies of the ones given.
        parents: the population, or GSEMO's archive by rising size. In a population, you may replace
            members, together with their `fitnesses`.
        fitnesses: the parents'.
        best: the best architecture so far by what was told. None before a `tell`.
        best_fitness: its fitness.
        generations: how many generations of offspring have been told.
        evaluations: how many fitnesses have been told.
        noise: the run's noise stream, a `random.Random` apart from the mutations'.

    >>> from geonas import Mcc, lemma
    >>> search = Search(Mcc(3, 2), seed=1)
    >>> while search.best_fitness != (12, 12):
    ...     search.tell([lemma(x, r=2).score for x in search.ask()])
    >>> lemma(search.best, r=2).accuracy
    1.0
    """

    def __init__(
        self,
        problem: Problem,
        algorithm: Algorithm | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        start: ArchitectureLike | None = None,
    ) -> None:
        expect("algorithm", algorithm or Algorithm(), Algorithm, "Algorithm()")
        self.problem, self.algorithm = problem, fresh_objects(algorithm or Algorithm())
        self.job = job = Job(problem, self.algorithm)
        self.seed, self.run = seed_or_draw(seed), limits.RUNS.check(whole("run", run))
        self.start = None if start is None else sized(problem.classes, "start", start)
        self.generations = self.evaluations = 0
        self.parents: list[Architecture] = []
        self.fitnesses: list[Any] = []
        self.best: Any = None
        self.best_fitness: Any = None
        word, noise = (run_state(key, self.run) for key in job.keys(self.seed))
        self.noise = Stream(noise)
        self._breeder, self.selection = plain(*job.records(PlainGauge(job.problem), compiled=False))
        self._breeder.restart(word)
        (self._population,) = plain(job.population())
        self._asked: list[Architecture] = []
        self._in_genes: list[Architecture] = []
        self._judge: Judge | None = None

    def __getstate__(self) -> dict[str, Any]:
        """An exact judge holds only what can be made again, and may not pickle."""
        return vars(self) | ({"_judge": None} if type(self._judge) is Judge else {})

    def ask(self) -> list[Architecture]:
        """The architectures to score next. Until `tell`, it gives the same ones again."""
        if not self._asked:
            self._asked = self._offspring() if self.parents else self._initial()
        return list(self._asked)

    def score(self, architecture: ArchitectureLike) -> Fitness:
        """Score as `evolve` would: by the algorithm's evaluator, on the validation set if any.

        Args:
            architecture: one that `ask` gave, or any other.

        Returns:
            A `Score`, or an accuracy.
        """
        return self.judge()(sized(self.problem.classes, "architecture", architecture))

    def judge(self, shared: Judge | None = None) -> Judge:
        """What scores this run. Runs in turn may share one, which saves making it."""
        if self._judge is None:
            self._judge = shared or self.job.judge()
            self._judge.restart(self.noise)
            self._judge.turn(self._breeder.x.status[GENERATION])
        return self._judge

    def tell(self, fitnesses: Sequence[Any]) -> None:
        """Take the fitnesses of what `ask` gave, and select the next parents.

        Args:
            fitnesses: one for each architecture, in the same order.
        """
        told, asked = list(fitnesses), self._asked
        if not asked:
            raise InputError("tell needs an ask before it")
        if len(told) != len(asked) or any(map(ne, told, told)):
            raise InputError(f"fitnesses must be {len(asked)} values, none NaN, not {quote(told)}")
        later = bool(self.parents)
        if self.job.size is not None:
            self._archive(asked[0], told[0])
        elif later:
            self._select(told)
        else:
            self.parents, self.fitnesses, self._in_genes = asked, told, asked[:]
            self._crown(asked, told)
        self.generations += later
        self.evaluations += len(told)
        self._asked = []

    def _initial(self) -> list[Architecture]:
        population, start = self._population, list(chain(*self.start or ()))
        members = [
            population.genes[population.rows[population.size + i]] for i in range(self.job.parents)
        ]
        for genes in members:
            self._breeder.initialise(genes, start)
        return list(map(from_genes, members))

    def _offspring(self) -> list[Architecture]:
        breeder, population = self._breeder, self._population
        breeder.x.status[GENERATION] = self.generations + 1
        if self._judge is not None:
            self._judge.turn(self.generations + 1)
        if self.job.size is not None:
            parent = self.parents[below(breeder.rng.state, len(self.parents))]
            return [from_genes(breeder.mutate(list(chain(*parent))).genes)]
        if population.contestants or self.parents != self._in_genes:
            self._take_parents()
        children = []
        for child in range(population.size):
            breeder.conceive(population, child)
            children.append(
                from_genes(breeder.mutate(population.genes[population.rows[child]]).genes)
            )
        return children + self.parents if self.job.rescores else children

    def _take_parents(self) -> None:
        """Bring the population in line with `parents` and `fitnesses`, which a caller may edit."""
        population, count = self._population, self.job.parents
        if len(self.parents) != count or len(self.fitnesses) != count:
            raise InputError(f"parents and fitnesses must each keep {count} members")
        population.scores[population.size :] = self.fitnesses
        if self.parents != self._in_genes:
            self.parents = [sized(self.problem.classes, "a parent", x) for x in self.parents]
            self._in_genes = self.parents[:]
            for row, parent in zip(population.rows[population.size :], self.parents, strict=True):
                population.genes[row][:] = chain(*parent)

    def _select(self, told: list[Any]) -> None:
        population, size = self._population, self.job.offspring
        self._take_parents()
        pool, scores = self._asked[:size] + self.parents, population.scores
        scores[: len(told)] = told
        self._breeder.x.status[IMPROVED] = max(told[:size]) > max(scores[size:])
        self.selection.survive(scores, population.survivors, self._breeder.rng)
        population.promote()
        self.parents, self.fitnesses = [pool[i] for i in population.survivors], scores[size:]
        self._in_genes = self.parents[:]
        if self.job.parts.selection.accepts_ties is None:  # it may have dropped the best
            self._crown(pool, told[:size])
        self._crown(self.parents, self.fitnesses)

    def _archive(self, child: Architecture, fitness: Any) -> None:
        archive, count = self.selection, len(self.parents)
        if count == len(archive.rows):
            for vector in archive[1:]:
                vector.append(count)
        held = dict(zip(archive.rows, self.parents, strict=False))
        row, new = archive.offer(size_of(child, str(self.job.size)), fitness, 0)
        self._breeder.x.status[IMPROVED] = new and bool(count)
        if row >= 0:
            held[row] = child
            self.parents = [held[row] for row in archive.rows[: archive.members[0]]]
            self.fitnesses = archive.scores[: len(self.parents)]
            self.best, self.best_fitness = self.parents[-1], self.fitnesses[-1]

    def _crown(self, members: list[Architecture], fitnesses: list[Any]) -> None:
        top = max(fitnesses)
        if self.best_fitness is None or top >= self.best_fitness:
            self.best, self.best_fitness = members[fitnesses.index(top)], top
