"""Every remedy that the message of a limit names gets the user past that limit."""

import re
from dataclasses import replace

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, Search, evolve, sweep
from geonas.base import limits


def refusal(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def lower(monkeypatch, name, most):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))


@pytest.mark.parametrize(
    ("problem", "options", "remedies"),
    [
        (Mcc(8, 2), {"placement": "free"}, {"population"}),
        (Mcc(2, 2), {"placement": "free", "init_max": 1}, {"population", "max_blocks"}),
        (Mcc(3, 20), {"placement": "inherited", "init_max": 1}, {"population", "max_blocks"}),
    ],
)
def test_room_for_weights(monkeypatch, problem, options, remedies):
    lower(monkeypatch, "INHERITED_WEIGHTS", 50_000)
    algorithm = Algorithm(population=20, max_generations=3, **options)
    message = refusal(Search, problem, algorithm)
    named = dict(re.findall(r"a (\w+) of at most (\d+)", message))
    assert set(named) == remedies
    for option, value in named.items():
        assert evolve(problem, replace(algorithm, **{option: int(value)}), seed=1).generations == 3
        assert "room" in refusal(Search, problem, replace(algorithm, **{option: int(value) + 1}))


def test_a_thousand_offspring_on_39_classes_are_not_told_to_set_a_cap():
    message = refusal(Search, Mcc(39, 2), Algorithm(placement="free", population=1000))
    assert message.endswith("Use a population of at most 913")


def test_parents_that_were_given_are_part_of_the_remedy():
    algorithm = Algorithm(placement="free", population=1000, parents=1000)
    assert refusal(Search, Mcc(39, 2), algorithm).endswith(
        "parents and a population of at most 913"
    )
    assert Search(Mcc(39, 2), replace(algorithm, population=913, parents=913)).plan.parents == 913


def test_a_scorer_that_ran_out_of_room_gets_more_under_a_cap_too():
    plan = Search(geonas.example_problem("star"), Algorithm(max_blocks=3)).plan
    first, second = (plan.scorer(growth) for growth in (1, 2))
    assert len(second.corners.x) > len(first.corners.x)


def test_a_sweep_takes_a_problem_whose_history_is_too_long(monkeypatch):
    lower(monkeypatch, "HISTORY", 5)
    algorithm = Algorithm(evaluator="formula")
    assert "A sweep" in refusal(evolve, Mcc(3, 2), algorithm)
    assert sweep(Mcc(3, 2), algorithm, runs=2, workers=1).settings[0].successes == 2


def test_the_tables_take_a_validation_set_that_is_too_large_to_draw():
    algorithm = Algorithm(evaluator="forward", validation=10**9, max_generations=2)
    assert "Use the evaluator network" in refusal(evolve, Mcc(3, 2), algorithm)
    assert evolve(Mcc(3, 2), replace(algorithm, evaluator="network"), seed=1).generations == 2


def test_a_smaller_start_fits_under_a_cap():
    algorithm = Algorithm(evaluator="formula", max_blocks=40, init_max=9, max_generations=2)
    assert refusal(evolve, Mcc(3, 2), algorithm).endswith("set init_max to 6")
    assert evolve(Mcc(3, 2), replace(algorithm, init_max=6), seed=1).start.blocks <= 36


def test_a_summary_takes_more_points_than_can_be_traced(monkeypatch, cli):
    lower(monkeypatch, "TRACED", 5)
    line = "classify 0,3,0;1,3,0 -r 2 --point 0,0.1 --point 0.2,0.1"
    assert "Use --summary, or network.predict" in cli(line).err
    assert cli(f"{line} --summary --json").json["count"] == 2
    assert len(geonas.build_network("0,3,0;1,3,0", Mcc(3, 2)).predict([[0, 0.1], [0.2, 0.1]])) == 2


@pytest.mark.parametrize(
    ("options", "can_prove"),
    [("-M 5 -r 2", True), ("-M 5 -r 2 --placement best", False), ("-M 501 -r 2", False)],
)
def test_a_proof_is_advised_only_where_one_can_be_made(cli, options, can_prove):
    assert ("--all" in cli(f"validate {options}").err) == can_prove
    assert (cli(f"validate {options} --all --workers 1").code == 0) == can_prove
