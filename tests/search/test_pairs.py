"""Every pair of options runs, or is in the manual's table of what does not go together."""

from itertools import combinations

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, evolve, example_problem


@geonas.training
def renew(block, rng):
    block.renew(rng)


@geonas.mutation
def add(x, rng):
    x.add(rng.randrange(x.cells), 2)


@geonas.crossover
def first_cell(x, mate, rng):
    x.take(0, mate)


@geonas.selection
def newest(pool, rng):
    for member in range(pool.parents):
        pool.keep(member)


@geonas.parent_selection
def smallest(pool, rng):
    return min(range(pool.parents), key=pool.size)


CHOICES = {
    "problem": {"shapes": example_problem("house"), "points": example_problem("moons")},
    "placement": {name: name for name in ("best", "inherited", "free")},
    "outer": {name: name for name in ("bit-wise:2", "heavy-tailed")},
    "inner": {name: name for name in ("global", "heavy-tailed", "carving")},
    "mutation": {"counts": lambda x, rng: [geonas.operate(c, rng) for c in x], "blocks": add},
    "crossover": {"one-point": "one-point", "uniform": "uniform", "own crossover": first_cell},
    "selection": {name: name for name in ("strict", "comma", "tournament", "aging", "gsemo")}
    | {"own selection": newest},
    "parent_selection": {"in-turn": "in-turn", "contest": "tournament:3", "own choice": smallest},
    "evaluator": {name: name for name in ("formula", "forward", "polygons", "samples")}
    | {"own evaluator": lambda x: 1 / (2 + x.blocks)},
    "training": {"training": renew},
    "validation": {"validation": 20},
    "resample": {"resample": "generation"},
    "max_blocks": {"cap": 30},
    "target": {"target": 0.99},
    "block_cost": {"cost": 1},
}
COUNTS_ONLY = {"formula", "own evaluator"}
WEIGHTS = {"inherited", "free", "shapes", "points", "carving", "training", "blocks", "cost"}
FREE = {"free", "shapes", "points", "carving"}
ON_POINTS = {"validation", "resample", "points", "cost"}
REFUSED = [
    (FREE, {"best", "inherited", "samples"}),
    (WEIGHTS, {"best", "resample"} | COUNTS_ONLY),
    ({"best"}, COUNTS_ONLY),
    (ON_POINTS, {"polygons", "samples"} | COUNTS_ONLY),
    ({"points"}, {"validation"}),
    ({"gsemo"}, {"in-turn", "resample"}),
    ({"aging"}, {"in-turn"}),
]


def completed(names, options):
    """The options, with whatever else they need."""
    if names & WEIGHTS:
        options.setdefault("placement", "free" if names & FREE else "inherited")
        options["train_steps"] = 1
    if names & {"resample", "cost"} and "points" not in names:
        options.setdefault("validation", 20)
    return options | ({"parents": 2} if "aging" in names else {"population": 2})


@pytest.mark.filterwarnings("ignore::geonas.Note")
@pytest.mark.parametrize("fields", list(combinations(CHOICES, 2)), ids="-".join)
def test_a_pair_runs_unless_the_manual_says_why_not(fields):
    for first in CHOICES[fields[0]]:
        for second in CHOICES[fields[1]]:
            chosen = dict(zip(fields, (first, second), strict=True))
            options = completed({first, second}, {f: CHOICES[f][n] for f, n in chosen.items()})
            problem = options.pop("problem", Mcc(3, 2))
            is_refused = any(
                (first in one and second in other) or (second in one and first in other)
                for one, other in REFUSED
            )
            try:
                algorithm = Algorithm(max_generations=2, init_max=1, **options)
                result = evolve(problem, algorithm, seed=1, loop="plain")
            except InputError as error:
                assert is_refused, f"{first} with {second}: {error}"
            else:
                assert not is_refused, f"{first} runs with {second}"
                assert result.network.architecture == result.architecture
