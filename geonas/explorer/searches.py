"""A search, as the frames that the page plays."""

from functools import lru_cache
from typing import Any, NamedTuple

from geonas.base.notes import collected_notes
from geonas.explorer.networks import network_fields
from geonas.explorer.problems import problem_asked
from geonas.explorer.recording import Recording, record_beginning, record_whole
from geonas.explorer.requests import Run
from geonas.search.algorithm import Algorithm
from geonas.search.frames import Frame
from geonas.search.plan import SearchPlan

_NOT_OF_THE_ALGORITHM = {"classes", "r", "problem", "shapes", "seed"}


class _Begun(NamedTuple):
    """A search whose beginning has been recorded, and the notes that it has given so far."""

    plan: SearchPlan
    recording: Recording
    notes: list[str]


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
    return {
        "frames": [_frame(plan, frame) for frame in recording.frames],
        "generations": recording.frames[-1].generation,
        "stop": recording.stop,
        "notes": list(dict.fromkeys(notes)),
        "validatedAt": validated_at,
        "parents": plan.parents,
        "size": plan.size,
        "front": _front(plan),
    }


def _frame(plan: SearchPlan, frame: Frame) -> dict[str, Any]:
    return {
        "generation": frame.generation,
        "accuracy": frame.accuracy,
        "validated": max(frame.seen) if plan.resample else None,
        "architecture": str(frame.architecture),
        **(network_fields(frame.network()) if plan.placement.inherits else {}),
        "population": frame.seen if plan.parents > 1 else None,
        "archive": [(member.size, member.accuracy) for member in frame.archive] or None,
    }


def _front(plan: SearchPlan) -> list[tuple[int, float]] | None:
    """The size and the accuracy of each point of the exact front, if the search looks for one."""
    if plan.front is None:
        return None
    return [(size, plan.problem.accuracy(score)) for size, score in plan.front.items()]
