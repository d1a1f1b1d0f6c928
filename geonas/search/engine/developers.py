"""Developers: they give a candidate whose counts are final its blocks, its training and its scores.

A candidate gets two scores: the one that the selection sees, and the *true* one that is reported.
They differ on a validation set. Under free weights they also differ by the sum of the changes that
were too small to tell from rounding, which the selection takes for ties.

A scorer holds one network at a time, and is only told how the next differs from it. `Counting`
documents the methods that both developers have. Those "in place" serve `loops.InPlace` alone.
"""

from typing import Any, NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, compilable, subroutine
from geonas.search.candidate import Candidate
from geonas.search.evaluators.base import BlockScorer, CountScorer
from geonas.search.individuals import START, counts_of
from geonas.search.weights.journal import ADDED, MOVED, REMOVED
from geonas.search.weights.network import WorkingNetwork

# Whether a change is to be scored, or only restores a network whose score is known.
_SCORED = True
_UNSCORED = False


@compilable
class Counting(NamedTuple):
    """The developer under the paper placement, where the counts decide the blocks.

    Attributes:
        scorer: keeps the true score of one architecture.
        points: turns that into what the selection sees: `NoPoints`, or a `ValidationSet`.
        by_gain: whether an offspring's score may be its parent's plus the gain of its mutation. A
            validation set must hear of each face that differs from the last candidate's instead.
    """

    scorer: CountScorer
    points: Any
    by_gain: bool

    def restart(self, x: Candidate, word: int) -> None:
        """Begin a run. `word` is the first state of the stream for noise or for weights."""
        self.points.restart(word)

    def begin_generation(self) -> None:
        """Begin to score the offspring of a generation."""
        self.points.begin_generation()

    @subroutine
    def create(self, x: Candidate) -> tuple[Any, Any]:
        """The two scores of a candidate, from its counts alone."""
        for cell in range(x.cells):
            a, b, c = counts_of(x.genes, cell)
            self.scorer.put(cell, a, b, c)
        return self.points.observe(self.scorer.total), self.scorer.total

    def inherit(self, x: Candidate) -> None:
        """Learn that the candidate has just become a copy of its parent."""

    def develop(self, x: Candidate, score: Any, true_score: Any) -> tuple[Any, Any]:
        """The two scores of an offspring, given those of its parent."""
        if not self.by_gain or x.is_crossed:
            return self.create(x)
        total = true_score + self.scorer.gain(x)
        return total, total

    def develop_in_place(self, x: Candidate, score: int) -> int:
        """As `develop` without noise, if the parent is the candidate that was last kept."""
        self._put_changed_cells(x)
        return self.scorer.total

    def undo(self, x: Candidate) -> None:
        """After `develop_in_place`: make the candidate its parent again."""
        x.revert()
        self._put_changed_cells(x)

    def keep(self, x: Candidate) -> None:
        """After `develop_in_place`, or `undo`: let the candidate be the parent of the next."""

    def _put_changed_cells(self, x: Candidate) -> None:
        for entry in range(x.changed):
            cell = x.logged(entry)[0]
            a, b, c = counts_of(x.genes, cell)
            self.scorer.put(cell, a, b, c)


@compilable
class Inheritance(NamedTuple):
    """The developer where an offspring inherits its weights, and is then trained.

    Attributes:
        scorer: follows the journal of the candidate's blocks.
        points: the `PointSet` that the scorer counts, or `NoPoints`.
        scale: that of the scores which the selection sees.
        training: the kernel of a training step.
        train_steps: T.
        has_start_weights: whether the initial population gets the blocks in the row `START`.
        prunes_start: whether it keeps only those of its new blocks that gain.
    """

    scorer: BlockScorer
    points: Any
    scale: Any
    training: Any
    train_steps: int
    has_start_weights: bool
    prunes_start: bool

    def restart(self, x: Candidate, word: int) -> None:
        x.network.rng.state[0] = word
        self.points.restart(word)

    def begin_generation(self) -> None:
        pass

    def create(self, x: Candidate) -> tuple[Any, Any]:
        _create_blocks(x, self.scorer, self.scale, self.has_start_weights, self.prunes_start)
        return self.scorer.scores()

    def inherit(self, x: Candidate) -> None:
        """Bring the scorer from the last candidate's blocks to the parent's."""
        _follow(x.network, self.scorer, _UNSCORED)
        x.network.journal.clear()

    def develop(self, x: Candidate, score: Any, true_score: Any) -> tuple[Any, Any]:
        x.sort_changed()
        for k in range(x.cells if x.is_crossed else x.changed):
            x.settle(k if x.is_crossed else x.in_order[k])
        return self._score_and_train(x, score, true_score)

    def develop_in_place(self, x: Candidate, score: int) -> int:
        x.sort_changed()
        for k in range(x.changed):
            x.network.resize(x.in_order[k] & NONNEGATIVE, x.genes)
        return self._score_and_train(x, score, score)[0]  # type: ignore[no-any-return]

    def undo(self, x: Candidate) -> None:
        _take_back(x.network, self.scorer, 0)
        x.revert()

    def keep(self, x: Candidate) -> None:
        x.network.journal.clear()

    def _score_and_train(self, x: Candidate, score: Any, true_score: Any) -> tuple[Any, Any]:
        scores = _evaluate(x.network, self.scorer, self.scale, (score, true_score))
        if x.must_gain and not _gains(self.scale, score, scores[0], x.least_share):
            _fall_back(x, self.scorer)
            scores = score, true_score
        x.must_gain = False
        if self.train_steps and x.network.tree.total():
            scores = self._train(x.network, scores)
        return self.scale.unless_tied(scores[0], score), scores[1]

    @subroutine
    def _train(self, network: WorkingNetwork, scores: tuple[Any, Any]) -> tuple[Any, Any]:
        """Each step changes one uniformly drawn block, and is undone if the score falls."""
        for _ in range(self.train_steps):
            changes = network.journal.length
            self.training.step(network.any_block(), network.rng)
            trial = _evaluate(network, self.scorer, self.scale, scores)
            if trial[0] >= scores[0]:
                scores = trial
            else:
                _take_back(network, self.scorer, changes)
        return scores


