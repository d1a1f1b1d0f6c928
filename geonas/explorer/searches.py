"""A search, as the frames that the page plays."""

from functools import lru_cache
from typing import Any, NamedTuple

from geonas.base.notes import collected_notes
from geonas.explorer.networks import network_fields
from geonas.explorer.problems import problem_asked
from geonas.explorer.recording import Recording, record_beginning, record_whole
from geonas.explorer.requests import OnProblem, Run
from geonas.search.algorithm import Algorithm
from geonas.search.frames import Frame
from geonas.search.individuals import Individual
from geonas.search.plan import SearchPlan
from geonas.search.result import Evolved

_NOT_OF_THE_ALGORITHM = {"classes", "seed", *OnProblem.model_fields}


class _Begun(NamedTuple):
    """A search whose beginning has been recorded, and the notes that it has given so far."""

    plan: SearchPlan
    recording: Recording
    notes: list[str]


class _Networks:
    """The networks of a reply as the fields of states, each `listed` once for all its frames."""

    def __init__(self) -> None:
        self.listed: list[dict[str, Any]] = []
        self._indices: dict[Individual, int] = {}

    def index(self, evolved: Evolved) -> int:
        """Where an individual's network is listed."""
        individual = evolved.individual
        if individual not in self._indices:
            self._indices[individual] = len(self.listed)
            if individual.blocks is None:
                self.listed.append({"architecture": str(individual.architecture)})
            else:
                self.listed.append(network_fields(evolved.network()))
        return self._indices[individual]


@lru_cache(maxsize=16)
def _begin(request: Run) -> _Begun:
    with collected_notes() as notes:
        problem = problem_asked(request.classes, request)
        settings = request.model_dump(exclude=_NOT_OF_THE_ALGORITHM, exclude_none=True)
        plan = SearchPlan(problem, Algorithm(**settings))
        return _Begun(plan, record_beginning(plan, request.seed), notes)


def beginning(request: Run) -> dict[str, Any]:
    """The first frames of `whole`, which come quickly. If more follow, `stop` is "unfinished"."""
    return _reply(*_begin(request))


@lru_cache(maxsize=16)
def whole(request: Run) -> dict[str, Any]:
    """A search's frames, its length, why it stopped, and what else the page draws or says of it.

    The last frame is the generation at which the run stopped. A run that is cut short is still the
    beginning of the run that `geonas search` makes.
    """
    begun = _begin(request)
    with collected_notes() as notes:
        recording = record_whole(begun.plan, request.seed, begun.recording)
    return _reply(begun.plan, recording, begun.notes + notes)


def _reply(plan: SearchPlan, recording: Recording, notes: list[str]) -> dict[str, Any]:
    validated_at = None
    if recording.validated is not None:
        validated_at = dict(zip(("generation", "accuracy"), recording.validated, strict=True))
    networks = _Networks()
    return {
        "frames": [_frame(plan, frame, networks) for frame in recording.frames],
        "networks": networks.listed,
        "generations": recording.frames[-1].generation,
        "stop": recording.stop,
        "notes": list(dict.fromkeys(notes)),
        "validatedAt": validated_at,
        "parents": plan.parents,
        "size": plan.size,
        "front": _front(plan),
    }


def _frame(plan: SearchPlan, frame: Frame, networks: _Networks) -> dict[str, Any]:
    """A frame. Its `network`, and the last of each archive member's three numbers, is an index."""
    archive = [(one.size, one.accuracy, networks.index(one.evolved)) for one in frame.archive]
    return {
        "generation": frame.generation,
        "accuracy": frame.accuracy,
        "heldOut": frame.evolved.test_accuracy(),
        "validated": max(frame.seen) if plan.resample else None,
        "network": networks.index(frame.evolved),
        "population": frame.seen if plan.parents > 1 else None,
        "archive": archive or None,
    }


def _front(plan: SearchPlan) -> list[tuple[int, float]] | None:
    """The size and the accuracy of each point of the exact front, if the search looks for one."""
    if plan.front is None:
        return None
    return [(size, plan.problem.accuracy(score)) for size, score in plan.front.items()]
