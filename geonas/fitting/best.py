"""The provably best placement on bisectors, as a small integer program.

Wedges do not interact, and those with the same two labels are interchangeable. So the program only
counts how many wedges of each such kind get each *pattern*: a choice of blocks from nearby cells.
Its size grows with the number of kinds, which is 2M on Mcc, and not with n.

Only cells next to one of the wedge's labels need be considered. Any other cell adds nothing to the
right class's h and, as no weight is negative, can only help a wrong one.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import positive
from geonas.base.workers import interruptibly
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network, paper_network
from geonas.network.layers import HiddenLayer, decide
from geonas.network.placement import EVOLVE_INSTEAD, KINDS, check_size, seat_cell
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import need_faces, problem_for

# What one cell can put on a wedge, as (nA, nB, nC). More blocks would cover nothing new.
_CHOICES = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1)])
_ONE_LESS = ((1, 0), (2, 0), (3, 0), (4, 1), (4, 3))  # a choice, and it without one block


@dataclass(frozen=True)
class BestPlacement:
    """The result of `best_placement`.

    Attributes:
        network: the best that was found.
        score: its score, measured by probes.
        bound: a score that no placement on bisectors exceeds.
    """

    network: Network
    score: Score
    bound: Score

    @property
    def optimal(self) -> bool:
        """Whether the score is proved to be the best."""
        return self.score == self.bound

    def facts(self) -> dict[str, Any]:
        """What the fitting has to report, beside its network.

        Returns:
            `optimal` and `bound`, as `evaluate --json` gives them.
        """
        accuracy = self.network.problem.accuracy(self.bound)
        return {"optimal": self.optimal, "bound": {"accuracy": accuracy, **self.bound._asdict()}}


class _Pattern(NamedTuple):
    """Blocks that sit together on one wedge, and which of its two faces they get right."""

    blocks: tuple[tuple[int, int], ...]  # cell from 0, and index into KINDS
    score: Score


class _Program(NamedTuple):
    """The wedges of each kind, and the variables: a kind's index, and a pattern."""

    wedges: list[list[int]]
    columns: list[tuple[int, _Pattern]]


def best_placement(
    architecture: ArchitectureLike, r: int | Problem, *, time_limit: float | None = None
) -> BestPlacement:
    """Maximise the network's accuracy over all placements on wedge bisectors.

    As under the paper placement, a block that gains nothing is left out if its class has no face
    of its shape. On Mcc none ever is.

    Args:
        architecture: the counts (nA, nB, nC) of each cell.
        r: that of Mcc(M, r), or any `Problem` with faces.
        time_limit: seconds for the solver. If they run out, the result is the best found so far,
            and not `optimal`.

    Returns:
        The network, its score, and the solver's bound.

    >>> best = best_placement("{(0,0,0),(0,3,2)}", r=2)
    >>> print(best.score, best.optimal)
    (8, 7) True
    """
    counts = Architecture(architecture)
    problem = need_faces(problem_for(counts.classes, r), "the best placement", EVOLVE_INSTEAD)
    check_size(problem, counts.blocks)
    limit = math.inf if time_limit is None else positive("time_limit", time_limit)
    program = _program(problem)
    uses, bound = _solve(problem, counts, program, limit)
    paper = paper_network(counts, problem)
    paper.placement = "best"
    fallback = BestPlacement(paper, measure_probes(paper).score, bound)
    if uses is None or fallback.optimal:  # among equals, the placement that the reader knows
        return fallback
    network = _build(problem, counts, program, uses)
    found = BestPlacement(network, measure_probes(network).score, bound)
    return found if found.optimal or found.score > fallback.score else fallback


@lru_cache(maxsize=4)
def _program(problem: Problem) -> _Program:
    wedges = defaultdict(list)
    for wedge, (inner, outer) in enumerate(problem.face_labels.reshape(2, -1).T.tolist(), 1):
        wedges[inner, outer].append(wedge)
    limits.WEDGE_KINDS.check(len(wedges))
    kinds = sorted(wedges, key=lambda pair: (pair[0], pair[0] != pair[1], pair[1]))
    columns = [
        (index, pattern)
        for index, labels in enumerate(kinds)
        for pattern in _patterns(problem.classes, labels)
    ]
    return _Program([wedges[labels] for labels in kinds], columns)


