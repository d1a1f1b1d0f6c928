"""The candidate: the one individual that a run is working on, outside the table of individuals."""

from dataclasses import dataclass
from typing import Any

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, copy, subroutine, zeros
from geonas.search.individuals import Individuals, counts_of, set_counts

_ENTRY = 4  # numbers in an entry of the log: the cell, and its three counts before the change


@compilable
@dataclass
class Candidate:
    """A copy of a parent, which crossover, mutation and training turn into its offspring.

    Most operators only change counts. The blocks follow when a cell is *settled*, which is at the
    latest when the candidate is scored. So an offspring that breaks the cap draws no weights.

    Attributes:
        genes: its counts.
        network: its blocks: a `WorkingNetwork`, or `NoWeights` under the paper placement.
        individuals: the table that holds its parent and its mate.
        log: an entry for each cell that the mutation has changed. Only those need to be scored.
        stamps: for each cell, the `serial` of the last log that it entered.
        from_mate: for each cell, 1 if it is still to get the mate's blocks, and else 0.
        in_order: see `sort_changed`.
        cells: M − 1.
        r: that of the problem.
        changed: how many entries the log has.
        serial: a number that is new for each log.
        parent: the parent's row.
        mate: the mate's row.
        is_crossed: whether it has a mate. Any cell may then differ from the parent's.
        must_gain: whether it is to be undone before training, unless it is fitter than its parent.
        least_share: if so, the share of its parent's error that it must remove.
        generation: the generation being made; 0 for the initial population.
        improved: whether the generation before raised the best fitness.
    """

    genes: Vector
    network: Any
    individuals: Individuals
    log: Vector
    stamps: Vector
    from_mate: Vector
    in_order: Vector
    cells: int
    r: int
    changed: int = 0
    serial: int = 0
    parent: int = 0
    mate: int = 0
    is_crossed: bool = False
    must_gain: bool = False
    least_share: float = 0.0
    generation: int = 0
    improved: bool = False

    def become(self, row: int) -> None:
        """Become a copy of the individual in a row, which is then the parent."""
        copy(self.individuals.genes[row], self.genes)
        self.network.load(self.individuals, row)
        self.parent = row
        self.is_crossed = False
        self.begin_log()

    def save(self, row: int) -> None:
        """Copy the candidate, whose cells must all be settled, into a row."""
        copy(self.genes, self.individuals.genes[row])
        self.network.save(self.individuals, row)

    def meet(self, mate: int) -> None:
        """Take the individual in a row for the mate."""
        self.mate = mate
        self.is_crossed = True
        for cell in range(self.cells):
            self.from_mate[cell] = 0

    def take_if(self, cell: int, coin: int) -> None:
        """Take a cell from the mate if `coin` is 1, and leave it if `coin` is 0.

        It multiplies and does not branch, as a processor mispredicts every other toss of a coin.
        """
        theirs = self.individuals.genes[self.mate & NONNEGATIVE]
        for k in range(3):
            gene = (3 * cell + k) & NONNEGATIVE
            self.genes[gene] += coin * (theirs[gene] - self.genes[gene])
        self.from_mate[cell & NONNEGATIVE] |= coin

    def begin_log(self) -> None:
        """Begin a new, empty log."""
        self.changed = 0
        self.serial += 1

    def write(self, cell: int, a: int, b: int, c: int) -> None:
        """Give a cell new counts, which are not checked, and log it."""
        if self.stamps[cell & NONNEGATIVE] != self.serial:
            old_a, old_b, old_c = counts_of(self.genes, cell)
            place = (_ENTRY * self.changed) & NONNEGATIVE
            self.changed += 1
            self.stamps[cell & NONNEGATIVE] = self.serial
            self.log[place] = cell
            self.log[place + 1] = old_a
            self.log[place + 2] = old_b
            self.log[place + 3] = old_c
        set_counts(self.genes, cell, a, b, c)

    def logged(self, entry: int) -> tuple[int, int, int, int]:
        """An entry of the log: a changed cell, and its three counts before the change."""
        log = self.log
        place = (_ENTRY * entry) & NONNEGATIVE
        return log[place] & NONNEGATIVE, log[place + 1], log[place + 2], log[place + 3]

    def growth(self) -> int:
        """How many blocks the logged changes have added."""
        growth = 0
        for entry in range(self.changed):
            cell, old_a, old_b, old_c = self.logged(entry)
            a, b, c = counts_of(self.genes, cell)
            growth += (a + b + c) - (old_a + old_b + old_c)
        return growth

    def revert(self) -> None:
        """Become the parent again. The log stays, to tell which cells went back."""
        for entry in range(self.changed):
            cell, a, b, c = self.logged(entry)
            set_counts(self.genes, cell, a, b, c)
        if self.is_crossed:
            self._uncross()
        self.network.undo_all()

    @subroutine
    def _uncross(self) -> None:
        copy(self.individuals.genes[self.parent], self.genes)
        self.begin_log()
        self.is_crossed = False

    @subroutine
    def settle(self, cell: int) -> None:
        """Give a cell the mate's blocks if it was taken, and then as many as its genes count."""
        if self.is_crossed and self.from_mate[cell]:
            self.from_mate[cell] = 0
            for group in range(3 * cell, 3 * cell + 3):
                self.network.load_group(self.individuals, self.mate, group)
        self.network.resize(cell, self.genes)

    def sort_changed(self) -> None:
        """List the logged cells in `in_order`. They are settled so, as each draws weights."""
        for entry in range(self.changed):
            _insert_in_order(self.in_order, entry, self.logged(entry)[0])


@compilable
def _insert_in_order(values: Vector, length: int, value: int) -> None:
    """Add a value to the first `length` values, which rise."""
    place = length
    while place > 0 and values[place - 1] > value:
        values[place] = values[place - 1]
        place -= 1
    values[place & NONNEGATIVE] = value


def new_candidate(cells: int, r: int, individuals: Individuals, network: Any) -> Candidate:
    """A candidate with no blocks."""
    return Candidate(
        genes=zeros(3 * cells),
        network=network,
        individuals=individuals,
        log=zeros(_ENTRY * cells),
        stamps=zeros(cells),
        from_mate=zeros(cells),
        in_order=zeros(cells),
        cells=cells,
        r=r,
    )
