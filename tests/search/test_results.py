"""What a run gives beside its numbers: its network, its frames and its progress."""

import json
import pickle
from dataclasses import asdict, replace

import pytest
from support import leader_of

import geonas
from geonas import Algorithm, InputError, Mcc, NetworkEvaluator, evolve, lemma
from geonas.search import frames
from geonas.search.evolve import audit
from geonas.search.frames import replay_frames
from geonas.search.plan import SearchPlan


@pytest.mark.parametrize("placement", ["paper", "best", "trained", "inherited"])
def test_a_result_has_the_network_that_was_scored(placement):
    algorithm = Algorithm(placement=placement, max_generations=2)
    result = evolve(Mcc(3, 2), algorithm, seed=1, start="0,0,5;0,3,2")
    again = pickle.loads(pickle.dumps(result))
    for network in (result.network, again.network):
        assert (network.placement, network.architecture) == (placement, result.architecture)
        assert geonas.measure_polygons(network).accuracy == pytest.approx(
            result.accuracy, abs=1e-12
        )
    assert json.loads(json.dumps(asdict(result)))["generations"] == 2


def test_an_edited_network_stays_edited_and_its_result_still_pickles():
    deaf = NetworkEvaluator(lambda network: network.hidden.weight[0].zero_())
    result = evolve(Mcc(3, 2), Algorithm(evaluator=deaf, max_generations=60), seed=1)
    assert geonas.measure_probes(result.network).accuracy == result.accuracy < 0.7
    again = pickle.loads(pickle.dumps(result))
    assert again == result
    with pytest.raises(InputError, match="evolve again"):
        _ = again.network


@pytest.mark.parametrize("best_so_far", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"evaluator": "formula"},
        {"evaluator": "formula", "selection": "tournament:1", "population": 2},
        {"validation": 30, "resample": "generation"},
    ],
)
def test_frames_are_those_that_an_observer_sees(options, best_so_far, monkeypatch):
    problem, algorithm = Mcc(4, 2), Algorithm(max_generations=40, **options)
    leaders = []
    result = evolve(problem, algorithm, seed=3, observe=lambda s: leaders.append(leader_of(s)))
    found = []
    for compiled in (False, True):
        monkeypatch.setattr(frames, "is_worth_compiling", lambda *_, answer=compiled: answer)
        replay = replay_frames(problem, algorithm, range(99), seed=3, best_so_far=best_so_far)
        found.append(list(replay))
    assert found[0] == found[1]
    *earlier, last = found[0]
    assert last.generation == result.generations
    assert best_so_far or last.architecture == result.architecture
    for frame in found[0] if best_so_far else earlier:
        assert frame.accuracy == lemma(frame.architecture, 2).accuracy
        if best_so_far:
            so_far = [step for step in result.history if step.generation <= frame.generation]
            assert frame.accuracy == so_far[-1].accuracy
        else:
            assert frame.architecture == leaders[frame.generation]


@pytest.mark.parametrize("loop", ["plain", "compiled"])
def test_a_long_run_reports_its_progress_and_can_be_abandoned(loop):
    reports = []

    def report(generation, accuracy):
        reports.append((generation, accuracy))
        if generation > 0:
            raise KeyboardInterrupt

    endless = Algorithm(evaluator="formula", outer="bit-wise:1e-30", max_generations=10**15)
    with pytest.raises(KeyboardInterrupt):
        evolve(Mcc(4, 3), endless, seed=1, loop=loop, progress=report)
    start = evolve(Mcc(4, 3), replace(endless, max_generations=0), seed=1)
    assert reports[-1][1] == start.accuracy


def test_the_command_saves_the_network_and_names_its_target(cli):
    found = cli("search -M 3 -r 2 --target 0.9 --save end.json --seed 1 --json").json
    assert (found["stop_reason"], found["reached_optimum"]) == ("target", True)
    assert geonas.measure_probes(geonas.load_network("end.json")).accuracy == found["accuracy"]


def test_an_objective_says_how_to_take_real_vectors():
    with pytest.raises(InputError, match="round them"):
        geonas.Objective(Mcc(3, 2), evaluator="formula")([0.4, 1, 2, 2, 2, 2])


def test_each_training_step_is_an_evaluation_but_the_start_is_not_trained():
    sizes = {"parents": 2, "population": 3, "train_steps": 4, "max_generations": 5}
    result = evolve(Mcc(3, 2), Algorithm(placement="inherited", **sizes), seed=1, loop="plain")
    assert result.evaluations == 2 + 5 * 3 * (1 + 4)


def test_a_wrong_member_of_an_archive_fails_the_audit():
    algorithm = Algorithm(selection="gsemo", max_generations=50)
    result = evolve(Mcc(3, 2), algorithm, seed=1, loop="plain")
    smallest, *others = result.archive
    flattered = smallest.ending_on(smallest.evolved._replace(fitness=Mcc(3, 2).optimum))
    claim = replace(result, archive=(flattered, *others)).ending_on(result.evolved)
    with pytest.raises(geonas.CheckFailed, match="forward pass gives"):
        audit(SearchPlan(Mcc(3, 2), algorithm), claim)


@pytest.mark.parametrize("decorated", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_run_that_turns_out_long_is_compiled_if_it_can_be(decorated, monkeypatch):
    @geonas.mutation
    def uncompilable(x, rng):
        x.operate(len(json.dumps(rng.randrange(20))), rng)

    steps = []
    step = geonas.Search.step
    monkeypatch.setattr(geonas.Search, "step", lambda search: steps.append(step(search)))
    monkeypatch.setattr("geonas.search.evolve._PLAIN_SECONDS", 0)
    algorithm = Algorithm(
        evaluator="formula", max_generations=200, mutation=uncompilable if decorated else None
    )
    result = evolve(Mcc(4, 9), algorithm, seed=1, start=[(0, 0, 0)] * 3)
    assert len(steps) > 200 if decorated else len(steps) == 1
    assert result == evolve(Mcc(4, 9), algorithm, seed=1, start=[(0, 0, 0)] * 3, loop="plain")
    assert result.generations == 200


def test_frames_far_into_a_run_are_made_by_the_compiled_loop(monkeypatch):
    monkeypatch.setattr(geonas.Search, "step", None)
    (frame,) = replay_frames(Mcc(3, 2), Algorithm(evaluator="formula"), [0, 10**7], seed=1)
    assert frame.generation == 0
