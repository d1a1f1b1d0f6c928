"""Recording a run, of any length, as a limited number of frames.

The beginning of a run is watched in the plain loop, for which nothing has to be compiled. The page
plays that while it waits for the rest. A run that outlasts its beginning is made again by the
compiled loop, and then replayed for the networks at chosen generations.
"""

import math
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any

import numpy as np

from geonas.explorer.networks import fits_the_page
from geonas.explorer.request_queue import stop_if_abandoned
from geonas.search.asktell import Search
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import result_of
from geonas.search.evolve import check_result
from geonas.search.frames import Frame, frame_of, replay_frames, thinned
from geonas.search.plan import SearchPlan
from geonas.search.result import NoisyResult, SearchResult
from geonas.search.runners import PlainBatch, Runner, compiled_runs, slices

UNFINISHED = "unfinished"
"""Why the beginning of a longer run stops."""

MOST_PLAIN_SECONDS = 20  # for a search that cannot be compiled; the page has nothing to play yet
MOST_COMPILED_SECONDS = 60
MOST_FRAMES = 5000
MOST_LARGE_FRAMES = 200  # of those that hold every block's weights, or an archive
_MOST_ARCHIVES = 30  # after the beginning

# The evaluations that are watched, each a second or two's worth. They are counted and not timed, so
# that a link names the same frame on every machine.
WATCHED_ON_COUNTS = 100_000
WATCHED_ON_ARCHIVES = 20_000
WATCHED_ON_BISECTORS = 20_000
WATCHED_ON_FREE_WEIGHTS = 2_000
_FEW_CLASSES = 4  # beyond that the last three cost more, about as M grows, and fewer are watched
_FEW_POINTS = 100  # the same of training points


@dataclass
class Recording:
    """A run's frames, of which the last is the run's end.

    Attributes:
        frames: by rising generation.
        stop: the result's `stop_reason`, or what cut the run short: "time", "blocks" or
            `UNFINISHED`.
        validated: the generation in which a validation set was first wholly right, and the true
            accuracy then.
    """

    frames: list[Frame] = field(default_factory=list)
    stop: str = ""
    validated: tuple[int, float] | None = None

    def add(self, frame: Frame) -> None:
        """Append a frame, in place of any that its generation has."""
        if self.frames and self.frames[-1].generation == frame.generation:
            self.frames.pop()
        self.frames.append(frame)

    def thin(self, most: int) -> None:
        """Keep no more than so many frames, with the first and the last."""
        kept = thinned([frame.accuracy for frame in self.frames], most)
        self.frames = [self.frames[index] for index in kept]

    def finish(self, result: SearchResult) -> None:
        """Take what only the result of the whole run can say."""
        self.stop = result.stop_reason
        if isinstance(result, NoisyResult) and result.validated_accuracy is not None:
            self.validated = (result.validated_at or 0, result.validated_accuracy)


