from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import assert_follows, operation_law, population_with, run_of

from geonas import InputError, Mcc, Search, operate
from geonas.search.selection import Contest
from geonas.search.truncation import Truncation
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream, draw, other_than, run_state, setting_key

DRAWS = 20_000


def mutants(genes, outer, inner, draws=DRAWS):
    run = run_of(Mcc(len(genes) // 3 + 1, 2), outer=outer, inner=inner)
    x = run.x
    for _ in range(draws):
        x.genes[:] = genes
        x.begin_log()
        run.mutation.mutate(x, run.rng)
        yield tuple(x.genes), frozenset(x.logged(entry)[0] for entry in range(x.changed))


def test_the_generator_is_splitmix64():
    state = [1234567]
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [draw(state) for _ in range(3)] == expected


def test_streams_differ_by_seed_setting_and_run():
    keys = [setting_key(seed, classes, "local") for seed in range(10) for classes in range(10)]
    assert len({run_state(key, run) for key in keys for run in range(100)}) == 10_000


def test_a_stream_is_a_python_random():
    rng = Stream(5)
    saved, values = rng.getstate(), [rng.choice("abc") for _ in range(3000)]
    assert_follows(Counter(values), dict.fromkeys("abc", 1 / 3))
    rng.setstate(saved)
    assert [rng.choice("abc") for _ in range(3000)] == values
    assert 0 <= rng.random() < 1 and rng.getrandbits(130) < 2**130


@pytest.mark.parametrize("cell", [(0, 0, 0), (0, 2, 1), (3, 3, 3)])
def test_local_mutation_is_definition_2_1(cell):
    assert_follows(
        Counter(child for child, _ in mutants(cell, "one-bit", "local")), operation_law(cell)
    )


HEAVY = [0, *(k**-1.5 / sum(j**-1.5 for j in range(1, 5)) for k in range(1, 5))]


@pytest.mark.parametrize(
    ("inner", "chances"),
    [
        ("global", stats.poisson(1).pmf(range(12))),
        ("global:2.5", stats.poisson(2.5).pmf(range(18))),
        ("heavy-tailed:1.5", HEAVY),
    ],
)
def test_global_mutation_is_a_poisson_number_of_operations(inner, chances):
    law, after = Counter(), {(0, 2, 1): 1.0}
    for weight in chances:
        following = Counter()
        for cell, chance in after.items():
            law[cell] += chance * weight
            following.update({to: chance * p for to, p in operation_law(cell).items()})
        after = following
    assert_follows(Counter(child for child, _ in mutants((0, 2, 1), "one-bit", inner)), law)


@pytest.mark.parametrize(
    ("outer", "rates"),
    [
        ("bit-wise", {1: 1}),
        ("bit-wise:0.5", {0.5: 1}),
        ("bit-wise:4.5", {4.5: 1}),
        ("heavy-tailed:2", {1: 36 / 49, 2: 9 / 49, 3: 4 / 49}),
    ],
)
def test_outer_mutations_pick_cells_by_their_laws(outer, rates):
    subsets = [frozenset(s) for k in range(7) for s in combinations(range(6), k)]
    law = {
        s: sum(w * (c / 6) ** len(s) * (1 - c / 6) ** (6 - len(s)) for c, w in rates.items())
        for s in subsets
    }
    assert_follows(Counter(cells for _, cells in mutants([1] * 18, outer, "local", 10_000)), law)


def test_one_bit_picks_one_cell_and_no_tail_is_cut_off():
    picked = Counter(cells for _, cells in mutants([1] * 12, "one-bit", "local", 4000))
    assert_follows(picked, {frozenset([cell]): 0.25 for cell in range(4)})
    assert {len(cells) for _, cells in mutants([1] * 300, "bit-wise:500", "local", 5)} == {100}
    many = [len(cells) for _, cells in mutants([1] * 600, "heavy-tailed:0", "local", 200)]
    assert max(many) > 90 and sum(many) / 200 == pytest.approx(50.5, abs=7)


def test_the_public_operation_is_definition_2_1():
    rng = Stream(3)
    assert_follows(Counter(operate((0, 2, 1), rng) for _ in range(4000)), operation_law((0, 2, 1)))


def test_a_stream_refuses_to_be_seeded():
    with pytest.raises(InputError, match="Give the seed to evolve"):
        Search(Mcc(2, 2)).noise.seed(1)


@pytest.mark.parametrize(
    ("method", "arguments", "law"),
    [
        ("randrange", (7,), stats.randint(0, 7)),
        ("poisson", (0.7,), stats.poisson(0.7)),
        ("poisson", (300,), stats.poisson(300)),
        ("binomial", (12, 0.3), stats.binom(12, 0.3)),
        ("binomial", (25, 0.55), stats.binom(25, 0.55)),
        ("binomial", (10**9, 1 - 3e-9), stats.binom(10**9, 1 - 3e-9)),
        ("binomial", (10**9, 2e-7), stats.binom(10**9, 2e-7)),
        ("binomial", (10**12, 0.4), stats.binom(10**12, 0.4)),
        ("power_law", (1.5, 40), stats.zipfian(1.5, 40)),
        ("power_law", (1, 9), stats.zipfian(1, 9)),
        ("power_law", (0, 5), stats.zipfian(0, 5)),
    ],
)
def test_each_draw_follows_its_law(method, arguments, law):
    rng, count = Rng([11]), 2000 if arguments == (300,) else DRAWS
    drawn = [getattr(rng, method)(*arguments) for _ in range(count)]
    edges = np.unique(law.ppf(np.linspace(0.002, 0.998, 40)))
    chances = np.diff(law.cdf(edges), prepend=0, append=1)
    assert_follows(Counter(np.searchsorted(edges, drawn).tolist()), dict(enumerate(chances)))


@pytest.mark.parametrize("name", ["one-point", "uniform"])
def test_crossover_takes_whole_cells_by_its_law(name):
    run, seen = run_of(Mcc(5, 2), population=2, crossover=name), Counter()
    x = run.x
    x.individuals.genes[1][:] = [1] * 12
    for _ in range(4000):
        x.become(0)
        x.meet(1)
        run.crossover.cross(x, run.rng)
        assert x.from_mate == x.genes[::3]
        assert x.genes[::3] == x.genes[1::3] == x.genes[2::3]
        seen["".join(map(str, x.genes[::3]))] += 1
    children = [f"{k:04b}" for k in range(16)] if name == "uniform" else ["0111", "0011", "0001"]
    assert_follows(seen, dict.fromkeys(children, 1 / len(children)))


def test_a_mate_is_another_parent():
    state = [3]
    assert_follows(
        Counter(other_than(state, 1, 4) for _ in range(3000)),
        dict.fromkeys((0, 2, 3), 1 / 3),
    )


SCORES = st.lists(st.integers(0, 3), min_size=1, max_size=8)


@given(SCORES, SCORES, st.sampled_from(["best", "strict", "comma"]))
def test_selection_keeps_the_best_and_prefers_offspring(offspring, parents, name):
    size, scores = len(offspring), offspring + parents[: len(offspring) if name == "comma" else 8]
    population = population_with(scores, size)
    Truncation(name != "comma", name != "strict").survive(population, Rng([4]))
    survivors = population.survivors
    ranks = [(score, (i < size) == (name != "strict")) for i, score in enumerate(scores)]
    eligible = ranks[:size] if name == "comma" else ranks
    assert len(set(survivors)) == len(survivors)
    assert sorted(ranks[i] for i in survivors) == sorted(eligible)[-len(survivors) :]


def test_selection_breaks_other_ties_uniformly():
    rng, seen = Rng([5]), Counter()
    population = population_with([1, 0, 0, 9, 1, 1, 1, 1], offspring=4)
    for _ in range(3000):
        Truncation(True, True).survive(population, rng)
        seen[tuple(population.survivors)] += 1
    assert_follows(seen, {(0, 3, *pair): 1 / 6 for pair in combinations(range(4, 8), 2)})


def test_a_tournament_is_won_by_the_best_and_among_equals_the_first_drawn():
    scores, rng, copy = [5, 1, 5, 3], Rng([6]), Rng([6])
    for _ in range(200):
        drawn = [copy.randrange(4) for _ in range(3)]
        winner = Contest(3).choose(population_with([9, *scores], offspring=1), 0, rng)
        assert winner == max(drawn, key=scores.__getitem__)


@given(st.integers(1, 4), st.integers(1, 4), st.randoms(use_true_random=False))
def test_every_survivor_gets_a_row_of_its_own(parents, offspring, random):
    members = parents + offspring
    population = population_with([0] * members, offspring)
    all_rows = sorted(population.rows)
    genes = population.individuals.genes
    for _ in range(3):
        for member, row in enumerate(population.rows):
            genes[row][0] = population.scores[member] = member
        survivors = [random.randrange(members) for _ in range(parents)]
        population.survivors[:] = survivors
        population.replace_parents()
        assert [genes[row][0] for row in population.rows[offspring:]] == survivors
        assert population.scores[offspring:] == survivors
        assert sorted(population.rows) == all_rows
