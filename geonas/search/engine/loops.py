"""The compiled loops. They only move data about: every decision is a part's.

Each has the same methods. `begin` makes the initial population and returns its best true score.
`advance` runs generations until that score reaches `target`, or their count reaches `until`, or the
run is over, and returns the count and the score. `report` copies out the best parent, or if `final`
the architecture that the run ends on. `measure` gives an archive's members and hypervolume.
"""

from typing import Any, NamedTuple

from geonas.compiling.kernels import Vector, compilable, copy
from geonas.search.engine.breeding import Breeder, Population, first_best
from geonas.search.offspring import CHANGED, GENERATION, IMPROVED, INDEX, counts_of, revert
from geonas.search.operation import pick_move, shifted
from geonas.search.outer_inner import pick
from geonas.search.parts import Scorer, SelectionRule
from geonas.streams.splitmix import put_back


@compilable
def hold(scorer: Scorer, genes: Vector) -> int:
    """Make the scorer hold `genes`, and return their score."""
    for cell in range(len(genes) // 3):
        a, b, c = counts_of(genes, cell)
        scorer.put(cell, a, b, c)
    return int(scorer.total[0])


@compilable
class InPlace(NamedTuple):
    """Elitist (1+1) on exact scores: mutate the parent itself, and undo that if it is refused."""

    genes: Vector
    selection: Any
    optimum: int
    ahead: Vector  # [2, any length], for `OneStep`
    moves: Vector  # MOVES laid flat, likewise

    def begin(self, breeder: Breeder, scorer: Scorer, start: Vector) -> int:
        breeder.initialise(self.genes, start)
        return hold(scorer, self.genes)

    def advance(
        self, breeder: Breeder, scorer: Any, now: int, until: int, target: int
    ) -> tuple[int, int]:
        score, status, least = scorer.total[0], breeder.x.status, self.least_gain()
        while score < target and now < until:
            status[GENERATION] = now = now + 1
            x = breeder.mutate(self.genes)
            changed = status[CHANGED]
            for undone in range(2):  # as a loop, so that the scorer's code stands once
                for entry in range(changed):
                    cell = x.undo[4 * entry] & INDEX
                    a, b, c = counts_of(self.genes, cell)
                    scorer.put(cell, a, b, c)
                if undone or scorer.total[0] - score >= least:
                    break
                revert(x)
            status[IMPROVED] = scorer.total[0] > score
            score = scorer.total[0]
        return now, score

    def least_gain(self) -> int:
        """The least that the selection accepts. Scores are whole, and it never accepts a loss."""
        return 1 - int(self.selection.accepts(0, 0))

    def is_over(self, score: int) -> bool:
        return score >= self.optimum

    def report(self, genes: Vector, final: bool) -> None:
        copy(self.genes, genes)

    def measure(self, out: Vector) -> None:
        pass


@compilable
class OneStep(InPlace):
    """The fast path for one operation on one cell, scored by the formula.

    No branch depends on a random number, and the numbers are drawn a block ahead. So the processor
    never guesses wrong, and works on several generations at once. A generation takes exactly one
    draw here, which lets the unused ones be put back.
    """

    def advance(
        self, breeder: Breeder, scorer: Any, now: int, until: int, target: int
    ) -> tuple[int, int]:
        genes, score, state = self.genes, scorer.total[0], breeder.rng.state
        cells, moves = self.ahead[0], self.ahead[1]
        used, table = len(cells), self.moves
        least = self.least_gain()
        while score < target and now < until:
            # Not two nested loops: in an innermost loop LLVM makes branches of min and max.
            if used == len(cells):
                used = 0
                for i in range(len(cells)):
                    cells[i], word = pick(state, breeder.x.cells)
                    moves[i] = 3 * pick_move(word)
            # The masks change nothing, but spare Numba its checks for negative indices.
            cell, move = cells[used & INDEX] & 0xFFFFFF, moves[used & INDEX] & 63
            a, b, c = genes[3 * cell], genes[3 * cell + 1], genes[3 * cell + 2]
            x, y, z = shifted(a, b, c, table[move], table[move + 1], table[move + 2])
            gain = scorer.part(cell, x, y, z) - scorer.parts[cell]
            accepted = ~((gain - least) >> 63)  # all bits, or none
            genes[3 * cell] = a + ((x - a) & accepted)
            genes[3 * cell + 1] = b + ((y - b) & accepted)
            genes[3 * cell + 2] = c + ((z - c) & accepted)
            scorer.parts[cell] += gain & accepted
            score += gain & accepted
            used, now = used + 1, now + 1
        put_back(state, len(cells) - used)
        scorer.total[0] = score
        return now, score


@compilable
class Generations(NamedTuple):
    """Any μ, λ and selection, on exact scores or on a validation set."""

    population: Population
    selection: SelectionRule
    optimum: int
    noisy: bool
    forgets: bool  # whether the best can die, so that `champion` has to keep it
    champion: Vector
    best: Vector  # one number: the best true score so far

    def begin(self, breeder: Breeder, scorer: Scorer, start: Vector) -> int:
        population = self.population
        self.best[0] = -1
        for i in range(population.size, len(population.rows)):
            breeder.initialise(population.genes[population.rows[i]], start)
        self.assess(scorer, population.size, len(population.rows))
        self.crown(first_best(population.scores, population.size, len(population.rows)))
        return int(self.best[0])

    def advance(
        self, breeder: Breeder, scorer: Scorer, now: int, until: int, target: int
    ) -> tuple[int, int]:
        population, status, points = self.population, breeder.x.status, scorer.points
        size, members, scores = population.size, len(population.rows), population.scores
        incremental = not (self.noisy or breeder.mates)
        while self.best[0] < target and now < until:
            status[GENERATION] = now = now + 1
            points.turn(now)
            for child in range(size):
                parent = breeder.conceive(population, child)
                x = breeder.mutate(population.genes[population.rows[child]])
                if incremental:
                    scores[child] = scores[parent] + scorer.gain(x)
            if not incremental:
                self.assess(scorer, 0, members if points.rescores else size)
            young, old = first_best(scores, 0, size), self.best[0]
            if self.noisy or self.forgets:
                old = scores[first_best(scores, size, members)]
            status[IMPROVED] = scores[young] > old
            self.crown(young)
            self.selection.survive(scores, population.survivors, breeder.rng)
            population.promote()
            if self.forgets:
                self.crown(first_best(scores, size, members))
        return now, self.best[0]

    def assess(self, scorer: Scorer, first: int, last: int) -> None:
        """Score members in full. On a validation set their true scores show only here."""
        for i in range(first, last):
            truth = hold(scorer, self.population.genes[self.population.rows[i]])
            self.population.scores[i] = scorer.points.observe(truth)
            if self.noisy and truth > self.best[0]:
                self.best[0] = truth
                copy(self.population.genes[self.population.rows[i]], self.champion)

    def crown(self, top: int) -> None:
        """With exact scores, a member is the champion unless it is worse."""
        if not self.noisy and self.population.scores[top] >= self.best[0]:
            self.best[0] = self.population.scores[top]
            if self.forgets:
                copy(self.population.genes[self.population.rows[top]], self.champion)

    def is_over(self, score: int) -> bool:
        return score >= self.optimum

    def report(self, genes: Vector, final: bool) -> None:
        """A noisy search that is cut off knows no true score, and so ends on its best parent."""
        population = self.population
        top = first_best(population.scores, population.size, len(population.rows))
        crowned = final and (self.best[0] >= self.optimum if self.noisy else self.forgets)
        copy(self.champion if crowned else population.genes[population.rows[top]], genes)

    def measure(self, out: Vector) -> None:
        pass
