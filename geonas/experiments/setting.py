"""A problem and an algorithm as plain values, the way a result file holds them."""

from dataclasses import astuple, dataclass, replace

from geonas.base.errors import InputError
from geonas.experiments.identity import digest, name_of
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm, budget_of, own_parts
from geonas.search.evaluators import EVALUATORS, NetworkEvaluator
from geonas.search.operators import CROSSOVERS, INNERS, OUTERS

_ORDER = {
    name: i for names in (OUTERS, INNERS, CROSSOVERS, EVALUATORS) for i, name in enumerate(names)
}


@dataclass(frozen=True)
class Setting:
    """One point of a grid. A user's own function stands as "custom:" and its name.

    `code` is a digest of such functions, so that results of two versions of one never mix.
    """

    classes: int
    r: int
    outer: str
    inner: str
    population: int
    crossover: str
    evaluator: str
    selection: str
    placement: str
    init_max: int
    max_generations: int | None
    code: str

    @property
    def problem(self) -> Mcc:
        """The problem that was searched."""
        return Mcc(self.classes, self.r)

    @property
    def label(self) -> str:
        """The algorithm, in a few words."""
        words = [f"({self.population}+{self.population})", *dict.fromkeys((self.outer, self.inner))]
        words += [name for name in (self.crossover, self.selection) if name not in ("none", "best")]
        words += [self.evaluator] * (self.evaluator != "formula")
        words += [self.placement] * (self.placement != "paper")
        words += [f"s={self.init_max}"] * (self.init_max != self.r)
        words += [f"budget={self.max_generations}"] * (self.max_generations is not None)
        return " ".join(word.removeprefix("custom:") for word in words)


def describe(problem: Mcc, algorithm: Algorithm) -> Setting:
    """The setting of a search."""
    own = own_parts(algorithm)
    names = {part: f"custom:{name_of(function)}" for part, function in own.items()}
    edited = isinstance(algorithm.evaluator, NetworkEvaluator)
    return Setting(
        problem.classes,
        problem.r,
        names.get("mutation", algorithm.outer),
        names.get("mutation", algorithm.inner),
        algorithm.population,
        names.get("crossover", str(algorithm.crossover)),
        names.get("evaluator", str(algorithm.evaluator)),
        names.get("selection", "best"),
        algorithm.placement,
        algorithm.init_max or problem.r,
        budget_of(algorithm),
        digest([edited, *own.values()]) if own else "",
    )


def algorithm_of(setting: Setting) -> Algorithm:
    """The algorithm of a setting that has no function of a user's own."""
    if setting.code:
        raise InputError(
            f"{setting.label} uses a function that the result file does not hold, so its runs "
            "cannot be replayed from it. Use geonas.evolve with the same seed and run"
        )
    return Algorithm(
        outer=setting.outer,
        inner=setting.inner,
        population=setting.population,
        crossover=setting.crossover,
        evaluator=setting.evaluator,
        placement=setting.placement,
        init_max=setting.init_max,
        max_generations=setting.max_generations,
    )


def grid_point(setting: Setting) -> Setting:
    """A setting without the options that a grid does not range over."""
    return replace(setting, placement="", init_max=0, max_generations=None, code="")


def rank(setting: Setting) -> list[tuple[int, str]]:
    """A sort key: by problem, and then with each option's values in their usual order."""
    return [
        (_ORDER.get(value, len(_ORDER)), value) if isinstance(value, str) else (value or 0, "")
        for value in astuple(setting)
    ]
