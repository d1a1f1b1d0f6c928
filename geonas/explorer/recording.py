"""Recording a run, of any length, as a limited number of frames.

The beginning of a run is watched in the plain loop, where every parent can be seen and nothing has
to be compiled. The page plays that while it waits for the rest. A run that outlasts its beginning
is made again by the compiled loop, and then replayed for the networks at chosen generations.
"""

from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from geonas.explorer.networks import fits_the_page
from geonas.explorer.request_queue import stop_if_abandoned
from geonas.search.asktell import Search
from geonas.search.evolve import compiled_runs, evolve
from geonas.search.frames import Frame, replay_frames, thinned
from geonas.search.plan import SearchPlan
from geonas.search.result import ArchiveResult, NoisyResult, SearchResult
from geonas.search.scores import accuracy_of

if TYPE_CHECKING:
    from geonas.search.engine.compiled import RunProgress

UNFINISHED = "unfinished"
"""Why the beginning of a longer run stops."""

MOST_PLAIN_SECONDS = 20  # for a search that cannot be compiled; the page has nothing to play yet
MOST_COMPILED_SECONDS = 60
MOST_FRAMES = 5000
MOST_LARGE_FRAMES = 200  # of those that hold every block's weights, or an archive

# The evaluations that are watched, each a second or two's worth. They are counted and not timed, so
# that a link names the same frame on every machine.
WATCHED_ON_COUNTS = 100_000
WATCHED_ON_ARCHIVES = 20_000
WATCHED_ON_BISECTORS = 20_000
WATCHED_ON_FREE_WEIGHTS = 2_000
_FEW_CLASSES = 4  # beyond that the last three cost more, about as M grows, and fewer are watched

_MOST_ARCHIVES = 30  # after the beginning
_GENERATIONS_FOR_ARCHIVES = 30_000_000  # in all: a few seconds of the compiled loop


@dataclass(frozen=True)
class Moment:
    """A frame, and the other parents at that time if they were seen.

    Attributes:
        frame: the parent that seems best.
        population: each parent's accuracy as the selection sees it, if there are several.
        archive: the size and the accuracy of each member of GSEMO's archive.
    """

    frame: Frame
    population: list[float] | None = None
    archive: list[tuple[int, float]] | None = None


@dataclass
class Recording:
    """A run's moments, of which the last is the run's end.

    Attributes:
        moments: by rising generation.
        stop: the result's `stop_reason`, or what cut the run short: "time", "blocks" or
            `UNFINISHED`.
        validated: the generation in which a validation set was first wholly right, and the true
            accuracy then.
    """

    moments: list[Moment] = field(default_factory=list)
    stop: str = ""
    validated: tuple[int, float] | None = None

    def add(self, moment: Moment) -> None:
        """Append a moment. If its generation has one, only that one's individual changes."""
        if self.moments and self.moments[-1].frame.generation == moment.frame.generation:
            earlier = self.moments.pop()
            moment = replace(earlier, frame=earlier.frame._replace(evolved=moment.frame.evolved))
        self.moments.append(moment)

    def thin(self, most: int) -> None:
        """Keep no more than so many moments, with the first and the last."""
        kept = thinned([moment.frame.accuracy for moment in self.moments], most)
        self.moments = [self.moments[index] for index in kept]

    def finish(self, result: SearchResult) -> None:
        """Take what only the result of the whole run can say."""
        self.stop = result.stop_reason
        if isinstance(result, NoisyResult) and result.validated_accuracy is not None:
            self.validated = (result.validated_at or 0, result.validated_accuracy)


class _StopError(Exception):
    """Leaves a loop before its run has ended, for a reason that becomes `Recording.stop`."""

    def __init__(self, generation: int, reason: str) -> None:
        self.generation = generation
        self.reason = reason


