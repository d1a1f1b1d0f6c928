"""Whole searches under the placement inherited."""

import pickle
import warnings
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from support import cramp, records

import geonas
from geonas import Algorithm, Mcc, NetworkEvaluator, Problem, evolve
from geonas.base.errors import CheckFailed, InputError
from geonas.base.notes import Note
from geonas.network import layers
from geonas.search.evaluators.wedges import tables
from geonas.search.plan import SearchPlan

slow = pytest.mark.slow
SMALL = Mcc(3, 2)
IRREGULAR = Problem([1, 1, 2, 4, 2, 1, 3, 2, 2], [1, 2, 2, 1, 4, 3, 3, 1, 2], classes=5)


def inherited(**options):
    return Algorithm(placement="inherited", **options)


def assert_same_run(first, second):
    assert first == second
    assert first.network.blocks == second.network.blocks


def assert_measures(result):
    """The probes, the polygons and random points each give the network the score of the run."""
    network = result.network
    assert network.architecture == result.architecture
    assert network.placement == "inherited"
    probes = geonas.measure_probes(network)
    assert probes.accuracy == result.accuracy
    assert geonas.measure_polygons(network).score == probes.score
    assert geonas.measure_samples(network, 2000, seed=0).score == probes.score


@geonas.mutation
def backwards(x, rng):
    for cell in range(x.cells - 1, -1, -1):
        if rng.random() < 0.6:
            x.operate(cell, rng)


@geonas.crossover
def larger(x, mate, rng):
    for cell in range(x.cells):
        if mate.get(cell)[1] > x.get(cell)[1]:
            x.take(cell, mate)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"train_steps": 3, "outer": "bit-wise:2", "inner": "global"},
        {"selection": "strict", "max_blocks": 24},
        {"target": 0.6},
        *(
            pytest.param(options, marks=slow)
            for options in (
                {"outer": "heavy-tailed", "inner": "heavy-tailed"},
                {"mutation": backwards, "train_steps": 1},
                {"population": 3, "crossover": "uniform", "train_steps": 2},
                {"population": 3, "crossover": larger},
                {"population": 4, "parents": 2, "selection": "comma", "train_steps": 1},
                {"population": 3, "selection": "tournament:2", "crossover": "one-point"},
                {"parents": 4, "selection": "aging:2", "max_blocks": 26},
            )
        ),
    ],
    ids=str,
)
def test_both_loops_and_the_forward_pass_give_one_run(options):
    for problem in (SMALL, IRREGULAR):
        algorithm = inherited(max_generations=40, **options)
        compiled = evolve(problem, algorithm, seed=3, loop="compiled")
        assert_same_run(compiled, evolve(problem, algorithm, seed=3, loop="plain"))
        assert_same_run(compiled, evolve(problem, replace(algorithm, evaluator="forward"), seed=3))
        assert_measures(compiled)


@pytest.mark.parametrize("evaluator", ["polygons", "samples"])
def test_the_other_measurements_give_that_run_too(evaluator):
    algorithm = inherited(max_generations=12, train_steps=2)
    measured = evolve(SMALL, replace(algorithm, evaluator=evaluator), seed=1)
    assert_same_run(measured, evolve(SMALL, algorithm, seed=1, loop="plain"))


@pytest.mark.parametrize("problem", [Mcc(2, 2), Mcc(6, 3), IRREGULAR], ids=str)
def test_a_run_ends_on_a_perfect_network(problem):
    result = evolve(problem, inherited(train_steps=1), seed=1, loop="compiled")
    assert (result.stop_reason, result.accuracy) == ("optimum", 1.0)
    assert result.evaluations == 1 + 2 * result.generations
    assert_measures(result)


def test_a_plain_mutation_works_unchanged():
    def every_cell(architecture, rng):
        return [geonas.operate(cell, rng) for cell in architecture]

    result = evolve(SMALL, inherited(mutation=every_cell), seed=1)
    assert result.reached_optimum
    assert_measures(result)


def test_an_offspring_keeps_its_parents_blocks():
    networks = []
    evolve(
        SMALL,
        inherited(max_generations=60),
        seed=2,
        observe=lambda search: networks.append(search.network),
    )
    blocks = [
        Counter((cell, block) for cell, own in enumerate(network.blocks) for block in own)
        for network in networks
    ]
    changes = {((old - new).total(), (new - old).total()) for old, new in pairwise(blocks)}
    assert changes == {(0, 0), (0, 1), (1, 0), (1, 1)}


