"""Rates, populations and selections. Reference means with a ± are from an independent simulator."""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import assert_mean, runtimes, start

import geonas
from geonas import Algorithm, InputError, Mcc, Problem, Search, evolve

BEYOND = [
    ({"outer": "bit-wise:2"}, 227.3, 0.4),
    ({"outer": "heavy-tailed:1.5"}, 287.1, 0.5),
    ({"inner": "global:3"}, 220.3, 0.4),
    ({"inner": "heavy-tailed:1.5"}, 235.4, 0.5),
    ({"selection": "strict"}, 351.2, 0.8),
    ({"parents": 4, "population": 8}, 80.06, 0.10),
    ({"parents": 1, "population": 2, "selection": "comma"}, 238.1, 0.5),
    ({"population": 8, "selection": "tournament:3"}, 88.21, 0.12),
]
IRREGULAR = Problem([1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2])


def shifted(classes, r, by):
    wedge = np.arange(2 * r * classes)
    return Problem(wedge % classes + 1, (wedge + by * (wedge >= r * classes)) % classes + 1)


@pytest.mark.parametrize(("options", "mean", "error"), BEYOND)
def test_runtimes_beyond_the_paper_match_the_reference_values(options, mean, error):
    assert_mean(runtimes(Mcc(8, 4), 10_000, **options), mean, error)


@pytest.mark.parametrize(
    ("rate", "mean", "error"), [(2, 1594, 3), (4, 1131, 2), (8, 937, 2), (13, 895, 3), (19, 926, 4)]
)
def test_higher_rates_match_the_reference_values(rate, mean, error):
    assert_mean(runtimes(Mcc(20, 10), 1500, outer=f"bit-wise:{rate}"), mean, error)


@pytest.mark.parametrize("inner", ["local", "global:2", "heavy-tailed:1.5"])
@pytest.mark.parametrize("selection", ["best", "strict"])
def test_runtimes_follow_the_exact_distribution(inner, selection):
    law = geonas.exact_runtime(3, 2, inner=inner, selection=selection, tolerance=1e-4)
    times, marks = runtimes(Mcc(3, 2), 20_000, inner=inner, selection=selection), np.arange(200)
    gap = np.abs((times[:, None] <= marks).mean(0) - law.cdf(marks)).max()
    assert gap < stats.kstwo(len(times)).ppf(0.999)


@pytest.mark.parametrize(
    "options", [options for options, _, _ in BEYOND] + [{"outer": "bit-wise:6"}]
)
@pytest.mark.parametrize("budget", [25, None])
def test_each_part_gives_one_run_in_both_loops_and_by_ask_and_tell(options, budget):
    algorithm = Algorithm(evaluator="formula", max_generations=budget, **options)
    plain, compiled = (evolve(Mcc(8, 2), algorithm, seed=3, loop=x) for x in ("plain", "compiled"))
    assert plain == compiled
    search = Search(Mcc(8, 2), algorithm, seed=3)
    for _ in range(plain.generations + 1):
        search.tell([geonas.lemma(x, 2).score for x in search.ask()])
    parents = algorithm.parents or algorithm.population
    assert search.best == plain.architecture
    assert (
        search.evaluations
        == plain.evaluations
        == parents + algorithm.population * plain.generations
    )


def test_a_parameter_of_1_is_the_papers_operator():
    spelled = Algorithm(outer="Bit_Wise:1.0", inner="global: 1", selection="plus")
    assert (spelled.outer, spelled.inner, spelled.selection) == ("bit-wise", "global", "best")
    paper = Algorithm(outer="bit-wise", inner="global")
    assert evolve(Mcc(5, 2), spelled, seed=1) == evolve(Mcc(5, 2), paper, seed=1)