class FrameRecorder:
    """An observer that takes a frame whenever the leader's true fitness or the archive changes."""

    def __init__(self, plan: SearchPlan, recording: Recording) -> None:
        self._plan = plan
        self._recording = recording
        # Not the search's own evaluator, whose draws a further evaluation would disturb.
        self._truth = None if plan.regime.sees_true_scores else plan.run_evaluator().evaluate
        self._leader: Any = None  # the latest, with its true fitness
        self._true_fitness: Any = None
        self._recorded_state: Any = None
        self._deadline = monotonic() + MOST_PLAIN_SECONDS
        self._most_evaluations = _watched_evaluations(plan)
        self._search: Any = None

    def __call__(self, search: Search) -> None:
        stop_if_abandoned()
        self._search = search
        leader = search.population.leader
        if not fits_the_page(leader.architecture, with_weights=self._plan.placement.inherits):
            raise _StopError(search.generations, "blocks")
        if self._truth is None:
            self._true_fitness = leader.fitness
        elif leader.architecture != self._leader:
            self._true_fitness = self._truth(leader.architecture)
        self._leader = leader.architecture
        state = self._true_fitness
        if self._plan.parts.selection.archives:
            state = (self._archive_sizes(), list(search.fitnesses))
        if state != self._recorded_state:
            self._recorded_state = state
            self.take()
        if search.evaluations >= self._most_evaluations:
            raise _StopError(search.generations, UNFINISHED)
        if not self._plan.compiles and monotonic() > self._deadline:
            raise _StopError(search.generations, "time")

    def take(self) -> None:
        """Record the search as it was last observed."""
        search = self._search
        plan = self._plan
        leader = search.population.leader
        seen = [accuracy_of(plan.problem, fitness) for fitness in search.fitnesses]
        individual = search.run_evaluator().individual(leader.architecture, leader.row)
        fitness = search.true_fitness(leader) if self._truth is None else self._true_fitness
        evolved = plan.evolved(individual, fitness)
        frame = Frame(search.generations, evolved, None if self._truth is None else max(seen))
        if plan.parts.selection.archives:
            archive = list(zip(self._archive_sizes(), seen, strict=True))
            self._recording.add(Moment(frame, archive=archive))
        else:
            self._recording.add(Moment(frame, population=seen if plan.parents > 1 else None))

    def _archive_sizes(self) -> list[int]:
        search = self._search
        return list(search.population.archive.sizes[: len(search.parents)])


def _watched_evaluations(plan: SearchPlan) -> float:
    if not plan.compiles:
        return np.inf
    if plan.parts.selection.archives:
        watched = WATCHED_ON_ARCHIVES
    elif not plan.placement.inherits:
        return WATCHED_ON_COUNTS
    elif plan.placement.on_bisectors:
        watched = WATCHED_ON_BISECTORS
    else:
        watched = WATCHED_ON_FREE_WEIGHTS
    return watched * _FEW_CLASSES // max(plan.problem.classes, _FEW_CLASSES)


def _most_frames(plan: SearchPlan) -> int:
    is_large = plan.placement.inherits or plan.parts.selection.archives
    return MOST_LARGE_FRAMES if is_large else MOST_FRAMES


