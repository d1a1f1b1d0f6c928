"""The evaluator forward, and the audit of network's tables against it."""

import numpy as np
import pytest
import torch

import geonas
from geonas import (
    Algorithm,
    CheckFailed,
    InputError,
    Mcc,
    NetworkEvaluator,
    Note,
    Objective,
    Problem,
    evolve,
)
from geonas.network import layers
from geonas.placements.paper import Paper
from geonas.search.evaluators.audit import check_claim
from geonas.search.evaluators.tables import making
from geonas.search.evaluators.tables.making import edited_tables, standard_tables
from geonas.search.evaluators.wedges import tables as wedge_tables
from geonas.search.individuals import Individual


@pytest.fixture
def dead_gates(monkeypatch):
    standard_tables(Mcc(3, 2))  # these were made and audited while all was well
    monkeypatch.setattr(layers.OrNeuron, "forward", lambda self, *groups: 0 * groups[0].sum(1))


def test_forward_runs_every_layer(monkeypatch):
    calls, modules = (
        {},
        (layers.StepNeurons, layers.Cell, layers.OrNeuron, layers.HiddenLayer, torch.nn.Softmax),
    )
    hook = torch.nn.modules.module.register_module_forward_hook(
        lambda module, *_: calls.update({type(module): calls.get(type(module), 0) + 1})
    )
    monkeypatch.setattr("geonas.problem.formula.cell_terms", None)
    with hook:
        result = evolve(Mcc(4, 2), Algorithm(evaluator="forward"), seed=1)
    assert all(calls[kind] > 10 for kind in modules)
    assert calls[layers.HiddenLayer] == calls[torch.nn.Softmax] == result.evaluations


def test_forward_shows_a_broken_network(dead_gates):
    result = evolve(Mcc(6, 2), Algorithm(evaluator="forward", max_generations=30), seed=1)
    assert result.accuracy == pytest.approx(1 / 6) and not result.reached_optimum


def test_tables_that_the_network_denies_are_a_failed_check(dead_gates, cli, tmp_path):
    for problem in (Mcc(3, 2), Mcc(7, 5)):  # found on the result, and when the tables are made
        with pytest.raises(CheckFailed, match=r"gives \{\(\d+,\d+,\d+\),.*forward pass gives"):
            evolve(problem, seed=1)
    for line in ("search -M 3 -r 2", "sweep -M 3 -r 2 --evaluator network --runs 5 -o r"):
        outcome = cli(line)
        assert (outcome.code, outcome.err.count("\n")) == (1, 1) and "forward pass" in outcome.err
    assert not geonas.report(tmp_path / "r").settings


def test_tables_are_audited_when_they_are_made(monkeypatch):
    """One wrong face is found before any run."""

    def with_a_wrong_face(network):
        tables = tabulate(network)
        tables.right[: tables.entry[1]] ^= True
        return tables

    tabulate = making.tabulate
    monkeypatch.setattr(making, "tabulate", with_a_wrong_face)
    with pytest.raises(CheckFailed, match="forward pass gives"):
        standard_tables.__wrapped__(Mcc(3, 2))
    assert edited_tables(Mcc(3, 2), lambda network: None) is None


IRREGULAR = Problem([1, 2, 1, 2, 2, 2, 1, 2], [1, 1, 1, 2, 2, 2, 1, 1])


def turning(kind, rows, wedges):
    def edit(network):
        getattr(network.cells[0], kind).neurons.angle[rows] += wedges * network.problem.theta

    return edit


def test_an_edit_of_spare_blocks_is_scored_by_the_network():
    with pytest.warns(Note, match="forward pass"):
        score = NetworkEvaluator(turning("c", slice(3, None), 2)).bind(IRREGULAR)
    assert score(geonas.Architecture("1,1,4")) == (7, 5)


@pytest.mark.parametrize("rows", [slice(500, None), slice(40, 41), slice(500)])
@pytest.mark.parametrize("make_tables", [edited_tables, wedge_tables.edited_tables])
def test_an_edit_of_some_blocks_is_not_tabulated_however_many_it_takes(make_tables, rows):
    assert make_tables(Mcc(2, 2), turning("c", rows, 2)) is None


