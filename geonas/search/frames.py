"""Making a run again, to look at its networks on the way: the frames of an animation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geonas.base.arrays import Bools
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.engine.loops.base import BEST, LEADER
from geonas.search.evolve import compiled_runs, is_worth_compiling
from geonas.search.evolved import Evolved
from geonas.search.individuals import Individual
from geonas.search.plan import SearchPlan
from geonas.search.scores import Fitness, accuracy_of
from geonas.streams.splitmix import Stream

if TYPE_CHECKING:
    from geonas.network.classifier import Network
    from geonas.search.engine.compiled import CompiledRuns


class Frame(NamedTuple):
    """One individual of a run, at the end of a generation.

    Attributes:
        generation: 0 for the initial population.
        evolved: the individual, with its true fitness.
        seen_accuracy: the accuracy that the selection saw, if that is noisy and known.
    """

    generation: int
    evolved: Evolved
    seen_accuracy: float | None = None

    @property
    def architecture(self) -> Architecture:
        """Its counts."""
        return self.evolved.individual.architecture

    @property
    def accuracy(self) -> float:
        """Its true accuracy."""
        return accuracy_of(self.evolved.problem, self.evolved.fitness)

    def network(self) -> "Network":
        """A new torch network of it."""
        return self.evolved.network()


def replay_frames(
    problem: Problem,
    algorithm: Algorithm,
    generations: Iterable[int],
    *,
    seed: int,
    run: int = 0,
    start: ArchitectureLike | None = None,
    best_so_far: bool = False,
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Frame]:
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

    Returns:
        The frames, by rising generation.
    """
    search = Search(problem, algorithm, seed=seed, run=run, start=start)
    marks = sorted(set(generations))
    if not marks:
        return []
    is_long = is_worth_compiling(search.plan, marks[-1])
    compiled = compiled_runs(search.plan, seed) if is_long else None
    if compiled is None:
        return list(_plain_frames(search, marks, best_so_far, meanwhile))
    from geonas.search.engine.compiled import in_background

    frames: list[Frame] = in_background(
        lambda stop: _compiled_frames(compiled, run, marks, best_so_far, stop), meanwhile
    )
    return frames


def _plain_frames(
    search: Search, marks: list[int], best_so_far: bool, meanwhile: Callable[[], None]
) -> Iterator[Frame]:
    plan, regime = search.plan, search.plan.regime
    wanted = set(marks)
    noisy_frame = _NoisyFrames(plan)
    has_ended = False
    while not has_ended and (not search.parents or search.generations < marks[-1]):
        meanwhile()
        search.step()
        generation = search.generations
        has_ended = regime.has_met_goal(search) or generation == plan.budget
        if generation not in wanted:
            continue
        leader = search.population.leader
        if best_so_far:
            yield Frame(generation, plan.evolved(*regime.best_so_far(search)))
        elif has_ended:
            yield Frame(generation, plan.evolved(*regime.ending(search)))
        elif regime.sees_true_scores:
            yield Frame(generation, plan.evolved(*search.individual(leader)))
        else:
            seen = accuracy_of(plan.problem, leader.fitness)
            yield noisy_frame(generation, leader.architecture, seen)


def _compiled_frames(
    compiled: "CompiledRuns", run: int, marks: list[int], best_so_far: bool, stop: Bools
) -> list[Frame]:
    plan = compiled.plan
    budget = marks[-1] + 1  # so that the last mark is an end only if the run really ends there
    if plan.budget is not None:
        budget = min(budget, plan.budget)
    log = compiled.log(1, marks=marks, snapshots=True)
    kernels = compiled.fill(log, run, stop, budget=budget, marked=BEST if best_so_far else LEADER)
    last = int(log.runs.generations[0])
    noisy_frame = _NoisyFrames(plan)
    frames = []
    for mark, generation in enumerate(marks):
        if generation > last:
            break
        individual = compiled.individual(kernels, log.marked_genes[mark], mark)
        shows_outcome = generation == last and not best_so_far
        score = log.runs.score[0] if shows_outcome else log.marked_scores[mark]
        if shows_outcome or best_so_far or plan.regime.sees_true_scores:
            frames.append(Frame(generation, plan.evolved(individual, plan.scale.fitness(score))))
        else:
            seen = plan.regime.seen_scale.accuracy(int(score))
            frames.append(noisy_frame(generation, individual.architecture, seen))
    return frames


class _NoisyFrames:
    """Makes the frames of architectures whose true fitness the search has not seen.

    It has an evaluator of its own, as a further evaluation would disturb the draws of the run's.
    """

    def __init__(self, plan: SearchPlan) -> None:
        self._plan = plan

    @cached_property
    def _true_fitness(self) -> Callable[[Architecture], Fitness]:
        evaluator = self._plan.run_evaluator()
        evaluator.restart(Stream())
        return evaluator.evaluate

    def __call__(self, generation: int, architecture: Architecture, seen: float) -> Frame:
        evolved = self._plan.evolved(Individual(architecture), self._true_fitness(architecture))
        return Frame(generation, evolved, seen)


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