def record_beginning(plan: SearchPlan, seed: int) -> Recording:
    """The run of `geonas search` as far as the plain loop watches it, which is often all of it.

    It takes a frame whenever the leader's true fitness changes, or the archive.
    """
    recording = Recording()
    search = Search(plan.problem, plan.algorithm, seed=seed)
    runner = PlainBatch(search)
    batch = runner.batch
    population = batch.run.population
    deadline = math.inf if plan.compiles else monotonic() + MOST_PLAIN_SECONDS
    most_evaluations = _watched_evaluations(plan)
    recorded_state = None
    while not recording.stop:
        stop_if_abandoned()
        runner.advance(1)
        leader = population.individuals.architecture(population.rows[population.leader])
        if not fits_the_page(leader, with_weights=plan.placement.inherits):
            _record_marks(plan, seed, recording, [max(0, search.generations - 1)])
            recording.stop = "blocks"
            break
        if batch.ended:
            result = result_of(plan, seed, batch)
            check_result(plan, result)
            recording.finish(result)
        elif search.evaluations >= most_evaluations:
            recording.stop = UNFINISHED
        elif monotonic() > deadline:
            recording.stop = "time"
        state = _state(plan, batch)
        if recording.stop or state != recorded_state:
            recorded_state = state
            recording.add(frame_of(plan, batch))
    most = _most_frames(plan)
    recording.thin(most // 2 if recording.stop == UNFINISHED else most)
    return recording


def _state(plan: SearchPlan, batch: Batch) -> Any:
    """What must change for a generation to get a frame."""
    run = batch.run
    population = run.population
    if plan.size:
        scores = population.scores[population.offspring : population.members]
        return run.selection.sizes[: population.parents], scores
    if plan.resample:
        return run.recorder.true_score(population.rows[population.leader])
    return population.scores[population.leader]


def _watched_evaluations(plan: SearchPlan) -> float:
    if not plan.compiles:
        return math.inf
    if not plan.placement.on_bisectors:
        watched = WATCHED_ON_FREE_WEIGHTS
    elif plan.size:
        watched = WATCHED_ON_ARCHIVES
    elif plan.placement.inherits:
        watched = WATCHED_ON_BISECTORS
    else:
        return WATCHED_ON_COUNTS
    if plan.learns_points:
        watched = watched * _FEW_POINTS // max(plan.training_points, _FEW_POINTS)
    return watched * _FEW_CLASSES // max(plan.problem.classes, _FEW_CLASSES)


def _most_frames(plan: SearchPlan) -> int:
    return MOST_LARGE_FRAMES if plan.placement.inherits or plan.size else MOST_FRAMES


def record_whole(plan: SearchPlan, seed: int, beginning: Recording) -> Recording:
    """A run to its end, unless it takes too long or outgrows the page.

    Its first frames are those of `beginning`, so a frame has the same number in both. There is no
    audit, as the page measures each network that it shows.
    """
    if beginning.stop != UNFINISHED:
        return beginning
    result = _result_in_time(plan, seed)
    whole = replace(beginning, frames=list(beginning.frames))
    whole.finish(result)
    if result.stop_reason == "interrupted":
        whole.stop = "time"

    watched = beginning.frames[-1].generation
    end = max(watched, result.generations)
    room = _most_frames(plan) - len(beginning.frames)
    if plan.size:
        marks = _spread(watched, end, min(room, _MOST_ARCHIVES))
    elif plan.parts.selection.is_elitist and plan.resample is None:
        gains = [gain for gain in result.history if watched < gain.generation < end]
        kept = thinned([gain.accuracy for gain in gains], room - 1)
        marks = [*(gains[index].generation for index in kept), end]
    else:  # the leader's changes are not known
        marks = _spread(watched, end, min(room, MOST_LARGE_FRAMES))
    _record_marks(plan, seed, whole, marks)
    return whole


def _result_in_time(plan: SearchPlan, seed: int) -> SearchResult:
    stop_if_abandoned()
    compiled = compiled_runs(plan, seed)
    runner: Runner
    if compiled is None:  # this evaluator has no compiled scorer after all
        runner = PlainBatch(Search(plan.problem, plan.algorithm, seed=seed))
    else:
        runner = compiled.begin(range(1), history=True)
    deadline = monotonic() + MOST_COMPILED_SECONDS
    for _ in slices(runner):
        stop_if_abandoned()
        if monotonic() > deadline:
            break
    return result_of(plan, seed, runner.batch)


def _spread(watched: int, end: int, count: int) -> list[int]:
    """Up to `count` generations after `watched`, evenly on a log scale. The last is `end`."""
    between = np.geomspace(watched + 1, end + 1, count)[:-1].astype(int).tolist()
    return sorted({*(generation for generation in between if generation < end), end})


def _record_marks(plan: SearchPlan, seed: int, recording: Recording, marks: list[int]) -> None:
    """Add the frames of some generations, up to the first that outgrows the page."""
    for frame in replay_frames(
        plan.problem, plan.algorithm, marks, seed=seed, meanwhile=stop_if_abandoned
    ):
        if not fits_the_page(frame.architecture, with_weights=plan.placement.inherits):
            recording.stop = "blocks"
            return
        recording.add(frame)