def test_an_edit_of_all_blocks_is_tabulated_unless_it_moves_one_without_a_seat(monkeypatch):
    """Class 1 has no lone triangle, so a C beside three Bs sits under the first of them."""
    monkeypatch.setattr(making, "_random_claims", lambda *_: [])  # which might find it by luck
    assert edited_tables(IRREGULAR, turning("a", slice(None), 3)) is not None
    assert edited_tables(IRREGULAR, turning("c", slice(None), 2)) is not None  # under another B
    assert edited_tables(IRREGULAR, turning("c", slice(None), 3)) is None
    assert edited_tables(IRREGULAR, turning("b", slice(None), 1)) is None


def test_a_claim_is_checked_with_the_spare_blocks_that_an_edit_moves():
    claim = Individual(geonas.Architecture("2,2,300"))
    check_claim(Mcc(2, 2), Paper(), None, claim, geonas.Score(8, 8))
    with pytest.raises(CheckFailed):
        check_claim(
            Mcc(2, 2), Paper(), turning("c", slice(200, None), 1), claim, geonas.Score(8, 8)
        )


def hook_a_gate(network):
    network.cells[0].gate.register_forward_hook(lambda module, given, fired: 0 * fired)


def silence_the_first_block(network):
    network.cells[0].a.neurons.bias[:1] = 1


def weigh_by_size(network):
    network.hidden.weight[0] *= network.architecture.blocks % 2


def punish_bloat(network):
    network.hidden.weight[0] *= network.architecture[0][0] <= 5


@pytest.mark.parametrize(
    "edit", [hook_a_gate, silence_the_first_block, weigh_by_size, punish_bloat]
)
def test_an_edit_that_tables_cannot_express_is_run_by_forward(edit):
    with pytest.warns(Note, match="forward pass"):
        objective = Objective(Mcc(4, 2), evaluator=NetworkEvaluator(edit))
    for vector in np.random.default_rng(0).integers(0, 6, (25, 9)):
        network = geonas.build_network(objective.architecture(vector), 2)
        edit(network)
        assert objective.fitness(vector) == geonas.measure_probes(network).score


class OtherGate(layers.OrNeuron):
    pass


@pytest.mark.parametrize(
    "rewire",
    [
        lambda gate: gate.register_forward_hook(lambda *_: None),
        lambda gate: gate.register_forward_pre_hook(lambda *_: None),
        lambda gate: setattr(gate, "forward", gate.forward),
        lambda gate: setattr(gate, "__class__", OtherGate),
    ],
)
def test_rewiring_is_not_tabulated_even_if_no_audit_sees_it(rewire):
    """These change no output. Others of their kind might change one that an audit misses."""
    assert edited_tables(Mcc(2, 2), lambda network: rewire(network.cells[0].gate)) is None


def test_a_hooked_gate_caps_the_search(tmp_path):
    algorithm = Algorithm(evaluator=NetworkEvaluator(hook_a_gate), init_max=20, max_generations=150)
    with pytest.warns(Note):
        (summary,) = geonas.sweep(Mcc(4, 2), algorithm, tmp_path / "r", runs=1, seed=1).settings
    assert summary.accuracy == pytest.approx(0.75) and not summary.successes


def test_an_index_that_a_candidate_lacks_is_refused():
    def first(network):
        network.cells[0].a.neurons.bias[0] = 1

    with pytest.warns(Note), pytest.raises(InputError, match=r"\{\(0,.*each candidate's blocks"):
        Objective(Mcc(3, 2), evaluator=NetworkEvaluator(first))([0, 1, 1, 1, 1, 1])


def test_an_edit_object_that_is_falsy_still_edits():
    class Deafen(list):
        def __call__(self, network):
            network.hidden.weight[0] = 0

    score = NetworkEvaluator(Deafen()).bind(Mcc(3, 2))
    assert score(geonas.Architecture("2,2,2;2,2,2")) == (8, 8)