def record_beginning(plan: SearchPlan, seed: int) -> Recording:
    """The run of `geonas search` as far as the plain loop watches it, which is often all of it."""
    recording = Recording()
    recorder = FrameRecorder(plan, recording)
    try:
        result = evolve(plan.problem, plan.algorithm, seed=seed, observe=recorder)
    except _StopError as stop:
        recording.stop = stop.reason
        if stop.reason == "blocks":
            _record_marks(plan, seed, recording, [max(0, stop.generation - 1)])
        else:
            recorder.take()
    else:
        recorder.take()
        recording.add(Moment(Frame(result.generations, result.evolved)))
        recording.finish(result)
    most = _most_frames(plan)
    recording.thin(most // 2 if recording.stop == UNFINISHED else most)
    return recording


def record_whole(plan: SearchPlan, seed: int, beginning: Recording) -> Recording:
    """A run to its end, unless it takes too long or outgrows the page.

    Its first moments are those of `beginning`, so a frame has the same number in both.
    """
    if beginning.stop != UNFINISHED:
        return beginning
    watched = beginning.moments[-1].frame.generation
    room = _most_frames(plan) - len(beginning.moments)
    rest = Recording()
    result: SearchResult | None = None
    try:
        result = _evolve_in_time(plan, seed)
    except _StopError as stop:
        rest.stop = stop.reason
        end = max(watched, stop.generation)
    else:
        rest.finish(result)
        end = result.generations

    if plan.parts.selection.archives:
        _record_archives(plan, seed, rest, watched, end, min(room, _MOST_ARCHIVES))
    elif result and plan.parts.selection.is_elitist and plan.regime.sees_true_scores:
        gains = [gain for gain in result.history if watched < gain.generation < end]
        kept = thinned([gain.accuracy for gain in gains], room - 1)
        _record_marks(plan, seed, rest, [*(gains[index].generation for index in kept), end])
    else:  # the leader's changes are not known
        _record_marks(plan, seed, rest, _spread(watched, end, min(room, MOST_LARGE_FRAMES)))

    whole = replace(rest, moments=list(beginning.moments))
    for moment in rest.moments:
        whole.add(moment)
    return whole


def _record_archives(
    plan: SearchPlan, seed: int, recording: Recording, watched: int, end: int, room: int
) -> None:
    """Add GSEMO's archive at some generations after `watched`, of which `end` is the last.

    A replay shows one individual, so each archive takes a run of its own. The longer the run, the
    fewer there are, down to one for each doubling of the generation.
    """
    doublings = (end // (watched + 1)).bit_length()
    count = min(room, max(doublings, _GENERATIONS_FOR_ARCHIVES // (end + 1)))
    for length in _spread(watched, end, count):
        shorter = SearchPlan(plan.problem, replace(plan.algorithm, max_generations=length))
        result = _compiled_run(shorter, seed, _stop_if_abandoned)
        assert isinstance(result, ArchiveResult)
        archive = [(member.size, member.accuracy) for member in result.archive]
        recording.add(Moment(Frame(length, result.evolved), archive=archive))


def _spread(watched: int, end: int, count: int) -> list[int]:
    """Up to `count` generations after `watched`, evenly on a log scale. The last is `end`."""
    between = np.geomspace(watched + 1, end + 1, count)[:-1].astype(int).tolist()
    return sorted({*(generation for generation in between if generation < end), end})


def _compiled_run(plan: SearchPlan, seed: int, progress: "RunProgress") -> SearchResult:
    """A run without the audit that `evolve` adds: the page measures each network that it shows."""
    stop_if_abandoned()
    runs = compiled_runs(plan, seed)
    if runs is None:  # this evaluator has no compiled scorer after all
        return evolve(plan.problem, plan.algorithm, seed=seed, progress=progress)
    return runs.replay(0, progress)


def _evolve_in_time(plan: SearchPlan, seed: int) -> SearchResult:
    deadline = None  # it runs from the first report, so that compiling does not count

    def check(generation: int, _accuracy: float) -> None:
        nonlocal deadline
        stop_if_abandoned()
        if deadline is None:
            deadline = monotonic() + MOST_COMPILED_SECONDS
        if monotonic() > deadline:
            raise _StopError(generation, "time")

    return _compiled_run(plan, seed, check)


def _stop_if_abandoned(_generation: int, _accuracy: float) -> None:
    stop_if_abandoned()


def _record_marks(plan: SearchPlan, seed: int, recording: Recording, marks: list[int]) -> None:
    """Add the moments of some generations, up to the first that outgrows the page."""
    frames = replay_frames(
        plan.problem, plan.algorithm, marks, seed=seed, meanwhile=stop_if_abandoned
    )
    for frame in frames:
        if not fits_the_page(frame.architecture, with_weights=plan.placement.inherits):
            recording.stop = "blocks"
            return
        recording.add(Moment(frame))
