"""Running the torch modules once, on every probe, for every block that a search could place."""

from itertools import pairwise

import numpy as np
import torch

from geonas.base.arrays import Ints
from geonas.measure.probes import probe_points
from geonas.network.classifier import Network
from geonas.network.layers import decide
from geonas.network.placement import ROWS, Block, class_wedges
from geonas.problem.disk import Problem
from geonas.search.evaluators.tables.seats import Tables

_MOST_CELLS_ON_A_FACE = 10  # each doubles the face's patterns
_OUTPUTS_AT_ONCE = 2**19  # blocks × probes in one pass, so that its tensors stay in the cache
_FEWEST_PROBES_AT_ONCE = 16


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
