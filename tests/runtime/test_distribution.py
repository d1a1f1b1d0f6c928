"""The runtime's whole distribution, against methods that share nothing with it."""

import dataclasses
import json
import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import sparse, stats
from support import assert_follows, operation_law, runtimes

from geonas import Algorithm, InputError, Mcc, Problem, exact_runtime, example_problem, lemma
from geonas.runtime import jumps
from geonas.runtime.cell import cell_chain
from geonas.runtime.chain import survival
from geonas.runtime.distribution import Distribution, Survival
from geonas.runtime.exact import has_exact_runtime

TAIL = np.arange(1, 5) ** -1.5
LAWS = {
    "local": [0, 1],
    "global": stats.poisson.pmf(range(14), 1),
    "heavy-tailed:1.5": [0, *TAIL / TAIL.sum()],
}
STATES = list(product(range(10), repeat=3))


@cache
def mutation_matrix(inner):
    """The chance that a mutation leads from one of STATES to another."""
    index = {state: i for i, state in enumerate(STATES)}
    operation = sparse.dok_array((len(STATES),) * 2)
    for state, i in index.items():
        for child, chance in operation_law(state).items():
            operation[i, index.get(child, i)] += chance
    operation = operation.tocsr()
    mutation = np.zeros(operation.shape)
    for chance in reversed(LAWS[inner]):
        mutation = operation @ mutation + chance * np.eye(len(STATES))
    return mutation


@cache
def ranks(last):
    scores = [lemma([(2, 2, 2), s] if last else [s, (2, 2, 2)], 2).score for s in STATES]
    return np.array([100 * triangles + segments for triangles, segments in scores])


def step_matrices(inner, strict):
    """The start and the step of each cell of Mcc(3, 2)."""
    start = np.array([min(s) >= 1 and max(s) <= 2 for s in STATES]) / 8
    for rank in map(ranks, (False, True)):
        accepted = mutation_matrix(inner) * (rank >= rank[:, None] + strict)
        short = rank < rank.max()
        step = accepted + np.diag(1 - accepted.sum(1))
        yield start[short], step[np.ix_(short, short)]


@pytest.mark.parametrize("selection", ["best", "strict"])
@pytest.mark.parametrize("inner", LAWS)
def test_two_cells_against_their_joint_chain(inner, selection):
    """Each generation moves one of the two cells. A cell at its optimum is one more state."""
    starts, steps = [], []
    for start, step in step_matrices(inner, selection == "strict"):
        starts.append(np.append(start, 1 - start.sum()))
        steps.append(np.block([[step, 1 - step.sum(1)[:, None]], [0 * start, 1]]))
    joint, done = np.outer(*starts), []
    for _ in range(8):
        done.append(joint[-1, -1])
        joint = (steps[0].T @ joint + joint @ steps[1]) / 2
    result = exact_runtime(3, 2, inner=inner, selection=selection)
    assert result.cdf(range(8)) == pytest.approx(done, abs=1e-7)


@pytest.mark.parametrize(
    ("options", "mean", "error"),
    [
        ({}, 271.9, 0.5),
        ({"selection": "strict"}, 351.2, 0.8),
        ({"inner": "global:3"}, 220.3, 0.4),
        ({"inner": "heavy-tailed:1.5"}, 235.4, 0.5),
    ],
)
def test_the_means_of_an_independent_simulator(options, mean, error):
    """`error` is one standard error of that simulator's mean."""
    result = exact_runtime(8, 4, tolerance=1e-3, **options)
    assert abs(result.mean - mean) < 2 * error and result.error_bound < 1e-3 * mean


def test_runs_follow_the_distribution():
    options = {"inner": "heavy-tailed:1.5", "selection": "strict"}
    times, result = runtimes(Mcc(3, 2), 20_000, **options), exact_runtime(3, 2, **options)
    assert_follows(Counter(times.tolist()), dict(enumerate(np.diff(result.cdf(range(-1, 999))))))


@pytest.mark.filterwarnings("ignore::geonas.Note")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selection": "comma"}, "no exact method for selection comma"),
        ({"outer": "bit-wise:0.5"}, "exactly one cell"),
        ({"inner": "global:26"}, "mean operations.*sweep"),
        ({"inner": "global:0.01"}, "for each that has an operation"),
        ({"inner": "heavy-tailed", "init_max": 21}, "limit of 20"),
    ],
)
def test_what_has_no_exact_runtime_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        exact_runtime(2, 2, **options)
    assert not has_exact_runtime(Mcc(2, 2), Algorithm(**options))


@pytest.mark.parametrize("selection", ["best", "strict"])
def test_the_tables_of_jumps_agree_with_spreading(monkeypatch, selection):
    cell = cell_chain(2, "global", selection, None)
    by_jumps = survival(cell, True, 9)
    monkeypatch.setattr(jumps, "REACH", 0)  # so that no law is short enough
    spread = survival.__wrapped__(cell, True, 9)
    assert 0 < abs(spread.alive[:99] - by_jumps.alive[:99]).max() <= max(spread.lost, by_jumps.lost)


def geometric(cells, chance, at_start=0.0):
    cell = Survival((1 - at_start) * (1 - chance) ** np.arange(math.ceil(60 / chance)), 0.0)
    return Distribution(cell, cell, cells)


