"""Making a run again, to look at its networks on the way: the frames of an animation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import archive_of, evolved_in
from geonas.search.plan import SearchPlan
from geonas.search.result import Evolved, Member
from geonas.search.runners import PlainBatch, Runner, compiled_runs, is_worth_compiling, slices

if TYPE_CHECKING:
    from geonas.network.classifier import Network


class Frame(NamedTuple):
    """One individual of a run, at the end of a generation.

    Attributes:
        generation: 0 for the initial population.
        evolved: the individual, with its true fitness.
        seen: each parent's accuracy, as the selection sees it.
        archive: GSEMO's members, and else none.
    """

    generation: int
    evolved: Evolved
    seen: tuple[float, ...]
    archive: tuple[Member, ...]

    @property
    def architecture(self) -> Architecture:
        """Its counts."""
        return self.evolved.individual.architecture

    @property
    def accuracy(self) -> float:
        """Its true accuracy."""
        return self.evolved.accuracy

    def network(self) -> "Network":
        """A new torch network of it."""
        return self.evolved.network()


def frame_of(plan: SearchPlan, batch: Batch, *, best_so_far: bool = False) -> Frame:
    """A run as it is now. `replay_frames` says which individual is shown."""
    run = batch.run
    population = run.population
    row = run.recorder.outcome_row if batch.ended else population.rows[population.leader]
    scores = population.scores[population.offspring : population.members]
    return Frame(
        generation=run.x.generation,
        evolved=evolved_in(plan, run, run.recorder.truly_best_row if best_so_far else row),
        seen=tuple(float(run.recorder.seen_scale.accuracy(score)) for score in scores),
        archive=archive_of(plan, run) if plan.size else (),
    )


def replay_frames(
    problem: Problem,
    algorithm: Algorithm,
    generations: Iterable[int],
    *,
    seed: int,
    run: int = 0,
    start: Any = None,
    best_so_far: bool = False,
    meanwhile: Callable[[], None] = lambda: None,
) -> Iterator[Frame]:
    """Make the run that `evolve` makes with these arguments, compiled if that is quicker.

    Args:
        problem: as for `evolve`.
        algorithm: the same.
        generations: those after which to take a frame. Any beyond the run's end are left out.
        seed: the run's.
        run: the same.
        start: the same.
        best_so_far: whether to show the individual with the best true fitness so far, and not the
            parent that seems best or, in the last generation, the individual that the run ends
            on. They differ under noise, and where the best may die.
        meanwhile: is called now and then. It may raise an exception to abandon the run.

    Yields:
        The frames, by rising generation.
    """
    search = Search(problem, algorithm, seed=seed, run=run, start=start)
    marks = sorted(set(generations))
    is_long = is_worth_compiling(search.plan, max(marks, default=0))
    compiled = compiled_runs(search.plan, seed) if is_long else None
    runner: Runner = compiled.begin(range(run, run + 1)) if compiled else PlainBatch(search)
    made = -1
    for mark in marks:
        for _ in slices(runner, mark - made):
            meanwhile()
        made = runner.batch.run.x.generation
        if made < mark:
            return
        yield frame_of(search.plan, runner.batch, best_so_far=best_so_far)


def thinned(accuracies: Sequence[float], most: int) -> list[int]:
    """The indices of up to `most` of a run's accuracies, with the first and the last.

    Half are spread evenly over the list, and half over the distance that the accuracy travels.
    So neither the few large gains of the beginning nor the many small ones of the end are lost.
    """
    if len(accuracies) <= most:
        return list(range(len(accuracies)))
    travelled = np.abs(np.diff(accuracies, prepend=accuracies[0])).cumsum()
    position = np.linspace(0, 1, len(accuracies)) + travelled / (travelled[-1] or 1)
    wanted = np.linspace(0, position[-1], most)
    return sorted(set(np.searchsorted(position, wanted).tolist()))
