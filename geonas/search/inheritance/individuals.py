"""The `Individuals` kernel of every inheriting placement.

An offspring has its parent's blocks, or its mate's in the cells that crossover took. Where a count
fell, uniformly drawn blocks go, and where it rose, new ones come. Then it is trained: each step
changes one uniformly drawn block, and is undone if the score falls.

A change that is too small to tell from rounding is a tie, and leaves the score exactly as it was,
so that selection sees no difference. Such changes add up. So each individual also has a *true
score*, which counts them all, and only that is ever reported.

A *group* is one cell's blocks of one type. Its index, 3 · cell + kind, is that of its count among
the genes.

What is drawn, and in which order, is part of the result file's format: see docs/formats.md.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, zeros
from geonas.placements.base import BlockLaw, InheritingPlacement, WeightedBlock
from geonas.problem.disk import Problem
from geonas.search.individuals import NO_MATE, Lineage, OutOfRoom
from geonas.search.inheritance.journal import ADDED, MOVED, REMOVED, Journal, new_journal
from geonas.search.inheritance.scorer import BlockScorer
from geonas.search.inheritance.store import KIND_COUNT, BlockStore, new_store
from geonas.search.inheritance.working import SCORED, UNSCORED, WorkingNetwork, new_working_network
from geonas.search.offspring import CHANGED, Offspring, counts_of, logged
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

NO_ROW = -1
_NO_KIND = KIND_COUNT  # one past the last kind


@compilable
class InheritingIndividuals(NamedTuple):
    """Individuals that are networks. `Individuals` has the contract of the loops' methods.

    Attributes:
        network: the individual that was last worked on.
        working_row: one number, the row of that individual or `NO_ROW`. The row itself is brought
            up to date only when it is needed, which in a run of (1+1) is at the end.
        store: all the others.
        journal: how the last offspring came from its parent.
        law: makes and perturbs blocks.
        rng: a stream of its own, so that mutation draws as it does under any placement.
        word_before: one number, the stream's state when the work on `working_row` began.
        train_steps: T.
        perfect: the score of a perfect network.
        true_on_trial: one number, the true score of the offspring that awaits `keep` or `undo`.
        changed_cells: scratch, with room for every cell.
    """

    network: WorkingNetwork
    working_row: Vector
    store: BlockStore
    journal: Journal
    law: BlockLaw
    rng: Rng
    word_before: Vector
    train_steps: int
    perfect: Any
    true_on_trial: Vector
    changed_cells: Vector

    def restart(self, word: int) -> None:
        self.rng.state[0] = word
        self.working_row[0] = NO_ROW
        self.network.clear()

    def create(self, row: int, genes: Vector) -> Any:
        self.switch_to(row)
        self.network.clear()
        for cell in range(len(genes) // KIND_COUNT):
            self.resize(cell, genes)
        score = self.network.scorer.score()
        self.store.true_scores[row] = score
        return score

    def develop(self, row: int, x: Offspring, lineage: Lineage) -> Any:
        genes = x.genes
        self.switch_to(row)
        for group in range(len(genes)):
            self.network.load(self.store, lineage.parent, group, UNSCORED)
        self.network.scorer.assume(lineage.parent_score)
        for cell in range(len(genes) // KIND_COUNT):
            if lineage.mate != NO_MATE and x.from_mate[cell]:
                for group in range(KIND_COUNT * cell, KIND_COUNT * (cell + 1)):
                    self.network.load(self.store, lineage.mate, group, SCORED)
            self.resize(cell, genes)
        true_scores = self.store.true_scores
        score, true_scores[row] = self.train(lineage.parent_score, true_scores[lineage.parent])
        return score

    def develop_in_place(self, row: int, x: Offspring, score: Any) -> Any:
        changed = x.status[CHANGED]
        for entry in range(changed):
            cell = logged(x, entry)[0]
            _insert_in_order(self.changed_cells, entry, cell)  # the order of `develop`
        self.journal.clear()
        self.network.scorer.assume(score)
        for entry in range(changed):
            self.resize(self.changed_cells[entry] & NONNEGATIVE, x.genes)
        offspring_score, self.true_on_trial[0] = self.train(score, self.store.true_scores[row])
        return offspring_score

    def keep(self, row: int) -> None:
        self.store.true_scores[row] = self.true_on_trial[0]

    def undo(self, row: int, x: Offspring, score: Any) -> None:
        self.journal.undo(self.network)
        self.network.scorer.assume(score)

    def copy(self, source: int, target: int) -> None:
        self.save()
        if target == self.working_row[0] and target != source:
            self.working_row[0] = NO_ROW
        self.store.copy_row(source, self.store, target)

    def rescore(self, row: int, genes: Vector) -> Any:
        return self.true_score(row, None)

    def true_score(self, row: int, score: Any) -> Any:
        within_bounds = min(max(self.store.true_scores[row], 0), self.perfect)
        return self.unless_tied(within_bounds, self.perfect)

    def weighted_blocks(self, row: int) -> tuple[WeightedBlock, ...]:
        self.save()
        blocks = []
        for group, count in enumerate(self.store.counts[row]):
            cell, kind = divmod(group, KIND_COUNT)
            start = self.store.start(row, group, 0)
            weights = self.store.weights[start : start + count * self.store.width]
            for block in np.reshape(weights, (count, self.store.width)).tolist():
                blocks.append(WeightedBlock(cell, kind, tuple(block)))
        return tuple(blocks)

    def save(self) -> None:
        """Bring the working network's row up to date."""
        if self.working_row[0] != NO_ROW:
            self.network.save(self.store, self.working_row[0])

    def switch_to(self, row: int) -> None:
        """Save the working network, which is about to become the individual in `row`."""
        self.save()
        self.working_row[0] = row
        self.word_before[0] = self.rng.state[0]
        self.journal.clear()

    def resize(self, cell: int, genes: Vector) -> None:
        """Give a cell its counts in `genes`: delete uniformly drawn blocks, then add new ones."""
        network = self.network
        lost_kind = _NO_KIND  # of the block that was just deleted, whose weights are `current`
        while True:
            kind = _first_above(network.counts, genes, cell)
            if kind == _NO_KIND:
                break
            group = (KIND_COUNT * cell + kind) & NONNEGATIVE
            position = below(self.rng.state, network.counts[group])
            network.remove(group, position, SCORED)
            self.journal.note(network, REMOVED, group, position)
            lost_kind = kind
        while True:
            kind = _first_above(genes, network.counts, cell)
            if kind == _NO_KIND:
                break
            group = (KIND_COUNT * cell + kind) & NONNEGATIVE
            if genes[group] > network.room:
                raise OutOfRoom
            position = network.counts[group]
            if lost_kind == _NO_KIND:
                self.law.create(kind, network.proposed, self.rng)
            else:
                self.law.modify(lost_kind, network.current, kind, network.proposed, self.rng)
                lost_kind = _NO_KIND
            network.add(group, position, SCORED)
            self.journal.note(network, ADDED, group, position)

    def train(self, parent_score: Any, parent_true_score: Any) -> tuple[Any, Any]:
        """Score the working network and train it. Returns its last score, and the true one."""
        network = self.network
        scorer = network.scorer
        score, true_score = self.evaluate(parent_score, parent_true_score)
        if self.train_steps == 0 or network.tree.total() == 0:
            return score, true_score
        for _ in range(self.train_steps):
            scorer.assume(score)
            group, position = network.tree.find(below(self.rng.state, network.tree.total()))
            network.read(network.slot_of(group, position), network.proposed)
            self.law.perturb(group % KIND_COUNT, network.proposed, self.rng)
            network.move(group, position, SCORED)
            trial, true_trial = self.evaluate(score, true_score)
            if trial >= score:
                score = trial
                true_score = true_trial
                self.journal.note(network, MOVED, group, position)
            else:  # restore the old weights, which `move` left in `current`
                network.copy_block(network.current, 0, network.proposed, 0)
                network.move(group, position, UNSCORED)
        scorer.assume(score)
        return self.unless_tied(score, parent_score), true_score

    def evaluate(self, earlier: Any, earlier_true_score: Any) -> tuple[Any, Any]:
        """The working network's score and its true score, given those before its last changes."""
        scorer = self.network.scorer
        score = scorer.score()
        true_score = earlier_true_score + (score - earlier) if scorer.is_incremental else score
        return self.unless_tied(score, earlier), true_score

    def unless_tied(self, score: Any, other: Any) -> Any:
        """A score, or in its place another with which it ties."""
        return other if abs(score - other) <= self.network.scorer.tie else score


