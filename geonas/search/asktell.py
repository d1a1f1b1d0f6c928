"""One run of ENAS, a generation at a time."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from geonas.base import limits
from geonas.base.checks import seed_or_draw, whole
from geonas.base.errors import InputError, quote
from geonas.problem.architecture import Architecture, ArchitectureLike, unchecked
from geonas.problem.mcc import Mcc
from geonas.search import operators
from geonas.search.algorithm import Algorithm, check_search, stream_key
from geonas.search.stream import Stream, other_than, run_state


def _sized(problem: Mcc, name: str, architecture: ArchitectureLike) -> Architecture:
    """An architecture that has the problem's number of cells."""
    cells = Architecture(architecture)
    if cells.classes != problem.classes:
        raise InputError(
            f"{name} has {len(cells)} cells, but M = {problem.classes} needs {problem.classes - 1}"
        )
    return cells


def from_genes(genes: Sequence[int]) -> Architecture:
    """The architecture of a flat list of counts."""
    return unchecked(zip(genes[::3], genes[1::3], genes[2::3], strict=True))


class Search:
    """Ask for architectures, score them however you like, and tell the scores.

    The first `ask` gives the initial population, and each later one a generation's offspring.
    Fitnesses need only be comparable; higher is better. When to stop is up to the caller.

    Attributes:
        parents: the population, whose fitnesses are `fitnesses`.
        best: the best architecture so far, whose fitness is `best_fitness`. None before a `tell`.
        evaluations: how many fitnesses have been told.

    >>> from geonas import lemma
    >>> search = Search(Mcc(3, 2), seed=1)
    >>> while search.best_fitness != (12, 12):
    ...     search.tell([lemma(x, r=2).score for x in search.ask()])
    >>> lemma(search.best, r=2).accuracy
    1.0
    """

    def __init__(
        self,
        problem: Mcc,
        algorithm: Algorithm | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        start: ArchitectureLike | None = None,
    ) -> None:
        self.problem, self.algorithm = problem, algorithm or Algorithm()
        check_search(problem, self.algorithm)
        self.seed, self.run = seed_or_draw(seed), limits.RUNS.check(whole("run", run))
        self.evaluations = 0
        self.parents: list[Architecture] = []
        self.fitnesses: list[Any] = []
        self.best: Any = None
        self.best_fitness: Any = None
        self._rng = Stream(run_state(stream_key(problem, self.algorithm, self.seed), self.run))
        self._law = operators.mutation_law(
            problem.classes - 1, self.algorithm.outer, self.algorithm.inner
        )
        self._undo = [0] * 4 * operators.MOST_PICKS
        self.start = None if start is None else _sized(problem, "start", start)
        self._asked: list[Architecture] = []

    @property
    def generations(self) -> int:
        """How many generations of offspring have been told."""
        return max(0, self.evaluations // self.algorithm.population - 1)

    def ask(self) -> list[Architecture]:
        """The architectures to score next. Until `tell`, it gives the same ones again."""
        if not self._asked:
            self._asked = [
                self._offspring(member) if self.parents else self.start or self._random()
                for member in range(self.algorithm.population)
            ]
        return list(self._asked)

    def tell(self, fitnesses: Sequence[Any]) -> None:
        """Take the fitnesses of what `ask` gave, in its order, and select the next parents."""
        told, size = list(fitnesses), self.algorithm.population
        if not self._asked:
            raise InputError("tell needs an ask before it")
        if len(told) != size or any(value != value for value in told):
            raise InputError(f"fitnesses must be {size} values, none NaN, not {quote(told)}")
        pool, scores = self._asked + self.parents, told + self.fitnesses
        survivors = self._select(scores) if self.parents else range(size)
        self.parents = [pool[i] for i in survivors]
        self.fitnesses = [scores[i] for i in survivors]
        # A user's selection may drop the best, so look among the offspring too.
        for members, values in ((self._asked, told), (self.parents, self.fitnesses)):
            top = operators.first_best(values, 0, size)
            if self.best_fitness is None or values[top] >= self.best_fitness:
                self.best, self.best_fitness = members[top], values[top]
        self.evaluations += size
        self._asked = []

    def _random(self) -> Architecture:
        genes = [0] * 3 * self._law.cells
        operators.initialise(self._rng.state, genes, self.algorithm.init_max or self.problem.r)
        return from_genes(genes)

    def _offspring(self, parent: int) -> Architecture:
        child, state = self.parents[parent], self._rng.state
        crossover, mutation = self.algorithm.crossover, self.algorithm.mutation
        if crossover != "none":
            mate = self.parents[other_than(state, parent, len(self.parents))]
            if callable(crossover):
                child = _sized(self.problem, "crossover's child", crossover(child, mate, self._rng))
            else:
                genes = list(chain(*child))
                operators.cross(state, crossover == "uniform", genes, list(chain(*mate)))
                child = from_genes(genes)
        if mutation is not None:
            return _sized(self.problem, "mutation's child", mutation(child, self._rng))
        genes = list(chain(*child))
        operators.mutate(state, self._law, genes, self._undo)
        return from_genes(genes)

    def _select(self, scores: list[Any]) -> Sequence[int]:
        size = self.algorithm.population
        if self.algorithm.selection is None:
            survivors = [0] * size
            operators.select(self._rng.state, scores, survivors)
            return survivors
        survivors = [whole("a survivor", i) for i in self.algorithm.selection(scores[:], self._rng)]
        if len(survivors) != size or max(survivors) >= 2 * size:
            raise InputError(
                f"selection must return {size} indices below {2 * size}, not {quote(survivors)}"
            )
        return survivors
