"""The provably best placement on bisectors, as a small integer program.

Wedges do not interact, and the r wedges with the same two labels are interchangeable. So the
program only counts how many wedges of each such kind get each *outfit*: a choice of blocks from
nearby cells. Its size grows with M, and not with r.

Only cells next to one of the wedge's labels need be considered. Any other cell adds nothing to the
right class's h and, as no weight is negative, can only help a wrong one.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from geonas.base.arrays import Ints
from geonas.base.checks import positive
from geonas.base.workers import interruptibly
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network, paper_network
from geonas.network.layers import HiddenLayer, decide
from geonas.network.placement import KINDS, check_size, class_wedges, seat_cell
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import Mcc, need_formula, problem_for

# What one cell can put on a wedge, as (nA, nB, nC). More blocks would cover nothing new.
_CHOICES = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1)])
_FACES = ("sectors", "triangles")


@dataclass(frozen=True)
class BestPlacement:
    """The best network found, its measured score, and a bound that no placement exceeds."""

    network: Network
    score: Score
    bound: Score

    @property
    def optimal(self) -> bool:
        """Whether the score is proved to be the best."""
        return self.score == self.bound


class _Outfit(NamedTuple):
    label: int  # of the wedge's triangle
    faces: str
    blocks: tuple[tuple[int, int], ...]  # cell from 0, and index into KINDS
    score: Score


def best_placement(
    architecture: ArchitectureLike, r: int | Problem, *, time_limit: float | None = None
) -> BestPlacement:
    """Maximise the network's accuracy over all placements on wedge bisectors.

    If `time_limit` seconds run out, the result is the best found so far, and not `optimal`.

    >>> best = best_placement("{(0,0,0),(0,3,2)}", r=2)
    >>> print(best.score, best.optimal)
    (8, 7) True
    """
    counts = Architecture(architecture)
    problem = need_formula(problem_for(counts.classes, r), "this placement", "Use paper")
    check_size(problem, counts.blocks)
    limit = math.inf if time_limit is None else positive("time_limit", time_limit)
    outfits = _outfits(problem.classes)
    uses, bound = _solve(problem, counts, outfits, limit)
    paper = paper_network(counts, r)
    paper.placement = "best"
    fallback = BestPlacement(paper, measure_probes(paper).score, bound)
    if uses is None or fallback.optimal:  # among equals, the placement that the reader knows
        return fallback
    network = _build(problem, counts, outfits, uses)
    found = BestPlacement(network, measure_probes(network).score, bound)
    return found if found.optimal or found.score > fallback.score else fallback


@lru_cache(maxsize=4)
def _outfits(classes: int) -> list[_Outfit]:
    """Each kind of wedge's outfits, less those that a part of them would match."""
    hidden = HiddenLayer(classes)
    outfits = []
    for label, faces in product(range(1, classes + 1), _FACES):
        labels = (label, label if faces == "sectors" else label % classes + 1)
        cells = sorted({k + d for k in labels for d in (-2, -1, 0)} & set(range(classes - 1)))
        picks = np.indices([len(_CHOICES)] * len(cells)).reshape(len(cells), -1).T
        blocks = _CHOICES[picks]  # [outfits, cells, kinds]
        fired = np.zeros((2, len(blocks), classes - 1))
        fired[0][:, cells] = blocks[..., 1] | blocks[..., 2]  # B or C covers the triangle
        fired[1][:, cells] = blocks[..., 1] | blocks[..., 0]  # B or A covers the segment
        predicted = decide(hidden(torch.from_numpy(fired)).softmax(-1))
        right = np.asarray(labels == predicted.numpy().T)  # [outfits, the two faces]
        rank = right @ (2, 1)
        bits = blocks.reshape(len(blocks), -1) @ (1 << np.arange(3 * len(cells)))
        matched_by = (bits[:, None] & bits == bits) & (rank >= rank[:, None])
        for index in np.flatnonzero(matched_by.sum(1) == 1):
            used = tuple((cells[i], k) for i, k in np.argwhere(blocks[index]).tolist())
            outfits.append(_Outfit(label, faces, used, Score(*map(int, right[index]))))
    return outfits


def _solve(
    problem: Mcc, counts: Architecture, outfits: list[_Outfit], time_limit: float
) -> tuple[Ints | None, Score]:
    """How many wedges get each outfit, if a solution was found, and the solver's bound."""
    kinds, weight = 2 * problem.classes, problem.n + 1
    rows, columns = [], []
    for column, outfit in enumerate(outfits):
        rows.append(2 * (outfit.label - 1) + _FACES.index(outfit.faces))
        rows += [kinds + 3 * cell + kind for cell, kind in outfit.blocks]
        columns += [column] * (1 + len(outfit.blocks))
    supply = np.concatenate([np.full(kinds, problem.r), np.ravel(counts)])
    demand = np.where(np.arange(len(supply)) < kinds, supply, 0)  # every wedge gets an outfit
    matrix = coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(supply), len(outfits)))
    result = interruptibly(
        lambda: milp(
            [-(outfit.score.triangles * weight + outfit.score.segments) for outfit in outfits],
            constraints=LinearConstraint(matrix.tocsr(), demand, supply),
            integrality=np.ones(len(outfits), dtype=np.int64),
            bounds=Bounds(0, problem.r),
            options={"mip_rel_gap": 0, "time_limit": time_limit},
        )
    )
    bound = problem.optimum
    if result.mip_dual_bound is not None and math.isfinite(result.mip_dual_bound):
        bound = min(bound, Score(*divmod(math.floor(0.01 - result.mip_dual_bound), weight)))
    return None if result.x is None else np.rint(result.x).astype(np.int64), bound


def _build(problem: Mcc, counts: Architecture, outfits: list[_Outfit], uses: Ints) -> Network:
    free = {
        (label, faces): iter(class_wedges(problem, label, faces))
        for label, faces in product(range(1, problem.classes + 1), _FACES)
    }
    wedges: list[dict[str, list[int]]] = [{kind: [] for kind in KINDS} for _ in counts]
    for index in np.repeat(np.arange(len(outfits)), uses):
        outfit = outfits[index]
        wedge = next(free[outfit.label, outfit.faces])
        for cell, kind in outfit.blocks:
            wedges[cell][KINDS[kind]].append(wedge)
    cells = [seat_cell(problem, i + 1, counts[i], wedges[i]) for i in range(len(counts))]
    return Network(cells, problem.r, placement="best")
