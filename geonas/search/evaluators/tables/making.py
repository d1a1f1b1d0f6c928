"""Making the tables of the paper placement, and holding them against real forward passes.

The torch modules run once, on every probe, for every block that a search could place.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import torch

from geonas.base.arrays import Ints
from geonas.base.errors import CheckFailed
from geonas.measure.probes import measure_probes, probe_points
from geonas.network.classifier import Network, paper_network
from geonas.network.layers import decide
from geonas.network.placement import ROWS, Block, class_wedges
from geonas.placements.paper import Paper
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Problem
from geonas.search.evaluators.audit import audits_of_tables, failure
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.edits import (
    apply_edit,
    edited_network,
    networks_of_all_sizes,
    uniform_effect,
)
from geonas.search.evaluators.runs import Incremental
from geonas.search.evaluators.tables.seats import Tables, table_scorer
from geonas.search.evaluators.validation import NoPoints
from geonas.search.useful_counts import filling_counts, plainest_optimum

_MOST_CELLS_ON_A_FACE = 10  # each doubles the face's patterns
_OUTPUTS_AT_ONCE = 2**19  # blocks × probes in one pass, so that its tensors stay in the cache
_FEWEST_PROBES_AT_ONCE = 16


@lru_cache(maxsize=32)
def standard_tables(problem: Problem) -> Tables:
    """The audited tables of the network as the paper defines it."""
    tables = tabulate(full_network(problem))
    if tables is None:
        raise CheckFailed(
            f"blocks on {problem} fire far from their wedges. Use the evaluator forward"
        )
    for error in _disagreements(problem, None, tables, _random_claims(problem, None)):
        raise error
    return tables


def edited_tables(problem: Problem, edit: Edit) -> Tables | None:
    """The audited tables of an edited network, or None if tables cannot express the edit."""
    claims = _random_claims(problem, edit)
    random_networks = (paper_network(claim, problem) for claim in claims)
    tried = chain([full_network(problem)], networks_of_all_sizes(problem), random_networks)
    if uniform_effect(edit, tried) is None or _seatless_blocks_count(problem, edit):
        return None
    network = full_network(problem)
    apply_edit(edit, network, on_bisectors=True)
    tables = tabulate(network)
    if tables is None or any(_disagreements(problem, edit, tables, claims)):
        return None
    return tables


@torch.no_grad()
def _seatless_blocks_count(problem: Problem, edit: Edit) -> bool:
    """Whether the edit makes a block matter that has no seat in the tables.

    In a class with no lone segment, an A finds no seat once Bs hold all the sectors. It is put
    under the first B, where it adds nothing until an edit moves one of them. So it is with a C.
    """
    optimum = plainest_optimum(problem)
    only_bs = optimum * (0, 1, 0)
    seatless = (optimum == 0) * (1, 0, 1)
    if not seatless.any():
        return False
    without = edited_network(problem, Paper(), edit, unchecked(only_bs.tolist()))
    with_them = edited_network(problem, Paper(), edit, unchecked((only_bs + seatless).tolist()))
    probes = torch.tensor(probe_points(problem)).to(without.hidden.bias)
    cells = zip(without.cells, with_them.cells, strict=True)
    return not all(torch.equal(one(probes), other(probes)) for one, other in cells)


def _random_claims(problem: Problem, edit: Edit | None) -> list[Architecture]:
    """Random architectures, in turn with about enough blocks, with few and with many."""
    rng = np.random.default_rng(0)
    enough = filling_counts(problem)[:, None]
    most_counts = (enough, enough // 3, 4 * enough)
    return [
        unchecked(rng.integers(0, 1 + most_counts[index % 3], (len(enough), 3)).tolist())
        for index in range(audits_of_tables(problem, edit))
    ]


def _disagreements(
    problem: Problem, edit: Edit | None, tables: Tables, claims: list[Architecture]
) -> Iterator[CheckFailed]:
    """The failure for each architecture on which the tables and the network differ in a face."""
    tabled = Incremental(problem, table_scorer(problem, tables, NoPoints()))
    for claim in claims:
        score = tabled.evaluate(claim)
        right_by_tables = tables.right[tabled.scorer.entry]
        probes = measure_probes(edited_network(problem, Paper(), edit, claim))
        if (right_by_tables != (probes.predicted == problem.face_labels)).any():
            yield failure(problem, claim, score, f"forward pass gives {probes.score}")


def full_network(problem: Problem) -> Network:
    """The network that has a block on every seat."""
    cells = [
        [
            Block(kind, problem.bisector(wedge))
            for kind, faces in ROWS
            for wedge in class_wedges(problem, cell, faces)
        ]
        for cell in range(1, problem.classes)
    ]
    return Network(cells, problem)


@torch.inference_mode()
def tabulate(network: Network) -> Tables | None:
    """The tables of a `full_network`, or None if too many of its cells meet on one face."""
    problem = network.problem
    cells = len(network.cells)
    row_lengths = [
        len(class_wedges(problem, cell, faces)) for cell in range(1, cells + 1) for _, faces in ROWS
    ]
    row_start = np.cumsum([0, *row_lengths])

    firing_seat, firing_face = firings(network)
    firing_cell = np.searchsorted(row_start[:: len(ROWS)], firing_seat, side="right") - 1
    links, firing_link = np.unique(firing_face * cells + firing_cell, return_inverse=True)
    link_face, link_cell = np.divmod(links, cells)  # sorted by face, and then by cell

    first_link = np.searchsorted(link_face, np.arange(2 * problem.n + 1))  # of each face
    link_counts = np.diff(first_link)
    if link_counts.max() > _MOST_CELLS_ON_A_FACE:
        return None
    linked = link_cell.tolist()
    cells_on_face = [tuple(linked[first:end]) for first, end in pairwise(first_link.tolist())]

    classes_for = {meeting: _classes_by_pattern(network, meeting) for meeting in set(cells_on_face)}
    predicted = np.concatenate([classes_for[meeting] for meeting in cells_on_face])
    pattern_counts = 2**link_counts

    neighbours: list[set[int]] = [set() for _ in range(cells)]
    for meeting in classes_for:
        for cell in meeting:
            neighbours[cell] |= set(meeting) - {cell}

    return Tables(
        row_start=row_start,
        seat_start=np.searchsorted(firing_seat, np.arange(row_start[-1] + 1)),
        seat_links=firing_link,
        link_face=link_face,
        link_bit=1 << (np.arange(len(links)) - first_link[link_face]),
        near_start=np.cumsum([0, *map(len, neighbours)]),
        near=np.array([other for others in neighbours for other in sorted(others)], np.int64),
        right=predicted == np.repeat(problem.face_labels, pattern_counts),
        entry=pattern_counts.cumsum() - pattern_counts,
    )


def firings(network: Network) -> tuple[Ints, Ints]:
    """Every pair of a block and a face on whose probe it fires, as two arrays sorted by block.

    Blocks are numbered across the network, in the order of its `groups`.
    """
    probes = torch.tensor(probe_points(network.problem)).to(network.hidden.bias)
    # Plain lists: small tensors kept among the large passing ones would pin gigabytes of heap.
    blocks: list[int] = []
    faces: list[int] = []
    first_block = 0
    for _, group in network.groups():
        if not len(group):
            continue
        step = max(_FEWEST_PROBES_AT_ONCE, _OUTPUTS_AT_ONCE // len(group))
        for first_probe in range(0, len(probes), step):
            fired = group(probes[first_probe : first_probe + step])
            hit = fired.T.amax(0).nonzero()[:, 0]  # few probes are hit at all
            probe, block = fired[hit].nonzero(as_tuple=True)
            blocks += (first_block + block).tolist()
            faces += (first_probe + hit[probe]).tolist()
        first_block += len(group)
    pairs = np.array([blocks, faces], dtype=np.int64)
    order = np.argsort(pairs[0], kind="stable")
    return pairs[0, order], pairs[1, order]


def _classes_by_pattern(network: Network, cells: tuple[int, ...]) -> Ints:
    """The predicted class for each pattern in which these cells can fire, while no other does."""
    patterns = np.arange(2 ** len(cells))
    fired = np.zeros((len(patterns), network.problem.classes - 1))
    fired[:, cells] = (patterns[:, None] >> np.arange(len(cells))) & 1
    hidden = network.hidden(torch.from_numpy(fired).to(network.hidden.bias))
    return decide(network.softmax(hidden)).numpy(force=True)
