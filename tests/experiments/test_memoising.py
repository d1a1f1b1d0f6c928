"""A sweep resumes with an evaluator that has remembered more or less than when it was stored."""

import pytest

from geonas import Algorithm, InputError, Mcc, evolve, lemma, report, sweep

PROBLEM = Mcc(4, 2)


class Memoising:
    def __init__(self, penalty=0.0):
        self.penalties, self.cache = [penalty], {}

    def __call__(self, x):
        if x not in self.cache:
            self.cache[x] = lemma(x, 2).accuracy - self.penalties[0] * x.blocks
        return self.cache[x]


def algorithm(*warmed_by_seeds, penalty=0.0):
    made = Algorithm(evaluator=Memoising(penalty), max_generations=40)
    for seed in warmed_by_seeds:
        evolve(PROBLEM, made, seed=seed)
    return made


@pytest.mark.parametrize(("then", "now"), [((), (1,)), ((1,), ()), ((1,), (2,))])
def test_a_memoising_evaluator_resumes_its_own_sweep(tmp_path, then, now):
    path = tmp_path / "r"
    sweep(PROBLEM, algorithm(*then), path, runs=2, seed=1, workers=1)
    with pytest.raises(InputError, match="another version"):
        sweep(PROBLEM, algorithm(*now, penalty=1e-300), path, runs=4, workers=1)
    (resumed,) = sweep(PROBLEM, algorithm(*now), path, runs=4, workers=1).runs
    (whole,) = sweep(PROBLEM, algorithm(), tmp_path / "s", runs=4, seed=1, workers=1).runs
    assert resumed.records.tobytes() == whole.records.tobytes()
    assert len(report(path).settings) == 1
    assert report(path).trajectories(algorithms=[algorithm(3)])


def test_a_cache_with_other_values_fails_the_replay(tmp_path):
    sweep(PROBLEM, algorithm(), tmp_path / "r", runs=2, seed=1, workers=1)
    poisoned = algorithm()
    poisoned.evaluator.cache[evolve(PROBLEM, algorithm(), seed=1).start] = 1.0
    with pytest.raises(InputError, match="another version"):
        sweep(PROBLEM, poisoned, tmp_path / "r", runs=4, workers=1)
