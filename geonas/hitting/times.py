"""Measured hitting times under the combination encoding, beside the supplement's lower bounds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Bools, Floats
from geonas.base.checks import expect, seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.intervals import mean_estimate, mean_of
from geonas.base.workers import Progress, as_finished, count_workers, thread_pool
from geonas.hitting.encoding import Encoding, Genotype, GenotypeLike, Operator, make_operator
from geonas.hitting.laws import check_pairs, drift_bounds, start_distance
from geonas.hitting.table import FitnessTable
from geonas.streams.splitmix import setting_key

DEFAULT_BUDGET = 100_000
_RUNS_PER_TASK = 64
_OPTIMA_SHOWN = 5


@dataclass(frozen=True)
class HittingTime:
    """Generations until the optimum first exists, with 95% intervals.

    If any run was cut off, neither a mean nor a bound is given.

    Attributes:
        bits: The binary positions.
        genes: The positions with values 0..L.
        L: A gene's highest value.
        mutation: 1, 2, 3 or 4.
        q: The positions that Mutation 3 changes.
        population: The λ of (λ+λ).
        runs: How many were made.
        successes: How many hit the optimum.
        cut_off: How many did not, within `max_generations`.
        max_generations: The budget of a run.
        seed: The one that repeats them.
        mean: The mean hitting time, or None.
        low: The lower end of its interval.
        high: The upper end.
        lower_bound: The supplement's bound on it, or None.
        lower_bound_low: The lower end of the bound's interval.
        lower_bound_high: The upper end.
        notes: Why a value is None.
        target: The optimum, as the table spells it. None if any of several was a hit.
        minimise: Whether the search headed for a table's lowest value.
    """

    bits: int
    genes: int
    L: int
    mutation: int
    q: int | None
    population: int
    runs: int
    successes: int
    cut_off: int
    max_generations: int
    seed: int
    mean: float | None
    low: float | None
    high: float | None
    lower_bound: float | None
    lower_bound_low: float | None
    lower_bound_high: float | None
    notes: list[str]
    target: str | None = None
    minimise: bool = False


class _Runs(NamedTuple):
    """What each run gave, as arrays of shape [runs].

    Attributes:
        generations: Its hitting time, or the budget.
        hits: 1 if it hit the optimum, and else 0.
        drifts: The bounds on its population's drift, summed over the generations before the hit.
    """

    generations: Floats
    hits: Floats
    drifts: Floats


def hitting_time(
    space: Encoding | FitnessTable,
    mutation: int,
    *,
    q: int | None = None,
    population: int = 1,
    runs: int = 1000,
    target: GenotypeLike | None = None,
    max_generations: int = DEFAULT_BUDGET,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> HittingTime:
    """Run (λ+λ)-ENAS, and bound its hitting time from below by Theorem 2 or 4 or their analogues.

    The bounds need the law of the population's (d, γ) over all generations before the hit, which
    is estimated from the same runs.

    Args:
        space: On an `Encoding`, fitness is nearness to `target`. On a table it is the
            accuracy, of which less is better if the table has `minimise`.
        mutation: 1, 2, 3 or 4.
        q: The positions that Mutation 3 changes.
        population: The λ of (λ+λ).
        runs: How many to make.
        target: The optimum, by default all zeros. On a table it chooses among tied optima, and
            text is in the table's spelling.
        max_generations: Where a run is cut off.
        seed: By default a fresh one.
        workers: Threads; by default one for each core. They do not change the result.
        progress: Called with the runs done and their total.

    Returns:
        The mean and the bound, with their intervals.

    >>> result = hitting_time(Encoding(4, 2, 2), 4, population=2, seed=1)
    >>> result.lower_bound < result.low < result.mean < result.high
    True
    """
    table = space if isinstance(space, FitnessTable) else None
    if table is None:
        expect("space", space, Encoding, "Encoding(21, 5, 2), or else a FitnessTable")
    encoding = space if isinstance(space, Encoding) else space.encoding
    operator = make_operator(encoding, mutation, q)
    population = limits.POPULATION.check(whole("population", population, 1))
    runs = limits.HITTING_RUNS.check(whole("runs", runs, 1))
    budget = limits.GENERATIONS.check(whole("max_generations", max_generations))
    seed = seed_or_draw(seed)
    workers = count_workers(workers)
    check_pairs(encoding, mutation)
    goal = _goal(encoding, table, target)
    notes = []
    any_best = False
    if table is not None and target is None and len(table.optima) > 1:
        notes.append(_tie_note(table))
        any_best = True

    from geonas.hitting.genotypes import hitting_runs, landscape  # Numba, once all is checked

    searched = landscape(encoding.sizes, goal, _fitnesses(table), any_best=any_best)
    drift = drift_bounds(encoding, mutation, q, population)
    key = setting_key(
        seed, encoding.bits, encoding.genes, encoding.L, mutation, operator.q, population
    )
    run_batch = partial(hitting_runs, searched, operator, population, budget, drift, key)
    made = _make_runs(run_batch, runs, workers, progress)

    cut_off = runs - int(made.hits.sum())
    mean = bound = None
    if cut_off:
        notes.append(_stall_note(cut_off, runs, budget, operator, on_table=table is not None))
    else:
        mean = mean_estimate(made.generations)
        if not made.drifts.any():
            notes.append("No bound: every run began at the optimum. Ask for more runs.")
        elif not any_best:  # E[T] ≥ E[d(ξ0)] / (the drift bound, averaged over all generations)
            per_step = mean_of(made.generations, per=made.drifts).estimate()
            bound = per_step.times(start_distance(encoding, population))
    return HittingTime(
        bits=encoding.bits,
        genes=encoding.genes,
        L=encoding.L,
        mutation=mutation,
        q=q,
        population=population,
        runs=runs,
        successes=runs - cut_off,
        cut_off=cut_off,
        max_generations=budget,
        seed=seed,
        mean=None if mean is None else mean.value,
        low=None if mean is None else mean.low,
        high=None if mean is None else mean.high,
        lower_bound=None if bound is None else bound.value,
        lower_bound_low=None if bound is None else bound.low,
        lower_bound_high=None if bound is None else bound.high,
        notes=notes,
        target=None if any_best else space.spell(goal),
        minimise=table is not None and table.minimise,
    )


def _fitnesses(table: FitnessTable | None) -> Floats | None:
    """A table's values, turned so that higher is better."""
    if table is None:
        return None
    return -table.accuracies if table.minimise else table.accuracies


