"""What is noted of a run as it goes: its best individual, its improvements, and its success."""

from dataclasses import dataclass
from typing import Any

from geonas.compiling.kernels import Vector, compilable, copy, make_room, subroutine
from geonas.search.individuals import BEST, TRULY_BEST
from geonas.search.population import Population
from geonas.search.records import NEVER


@compilable
@dataclass
class Recorder:
    """Watches the population. It changes nothing that the search goes by.

    Attributes:
        population: the one that it watches.
        scale: that of true scores.
        seen_scale: that of the scores which the selection sees.
        goal: the true score that ends a run, as `scale.meets` takes it.
        perfect: the same for a seen score with every point right.
        has_goal: whether any score ends a run.
        is_noisy: whether the two scores of an individual can put it in different places.
        keeps_copy: whether the best may die, so that it is copied into the row `BEST`.
        keeps_history: whether improvements are listed, and not only counted.
        start: the genes of the best of the initial population.
        history_generations: the generation of each improvement, run after run.
        history_scores: the true score of each.
        best_score: the best that the selection has seen.
        last_score: the true score of the last improvement.
        validated_score: that of the individual in `validated_at`.
        best_row: the row of the individual that has `best_score`, or `NEVER`.
        has_truly_best: whether the row `TRULY_BEST` is filled.
        improvements: how many this run has had, with its start.
        entries: how many all runs have had.
        first_phase: the first generation with every triangle right, or `NEVER`.
        validated_at: under noise, the first in which an individual seemed perfect, or `NEVER`.
        has_met_goal: whether an individual has.
    """

    population: Population
    scale: Any
    seen_scale: Any
    goal: Any
    perfect: Any
    has_goal: bool
    is_noisy: bool
    keeps_copy: bool
    keeps_history: bool
    start: Vector
    history_generations: Vector
    history_scores: Vector
    best_score: Any
    last_score: Any
    validated_score: Any
    best_row: int = NEVER
    has_truly_best: bool = False
    improvements: int = 0
    entries: int = 0
    first_phase: int = NEVER
    validated_at: int = NEVER
    has_met_goal: bool = False

    @property
    def truly_best_row(self) -> int:
        """The row of the individual with the best true score so far."""
        return TRULY_BEST if self.is_noisy else self.best_row

    @property
    def outcome_row(self) -> int:
        """The row that the run ends on, if it ends now. Under noise it knows no true score."""
        if self.is_noisy and not self.has_met_goal:
            return self.population.rows[self.population.leader]  # type: ignore[no-any-return]
        return self.truly_best_row

    def true_score(self, row: int) -> Any:
        """The score to report for the individual in a row."""
        return self.scale.reported(self.population.individuals.true_scores[row])

    def restart(self) -> None:
        """Begin a run."""
        self.best_row = NEVER
        self.has_truly_best = False
        self.improvements = 0
        self.first_phase = NEVER
        self.validated_at = NEVER
        self.has_met_goal = False

    @subroutine
    def see_through_noise(self, member: int, generation: int) -> None:
        """Note the true score of a member that has just been scored."""
        individuals = self.population.individuals
        row = self.population.rows[member]
        true_scores = individuals.true_scores
        if not self.has_truly_best or true_scores[row] > true_scores[TRULY_BEST]:
            individuals.copy(row, TRULY_BEST)
            self.has_truly_best = True
        score = self.population.scores[member]
        if self.validated_at == NEVER and self.seen_scale.meets(score, self.perfect):
            self.validated_at = generation
            self.validated_score = self.true_score(row)

    def offer(self, member: int) -> None:
        """Make a member the best so far, unless the selection has seen a better one."""
        population = self.population
        if self.best_row != NEVER and population.scores[member] < self.best_score:
            return
        self.best_score = population.scores[member]
        self.best_row = population.rows[member]
        if self.keeps_copy:
            population.individuals.copy(self.best_row, BEST)
            self.best_row = BEST

    def end_generation(self, generation: int) -> None:
        """Note the best true score so far."""
        score = self.true_score(self.truly_best_row)
        self.note(generation, score)
        if generation == 0:
            copy(self.population.individuals.genes[self.outcome_row], self.start)

    def note(self, generation: int, score: Any) -> None:
        """Note that this is the best true score, by the end of a generation."""
        self.has_met_goal = self.has_goal and self.scale.meets(score, self.goal)
        if self.improvements == 0 or self.scale.is_news(score, self.last_score):
            self._add_improvement(generation, score)

    @subroutine
    def _add_improvement(self, generation: int, score: Any) -> None:
        if self.keeps_history:
            make_room(self.history_generations, self.entries + 1)
            make_room(self.history_scores, self.entries + 1)
            self.history_generations[self.entries] = generation
            self.history_scores[self.entries] = score
        self.entries += 1
        self.improvements += 1
        self.last_score = score
        if self.first_phase == NEVER and self.scale.has_all_triangles(score):
            self.first_phase = generation
