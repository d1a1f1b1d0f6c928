"""Telling versions of a user's code apart, and taking that code to workers."""

import json
import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import ModuleType

import numpy as np
import pytest
from support import start, wait_until

import geonas
from geonas import Algorithm, InputError, Mcc, Note, evolve, lemma, report, sweep
from geonas.search.custom.identity import arguments, digest

PROBLEM = Mcc(4, 2)
FORMULA = Algorithm(evaluator="formula", max_generations=40)
run = partial(sweep, PROBLEM, seed=1, workers=1)


def penalised(architecture, penalty):
    return lemma(architecture, 2).accuracy - penalty * architecture.blocks


def in_a_closure(penalty):
    cache, calls = {}, 0

    def score(x):
        nonlocal calls
        calls += 1
        return cache.setdefault(str(x), penalised(x, penalty))

    return score


def in_a_default(penalty):
    return lambda x, cache={}, penalty=penalty: cache.setdefault(x, penalised(x, penalty))


def in_an_lru_cache(penalty):
    return lru_cache(lambda x: penalised(x, penalty))


def in_a_partial(penalty):
    return partial(lambda penalty, x: penalised(x, penalty), penalty)


class InAnAttribute:
    def __init__(self, penalty):
        self.penalty, self.cache, self.misses = penalty, {}, 0

    def __call__(self, x):
        if x not in self.cache:
            self.misses += 1
            self.cache[x] = penalised(x, self.penalty)
        return self.cache[x]


@dataclass(slots=True)
class InASlot:
    penalty: float

    def __call__(self, x):
        return penalised(x, self.penalty)


@pytest.mark.parametrize(
    "make", [in_a_closure, in_a_default, in_an_lru_cache, InAnAttribute, InASlot]
)
def test_a_fuller_cache_resumes_but_another_parameter_does_not(tmp_path, make):
    """No replay could tell a penalty of 10⁻³⁰⁰ from none."""
    path = tmp_path / "r"
    run(replace(FORMULA, evaluator=make(0.0)), path, runs=2)
    warm = replace(FORMULA, evaluator=make(0.0))
    evolve(PROBLEM, warm, seed=7)
    (resumed,) = run(warm, path, runs=4).runs
    assert resumed.records.tobytes() == run(warm, runs=4).runs[0].records.tobytes()
    assert len(report(path).settings) == 1 and report(path).trajectories(algorithms=[warm])
    with pytest.raises(InputError, match="another version"):
        run(replace(FORMULA, evaluator=make(1e-300)), path, runs=5)


def test_a_cache_with_other_values_fails_the_replay(tmp_path):
    algorithm = replace(FORMULA, evaluator=InAnAttribute(0.0))
    run(algorithm, tmp_path / "r", runs=2)
    algorithm.evaluator.cache[evolve(PROBLEM, algorithm, seed=1).start] = 1.0
    with pytest.raises(InputError, match="another version"):
        run(algorithm, tmp_path / "r", runs=4)


def test_the_digest_has_the_source_and_the_bound_arguments():
    codes = [in_a_partial(0.0), in_a_partial(0.5), penalised, partial(penalised, penalty=0.5)]
    assert len({digest([code]) for code in codes}) == 4
    small = np.float64(1.2345678901234567e-05)
    part = geonas.selection(lambda pool, rng, heat=0.0: None)
    assert json.dumps(arguments(part(heat=small))) == f'{{"heat": {float(small)!r}}}'


def test_namesakes_with_one_digest_find_their_own_runs_in_any_order(tmp_path):
    def make(*rates):
        return replace(
            FORMULA, mutation=lambda x, rng: [geonas.operate(c, rng) if rates[0] else c for c in x]
        )

    busy, idle = make(1), make(0)
    run(busy, tmp_path / "r", runs=2)
    with pytest.raises(InputError, match="another version"):
        run(idle, tmp_path / "r", runs=3)
    run([idle, busy], tmp_path / "r", runs=3)
    for algorithm in (busy, idle):
        (resumed,) = run(algorithm, tmp_path / "r", runs=5).runs
        assert resumed.records.tobytes() == run(algorithm, runs=5).runs[0].records.tobytes()
    assert [summary.runs for summary in report(tmp_path / "r").settings] == [5, 5]


@pytest.mark.parametrize("source", ["random.randrange(3)", "next(CALLS) % 7 % 3"])
def test_runs_that_do_not_replay_are_remarked_on(tmp_path, monkeypatch, source):
    module = ModuleType("mine")
    monkeypatch.setitem(sys.modules, "mine", module)
    exec(
        "import geonas, itertools, random\nCALLS = itertools.count()\n"
        f"def mutate(x, rng):\n  k = {source}\n"
        "  return [geonas.operate(c, rng) if k == i else c for i, c in enumerate(x)]",
        vars(module),
    )
    with pytest.warns(Note, match="runs do not replay"):
        run(replace(FORMULA, mutation=module.mutate), tmp_path / "r", runs=2)
    with pytest.warns(Note, match="runs do not replay"):
        assert report(tmp_path / "r").settings[0].unrepeatable


def test_a_constant_in_a_nested_module_is_compiled_anew():
    package, config = ModuleType("package"), ModuleType("package.config")
    package.config = config

    @geonas.mutation
    def repeated(x, rng):
        for _ in range(package.config.K):
            x.operate(rng.randrange(x.cells), rng)

    algorithm = Algorithm(evaluator="formula", mutation=repeated)
    for config.K in (1, 3):
        (summary,) = run(algorithm, runs=1).settings
        assert summary.mean == evolve(PROBLEM, algorithm, seed=1, loop="plain").generations


SCRIPT = """
import functools, sys, geonas

def cell_of(x, rng):
    return rng.randrange(x.cells)

def once():
    return 1

@geonas.mutation
def helped(x, rng):
    def count():
        return once()
    for cell in [cell_of(x, rng) for _ in range(count())]:
        x.operate(cell, rng)

@functools.cache
def score(architecture):
    return geonas.lemma(architecture, 2).accuracy

algorithms = [geonas.Algorithm(mutation=helped, evaluator=name) for name in ("formula", score)]
where = {"scheduler": sys.argv[1]} if sys.argv[1:] else {"workers": 2}
result = geonas.sweep(geonas.Mcc(3, 2), algorithms, "results", runs=3, seed=1, **where)
for runs in result.runs:
    algorithm = algorithms[runs.setting.evaluator != "formula"]
    plain = [geonas.evolve(geonas.Mcc(3, 2), algorithm, seed=1, run=k) for k in range(3)]
    print(runs.records["generations"].tolist() == [run.generations for run in plain])
"""


@pytest.mark.slow
@pytest.mark.parametrize("cluster", [False, True])
def test_the_helpers_in_a_script_reach_the_workers(cluster, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    with ExitStack() as stack:

        def launch(*command):
            local = ("--scheduler-file", "info", "--host", "127.0.0.1", "--no-dashboard")
            local += ("--dashboard-address", "127.0.0.1:0")
            process = start(sys.executable, "-m", "dask", *command, *local, cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)

        address = []
        if cluster:
            info = tmp_path / "info"
            launch("scheduler", "--port", "0")
            launch("worker", "--nthreads", "2", "--no-nanny")
            wait_until(lambda: info.exists() and info.read_text().endswith("}"))
            address.append(json.loads(info.read_text())["address"])
        with start(sys.executable, "script.py", *address, cwd=tmp_path) as script:
            out, err = script.communicate()
        assert out == "True\nTrue\n", err
