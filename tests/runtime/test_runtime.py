import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve
from support import operation_law, runtimes

import geonas
from geonas import InputError, Mcc, exact_runtime, lemma, theorem_bounds


@pytest.mark.parametrize(
    ("classes", "r", "inner", "mean", "within"),
    [
        (2, 2, "local", 8.5291, 5e-5),
        (3, 2, "local", 24.1314, 5e-5),
        (4, 4, "local", 93.9614, 5e-5),
        (20, 10, "local", 2009.3264, 5e-5),
        (1000, 10, "local", 150_942.96, 5e-3),
        (10**6, 10, "local", 210_951_206, 1),
        (2, 2, "global", 13.3642, 5e-5),
        (3, 2, "global", 37.2401, 5e-5),
    ],
)
def test_the_reference_values(classes, r, inner, mean, within):
    assert exact_runtime(classes, r, inner=inner).mean == pytest.approx(mean, abs=within)
    largest = exact_runtime(10**9, r, inner=inner)
    assert 0 < largest.error_bound <= 1e-6 * largest.mean


def test_one_cell_against_a_linear_solve():
    score = cache(lambda state: lemma([state], 2).score)
    states = [s for s in product(range(22), repeat=3) if score(s) < Mcc(2, 2).optimum]
    index, step = {s: i for i, s in enumerate(states)}, sparse.lil_array((len(states),) * 2)
    for state, i in index.items():
        for child, chance in operation_law(state).items():
            kept = state if score(child) < score(state) else child
            if kept in index:
                step[i, index[kept]] += chance
    system = sparse.csc_array(sparse.eye(len(states)) - step)
    first = spsolve(system, np.ones(len(states)))
    second = spsolve(system, 2 * first - 1)
    start = np.array([min(s) >= 1 and max(s) <= 3 for s in states]) / 27
    result = exact_runtime(2, 2, init_max=3)
    assert result.mean == pytest.approx(start @ first, rel=1e-7)
    assert result.sd == pytest.approx(math.sqrt(start @ second - (start @ first) ** 2), rel=1e-6)


@pytest.mark.parametrize(
    ("classes", "r", "inner", "init_max"),
    [(7, 3, "local", None), (5, 2, "local", 9), (40, 2, "local", 1), (9, 2, "global", None)],
)
def test_it_is_the_oracle_of_the_simulator(classes, r, inner, init_max):
    exact = exact_runtime(classes, r, inner=inner, init_max=init_max)
    times = runtimes(Mcc(classes, r), 40_000, inner=inner, init_max=init_max)
    assert abs(times.mean() - exact.mean) < 3.5 * exact.sd / 200
    assert times.std() == pytest.approx(exact.sd, rel=0.025)


@pytest.mark.parametrize("classes", [2, 10**9])
def test_the_error_bound_holds(classes):
    rough, fine = (exact_runtime(classes, 3, tolerance=t) for t in (0.1, 1e-10))
    assert 0 < fine.mean - rough.mean <= rough.error_bound <= 0.1 * rough.mean


@pytest.mark.parametrize(("classes", "r"), [(2, 2), (20, 10), (10**9, 2), (10**9, 10)])
def test_the_theorems_constants_hold_at_these_sizes(classes, r):
    bounds = theorem_bounds(classes, r)
    assert bounds.lower <= exact_runtime(classes, r).mean <= min(bounds.upper, bounds.per_cell)


def test_the_steps_of_the_per_cell_bound():
    r = 3
    for last, cell in product((False, True), product(range(2 * r + 3), repeat=3)):

        def score(counts, last=last):
            return lemma([(r, r, r), counts] if last else [counts, (r, r, r)], r).score

        law, now = operation_law(cell), score(cell)
        if now.triangles < 6 * r:
            assert sum(p for to, p in law.items() if score(to)[0] > now[0]) >= 2 / 9 - 1e-12
        elif now.segments < 6 * r:
            assert sum(p for to, p in law.items() if score(to) > now) >= 1 / 9 - 1e-12
        assert min(now) >= 4 * r  # so at most 2r of each are missing


def test_bit_wise_is_sent_to_sweep():
    with pytest.raises(InputError, match=r"no exact method.*sweep"):
        exact_runtime(3, 2, outer="bitwise")


def test_another_problem_has_no_exact_runtime_and_no_bounds(root, cli):
    path = root / "examples" / "mirrored.json"
    for compute in (geonas.exact_runtime, geonas.theorem_bounds):
        assert compute(geonas.Mcc(3, 2)) == compute(3, 2)
        with pytest.raises(geonas.InputError, match=r"needs Lemma 3\.2.*with sweep"):
            compute(geonas.load_problem(path))
    assert "needs Lemma 3.2" in cli(f"runtime --problem {path}").err