@pytest.mark.parametrize("loop", ["plain", "compiled"])
def test_no_run_depends_on_the_room(loop, monkeypatch):
    algorithm = inherited(train_steps=1, max_generations=300)
    roomy = evolve(SMALL, algorithm, seed=5, loop="compiled")
    assert max(map(max, roomy.architecture)) > 4
    cramp(monkeypatch)
    assert_same_run(roomy, evolve(SMALL, algorithm, seed=5, loop=loop))


def test_a_run_of_a_batch_owes_nothing_to_those_before_it():
    found = records(SMALL, 4, evaluator="network", placement="inherited", train_steps=2)
    alone = evolve(SMALL, inherited(train_steps=2), seed=1, run=3, loop="plain")
    assert (alone.generations, alone.architecture.blocks) == found[["generations", "blocks"]][
        3
    ].item()


def kill_the_first_or_neuron(network):
    network.cells[0].gate.register_forward_hook(lambda _, __, fired: 0 * fired)


def deafen_the_first_class(network):
    network.hidden.weight[0, 1] = 0


@pytest.mark.parametrize("edit", [kill_the_first_or_neuron, deafen_the_first_class])
def test_an_edited_network_is_the_one_that_is_searched(edit):
    algorithm = inherited(train_steps=1, max_generations=150)
    assert evolve(Mcc(2, 2), algorithm, seed=1, loop="plain").reached_optimum
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", Note)
        result = evolve(Mcc(2, 2), replace(algorithm, evaluator=NetworkEvaluator(edit)), seed=1)
    assert bool(notes) == (edit is kill_the_first_or_neuron)
    assert result.accuracy == pytest.approx(0.5)
    assert geonas.measure_probes(result.network).accuracy == result.accuracy


def dead_gate(self, *groups):
    return groups[0].new_zeros(len(groups[0]))


def deaf_layer(self, classes, build=layers.HiddenLayer.__init__):
    build(self, classes)
    self.weight[0, 1] = 0


@pytest.mark.parametrize(
    "fault", [(layers.OrNeuron, "forward", dead_gate), (layers.HiddenLayer, "__init__", deaf_layer)]
)
def test_a_broken_layer_never_gives_the_optimum(fault, monkeypatch):
    problem, algorithm = Mcc(2, 2), inherited(train_steps=1, max_generations=150)
    assert evolve(problem, algorithm, seed=1, loop="plain").reached_optimum  # its tables are kept
    monkeypatch.setattr(*fault)
    forward = evolve(problem, replace(algorithm, evaluator="forward"), seed=1)
    assert forward.accuracy == pytest.approx(0.5)
    for loop in ("plain", "compiled"):
        with pytest.raises(CheckFailed, match="forward pass gives"):
            evolve(problem, algorithm, seed=1, loop=loop)


def test_new_tables_follow_a_changed_hidden_weight(monkeypatch):
    monkeypatch.setattr(layers.HiddenLayer, "__init__", deaf_layer)
    monkeypatch.setattr(tables, "standard_tables", tables.standard_tables.__wrapped__)
    algorithm = inherited(max_generations=200)
    forward = evolve(SMALL, replace(algorithm, evaluator="forward"), seed=1)
    assert_same_run(forward, evolve(SMALL, algorithm, seed=1, loop="plain"))


def test_the_stream_is_a_stored_format():
    options = {"outer": "bit-wise:2", "inner": "global", "train_steps": 3}
    result = evolve(Mcc(3, 2), inherited(**options), seed=1, loop="plain")
    assert (result.generations, str(result.architecture)) == (92, "{(2,7,3),(2,2,2)}")


def test_too_many_counts_are_refused():
    with pytest.raises(InputError, match="wedges × classes"):
        SearchPlan(Mcc(2000, 2), inherited())


@slow
@pytest.mark.parametrize("outer", ["one-bit", "bit-wise"])
@pytest.mark.parametrize("inner", ["local", "global"])
@pytest.mark.parametrize(("problem", "runs"), [(Mcc(24, 10), 3), (Mcc(20, 2), 10)], ids=str)
def test_the_default_budget_is_ample_at_the_papers_slowest_sizes(problem, runs, outer, inner):
    options = {"outer": outer, "inner": inner}
    found = records(problem, runs, evaluator="network", placement="inherited", **options)
    assert found["reached_optimum"].all()
    assert 5 * found["generations"].max() < SearchPlan(problem, inherited(**options)).budget


@pytest.mark.parametrize("evaluator", ["network", "forward", "polygons"])
def test_a_pickled_search_goes_on_as_the_original_does(evaluator):
    search = geonas.Search(SMALL, inherited(evaluator=evaluator, train_steps=1), seed=1)
    search.step()
    copy = pickle.loads(pickle.dumps(search))
    for _ in range(5):
        search.step()
        copy.step()
    assert (copy.parents, copy.fitnesses) == (search.parents, search.fitnesses)
