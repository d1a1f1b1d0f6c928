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

_MOST_CELLS_ON_A_FACE = 10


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
    problem, cells = network.problem, len(network.cells)
    seats = [len(class_wedges(problem, k + 1, faces)) for k in range(cells) for _, faces in ROWS]
    row_start = np.cumsum([0, *seats])
    seat, face = _firings(network)
    owner = np.searchsorted(row_start[:: len(ROWS)], seat, side="right") - 1
    links, seat_links = np.unique(face * cells + owner, return_inverse=True)
    link_face, link_cell = np.divmod(links, cells)
    face_start = np.searchsorted(link_face, np.arange(2 * problem.n + 1))
    if np.diff(face_start).max() > _MOST_CELLS_ON_A_FACE:
        return None
    cells_of, starts = link_cell.tolist(), face_start.tolist()
    linked = [tuple(cells_of[first:last]) for first, last in pairwise(starts)]
    verdicts = {group: _verdicts(network, group) for group in set(linked)}
    patterns = 2 ** np.diff(face_start)
    near: list[set[int]] = [set() for _ in range(cells)]
    for group in verdicts:
        for cell in group:
            near[cell] |= set(group) - {cell}
    return Tables(
        row_start,
        np.searchsorted(seat, np.arange(row_start[-1] + 1)),
        seat_links,
        link_face,
        1 << (np.arange(len(links)) - face_start[link_face]),
        np.cumsum([0, *map(len, near)]),
        np.array([other for others in near for other in sorted(others)], np.int64),
        np.concatenate([verdicts[g] for g in linked]) == np.repeat(problem.face_labels, patterns),
        patterns.cumsum() - patterns,
    )


def _firings(network: Network) -> tuple[Ints, Ints]:
    """Every pair of a block and a probe on which it fires, sorted by block."""
    probes = torch.tensor(probe_points(network.problem)).to(network.hidden.bias)
    # Plain lists: small tensors kept among the large passing ones would pin gigabytes of heap.
    seats, faces, first_seat = [], [], 0
    for _, group in network.groups():
        step = max(16, 2**19 // max(1, len(group)))
        for start in range(0, len(probes) if len(group) else 0, step):
            fired = group(probes[start : start + step])
            near = fired.T.amax(0).nonzero()[:, 0]  # few probes are hit at all
            probe, block = fired[near].nonzero(as_tuple=True)
            seats += (block + first_seat).tolist()
            faces += (near[probe] + start).tolist()
        first_seat += len(group)
    seat, face = np.array([seats, faces], dtype=np.int64)
    order = np.argsort(seat, kind="stable")
    return seat[order], face[order]


def _verdicts(network: Network, cells: tuple[int, ...]) -> Ints:
    """The predicted class for each pattern in which the given cells can fire."""
    fired = np.zeros((2 ** len(cells), network.problem.classes - 1))
    fired[:, cells] = np.arange(len(fired))[:, None] >> np.arange(len(cells)) & 1
    hidden = network.hidden(torch.from_numpy(fired).to(network.hidden.bias))
    return decide(network.softmax(hidden)).numpy(force=True)