def _patterns(classes: int, labels: tuple[int, int]) -> list[_Pattern]:
    """A wedge's patterns, from those of a small network with the same neighbours.

    A label's cells reach two classes to either side, so classes further off can be cut out.
    """
    low, high = sorted(labels)
    # Keep the two classes to either side, and a third that stands for all beyond them.
    near_low = min(low, 4)
    near_high = near_low + min(high - low, 5)  # two classes above one label, two below the other
    near = (near_low, near_high) if labels[0] == low else (near_high, near_low)

    def far(cell: int) -> int:
        return cell + (low - near_low if cell <= near_low else high - near_high)

    return [
        _Pattern(tuple((far(cell), kind) for cell, kind in pattern.blocks), pattern.score)
        for pattern in _useful_patterns(near_high + min(classes - high, 3), near)
    ]


@cache
def _useful_patterns(classes: int, labels: tuple[int, int]) -> list[_Pattern]:
    """Every pattern of a wedge with these labels, less those that a part of them would match."""
    cells = sorted({k + d for k in labels for d in (-2, -1, 0)} & set(range(classes - 1)))
    bits = 1 << np.arange(len(cells))
    fired = np.zeros((2 ** len(cells), classes - 1))
    fired[:, cells] = np.arange(len(fired))[:, None] & bits > 0
    predicted = decide(HiddenLayer(classes)(torch.from_numpy(fired)).softmax(-1)).numpy()
    blocks = _CHOICES[np.moveaxis(np.indices([len(_CHOICES)] * len(cells)), 0, -1)]
    a, b, c = np.moveaxis(blocks, -1, 0)  # each [a choice for each cell..., cells]
    triangle = predicted[(b | c) @ bits] == labels[0]
    segment = predicted[(b | a) @ bits] == labels[1]
    rank = 2 * triangle + segment
    of_a_part = np.full_like(rank, -1)  # the best rank with some of the blocks taken away
    for axis in range(len(cells)):
        whole = np.moveaxis(rank, axis, 0)
        part = np.moveaxis(of_a_part, axis, 0)
        for more, less in _ONE_LESS:
            part[more] = np.maximum(part[more], np.maximum(part[less], whole[less]))
    return [
        _Pattern(
            tuple((cells[i], kind) for i, kind in np.argwhere(blocks[pick]).tolist()),
            Score(int(triangle[pick]), int(segment[pick])),
        )
        for pick in map(tuple, np.argwhere(rank > of_a_part))
    ]


def _solve(
    problem: Problem, counts: Architecture, program: _Program, time_limit: float
) -> tuple[Ints | None, Score]:
    """How many wedges get each pattern, if a solution was found, and the solver's bound."""
    kinds = len(program.wedges)
    weight = problem.n + 1  # of a triangle, which outweighs all n segments
    rows, columns, gains = [], [], []
    for column, (index, pattern) in enumerate(program.columns):
        rows += [index, *(kinds + 3 * cell + kind for cell, kind in pattern.blocks)]
        columns += [column] * (1 + len(pattern.blocks))
        gains.append(pattern.score.triangles * weight + pattern.score.segments)
    supply = np.concatenate([list(map(len, program.wedges)), np.ravel(counts)])
    demand = np.where(np.arange(len(supply)) < kinds, supply, 0)  # every wedge gets a pattern
    matrix = coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(supply), len(gains)))
    result = interruptibly(
        lambda: milp(
            np.negative(gains),
            constraints=LinearConstraint(matrix.tocsr(), demand, supply),
            integrality=np.ones(len(gains), dtype=np.int64),
            bounds=Bounds(0, supply[[index for index, _ in program.columns]]),
            options={"mip_rel_gap": 0, "time_limit": time_limit},
        )
    )
    bound = problem.optimum
    if result.mip_dual_bound is not None and math.isfinite(result.mip_dual_bound):
        # The solver minimises the negative gain. Gains are whole, so round down, past its error.
        most_gain = math.floor(0.01 - result.mip_dual_bound)
        bound = min(bound, Score(*divmod(most_gain, weight)))
    return None if result.x is None else np.rint(result.x).astype(np.int64), bound


def _build(problem: Problem, counts: Architecture, program: _Program, uses: Ints) -> Network:
    free = list(map(iter, program.wedges))
    wedges: list[dict[str, list[int]]] = [{kind: [] for kind in KINDS} for _ in counts]
    for column in np.repeat(np.arange(len(uses)), uses):
        index, pattern = program.columns[column]
        wedge = next(free[index])
        for cell, kind in pattern.blocks:
            wedges[cell][KINDS[kind]].append(wedge)
    cells = [seat_cell(problem, i + 1, counts[i], wedges[i]) for i in range(len(counts))]
    return Network(cells, problem, placement="best")
