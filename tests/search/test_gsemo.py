"""GSEMO. Reference means are from an independent simulator."""

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_mean, records, run_of

import geonas
from geonas import Algorithm, Mcc, Objective, Search, evolve


@pytest.mark.parametrize(
    ("size", "outer", "mean", "error"),
    [
        ("blocks", "one-bit", 644, 4),
        ("blocks", "bit-wise", 791, 5),
        ("neurons", "one-bit", 1217, 6),
        ("neurons", "bit-wise", 1638, 10),
    ],
)
def test_gsemo_runtimes_match_the_reference_values(size, outer, mean, error):
    runs = records(Mcc(3, 2), 3000, selection="gsemo", size=size, outer=outer)
    assert_mean(runs["generations"], mean, error)
    assert runs["reached_optimum"].all() and set(runs["members"]) == {
        13 if size == "blocks" else 31
    }


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=30))
def test_the_archive_holds_what_nothing_dominates(offers):
    run = run_of(Mcc(2, 2), selection="gsemo", max_blocks=99, target=1)
    population = run.population
    for index, (size, score) in enumerate(offers):
        run.x.genes[:] = size, 0, 0
        run.enter(0 if index else 1, (score, index))
        (run.select if index else run.select_initial)()
    last = {pair: index for index, pair in enumerate(offers)}  # an equal one takes the place
    front = [
        p for p in sorted(last) if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in last)
    ]
    held = [run.x.individuals.true_scores[row] for row in population.rows[1 : population.members]]
    assert held == [last[p] for p in front]
    assert len(set(population.rows)) == len(population.rows)


@pytest.mark.parametrize(
    "options",
    [{"size": "neurons"}, {"outer": "bit-wise:2", "inner": "global", "max_generations": 150}],
)
def test_gsemo_gives_one_run_in_every_loop(options):
    first, *others = (
        evolve(
            Mcc(3, 2), Algorithm(selection="gsemo", evaluator=name, **options), seed=5, loop=loop
        )
        for name in ("formula", "network")
        for loop in ("plain", "compiled")
    )
    assert others == [first] * 3
    front = geonas.pareto_front(Mcc(3, 2), first.size).points
    whole = [(m.size, m.score) for m in first.archive] == [(p.size, p.score) for p in front]
    assert whole == first.reached_optimum == ("size" in options)
    for member in first.archive:
        assert geonas.lemma(member.architecture, 2).score == member.score
        assert geonas.size_of(member.architecture, first.size) == member.size
    search = Search(Mcc(3, 2), Algorithm(selection="gsemo", **options), seed=5)
    for _ in range(first.evaluations):
        search.tell([geonas.lemma(x, 2).accuracy for x in search.ask()])
    assert search.parents == [member.architecture for member in first.archive]


def test_without_a_front_it_reports_the_hypervolume(root, tmp_path):
    problem = geonas.load_problem(root / "examples" / "mirrored.json")
    algorithm = Algorithm(selection="gsemo", max_generations=400)
    result = evolve(problem, algorithm, seed=1, loop="plain")
    points = [(member.size, -member.accuracy) for member in result.archive]
    volume = moocore.hypervolume(points, ref=(result.reference, 0)) / result.reference
    assert result.hypervolume == pytest.approx(volume) and not result.reached_optimum
    (summary,) = geonas.sweep(problem, algorithm, tmp_path / "r", runs=1, seed=1).settings
    assert (summary.hypervolume, summary.mean) == (result.hypervolume, None)


def test_an_archive_that_outgrows_its_room_gets_more(monkeypatch):
    algorithm = Algorithm(selection="gsemo", evaluator="formula")
    monkeypatch.setattr("geonas.search.room.reference_size", lambda *_: 1)
    plain, compiled = (evolve(Mcc(3, 2), algorithm, seed=1, loop=x) for x in ("plain", "compiled"))
    assert plain == compiled and len(plain.archive) == 13


def test_the_command_draws_the_archive(cli, tmp_path):
    shown = cli(
        "search -M 3 -r 2 --selection gsemo --size neurons --plot a.png --seed 1 --json"
    ).json
    assert len(shown["archive"]) == 31 and (tmp_path / "a.png").stat().st_size > 10_000


def test_the_objective_offers_both():
    accuracy, size = Objective(Mcc(3, 2), size="neurons").both(np.array([0, 3, 0, 1, 3, 0]))
    assert (round(accuracy, 6), size) == (0.825822, 19)
