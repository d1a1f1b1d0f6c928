"""Catching a decorated part whose runs do not repeat, by making the beginning of one twice."""

from dataclasses import replace
from typing import Any

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.copies import fresh_everything
from geonas.search.custom.decorators import OwnPart
from geonas.search.plan import SearchPlan

_EVALUATIONS = 5000  # of counts on a small problem, which take a fifth of a second


def check_repeatable(plan: SearchPlan, seed: int, generations: int) -> None:
    """Refuse decorated parts that make other individuals from one seed, within some generations.

    Built-in parts stand in for a user's plain functions, which are free to draw from anything, and
    whose calls may be costly or counted.
    """
    if not plan.decorated:
        return
    defaults = Algorithm()
    plain = {name for name, code in plan.own.items() if not isinstance(code, OwnPart)}
    stand_ins: dict[str, Any] = {name: getattr(defaults, name) for name in plain}
    stand_ins["evaluator"] = "formula" if plan.follows_lemma else "network"
    effort = (1 + plan.problem.classes // 50) * (10 if plan.placement.inherits else 1)
    generations = min(generations, 1 + _EVALUATIONS // (plan.cost.per_generation * effort))
    if plan.placement.fitted:
        stand_ins["placement"] = defaults.placement
    if not plan.placement.inherits:
        stand_ins |= {"validation": None, "resample": None}
    with collected_notes():  # the user has had them
        short = replace(plan.algorithm, **stand_ins)
        copy = fresh_everything(short)()  # one for both runs, so that its generators move on
        first, second = (_offspring(plan, copy, seed, generations) for _ in range(2))
    if first != second:
        raise InputError(
            f"{plan.decorated} failed to make the same run twice from one seed. "
            "Draw only from rng, and keep state only in memory"
        )


def _offspring(plan: SearchPlan, algorithm: Algorithm, seed: int, generations: int) -> list[Any]:
    search = Search(plan.problem, algorithm, seed=seed, start=plan.given_start)
    seen = []
    for _ in range(generations + 1):
        search.step()
        population = search.batch.run.population
        counts = list(map(population.individuals.architecture, population.rows))
        seen.append((counts, population.scores[:]))
    return seen
