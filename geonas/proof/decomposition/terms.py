"""The algebra: from what each cell does on each face, to a score that is a sum of terms.

Write z(i, f) = 1 where cell i's output on face f differs from that of the empty cell. Whether f is
right is a function of these bits, and so a polynomial in them with whole coefficients. Summed over
the faces, that gives the score as a constant and one *term* for each set of cells. A term is 0 when
any of its cells is empty, which makes the terms unique: two scores are the same function of the
counts exactly if they have the same terms. All of it is integer arithmetic.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from geonas.base.arrays import Bools, Ints

Chosen = dict[int, int]
"""A choice for each of some cells. The others are empty."""


class CellTable(NamedTuple):
    """What one cell does, for each of its choices.

    Attributes:
        empty: where it fires without blocks: [2n].
        faces: the faces on which some choice changes that: [k].
        flips: each distinct set of changes, by rising number of blocks: [rows, k].
        row_of: each choice's row in `flips`: [choices].
        smallest: each row's choice with the fewest blocks: [rows].
    """

    empty: Bools
    faces: Ints
    flips: Bools
    row_of: Ints
    smallest: Ints

    @classmethod
    def of(cls, fired: Bools, row_of: Ints, blocks: Ints) -> Self:
        """From distinct outputs [rows, 2n], and each choice's row and number of blocks."""
        by_size = np.argsort(blocks, kind="stable")
        smallest = by_size[np.sort(np.unique(row_of[by_size], return_index=True)[1])]
        renumber = np.empty(len(fired), np.int64)
        renumber[row_of[smallest]] = np.arange(len(smallest))
        empty = fired[row_of[0]].copy()
        faces = np.flatnonzero((fired != empty).any(0))
        flips = fired[:, faces][row_of[smallest]] != empty[faces]
        return cls(empty, faces, flips, renumber[row_of], smallest)

    def on(self, faces: Ints) -> Ints:
        """The rows on some of its faces, as 0 and 1: [rows, len(faces)]."""
        return self.flips[:, np.searchsorted(self.faces, faces)].astype(np.int64)

    def fired(self, choice: int) -> Bools:
        """Where the cell fires with a choice: [2n]."""
        fired = self.empty.copy()
        fired[self.faces] ^= self.flips[self.row_of[choice]]
        return fired


class Wiring:
    """Which cells can change on which face.

    Attributes:
        tables: one for each cell.
        groups: (cells, faces), for faces on which these cells change and the others act alike.
    """

    def __init__(self, tables: Sequence[CellTable]) -> None:
        self.tables = tables
        self._empty = np.stack([table.empty for table in tables], axis=1)
        linked: list[list[int]] = [[] for _ in self._empty]
        for cell, table in enumerate(tables):
            for face in table.faces.tolist():
                linked[face].append(cell)
        groups = defaultdict(list)
        for face, cells in enumerate(linked):
            groups[tuple(cells), bytes(self._empty[face])].append(face)
        self.groups = [(cells, np.array(faces)) for (cells, _), faces in groups.items()]

    @property
    def most_cells(self) -> int:
        """The most cells that can change on one face."""
        return max(len(cells) for cells, _ in self.groups)

    def patterns(self) -> Bools:
        """For each group in turn, every way in which its k cells can fire: [Σ 2^k, cells]."""
        parts = []
        for cells, faces in self.groups:
            part = np.tile(self._empty[faces[0]], (2 ** len(cells), 1))
            part[:, list(cells)] ^= np.arange(len(part))[:, None] >> np.arange(len(cells)) & 1 == 1
            parts.append(part)
        return np.concatenate(parts)


