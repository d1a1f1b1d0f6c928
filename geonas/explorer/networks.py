"""From a request's state to a problem and a network, and back."""

from functools import lru_cache
from itertools import islice

from geonas.base.errors import InputError
from geonas.explorer.cells import placed_cell
from geonas.explorer.requests import (
    MOST_CLASSES,
    MOST_COUNT,
    MOST_NAME,
    MOST_R,
    MOST_WEDGES,
    Labelling,
    State,
)
from geonas.network.classifier import Network
from geonas.placements.build import build_network
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc, check_problem


def problem_asked(classes: int, r: int | None, labels: Labelling | None) -> Problem:
    """The problem that a request names, by `r` or by its labels."""
    if labels is None and r is not None:
        return Mcc(classes, r)
    if labels is None or r is not None:
        raise InputError("r: give either r or a problem")
    return check_problem(Problem(labels.triangles, labels.segments, classes, name=labels.name))


def problem_fields(problem: Problem) -> dict[str, int | Labelling | None]:
    """A problem as the `r` and the `problem` of a request."""
    if problem.classes > MOST_CLASSES or problem.n > MOST_WEDGES:
        raise InputError(
            f"the explorer takes up to {MOST_CLASSES} classes and {MOST_WEDGES} wedges, not "
            f"{problem.classes} and {problem.n}. Use geonas plot for more"
        )
    if problem.has_formula and problem.r <= MOST_R:
        return {"r": problem.r, "problem": None}
    triangles, segments = map(tuple, problem.face_labels.reshape(2, -1).tolist())
    labels = Labelling(triangles=triangles, segments=segments, name=problem.name[:MOST_NAME])
    return {"r": None, "problem": labels}


def fits_the_page(counts: Architecture) -> bool:
    """Whether an architecture is within the explorer's limits."""
    return counts.classes <= MOST_CLASSES and max(map(max, counts)) <= MOST_COUNT


def check_architecture(counts: Architecture) -> Architecture:
    """Refuse an architecture that is too large for the page."""
    if not fits_the_page(counts):
        raise InputError(
            f"the explorer takes up to {MOST_CLASSES} classes and {MOST_COUNT} blocks of a type in "
            "a cell. Use geonas plot for more"
        )
    return counts


def is_fitted(state: State) -> bool:
    """Whether a state's network takes a fit, which may be slow."""
    return state.angles is None and state.placement in ("best", "trained")


def network_of(state: State) -> Network:
    """The network that a state stands for. It is shared, and never edited."""
    return (_fitted if is_fitted(state) else _placed)(state)


def _build(state: State) -> Network:
    counts = check_architecture(Architecture(state.architecture))
    problem = problem_asked(counts.classes, state.r, state.problem)
    if is_fitted(state):
        return build_network(counts, problem, state.placement)
    if state.angles is None and state.placement == "paper":
        cells = [placed_cell(problem, number, cell) for number, cell in enumerate(counts, 1)]
        return Network(cells, problem, placement="paper")
    if len(state.angles or ()) != counts.blocks:
        raise InputError(f"angles must be {counts.blocks} numbers, one for each block of {counts}")
    angles = iter(state.angles or ())
    cells = [
        placed_cell(problem, number, cell, tuple(islice(angles, sum(cell))))
        for number, cell in enumerate(counts, 1)
    ]
    return Network(cells, problem)


# Two memories, so that a drag's many quick networks do not push a slow one out.
_fitted, _placed = lru_cache(maxsize=64)(_build), lru_cache(maxsize=32)(_build)


def pinned(state: State, network: Network) -> State:
    """A state that gives its network with every angle spelled out, and so with no fit."""
    angles = tuple(angle for _, group in network.groups() for angle in group.directions().tolist())
    update: dict[str, object] = {"angles": angles}
    if network.architecture != Architecture(state.architecture):  # some block fitted no face
        update["architecture"] = str(network.architecture)
    return state.model_copy(update=update)