@compilable
def _first_above(counts: Vector, others: Vector, cell: int) -> int:
    """The first kind of which a cell has more in `counts` than in `others`, or else `_NO_KIND`.

    It does not branch, as a processor cannot predict which kind a mutation has changed.
    """
    a, b, c = counts_of(counts, cell)
    other_a, other_b, other_c = counts_of(others, cell)
    past_a = a <= other_a
    past_b = past_a & (b <= other_b)
    past_c = past_b & (c <= other_c)
    return past_a + past_b + past_c


@compilable
def _insert_in_order(values: Vector, length: int, value: int) -> None:
    """Add a value to the first `length` values, which rise."""
    place = length
    while place > 0 and values[place - 1] > value:
        values[place] = values[place - 1]
        place -= 1
    values[place] = value


def new_individuals(
    placement: InheritingPlacement,
    problem: Problem,
    new_scorer: Callable[[int], BlockScorer],
    *,
    rows: int,
    room: int,
    train_steps: int,
    perfect: float,
) -> InheritingIndividuals:
    """The kernel for one run at a time.

    Args:
        placement: gives the blocks' law, and the number and type of their weights.
        problem: the problem that is searched.
        new_scorer: makes a scorer with so many slots.
        rows: the individuals to keep.
        room: the most blocks of one type in one cell. No run depends on it.
        train_steps: T.
        perfect: the score of a perfect network, an int or a float as all scores are.
    """
    cells = problem.classes - 1
    groups = KIND_COUNT * cells
    slots = groups * room
    width = placement.weights_per_block
    weight_type = placement.weight_type
    return InheritingIndividuals(
        network=new_working_network(
            new_scorer(slots), groups, room, width, weight_type, ranked=train_steps > 0
        ),
        working_row=np.array([NO_ROW]),
        store=new_store(rows, groups, room, width, weight_type, score_type=type(perfect)),
        journal=new_journal(slots + train_steps, width, weight_type),
        law=placement.block_law(problem),
        rng=Rng(np.zeros(1, np.uint64)),
        word_before=np.zeros(1, np.uint64),
        train_steps=train_steps,
        perfect=perfect,
        true_on_trial=np.array([perfect]),
        changed_cells=zeros(cells),
    )


def carry_over(full: InheritingIndividuals, larger: InheritingIndividuals) -> None:
    """Let a new kernel with more room repeat the call in which `full` raised `OutOfRoom`.

    The error may have come from the scorer, halfway through a change. The call may have been any
    but `develop_in_place`, whose parent is in no row.
    """
    larger.restart(full.word_before[0])
    larger.store.last_version[0] = full.store.last_version[0]
    for row in range(len(full.store.counts)):
        full.store.copy_row(row, larger.store, row)
