"""The algebra: from what each cell does on each face, to a score that is a sum of terms.

Write z(i, f) = 1 where cell i's output on face f differs from that of the empty cell. Whether f is
right is a function of these bits, and so a polynomial in them with whole coefficients. Summed over
the faces, that gives the score as a constant and one *term* for each set of cells. A term is 0 when
any of its cells is empty, which makes the terms unique: two scores are the same function of the
counts exactly if they have the same terms. All of it is integer arithmetic.

A cell's *choice* is the index of its counts (nA, nB, nC) in `box.all_counts`. Choice 0 is empty.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from geonas.base.arrays import Bools, Ints
from geonas.proof.decomposition.box import Choices


class CellTable(NamedTuple):
    """What one cell does, for each of its choices.

    Attributes:
        when_empty: where it fires without blocks: [2n].
        faces: the faces on which some choice changes that: [k].
        flips: each distinct set of changes, by rising number of blocks: [rows, k].
        row_of: each choice's row in `flips`: [choices].
        smallest_choice: each row's choice with the fewest blocks: [rows].
    """

    when_empty: Bools
    faces: Ints
    flips: Bools
    row_of: Ints
    smallest_choice: Ints

    @classmethod
    def of(cls, fired: Bools, row_of: Ints, blocks: Ints) -> Self:
        """The table of a cell.

        Args:
            fired: its distinct outputs, in any order: [rows, 2n].
            row_of: each choice's row in `fired`.
            blocks: each choice's number of blocks.
        """
        by_size = np.argsort(blocks, kind="stable")
        smallest_choice = by_size[_first_occurrences(row_of[by_size])]
        old_rows = row_of[smallest_choice]
        new_row = np.empty(len(fired), np.int64)
        new_row[old_rows] = np.arange(len(old_rows))
        when_empty = fired[row_of[0]].copy()
        faces = np.flatnonzero((fired != when_empty).any(0))
        flips = fired[:, faces][old_rows] != when_empty[faces]
        return cls(when_empty, faces, flips, new_row[row_of], smallest_choice)

    def flips_on(self, faces: Ints) -> Ints:
        """The bits z on some of its faces, as 0 and 1: [rows, len(faces)]."""
        return self.flips[:, np.searchsorted(self.faces, faces)].astype(np.int64)

    def changed(self, choice: int) -> Bools:
        """The bits z of one choice, on every face: [2n]."""
        changed = np.zeros_like(self.when_empty)
        changed[self.faces] = self.flips[self.row_of[choice]]
        return changed


def _first_occurrences(rows: Ints) -> Ints:
    """Where each distinct row first stands, in rising order."""
    _, firsts = np.unique(rows, axis=0, return_index=True)
    return np.sort(firsts)


class FaceGroup(NamedTuple):
    """`faces` on which the same `cells` can change, and on which all empty cells act alike."""

    cells: tuple[int, ...]
    faces: Ints


class Wiring:
    """Which cells can change on which face.

    Attributes:
        tables: one for each cell.
        when_empty: where each cell fires without blocks: [2n, cells].
        groups: the faces, each in one group.
    """

    def __init__(self, tables: Sequence[CellTable]) -> None:
        self.tables = tables
        self.when_empty = np.stack([table.when_empty for table in tables], axis=1)
        cells_on_face: list[list[int]] = [[] for _ in self.when_empty]
        for cell, table in enumerate(tables):
            for face in table.faces.tolist():
                cells_on_face[face].append(cell)
        groups = defaultdict(list)
        for face, cells in enumerate(cells_on_face):
            groups[tuple(cells), bytes(self.when_empty[face])].append(face)
        self.groups = [FaceGroup(cells, np.array(faces)) for (cells, _), faces in groups.items()]

    @property
    def most_cells(self) -> int:
        """The most cells that can change on one face."""
        return max(len(group.cells) for group in self.groups)

    def patterns(self) -> Bools:
        """For each group in turn, every way in which its k cells can fire: [Σ 2^k, cells].

        In a group's pattern number p, its j-th cell differs from the empty cell if p has bit j.
        """
        patterns = []
        for cells, faces in self.groups:
            numbers = np.arange(2 ** len(cells))
            has_bit = ((numbers[:, None] >> np.arange(len(cells))) & 1) == 1
            pattern = np.tile(self.when_empty[faces[0]], (len(numbers), 1))
            pattern[:, list(cells)] ^= has_bit
            patterns.append(pattern)
        return np.concatenate(patterns)


class Terms:
    """The score (triangles, segments) of every architecture.

    Args:
        wiring: the cells' tables.
        classes: the predicted class for each of `wiring.patterns()`.
        labels: each face's true class, triangles first: [2n].

    Attributes:
        wiring: as given.
        constant: the score without blocks: [2].
    """

    def __init__(self, wiring: Wiring, classes: Ints, labels: Ints) -> None:
        self.wiring = wiring
        self._tables = wiring.tables
        self._n = len(labels) // 2
        sizes = [2 ** len(group.cells) for group in wiring.groups]
        self._classes_by_group = np.split(classes, np.cumsum(sizes)[:-1])
        # For each set of cells, the faces whose polynomial has its product, with the coefficient.
        self._terms: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
        for (cells, faces), predicted in zip(wiring.groups, self._classes_by_group, strict=True):
            coefficients = _coefficients(predicted[:, None] == labels[faces], len(cells))
            for subset, k in np.argwhere(coefficients).tolist():
                members = tuple(cell for bit, cell in enumerate(cells) if (subset >> bit) & 1)
                self._terms[members][int(faces[k])] = int(coefficients[subset, k])
        _, gains = self._term(())
        self.constant: Ints = gains.sum(0)

    def _term(self, cells: tuple[int, ...]) -> tuple[Ints, Ints]:
        """A term's faces [k], and what each adds to (triangles, segments) [k, 2] if all change."""
        term = self._terms.get(cells, {})
        faces = np.array(list(term), np.int64)
        coefficients = np.array(list(term.values()), np.int64)
        is_triangle = faces < self._n
        return faces, coefficients[:, None] * np.stack([is_triangle, ~is_triangle], axis=1)

    def _changed(self, choices: Ints) -> Bools:
        """The bits z of one architecture: [2n, cells]."""
        columns = [table.changed(k) for table, k in zip(self._tables, choices, strict=True)]
        return np.stack(columns, axis=1)

    def predict(self, choices: Ints) -> tuple[Bools, Ints]:
        """For one architecture, the cells' outputs [2n, cells] and each face's class [2n]."""
        changed = self._changed(choices)
        predicted = np.empty(len(changed), np.int64)
        for (cells, faces), classes in zip(self.wiring.groups, self._classes_by_group, strict=True):
            pattern_numbers = changed[faces][:, list(cells)] @ 2 ** np.arange(len(cells))
            predicted[faces] = classes[pattern_numbers]
        return changed ^ self.wiring.when_empty, predicted

    def score(self, choices: Ints) -> Ints:
        """The sum of all terms for one architecture: [2]."""
        changed = self._changed(choices)
        total = np.zeros(2, np.int64)
        for cells in self._terms:
            faces, gains = self._term(cells)
            total += gains[changed[faces][:, list(cells)].all(1)].sum(0)
        return total

    def own_term(self, cell: int) -> Ints:
        """The term in one cell alone, for each of its choices: [choices, 2]."""
        table = self._tables[cell]
        faces, gains = self._term((cell,))
        return np.asarray((table.flips_on(faces) @ gains)[table.row_of])

    def interactions(self) -> list[Choices]:
        """Choices at which a term in two or more cells is not 0; none if the score is a sum.

        They are for the terms with the fewest cells, so among those cells no other term interferes.
        """
        joint = sorted((cells for cells in self._terms if len(cells) > 1), key=len)
        for _, equally_many in groupby(joint, len):
            found = [
                choices for cells in sorted(equally_many) for choices in self._nonzero_at(cells)
            ]
            if found:
                return found
        return []

    def _nonzero_at(self, cells: tuple[int, ...]) -> Iterator[Choices]:
        """Small choices at which a term's triangles, and its segments, are not 0, if there are any.

        Faces can cancel, and the choices are too many to list. But let w be the faces' gains and Zᵢ
        the rows of cell i. The sum of the term's squares over all choices of rows is then
        wᵀ(G₁ ∘ G₂ ∘ …)w, where Gᵢ = ZᵢᵀZᵢ. So each cell in turn takes its first row that leaves
        that sum, over the remaining cells, above 0.
        """
        faces, gains = self._term(cells)
        flips = [self._tables[cell].flips_on(faces) for cell in cells]
        grams = [(rows.T @ rows).astype(object) for rows in flips]  # Python's ints cannot overflow
        ones = np.ones_like(grams[0])
        for weights in gains.T:  # the triangles, and then the segments
            if weights @ reduce(np.multiply, grams) @ weights == 0:
                continue
            choices = {}
            for position, (cell, rows) in enumerate(zip(cells, flips, strict=True)):
                remaining = reduce(np.multiply, grams[position + 1 :], ones)
                for row in _first_occurrences(rows):
                    kept = weights * rows[row]
                    if kept @ remaining @ kept > 0:
                        break
                choices[cell] = int(self._tables[cell].smallest_choice[row])
                weights = kept
            yield choices


def _coefficients(is_right: Bools, bits: int) -> Ints:
    """Möbius inversion: from a function's values on all patterns to its polynomial's coefficients.

    Args:
        is_right: the values, with a column for each face: [2^bits, faces].
        bits: the number of variables.

    Returns:
        In row p, the coefficient of the product of the variables that are the bits of p.
    """
    coefficients = is_right.astype(np.int64)
    for bit in range(bits):
        by_bit = coefficients.reshape(-1, 2, 2**bit, is_right.shape[1])
        by_bit[:, 1] -= by_bit[:, 0]
    return coefficients