@pytest.mark.parametrize("cells", [1, 2, 3, 10, 70, 150])
@pytest.mark.parametrize(("chance", "at_start"), [(0.9, 0.0), (0.2, 0.0), (0.5, 0.99)])
def test_the_coupon_collector(cells, chance, at_start):
    """With cells that forget, the number that are left is a chain of its own."""
    left = np.arange(cells + 1)
    law, done = stats.binom.pmf(left, cells, 1 - at_start), []
    while not done or done[-1] < 1 - 1e-9:
        done.append(law[0])
        moved = law * left * chance / cells
        law = law - moved + np.append(moved[1:], 0)
    distribution = geometric(cells, chance, at_start)
    assert distribution.cdf(np.arange(len(done), dtype=float)) == pytest.approx(done, abs=1e-12)
    levels = np.array([0.9, 0.01, 0.5, 0.999])
    assert np.array_equal(distribution.quantiles(levels), np.searchsorted(done, levels - 1e-13))


@pytest.mark.parametrize("cells", [10**5, 10**9])
def test_very_many_cells_by_inclusion_and_exclusion(cells):
    times = np.round(cells * 5 * (math.log(cells) + np.arange(-1.0, 12)))
    exact = [
        math.fsum(
            (-1) ** j * math.exp(math.log(math.comb(cells, j)) + t * math.log1p(-0.2 * j / cells))
            for j in range(40)
        )
        for t in times
    ]
    assert geometric(cells, 0.2).cdf(times) == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize(("classes", "r"), [(2, 2), (3, 2), (20, 10)])
def test_the_distribution_has_the_mean_and_the_sd(classes, r):
    result, times = exact_runtime(classes, r), np.arange(12_000)
    running = 1 - result.cdf(times)
    assert running.sum() == pytest.approx(result.mean, rel=1e-10)
    assert (2 * times + 1) @ running == pytest.approx(result.sd**2 + result.mean**2, rel=1e-10)


@pytest.mark.parametrize("classes", [2, 50, 10**9])
def test_the_error_of_the_cdf_and_the_quantiles(classes):
    rough, fine = (exact_runtime(classes, 3, tolerance=t) for t in (0.1, 1e-10))
    levels, times = np.array(list(fine.quantiles.items())).T
    assert (fine.cdf(times - 1) < levels).all() and (fine.cdf(times) >= levels).all()
    assert 0 < abs(rough.cdf(times) - fine.cdf(times)).max() <= rough.cdf_error < 0.01


def test_any_numbers_may_be_asked_for():
    result = exact_runtime(3, 2)
    asked = [[-1, 20.9], [np.inf, 10**18], [20, -np.inf]]
    assert result.cdf(asked).tolist() == [[0, result.cdf(20)], [1, 1], [result.cdf(20), 0]]
    assert result.cdf([]).shape == (0,) and result.quantile(0.5) == result.quantiles[0.5]
    for call, bad in ((result.cdf, np.nan), (result.cdf, "soon"), (result.quantile, [0.5, 1])):
        with pytest.raises(InputError):
            call(bad)
    assert json.loads(json.dumps(dataclasses.asdict(result)))["mean"] == result.mean


def test_the_command(cli):
    printed = cli("runtime -M 8 -r 4 --selection strict --json").json
    result = exact_runtime(8, 4, selection="strict")
    assert printed["mean"] == result.mean and printed["quantiles"]["0.5"] == result.quantiles[0.5]
    assert (
        f"99.9%  {result.quantile(0.999):13,}"
        in cli("runtime -M 8 -r 4 --selection strict --quantiles 0.999").out
    )
    assert cli("runtime -M 2 -r 2 --outer bit-wise").out == cli("runtime -M 2 -r 2").out
    assert "below 1" in cli("runtime -M 3 -r 2 --quantiles 50").err


@pytest.mark.parametrize(
    ("problem", "options", "covered"),
    [
        (Mcc(8, 4), {"inner": "global", "evaluator": "formula", "max_generations": 5}, True),
        (Mcc(2, 4), {"outer": "bit-wise"}, True),
        (Mcc(3, 4), {"outer": "bit-wise"}, False),
        (Mcc(3, 4), {"selection": "strict", "inner": "heavy-tailed:2"}, True),
        (Mcc(3, 4), {"population": 2}, False),
        (Mcc(3, 4), {"parents": 2}, False),
        (Mcc(3, 4), {"validation": 100}, False),
        (Mcc(3, 4), {"selection": "gsemo"}, False),
        (Mcc(3, 4), {"placement": "best"}, False),
        (Mcc(3, 4), {"name": "mine", "init_max": 2}, True),
        (Mcc(3, 4), {"placement": "inherited"}, False),
        (Mcc(3, 4), {"max_blocks": 500}, False),
        (Mcc(3, 4), {"target": 0.9}, False),
        (Mcc(3, 4), {"parent_selection": "uniform"}, False),
        (Mcc(3, 4), {"selection": "aging:2", "parents": 2}, False),
        (example_problem("xor"), {}, False),
        (Mcc(3, 4), {"mutation": lambda x, rng: x}, False),
        (Mcc(3, 4), {"evaluator": lambda x: 1.0}, False),
        (Mcc(3, 21), {"inner": "global"}, False),
        (Problem([1, 2] * 4, [1, 1, 2, 2] * 2), {}, False),
    ],
)
def test_which_searches_have_an_exact_runtime(problem, options, covered):
    assert has_exact_runtime(problem, Algorithm(**options)) is covered


def test_a_field_that_the_chains_do_not_know_must_be_at_its_default():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Later(Algorithm):
        restarts: int = dataclasses.field(default=0, compare=False)

    assert has_exact_runtime(Mcc(3, 2), Later())
    assert not has_exact_runtime(Mcc(3, 2), Later(restarts=5))
