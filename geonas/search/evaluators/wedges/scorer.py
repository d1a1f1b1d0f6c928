"""The compiled scorer of networks whose blocks may sit on any wedge. A change costs O(1).

Any cells may fire together on a face, so their patterns are too many to tabulate. But a class's
hidden value depends on three cells only, whose outputs are its *inputs*: a number from 0 to 7. A
face is right if its label has no *rival*, a class that the network would choose before it. So each
face counts the rivals that its label would have under each of its own eight inputs.

When a cell's output on a face changes, three classes get new inputs. These depend on a *window* of
five cells, so what happens to the counts can be tabulated.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Ints
from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, copy, zeros
from geonas.problem.disk import Problem
from geonas.search.scores import pack

FAN_IN = 3
"""The cells that feed a class: the one before, its own and the one after, as bits 0, 1 and 2."""
INPUTS = 2**FAN_IN

_INPUT_MASK = INPUTS - 1
_REACH = FAN_IN - 1  # cells on either side that share a class with the middle one
_WINDOW = 2 * _REACH + 1
_PATTERNS = 2**_WINDOW
_MIDDLE = 1 << _REACH  # the bit of a pattern that belongs to the middle cell
_CHUNK_BITS = 16

# A face's eight counts of rivals lie side by side in two words, so two additions update them all.
_COUNT_BITS = 16  # enough for limits.NETWORK_CLASSES
_COUNT_MASK = 2**_COUNT_BITS - 1
_COUNTS_IN_WORD = 4
_WORDS = INPUTS // _COUNTS_IN_WORD


class WedgeTables(NamedTuple):
    """What a network's modules output.

    Attributes:
        face_start: the block of a kind on a wedge has the index kind · n + wedge. It fires on
            `faces[face_start[index] : face_start[index + 1]]`.
        faces: indices into the problem's `face_labels`.
        levels: [M, INPUTS]: the rank, from 0, of each hidden value. Values that tie have one rank.
    """

    face_start: Ints
    faces: Ints
    levels: Ints


@compilable
@dataclass
class WedgeScorer:
    """A `BlockScorer` for blocks whose one weight is their wedge. Scores are packed.

    Classes are indexed from 0 here, like their cells. All tables are laid flat, and those that grow
    with n have narrow types, so that more of them stay in the processor's cache.

    Attributes:
        total: the score.
        n: the number of wedges.
        face_start: as in `WedgeTables`.
        faces: likewise.
        labels: each face's class.
        worth: what each face adds to the score if it is right.
        changes: [distinct labels, distinct cells, distances, patterns, words]: what a face's counts
            gain when the middle cell of a window with that pattern flips. Labels with the same
            levels share their entries, and so do cells that feed such classes. The distance from
            the cell to the label is cut off at ±2, as beyond that only its sign matters.
        label_start: for each class, where its entries as a label begin in `changes`.
        cell_start: for each cell, how far on from there its entries begin.
        fired: [faces, stride]: each cell's output on each face, as bits in chunks. Cell 0 has
            bit 2, so that every cell has a whole window.
        stride: the chunks of one face.
        extra_covers: [faces, cells]: the blocks of each cell that fire on a face, beyond the first.
            An entry is valid only where `has_extra` is set.
        cells: M − 1.
        has_extra: bits in the shape of `fired`, but from bit 0: where there are extra covers. Few
            changes then need their table, which is too large for the cache (benchmarks/speed.py).
        own_inputs: those of each face's label.
        rivals: [faces, words]: the counts.
        blank_rivals: `rivals` in the network with no blocks.
        blank_total: that network's score.
    """

    total: int
    n: int
    face_start: Vector
    faces: Vector
    labels: Vector
    worth: Vector
    changes: Vector
    label_start: Vector
    cell_start: Vector
    fired: Vector
    stride: int
    extra_covers: Vector
    cells: int
    has_extra: Vector
    own_inputs: Vector
    rivals: Vector
    blank_rivals: Vector
    blank_total: int

    def clear(self) -> None:
        for face in range(len(self.labels)):
            self.own_inputs[face] = 0
        for chunk in range(len(self.fired)):
            self.fired[chunk] = 0
            self.has_extra[chunk] = 0
        copy(self.blank_rivals, self.rivals)
        self.total = self.blank_total

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.change_cover(cell, kind, weights[0], 1, scored)

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.change_cover(cell, kind, weights[0], -1, scored)

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self.change_cover(cell, kind, old[0], -1, scored)
        self.change_cover(cell, kind, new[0], 1, scored)

    def assume(self, score: int, true_score: int) -> None:
        self.total = score

    def scores(self) -> tuple[int, int]:
        return self.total, self.total

    def change_cover(self, cell: int, kind: int, wedge: float, change: int, scored: bool) -> None:
        """Add a block (`change` 1) or remove one (−1). The cell is the OR of its blocks."""
        block = (kind * self.n + int(wedge)) & NONNEGATIVE
        for k in range(self.face_start[block], self.face_start[block + 1]):
            face = self.faces[k & NONNEGATIVE] & NONNEGATIVE
            pattern = self.window(face, cell)
            chunk = (face * self.stride + cell // _CHUNK_BITS) & NONNEGATIVE
            bit = 1 << (cell % _CHUNK_BITS)
            place = (face * self.cells + cell) & NONNEGATIVE
            if self.has_extra[chunk] & bit:
                self.extra_covers[place] += change
                if self.extra_covers[place] == 0:
                    self.has_extra[chunk] ^= bit
            elif change > 0 and pattern & _MIDDLE:
                self.extra_covers[place] = 1
                self.has_extra[chunk] ^= bit
            else:
                was_right = self.is_right(face)
                self.flip(face, cell & NONNEGATIVE, pattern)
                if scored:
                    self.total += self.worth[face] * (self.is_right(face) - was_right)

    def window(self, face: int, cell: int) -> int:
        """The pattern in which the five cells around this one fire on a face."""
        chunk = (face * self.stride + cell // _CHUNK_BITS) & NONNEGATIVE
        bits = self.fired[chunk] + self.fired[chunk + 1] * 2**_CHUNK_BITS
        return int((bits >> (cell % _CHUNK_BITS)) % _PATTERNS)

    def flip(self, face: int, cell: int, pattern: int) -> None:
        """Reverse the output on a face of a cell whose window has this pattern."""
        bit = cell + _REACH
        chunk = (face * self.stride + bit // _CHUNK_BITS) & NONNEGATIVE
        self.fired[chunk] ^= 1 << (bit % _CHUNK_BITS)

        label = self.labels[face] & NONNEGATIVE
        distance = min(max(label - cell, -_REACH), _REACH)
        distance_index = distance + _REACH
        offset = (distance_index * _PATTERNS + pattern) * _WORDS
        entry = (self.label_start[label] + self.cell_start[cell] + offset) & NONNEGATIVE
        for word in range(_WORDS):
            self.rivals[_WORDS * face + word] += self.changes[entry + word]

        # At the distances −2, −1, 0, 1 and 2 this is 8, 4, 2, 1 and 0. Only the middle three are
        # bits of the label's inputs, as only those cells feed it.
        input_bit = INPUTS >> distance_index
        self.own_inputs[face] ^= input_bit & _INPUT_MASK

    def is_right(self, face: int) -> int:
        """1 if the network gives a face its label, and else 0."""
        inputs = self.own_inputs[face] & _INPUT_MASK  # like `NONNEGATIVE`, the mask changes nothing
        word = self.rivals[_WORDS * face + inputs // _COUNTS_IN_WORD]
        shift = (inputs % _COUNTS_IN_WORD) * _COUNT_BITS
        count = (word >> shift) & _COUNT_MASK
        return int(count == 0)


def wedge_scorer(problem: Problem, tables: WedgeTables) -> WedgeScorer:
    """A scorer that holds the network with no blocks."""
    levels = tables.levels
    labels = problem.face_labels - 1
    distinct_labels, which_label = np.unique(levels, axis=0, return_inverse=True)
    no_class = np.full((1, INPUTS), -1)  # before the first cell's own class
    fed_levels = np.stack([np.vstack([no_class, levels[:-2]]), levels[:-1], levels[1:]], axis=1)
    distinct_cells, which_cell = np.unique(fed_levels, axis=0, return_inverse=True)
    changes = _changes(distinct_labels, distinct_cells)

    classes = np.arange(problem.classes)
    blank = [_rivalry(levels[:, 0], levels[label], classes - label).sum(0) for label in classes]
    blank_rivals = np.array(blank)[labels]
    blank_right = (blank_rivals[:, 0] & _COUNT_MASK) == 0  # with no blocks, all inputs are 0
    blank_total = pack(problem, problem.score_of(blank_right))
    cells = problem.classes - 1
    stride = cells // _CHUNK_BITS + 2  # a window is read from two chunks
    return WedgeScorer(
        total=blank_total,
        n=problem.n,
        face_start=tables.face_start.astype(np.int32),
        faces=tables.faces.astype(np.int32),
        labels=labels.astype(np.int16),
        worth=np.repeat([pack(problem, (1, 0)), pack(problem, (0, 1))], problem.n).astype(np.int32),
        changes=changes.ravel(),
        label_start=which_label.ravel() * changes[0].size,
        cell_start=which_cell.ravel() * changes[0, 0].size,
        fired=np.zeros(len(labels) * stride, np.uint16),
        stride=stride,
        extra_covers=np.zeros(len(labels) * cells, np.int32),
        cells=cells,
        has_extra=np.zeros(len(labels) * stride, np.uint16),
        own_inputs=np.zeros(len(labels), np.uint8),
        rivals=blank_rivals.flatten(),
        blank_rivals=blank_rivals.flatten(),
        blank_total=blank_total,
    )


def _changes(distinct_labels: Ints, distinct_cells: Ints) -> Ints:
    """`WedgeScorer.changes`, from the levels of labels, and of the classes that a cell feeds."""
    changes = zeros(len(distinct_labels), len(distinct_cells), _WINDOW, _PATTERNS, _WORDS)
    own_levels = distinct_labels[:, None, None, None, :]
    distances = np.arange(-_REACH, _REACH + 1)[:, None]
    before = np.arange(_PATTERNS)
    after = before ^ _MIDDLE
    for step in range(FAN_IN):  # the class before the cell's own, that one, and the one after
        levels = distinct_cells[:, None, step, :]
        lead = step - 1 - distances
        changes += _rivalry(levels[..., (after >> step) % INPUTS], own_levels, lead)
        changes -= _rivalry(levels[..., (before >> step) % INPUTS], own_levels, lead)
    return changes


def _rivalry(level: Ints, own_levels: Ints, lead: Ints) -> Ints:
    """Under which inputs of a label a class is its rival, as counts of 0 or 1: [..., words].

    Args:
        level: the class's, [...].
        own_levels: the label's under each of its inputs, [..., INPUTS].
        lead: the class less the label, [...]. The lower of the two wins a tie.
    """
    gap = level[..., None] - own_levels
    lead = lead[..., None]
    is_rival = np.where(lead < 0, gap >= 0, (lead > 0) & (gap > 0))
    counts = is_rival.reshape(*is_rival.shape[:-1], _WORDS, _COUNTS_IN_WORD)
    return np.asarray(counts @ (1 << (_COUNT_BITS * np.arange(_COUNTS_IN_WORD))))
