"""Telling versions of a user's code apart, and taking that code to workers."""

import json
import sys
from collections import defaultdict
from contextlib import ExitStack
from functools import lru_cache, partial

import numpy as np
import pytest
from support import start, wait_until

import geonas
from geonas import Algorithm, Mcc, evolve, lemma
from geonas.search.custom.identity import digest, held_values
from geonas.search.custom.memos import differs_only_in_memos, state_of
from geonas.search.plan import SearchPlan

PROBLEM = Mcc(4, 2)


def penalised(architecture, penalty):
    return lemma(architecture, 2).accuracy - penalty * architecture.blocks


SCORE = partial(penalised, penalty=0.0)


def through_a_partial(architecture):
    return SCORE(architecture)


def test_a_global_partial_is_part_of_the_digest(monkeypatch):
    before = digest(through_a_partial)
    monkeypatch.setitem(globals(), "SCORE", partial(penalised, penalty=1e-9))
    assert digest(through_a_partial) != before


def test_held_values_are_whole_numbers_to_read_back():
    small = np.float64(1.2345678901234567e-05)
    part = geonas.selection(lambda pool, rng, heat=0.0: None)
    assert held_values(part(heat=small)) == {"heat": repr(float(small))}
    assert held_values(partial(penalised, penalty=small)) == {"penalty": repr(float(small))}


def in_a_global(penalty):
    namespace = {"penalised": penalised, "CACHE": {}, "SETTINGS": {"penalty": penalty}}
    source = """
def score(x):
    if x not in CACHE:
        CACHE[x] = penalised(x, SETTINGS["penalty"])
    return CACHE[x]"""
    exec(source, namespace)
    return namespace["score"]


def in_a_closure(penalty):
    cache, counts = {}, {"hits": 0, "calls": 0, "penalty": penalty}

    def score(x):
        counts["calls"] += 1
        counts["hits"] += str(x) in cache
        return cache.setdefault(str(x), penalised(x, counts["penalty"]))

    return score


def in_a_default(penalty):
    def score(x, cache={}, penalties=[penalty]):  # noqa: B006
        return cache.setdefault(x, penalised(x, penalties[0]))

    return score


def in_an_lru_cache(penalty):
    seen = []

    @lru_cache
    def score(x):
        seen.append(x)
        return penalised(x, penalty)

    return score


class InAnAttribute:
    def __init__(self, penalty):
        self.penalties, self.cache, self.misses = {2: penalty}, {}, 0

    def __call__(self, x):
        if x not in self.cache:
            self.misses += 1
            self.cache[x] = penalised(x, self.penalties.get(2, 0))
        return self.cache[x]


MEMOISING = [in_a_global, in_a_closure, in_a_default, in_an_lru_cache, InAnAttribute]


def plan_of(evaluator, *warmed_by_seeds):
    algorithm = Algorithm(evaluator=evaluator, max_generations=50)
    for seed in warmed_by_seeds:
        evolve(PROBLEM, algorithm, seed=seed)
    return SearchPlan(PROBLEM, algorithm)


@pytest.mark.parametrize("make", MEMOISING)
@pytest.mark.parametrize(("then", "now"), [((), (1,)), ((1,), ()), ((1,), (2, 3))])
def test_a_fuller_cache_is_no_change_but_another_value_is(make, then, now):
    """No replay could tell a penalty of 10⁻³⁰⁰ from none."""
    stored = state_of(plan_of(make(0.0), *then))
    same = plan_of(make(0.0), *now)
    assert state_of(same) != stored and differs_only_in_memos(stored, same)
    assert not differs_only_in_memos(stored, plan_of(make(1e-300), *now))


def test_the_trial_leaves_caches_and_counters_as_they_were():
    evaluator = InAnAttribute(0.0)
    stored = state_of(plan_of(evaluator))
    plan = plan_of(evaluator, 1)
    remembered = dict(evaluator.cache), evaluator.misses
    assert differs_only_in_memos(stored, plan) and (evaluator.cache, evaluator.misses) == remembered


def counting_in_a_global(test):
    namespace = {"lemma": lemma, "CALLS": 0}
    source = f"""
def score(x):
    global CALLS
    CALLS += 1
    return 0.0 if {test} else lemma(x, 2).accuracy"""
    exec(source, namespace)
    return namespace["score"]


@pytest.mark.parametrize(
    ("test", "harmless"), [("False", True), ("CALLS > 10_000", False), ("CALLS == 10_000", False)]
)
def test_a_counter_that_is_read_is_a_change_even_if_it_acts_only_later(test, harmless):
    stored = state_of(plan_of(counting_in_a_global(test)))
    assert differs_only_in_memos(stored, plan_of(counting_in_a_global(test), 1)) == harmless


def test_only_an_evaluator_may_memoise():
    history = []

    def tiring(architecture, rng):
        history.append(architecture)
        return [geonas.operate(c, rng) if len(history) < 10_000 else c for c in architecture]

    plan = SearchPlan(PROBLEM, Algorithm(mutation=tiring, evaluator="formula"))
    stored = state_of(plan)
    history.append(None)
    assert not differs_only_in_memos(stored, plan)


def test_a_table_that_grows_when_it_is_read_is_no_cache():
    def make(bonus):
        table = defaultdict(float, {3: bonus})
        return lambda x: lemma(x, 2).accuracy / 2 + table[len(x)]

    assert not differs_only_in_memos(state_of(plan_of(make(0.1))), plan_of(make(0.2)))


def test_a_record_of_visits_that_changes_the_scores_is_no_cache():
    def make():
        visited = []

        def score(x):
            visited.append(x)
            return lemma(x, 2).accuracy / (1 + len(visited))

        return score

    assert not differs_only_in_memos(state_of(plan_of(make())), plan_of(make(), 1))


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