@compilable
def _evaluate(
    network: WorkingNetwork, scorer: BlockScorer, scale: Any, before: tuple[Any, Any]
) -> tuple[Any, Any]:
    """A network's two scores, given those from before the changes that the scorer lacks."""
    scorer.assume(before[0], before[1])
    _follow(network, scorer, _SCORED)
    score, true_score = scorer.scores()
    return scale.unless_tied(score, before[0]), true_score


@compilable
def _gains(scale: Any, before: Any, after: Any, share: float) -> bool:
    """Whether a score has risen, and by at least a share of the error."""
    accuracy = scale.accuracy(before)
    return after > before and scale.accuracy(after) - accuracy >= share * (1 - accuracy)  # type: ignore[no-any-return]


@subroutine
def _fall_back(x: Candidate, scorer: BlockScorer) -> None:
    """As `Inheritance.undo`, but compiled once, and not into each loop."""
    _take_back(x.network, scorer, 0)
    x.revert()


@subroutine
def _create_blocks(
    x: Candidate, scorer: BlockScorer, scale: Any, from_start: bool, prunes: bool
) -> None:
    """Give a candidate the start's blocks, or else as many new ones as its genes count."""
    network = x.network
    network.clear()
    scorer.clear()
    for group in range(len(x.genes)):
        if from_start:
            network.load_group(x.individuals, START, group)
            _follow(network, scorer, _SCORED)
        for _ in range(x.genes[group] - network.counts[group]):
            network.journal.clear()
            network.renew(network.insert(group, network.counts[group]), network.rng)
            if not prunes:
                _follow(network, scorer, _SCORED)
                continue
            before = scorer.scores()
            if not _evaluate(network, scorer, scale, before)[0] > before[0]:
                _take_back(network, scorer, 0)
                scorer.assume(before[0], before[1])
        network.journal.clear()
        x.genes[group] = network.counts[group]


@compilable
def _follow(network: WorkingNetwork, scorer: BlockScorer, scored: bool) -> None:
    """Tell the scorer of the changes in the journal that it has not yet heard of."""
    journal = network.journal
    network.seal()
    for index in range(journal.followed, journal.length):
        action, group, _, slot = journal.entry(index)
        old = journal.before[index & NONNEGATIVE]
        new = journal.after[index & NONNEGATIVE]
        _tell(scorer, action, slot, group, old, new, scored)
    journal.followed = journal.length


@compilable
def _take_back(network: WorkingNetwork, scorer: BlockScorer, length: int) -> None:
    """Undo changes that the scorer has followed, until the journal has so many entries left."""
    journal = network.journal
    while journal.length > length:
        index = (journal.length - 1) & NONNEGATIVE
        action, group, _, slot = journal.entry(index)
        reverse = MOVED if action == MOVED else ADDED + REMOVED - action
        _tell(scorer, reverse, slot, group, journal.after[index], journal.before[index], _UNSCORED)
        network.undo_last()
    journal.followed = length


@compilable
def _tell(
    scorer: BlockScorer, action: int, slot: int, group: int, old: Any, new: Any, scored: bool
) -> None:
    cell = group // 3
    kind = group % 3
    if action == ADDED:
        scorer.add(slot, cell, kind, new, scored)
    elif action == REMOVED:
        scorer.remove(slot, cell, kind, old, scored)
    else:
        scorer.move(slot, cell, kind, old, new, scored)
