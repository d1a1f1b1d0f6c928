"""The loop of elitist (1+1) on exact scores, whose cost does not grow with the individual."""

from typing import Any, NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, copy
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import RunColumns
from geonas.search.individuals import Individuals
from geonas.search.offspring import (
    begin_log,
    count_blocks,
    counts_of,
    logged_growth,
    revert,
    set_counts,
)
from geonas.search.operation import pick_move, shifted
from geonas.search.outer_inner import draw_with_rest
from geonas.streams.splitmix import put_back

_ROW = 0
_BLOCK_WEIGHTS = (1, 1, 1)

# Like `NONNEGATIVE`, these change nothing: M is below 2²⁴, and `moves` has 3 × 18 < 2⁶ places.
_CELL_MASK = 2**24 - 1
_MOVE_MASK = 2**6 - 1


@compilable
class InPlace(NamedTuple):
    """A `Loop` that mutates the parent itself, and undoes that if the selection refuses.

    Attributes:
        genes: the parent's.
        score: one number: the parent's.
        selection: a kernel that has `accepts`.
        goal: the least score that ends a run.
    """

    genes: Vector
    score: Vector
    selection: Any
    goal: Any

    @property
    def rows(self) -> int:
        return 1

    def begin(self, breeder: Breeder, individuals: Individuals, start: Vector, noise: int) -> Any:
        self.selection.restart()
        breeder.initialise(self.genes, start)
        self.score[0] = individuals.create(_ROW, self.genes)
        return individuals.true_score(_ROW, self.score[0])

    def advance(
        self, breeder: Breeder, individuals: Individuals, generation: int, until: int, enough: Any
    ) -> tuple[int, Any]:
        score = self.score[0]
        enough = min(enough, self.goal)
        blocks = count_blocks(self.genes) if breeder.is_capped else 0
        while individuals.true_score(_ROW, score) < enough and generation < until:
            generation += 1
            breeder.begin_generation(generation)
            x = breeder.mutate(self.genes)
            growth = logged_growth(x, _BLOCK_WEIGHTS) if breeder.is_capped else 0
            if breeder.is_capped and blocks + growth > breeder.max_blocks:
                revert(x)  # the offspring becomes a copy of its parent
                begin_log(x)
                growth = 0
            offspring_score = individuals.develop_in_place(_ROW, x, score)
            breeder.end_generation(offspring_score > score)
            if self.selection.accepts(offspring_score, score):
                individuals.keep(_ROW)
                score = offspring_score
                blocks += growth
            else:
                revert(x)
                individuals.undo(_ROW, x, score)
        self.score[0] = score
        return generation, individuals.true_score(_ROW, score)

    def is_over(self, score: Any) -> bool:
        return bool(score >= self.goal)

    def read(self, which: int, genes: Vector) -> tuple[int, Any]:
        copy(self.genes, genes)
        return _ROW, self.score[0]

    def describe(self, columns: RunColumns, run: int) -> None:
        pass


@compilable
class OneOperation(NamedTuple):
    """`InPlace` for the paper's own case: one operation on one cell, scored by the formula.

    It gives the same runs at twice the speed (see benchmarks/speed.py). No branch depends on a
    random number, and the numbers are drawn a batch ahead. So the processor never guesses wrong,
    and works on several generations at once. A generation takes exactly one draw here, which lets
    the unused draws be put back.

    Attributes:
        general: the loop that it stands in for.
        cells_ahead: the cell of each generation in a batch.
        moves_ahead: the place in `moves` of each one's operation.
        moves: `operation.MOVES`, laid flat.
    """

    general: InPlace
    cells_ahead: Vector
    moves_ahead: Vector
    moves: Vector

    @property
    def rows(self) -> int:
        return self.general.rows

    def begin(self, breeder: Breeder, individuals: Individuals, start: Vector, noise: int) -> Any:
        return self.general.begin(breeder, individuals, start, noise)

    def advance(
        self, breeder: Breeder, individuals: Any, generation: int, until: int, enough: int
    ) -> tuple[int, int]:
        scorer = individuals.scorer
        genes = self.general.genes
        score = self.general.score[0]
        enough = min(enough, self.general.goal)
        least_gain = 0 if self.general.selection.accepts(0, 0) else 1
        batch = len(self.cells_ahead)
        used = batch
        while score < enough and generation < until:
            # Not two nested loops: in an innermost loop LLVM makes branches of min and max.
            if used == batch:
                used = 0
                for ahead in range(batch):
                    self.cells_ahead[ahead], bits = draw_with_rest(
                        breeder.rng.state, breeder.x.cells
                    )
                    self.moves_ahead[ahead] = 3 * pick_move(bits)
            cell = self.cells_ahead[used & NONNEGATIVE] & _CELL_MASK
            move = self.moves_ahead[used & NONNEGATIVE] & _MOVE_MASK
            a, b, c = counts_of(genes, cell)
            da, db, dc = self.moves[move], self.moves[move + 1], self.moves[move + 2]
            new_a, new_b, new_c = shifted(a, b, c, da, db, dc)
            gain = scorer.term(cell, new_a, new_b, new_c) - scorer.terms[cell]
            accepted = ~((gain - least_gain) >> 63)  # all bits if it is accepted, and else none
            a += (new_a - a) & accepted
            b += (new_b - b) & accepted
            c += (new_c - c) & accepted
            set_counts(genes, cell, a, b, c)
            scorer.terms[cell] += gain & accepted
            score += gain & accepted
            used += 1
            generation += 1
        put_back(breeder.rng.state, batch - used)
        scorer.total[0] = score
        self.general.score[0] = score
        return generation, score

    def is_over(self, score: int) -> bool:
        return self.general.is_over(score)

    def read(self, which: int, genes: Vector) -> tuple[int, int]:
        return self.general.read(which, genes)

    def describe(self, columns: RunColumns, run: int) -> None:
        pass
