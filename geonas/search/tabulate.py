"""Running the torch modules once, on every probe, for every block that a search could place."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from geonas.base.arrays import Bools, Ints
from geonas.base.errors import InputError
from geonas.measure.polygons import splits_faces
from geonas.measure.probes import probe_points
from geonas.network.classifier import Network
from geonas.network.layers import decide
from geonas.network.placement import ROWS, Block, check_size, class_wedges
from geonas.problem.mcc import Mcc

_MOST_CELLS_ON_A_FACE = 10


class Tables(NamedTuple):
    """The fixed part of a `NetworkScorer`, whose fields these are; `right` becomes its `worth`."""

    seat_start: Ints
    seat_links: Ints
    link_face: Ints
    link_bit: Ints
    right: Bools
    entry: Ints


@lru_cache(maxsize=32)
def standard_tables(problem: Mcc) -> Tables:
    """The tables of the network as the paper defines it."""
    return tabulate(problem, None)


def tabulate(problem: Mcc, edit: Callable[[Network], object] | None) -> Tables:
    """Tabulate a network that has a block on every seat, after `edit` has changed its weights."""
    check_size(problem)
    network = Network(
        [
            [
                Block(kind, problem.bisector(wedge))
                for kind, faces in ROWS
                for wedge in class_wedges(problem, cell, faces)
            ]
            for cell in range(1, problem.classes)
        ],
        problem.r,
    )
    if edit is not None:
        edit(network)
        if splits_faces(network):
            raise InputError(
                "edit makes a block cover part of a face, which one probe cannot judge. Score such "
                "a network by measure_polygons, in an evaluator of your own"
            )
    seat, face = _firings(network)
    cells, seats_per_cell = problem.classes - 1, len(ROWS) * problem.r
    links, seat_links = np.unique(face * cells + seat // seats_per_cell, return_inverse=True)
    link_face, link_cell = np.divmod(links, cells)
    face_start = np.searchsorted(link_face, np.arange(2 * problem.n + 1))
    if np.diff(face_start).max() > _MOST_CELLS_ON_A_FACE:
        raise InputError(
            f"edit lets more than {_MOST_CELLS_ON_A_FACE} cells fire on one face. Score such a "
            "network with a function of your own instead"
        )
    verdicts: dict[bytes, Ints] = {}
    right = []
    for label, linked in zip(
        problem.face_labels, np.split(link_cell, face_start[1:-1]), strict=True
    ):
        if linked.tobytes() not in verdicts:
            verdicts[linked.tobytes()] = _verdicts(network, linked)
        right.append(verdicts[linked.tobytes()] == label)
    return Tables(
        np.searchsorted(seat, np.arange(cells * seats_per_cell + 1)),
        seat_links,
        link_face,
        1 << (np.arange(len(links)) - face_start[link_face]),
        np.concatenate(right),
        np.cumsum([0, *map(len, right)])[:-1],
    )


def _firings(network: Network) -> tuple[Ints, Ints]:
    """Every pair of a block and a probe on which it fires, sorted by block."""
    probes = torch.tensor(probe_points(network.problem)).to(network.hidden.bias)
    step = max(16, 2**18 // network.problem.r)
    # Plain lists: small tensors kept among the large passing ones would pin gigabytes of heap.
    seats, faces, first_seat = [], [], 0
    for _, group in network.groups():
        for start in range(0, len(probes), step):
            fired = group(probes[start : start + step])
            near = fired.T.amax(0).nonzero()[:, 0]  # few probes are hit at all
            probe, block = fired[near].nonzero(as_tuple=True)
            seats += (block + first_seat).tolist()
            faces += (near[probe] + start).tolist()
        first_seat += len(group)
    seat, face = np.array([seats, faces], dtype=np.int64)
    order = np.argsort(seat, kind="stable")
    return seat[order], face[order]


def _verdicts(network: Network, cells: Ints) -> Ints:
    """The predicted class for each pattern in which the given cells can fire."""
    fired = np.zeros((2 ** len(cells), network.problem.classes - 1))
    fired[:, cells] = np.arange(len(fired))[:, None] >> np.arange(len(cells)) & 1
    hidden = network.hidden(torch.from_numpy(fired).to(network.hidden.bias))
    return decide(network.softmax(hidden)).numpy(force=True)