def _make_runs(
    run_batch: Callable[[range, Bools], Floats], runs: int, workers: int, progress: Progress | None
) -> _Runs:
    """Share the runs out among threads. `run_batch(runs, stop)` gives a row for each of its own."""
    results = np.empty((runs, len(_Runs._fields)))
    done = 0
    with thread_pool(workers) as (pool, stop):

        def work(first: int) -> tuple[int, Floats]:
            return first, run_batch(range(first, min(first + _RUNS_PER_TASK, runs)), stop)

        for first, batch in as_finished(pool, work, range(0, runs, _RUNS_PER_TASK), 2 * workers):
            results[first : first + len(batch)] = batch
            done += len(batch)
            if progress is not None:
                progress(done, runs)
    return _Runs(*results.T)


def _goal(encoding: Encoding, table: FitnessTable | None, target: GenotypeLike | None) -> Genotype:
    """The genotype to hit, which on a table must be one of its optima."""
    if target is None:
        return table.optima[0] if table else (0,) * encoding.n
    goal = (table or encoding).genotype(target)
    if table and goal not in table.optima:
        raise InputError(
            f"target {table.spell(goal)} is not an optimum of the table, so the search does not "
            f"head for it. Use {_optima(table)}"
        )
    return goal


def _optima(table: FitnessTable) -> str:
    names = [table.spell(genotype) for genotype in table.optima[:_OPTIMA_SHOWN]]
    if len(table.optima) > _OPTIMA_SHOWN:
        names.append("another")
    return " or ".join(names)


def _tie_note(table: FitnessTable) -> str:
    return (
        f"No bound: {len(table.optima)} genotypes tie for the best, and the bounds assume one "
        f"optimum. The time is to any of them. For a bound, name a --target: {_optima(table)}."
    )


def _stall_note(cut_off: int, runs: int, budget: int, operator: Operator, on_table: bool) -> str:
    if operator.q > 1:
        cause = f"Exactly {operator.q} changes may never reach the optimum"
        cause += "; an even q keeps the parity of a bit string." if operator.q % 2 == 0 else "."
    elif on_table and operator.mutation != 4:
        cause = (
            "The budget may be short, or they are in a local optimum, which one step cannot leave."
        )
    else:
        cause = "No run can stall for good here, so raise --max-generations."
    return (
        f"No mean and no bound: {cut_off} of {runs} runs were cut off at {budget:,} generations. "
        + cause
    )
