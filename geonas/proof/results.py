"""What `prove` returns."""

from dataclasses import dataclass

from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score


@dataclass(frozen=True)
class Witness:
    """A network that was built and measured as a whole, to confirm a finding.

    Attributes:
        architecture: its counts.
        network_score: the pair by probes, or None if a face is split.
        polygons: the accuracy by polygons, or None if a hook or a foreign module hides it.
        formula_score: the pair by Lemma 3.2, or None if the problem is not Mcc.
        formula: the accuracy by Lemma 3.2, or None likewise.
        command: a command line that shows it, for an unedited network on Mcc; else None.
    """

    architecture: Architecture
    network_score: Score | None
    polygons: float | None
    formula_score: Score | None
    formula: float | None
    command: str | None


@dataclass(frozen=True)
class Interaction:
    """Two cells whose gains do not add up, so that the fitness is no sum over cells.

    Attributes:
        cells: the two cells, from 1.
        networks: four networks, with blocks in neither cell, the first, the second and both. They
            are alike in all other cells, which are empty unless it takes three or more to interact.
        excess: both + neither − first − second, as (triangles, segments). A sum would give (0, 0).
    """

    cells: tuple[int, int]
    networks: list[Witness]
    excess: Score


@dataclass(frozen=True)
class Proof:
    """What `prove` established, and on what that rests.

    Attributes:
        problem: the problem's name and size.
        classes: M.
        r: the problem's r.
        claim: the statement that was checked: Lemma 3.2 on Mcc, and else a sum over cells.
        proved: whether it holds for every architecture, given the `assumptions`. If not, it is
            false, and `examples` shows that.
        checked: how many architectures the check covers, exactly: (max_count + 1)^(3(M − 1)). If
            the networks could not be taken apart, it is the number that were built whole.
        max_count: their counts are in 0..`max_count`.
        higher_counts: whether it was also shown that higher counts change nothing.
        sum_over_cells: whether the score is a sum of one term for each cell. None if the networks
            could not be taken apart.
        examples: none if proved. On Mcc, one small architecture on which the lemma fails; on other
            problems, the four networks of the `interaction`.
        interaction: two cells that interact, if there are any.
        rests_on: the measurements and arguments behind the result, a sentence each.
        assumptions: what was only tested on a sample, a sentence each.
        cell_runs: how many cell modules were run on the probes.
        patterns: on how many patterns of the cells the hidden layer and softmax were run.
        most_cells_on_a_face: the most cells whose output on one face depends on their counts.
        audited: how many whole networks were found to do just what the parts say.
        hidden: the hidden weights (below, above, bias), if they were given.
        edited: whether there was an edit.
        seed: that of the audit.
    """

    problem: str
    classes: int
    r: int
    claim: str
    proved: bool
    checked: int
    max_count: int
    higher_counts: bool
    sum_over_cells: bool | None
    examples: list[Witness]
    interaction: Interaction | None
    rests_on: list[str]
    assumptions: list[str]
    cell_runs: int
    patterns: int
    most_cells_on_a_face: int | None
    audited: int
    hidden: tuple[float, float, float] | None
    edited: bool
    seed: int
