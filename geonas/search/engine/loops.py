"""The loops over generations: the general one, and two quicker ones that give the same runs."""

from typing import Any, NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable
from geonas.search.engine.run import NO_CAP, Run
from geonas.search.individuals import count_blocks, counts_of, set_counts
from geonas.search.operation import pick_move, shifted
from geonas.search.outer_inner import draw_with_rest
from geonas.streams.splitmix import put_back

_PARENT = 1  # the member that is the parent of (1+1)

# Like `NONNEGATIVE`, these change nothing: M is below 2²⁴, and `moves` has 3 × 18 < 2⁶ places.
_CELL_MASK = 2**24 - 1
_MOVE_MASK = 2**6 - 1


@compilable
class Steps(NamedTuple):
    """The loop for any search."""

    def advance(self, run: Run, until: int) -> None:
        """Make generations until the run is over, or has made the generation `until`."""
        while run.x.generation < until and not run.is_over:
            run.step()


@compilable
class InPlace(NamedTuple):
    """The loop for elitist (1+1) on exact pairs. The candidate stays the parent throughout.

    An offspring that is refused is undone, so a generation's cost does not grow with the network.

    Attributes:
        climber: makes the generations between two things that are to be recorded.
        all_triangles: the least score that ends the paper's first phase.
    """

    climber: "AnyMutation | OneOperation"
    all_triangles: int

    def advance(self, run: Run, until: int) -> None:
        x = run.x
        recorder = run.recorder
        score = run.population.scores[_PARENT]
        while x.generation < until and not recorder.has_met_goal:
            enough = recorder.goal
            if recorder.keeps_history:
                enough = score + 1
            elif score < self.all_triangles:
                enough = min(enough, self.all_triangles)
            score = self.climber.climb(run, score, enough, until)
            recorder.note(x.generation, score)
        run.enter(_PARENT, (score, score))
        recorder.offer(_PARENT)


@compilable
class AnyMutation(NamedTuple):
    """The climber for any mutation and any evaluator.

    Attributes:
        least_gain: 0 if the selection accepts ties, and else 1.
    """

    least_gain: int

    def climb(self, run: Run, score: int, enough: int, until: int) -> int:
        """Go on from a score until it is `enough`, or to the generation `until`. Returns it."""
        x = run.x
        is_capped = run.max_blocks != NO_CAP
        blocks = count_blocks(x.genes) if is_capped else 0
        while score < enough and x.generation < until:
            x.generation += 1
            x.begin_log()
            run.mutation.mutate(x, run.rng)
            if is_capped and blocks + x.growth() > run.max_blocks:
                x.revert()
            offspring_score = run.developer.develop_in_place(x, score)
            x.improved = offspring_score > score
            if offspring_score - score >= self.least_gain:
                score = offspring_score
                blocks += x.growth() if is_capped else 0
            else:
                run.developer.undo(x)
            run.developer.keep(x)
        return score


@compilable
class OneOperation(NamedTuple):
    """The climber for the paper's own case: one operation on one cell, scored by the formula.

    It is twice as fast (see benchmarks/speed.py). No branch depends on a random number, and the
    numbers are drawn a batch ahead. So the processor never guesses wrong, and works on several
    generations at once. A generation takes exactly one draw, which lets unused draws be put back.

    Attributes:
        least_gain: as in `AnyMutation`.
        cells_ahead: the cell of each generation in a batch.
        moves_ahead: the place in `moves` of each one's operation.
        moves: `operation.MOVES`, laid flat.
    """

    least_gain: int
    cells_ahead: Vector
    moves_ahead: Vector
    moves: Vector

    def climb(self, run: Run, score: int, enough: int, until: int) -> int:
        scorer: Any = run.developer.scorer
        state = run.rng.state
        genes = run.x.genes
        cells = run.x.cells
        generation = run.x.generation
        batch = len(self.cells_ahead)
        used = batch
        while score < enough and generation < until:
            # Not two nested loops: in an innermost loop LLVM makes branches of min and max.
            if used == batch:
                used = 0
                for ahead in range(batch):
                    self.cells_ahead[ahead], bits = draw_with_rest(state, cells)
                    self.moves_ahead[ahead] = 3 * pick_move(bits)
            cell = self.cells_ahead[used & NONNEGATIVE] & _CELL_MASK
            move = self.moves_ahead[used & NONNEGATIVE] & _MOVE_MASK
            a, b, c = counts_of(genes, cell)
            da, db, dc = self.moves[move], self.moves[move + 1], self.moves[move + 2]
            new_a, new_b, new_c = shifted(a, b, c, da, db, dc)
            gain = scorer.term(cell, new_a, new_b, new_c) - scorer.terms[cell]
            accepted = ~((gain - self.least_gain) >> 63)  # all bits if it is accepted, else none
            a += (new_a - a) & accepted
            b += (new_b - b) & accepted
            c += (new_c - c) & accepted
            set_counts(genes, cell, a, b, c)
            scorer.terms[cell] += gain & accepted
            score += gain & accepted
            used += 1
            generation += 1
        put_back(state, batch - used)
        scorer.total = score
        run.x.generation = generation
        return score