class Terms:
    """The score (triangles, segments) of every architecture.

    Args:
        wiring: the cells' tables.
        verdicts: the predicted class for each of `wiring.patterns()`.
        labels: each face's class, triangles first: [2n].

    Attributes:
        constant: the score without blocks: [2].
    """

    def __init__(self, wiring: Wiring, verdicts: Ints, labels: Ints) -> None:
        self.wiring, self._tables, self._n = wiring, wiring.tables, len(labels) // 2
        sizes = [2 ** len(cells) for cells, _ in wiring.groups]
        self._verdicts = np.split(verdicts, np.cumsum(sizes)[:-1])
        self._weights: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
        for (cells, faces), verdict in zip(wiring.groups, self._verdicts, strict=True):
            weights = (verdict[:, None] == labels[faces]).astype(np.int64)
            for bit in range(len(cells)):  # Möbius inversion: from values to coefficients
                halves = weights.reshape(-1, 2, 2**bit, len(faces))
                halves[:, 1] -= halves[:, 0]
            for subset, place in np.argwhere(weights).tolist():
                among = tuple(cell for bit, cell in enumerate(cells) if subset >> bit & 1)
                self._weights[among][int(faces[place])] = int(weights[subset, place])
        self.constant: Ints = self._coefficients(())[1].sum(0)

    def _coefficients(self, cells: tuple[int, ...]) -> tuple[Ints, Ints]:
        """A term's faces [k], and what each adds to the triangles and the segments [k, 2]."""
        faces, weights = (
            np.array([*self._weights.get(cells, {}).items()], np.int64).reshape(-1, 2).T
        )
        return faces, weights[:, None] * np.stack([faces < self._n, faces >= self._n], axis=1)

    def predict(self, choices: Ints) -> tuple[Bools, Ints]:
        """For one architecture, the cells' outputs [2n, cells] and each face's class [2n]."""
        fired = np.stack([t.fired(k) for t, k in zip(self._tables, choices, strict=True)], axis=1)
        changed = fired != np.stack([table.empty for table in self._tables], axis=1)
        predicted = np.empty(len(fired), np.int64)
        for (cells, faces), verdict in zip(self.wiring.groups, self._verdicts, strict=True):
            predicted[faces] = verdict[changed[faces][:, list(cells)] @ 2 ** np.arange(len(cells))]
        return fired, predicted

    def score(self, choices: Ints) -> Ints:
        """The sum of all terms for one architecture: [2]."""
        total = np.zeros(2, np.int64)
        for cells in self._weights:
            faces, weights = self._coefficients(cells)
            for cell in cells:
                table = self._tables[cell]
                weights = weights[(kept := (table.fired(choices[cell]) != table.empty)[faces])]
                faces = faces[kept]
            total += weights.sum(0)
        return total

    def alone(self, cell: int) -> Ints:
        """One cell's own term, for each of its choices: [choices, 2]."""
        table, (faces, weights) = self._tables[cell], self._coefficients((cell,))
        return np.asarray((table.on(faces) @ weights)[table.row_of])

    def interactions(self) -> list[Chosen]:
        """Choices at which a term in two or more cells is not 0; none if the score is a sum.

        They are for the terms with the fewest cells, so among those cells no other term interferes.
        """
        joint = sorted((cells for cells in self._weights if len(cells) > 1), key=len)
        for _, equally_many in groupby(joint, len):
            if found := [chosen for cells in sorted(equally_many) for chosen in self._where(cells)]:
                return found
        return []

    def _where(self, cells: tuple[int, ...]) -> Iterator[Chosen]:
        """Small choices at which a term's triangles, and its segments, are not 0, if there are any.

        Faces can cancel, and the choices are too many to list. But the sum of the term's squares
        over all rows is wᵀ(G₁ ∘ G₂ ∘ …)w, where Gᵢ = ZᵢᵀZᵢ. So each cell in turn takes its first
        row that leaves that sum, over the remaining cells, above 0.
        """
        faces, both = self._coefficients(cells)
        rows = [self._tables[cell].on(faces) for cell in cells]
        grams = [(z.T @ z).astype(object) for z in rows]  # Python's integers cannot overflow
        ones = np.ones_like(grams[0])
        for weights in both.T:
            if not weights @ reduce(np.multiply, grams) @ weights:
                continue
            chosen = {}
            for place, (cell, z) in enumerate(zip(cells, rows, strict=True)):
                rest = reduce(np.multiply, grams[place + 1 :], ones)
                distinct = np.sort(np.unique(z, axis=0, return_index=True)[1])
                row = next(k for k in distinct if (weights * z[k]) @ rest @ (weights * z[k]))
                chosen[cell], weights = int(self._tables[cell].smallest[row]), weights * z[row]
            yield chosen