def test_a_search_that_may_never_finish_has_a_budget(tmp_path):
    with pytest.warns(geonas.Note, match="blind walk"):
        algorithms = [Algorithm(evaluator="formula", selection=x) for x in ("comma", "strict")]
        strict, comma = geonas.sweep(Mcc(2, 2), algorithms, tmp_path / "r", runs=2).settings
    assert (strict.max_generations, comma.max_generations) == (None, 1_000_000)
    assert (strict.label, comma.label) == ("(1+1) one-bit local strict", "(1,1) one-bit local")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"outer": "bit-wise:0"}, "C must be above 0"),
        ({"outer": "one-bit:2"}, "takes no parameter"),
        ({"inner": "global:many"}, "K must be"),
        ({"inner": "heavy-tailed:-1"}, "β must be"),
        ({"selection": "tournament:1.5", "population": 2}, "whole number"),
        ({"selection": "tournament", "population": 4, "parents": 2}, "keeps all"),
        ({"selection": "comma", "population": 2, "parents": 3}, "at least 3"),
        ({"selection": "roulette"}, r"tournament\[:K\]"),
        ({"selection": "gsemo", "parents": 2}, "Leave out parents"),
        ({"parents": 1, "population": 4, "crossover": "uniform"}, "set parents"),
        ({"resample": "never"}, "goes with validation"),
        ({"validation": 10, "evaluator": "formula"}, "network or forward"),
        ({"size": "neurons"}, "gsemo"),
    ],
)
def test_parts_that_do_not_go_together_are_named(options, named):
    with pytest.raises(InputError, match=named):
        Algorithm(**options)


@pytest.mark.parametrize(
    ("problem", "mean", "error"), [(shifted(4, 2, -1), 50.2, 0.2), (IRREGULAR, 25.3, 0.1)]
)
def test_other_labellings_match_the_reference_values(problem, mean, error):
    assert_mean(runtimes(problem, 20_000, evaluator="network"), mean, error)
    with pytest.raises(InputError, match=r"needs Lemma 3\.2.*evaluator network"):
        evolve(problem, Algorithm(evaluator="formula"))


@pytest.mark.parametrize("options", [{"outer": "bit-wise:2"}, {"population": 3, "inner": "global"}])
def test_any_labelling_gives_one_run_by_tables_and_by_forward_passes(options):
    rng = np.random.default_rng(1)
    for problem in (shifted(4, 2, -1), Problem(*rng.integers(1, 6, (2, 17)), 6)):
        tables = Algorithm(max_generations=40, **options)
        expected = evolve(problem, replace(tables, evaluator="forward"), seed=2)
        for loop in ("plain", "compiled"):
            assert evolve(problem, tables, seed=2, loop=loop) == expected


def test_a_subclass_with_other_labels_is_honoured_everywhere(tmp_path):
    class Mirrored(Mcc):
        face_labels = shifted(4, 2, -1).face_labels

    result = evolve(Mirrored(4, 2), seed=1)
    assert result == evolve(shifted(4, 2, -1), seed=1) != evolve(Mcc(4, 2), seed=1)
    assert (
        geonas.measure_probes(geonas.build_network(result.architecture, Mirrored(4, 2))).accuracy
        == 1
    )
    geonas.sweep([Mirrored(4, 2), Mcc(4, 2)], Algorithm(), tmp_path / "r", runs=1, seed=1)
    plain, mirrored = geonas.report(tmp_path / "r").settings
    assert (plain.problem, mirrored.problem) == (Mcc(4, 2), shifted(4, 2, -1))
    assert mirrored.mean == result.generations
    assert evolve(shifted(4, 2, 1), seed=1) == evolve(Mcc(4, 2), seed=1)


def test_a_new_mutation_is_one_class(root, tmp_path):
    shutil.copytree(root / "geonas", tmp_path / "geonas", ignore=shutil.ignore_patterns("*.nb?"))
    mutations = tmp_path / "geonas/search/mutation.py"
    mutations.write_text(
        mutations.read_text() + "@OUTERS.register\n"
        "class Two(Outer):\n"
        "    name = 'pair'\n"
        "    def chances(self, cells):\n"
        "        return [0, 0, 1]\n"
    )
    search = "search -M 4 -r 2 --evaluator formula --outer pair"
    for line, expected in (("sweep --help", "pair"), (search, "Reached the optimum")):
        with start(sys.executable, "-m", "geonas", *line.split(), cwd=tmp_path, env={}) as process:
            assert expected in process.stdout.read(), process.stderr.read()
