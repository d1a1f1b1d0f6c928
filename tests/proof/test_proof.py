"""`prove` on right and faulty networks. Brute force builds networks, and shares nothing with it."""

import json
import threading
from functools import cache, partial
from itertools import product

import numpy as np
import pytest
import torch

from geonas import InputError, Mcc, Problem, build_network, lemma, measure_probes
from geonas.base import sharing
from geonas.measure.probes import probe_points
from geonas.network.layers import OrNeuron, decide
from geonas.problem import formula
from geonas.proof import prove as proof
from geonas.proof.weights import map_weights

prove = partial(proof.prove, audits=16, seed=0, workers=1)

IRREGULAR = Problem([1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2])


def measured(architecture, problem, edit=None):
    network = build_network(architecture, problem)
    if edit is not None:
        edit(network)
    return measure_probes(network).score


def all_scores(problem, top, edit=None):
    """Both cells' choices, and the score of each pair: real cells, and the real head on all."""
    counts, probes = list(product(range(top + 1), repeat=3)), probe_points(problem)
    outputs = []
    for cell in counts:
        network = build_network([cell, cell], problem)
        if edit is not None:
            edit(network)
        outputs.append(network.cell_outputs(probes))
    first, second = torch.stack(outputs).unbind(-1)
    pairs = torch.stack(torch.broadcast_tensors(first[:, None], second[None]), -1)
    predicted = decide(network.softmax(network.hidden(pairs.reshape(-1, 2)))).numpy()
    right = predicted.reshape(len(counts), len(counts), -1) == problem.face_labels
    return counts, right.reshape(len(counts), len(counts), 2, -1).sum(-1)


@cache
def lemma_scores(top):
    counts = list(product(range(top + 1), repeat=3))
    return np.array([[lemma([one, other], 2).score for other in counts] for one in counts])


def assert_small_and_real(example, problem, edit):
    counts = np.array(example.architecture)
    assert measured(counts, problem, edit) == example.network_score
    assert lemma(counts, problem.r).score == example.formula_score != example.network_score
    for place in map(tuple, np.argwhere(counts)):
        fewer = counts.copy()
        fewer[place] -= 1
        assert measured(fewer, problem, edit) == lemma(fewer, problem.r).score


def wrong_sign(network):
    for cell in network.cells:
        cell.c.neurons.bias[:, 2] *= -1


def swapped(network):
    network.hidden.weight[:] = network.hidden.weight.flip(1)


def misplaced_seat(network):
    network.cells[1].a.neurons.angle[2:3] += network.problem.theta


def neighbours_silence_each_other(network):
    network.hidden.register_forward_pre_hook(lambda _, c: c[0] * (c[0].sum(-1, keepdim=True) < 2))


def harmless(network):
    network.hidden.weight[:, 0] = 0.7
    network.cells[0].gate.register_forward_hook(lambda _, inputs, output: output**2)


def test_the_lemma_is_proved_for_every_count(cli):
    found = cli("validate -M 4 -r 2 --all --seed 1 --workers 1 --json").json
    assert (found["checked"], found["proved"], found["examples"]) == (6**9, True, [])
    assert found["higher_counts"] and found["sum_over_cells"] and found["assumptions"] == []
    assert found["most_cells_on_a_face"] == 2
    counts = list(product(range(6), repeat=3))
    placements = {frozenset(build_network([cell], 2).blocks[0]) for cell in counts}
    assert found["cell_runs"] == 3 * len(placements)


def test_the_count_is_exact_at_any_size_and_lower_counts_claim_less():
    result = prove(Mcc(24, 2), max_count=2, audits=1)
    assert (result.proved, result.checked, result.higher_counts) == (True, 3**69, False)


@pytest.mark.parametrize(
    ("edit", "smallest"),
    [
        (None, None),
        (harmless, None),
        (wrong_sign, "{(0,0,1),(0,0,0)}"),
        (swapped, "{(0,3,0),(1,0,0)}"),
        (misplaced_seat, "{(0,0,0),(3,0,0)}"),
        (neighbours_silence_each_other, "{(0,3,0),(1,0,0)}"),
    ],
)
def test_against_brute_force(edit, smallest):
    problem = Mcc(3, 2)
    result = prove(problem, edit=edit, max_count=3)
    counts, scores = all_scores(problem, 3, edit)
    wrong = np.argwhere((scores != lemma_scores(3)).any(-1))
    assert result.checked == 4**6 and result.proved == (smallest is None) == (len(wrong) == 0)
    assert len(result.assumptions) == {None: 0, harmless: 2}.get(edit, 1)
    if smallest is not None:
        (example,) = result.examples
        assert str(example.architecture) == smallest
        assert example.architecture.blocks == np.sum(counts, axis=1)[wrong].sum(1).min()
        assert_small_and_real(example, problem, edit)
        assert result.sum_over_cells == (edit in (wrong_sign, misplaced_seat))


def test_a_fault_between_two_cells_in_the_middle_of_many():
    def edit(network):
        network.hidden.weight[4, 0] = 0.3  # class 5 hears cell 4 too faintly

    result = prove(Mcc(7, 2), edit=edit, max_count=3, audits=1)
    assert result.interaction.cells == (4, 5) and result.interaction.excess == (0, -1)
    assert_small_and_real(result.examples[0], Mcc(7, 2), edit)


def test_an_edit_sees_doubled_blocks_and_a_whole_box_needs_no_assumption():
    def edit(network):
        network.cells[0].b.neurons.angle[2:3] += network.problem.theta

    # With two Cs the third B is spare, and only doubles the first. It is moved all the same.
    assert prove(
        Mcc(2, 2), edit=lambda x: x.architecture[0][2] < 2 or edit(x), max_count=3
    ).examples
    small = prove(Mcc(3, 2), edit=edit, max_count=1, audits=64)
    assert small.proved and small.audited == 64 and not small.higher_counts
    assert small.assumptions == []


def test_a_failure_exits_1_with_a_command_that_shows_it(cli, monkeypatch):
    terms = formula.cell_terms
    monkeypatch.setattr(formula, "cell_terms", lambda *cell: (*terms(*cell)[:2], 0))
    outcome = cli("validate -M 2 -r 2 --all --max-count 3 --workers 1")
    assert outcome.code == 1 and "{(0,3,0)} scores (7, 5), and the lemma (7, 6)" in outcome.out
    assert cli(outcome.out.split("geonas ")[1].splitlines()[0]).code == 1


def test_hidden_weights_on_the_command_line(cli):
    outcome = cli("validate -M 3 -r 2 --all --hidden 0.4,0.5,0.1 --workers 1")
    assert outcome.code == 1 and "{(0,3,0),(1,0,0)}" in outcome.out and "interact" in outcome.out


def test_an_or_that_counts_doubled_blocks_is_caught(monkeypatch):
    monkeypatch.setattr(OrNeuron, "forward", lambda self, *bits: sum(x.sum(1) for x in bits) % 2)
    result = prove(Mcc(2, 2))
    assert not result.proved
    assert_small_and_real(result.examples[0], Mcc(2, 2), None)


def deafened_by_a_neighbour(network):
    if network.architecture[0][2] >= 2:
        network.cells[1].a.neurons.bias[:] = 1


def weights_follow_the_size(network):
    if network.architecture[1] == (1, 3, 2):
        network.hidden.bias[-1] = -0.1


def hook_on_the_whole(network):
    network.register_forward_hook(lambda _, points, output: output.flip(-1))


@pytest.mark.parametrize(
    "edit", [deafened_by_a_neighbour, weights_follow_the_size, hook_on_the_whole]
)
def test_what_cannot_be_taken_apart_can_still_be_refuted(edit):
    result = prove(Mcc(3, 2), edit=edit, max_count=3)
    assert not result.proved and result.sum_over_cells is None and result.checked < 100
    assert_small_and_real(result.examples[0], Mcc(3, 2), edit)


def test_a_split_face_is_refuted_by_polygons():
    def edit(network):
        network.cells[0].b.neurons.angle[1:2] += 1e-3  # no probe can notice

    (example,) = prove(Mcc(2, 2), edit=edit, max_count=2).examples
    assert example.architecture == ((0, 2, 0),) and example.network_score is None
    assert example.formula - example.polygons == pytest.approx(1e-3 / np.pi)


def harmless_but_tied(network):
    network.hidden.weight[:, 0] = 0.5 + 0.01 * network.architecture[0][0]


def splits_by_a_hook(network):
    network.cells[0].register_forward_hook(lambda _, x, y: y * (x[0].norm(dim=1) > 0.5))


def dims_a_cell(network):
    network.cells[0].register_forward_hook(lambda _, x, y: 0.9 * y)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (harmless_but_tied, "hidden layer differs"),
        (splits_by_a_hook, "part of a face"),
        (dims_a_cell, "other than 0 and 1"),
        (lambda network: network.cells[0].a.neurons.bias[0].fill_(1), r"bias\[:1\]"),
        (lambda network: build_network(network.architecture, 2), "in place"),
        (lambda network: network.hidden.bias.fill_(np.nan), "NaN"),
        ("swap", "edit must be"),
    ],
)
def test_what_cannot_be_decided_is_refused(edit, named):
    with pytest.raises(InputError, match=named):
        prove(Mcc(2, 2), edit=edit, max_count=2, audits=8)


def test_a_cell_that_depends_on_another_is_refused_on_any_problem():
    with pytest.raises(InputError, match="cell 2 depends on more"):
        prove(IRREGULAR, edit=deafened_by_a_neighbour, max_count=2)


def test_replaced_modules_are_measured():
    def edit(network):
        dense = torch.nn.Linear(2, 3, dtype=torch.float64)
        dense.weight[:] = torch.tensor([[1, 0.2], [0.6, 1], [0, 0.6]])
        dense.bias[:] = torch.tensor([0, 0, 0.3])
        network.hidden, network.cells[0] = dense, torch.nn.Sequential(network.cells[0])

    result = prove(Mcc(3, 2), edit=edit, max_count=3)
    assert result.proved and "split no face" in result.assumptions[1]


def assert_interacts(result, problem, edit=None):
    networks, (one, other) = result.interaction.networks, result.interaction.cells
    neither, first, second, both = (np.array(x.architecture) for x in networks)
    assert (first + second - neither == both).all()
    assert set(np.nonzero(first - neither)[0]) == {one - 1}
    assert set(np.nonzero(second - neither)[0]) == {other - 1}
    scores = [measured(x.architecture, problem, edit) for x in networks]
    assert scores == [x.network_score for x in networks]
    assert tuple(np.array([1, -1, -1, 1]) @ scores) == result.interaction.excess != (0, 0)


@pytest.mark.parametrize(("seed", "expected"), [(0, True), (1, False), (2, True), (3, False)])
def test_a_sum_over_cells_against_brute_force(seed, expected):
    problem = Problem(*np.random.default_rng(seed).integers(1, 4, (2, 8)), 3)
    result = prove(problem, max_count=3, audits=4)
    _, scores = all_scores(problem, 3)
    is_sum = (scores + scores[0, 0] == scores[:, :1] + scores[:1]).all()
    assert result.proved == result.sum_over_cells == is_sum == expected
    assert result.most_cells_on_a_face <= 2
    if not is_sum:
        assert_interacts(result, problem)


def test_a_problem_file(cli, tmp_path):
    for name, problem in {"irregular": IRREGULAR, "mcc": Mcc(2, 2)}.items():
        triangles, segments = problem.face_labels.reshape(2, -1).tolist()
        data = {"format": 1, "triangles": triangles, "segments": segments}
        (tmp_path / f"{name}.json").write_text(json.dumps(data))
    outcome = cli("validate --problem irregular.json --all --max-count 3 --json --workers 1")
    found = json.loads(outcome.out)
    assert outcome.code == 1 and not found["proved"] and found["interaction"]["cells"] == [1, 2]
    assert [x["formula"] for x in found["examples"]] == [None] * 4
    assert "Proved: on Mcc(M = 2" in cli("validate --problem mcc.json --all --max-count 1").out
    refused = cli("validate --problem irregular.json")
    assert refused.code == 2 and "needs Lemma 3.2" in refused.err and "--all" in refused.err


def test_three_cells_on_a_face_interact_with_the_third_in_place():
    def edit(network):
        """Every A fires on one segment of class 4, which all three together win back."""
        for cell in network.cells:
            cell.a.neurons.angle[:] = network.problem.bisector(4)
        network.hidden.register_forward_hook(
            lambda _, c, h: h + torch.eye(4)[3] * 9 * (c[0].sum(1, keepdim=True) != 3)
        )

    problem = Problem([1, 2, 3, 4] * 2, [1, 2, 3, 4] * 2)
    result = prove(problem, edit=edit, max_count=1)
    assert result.most_cells_on_a_face == 3 and result.interaction.excess == (0, -1)
    assert result.examples[0].architecture.blocks == 1
    assert_interacts(result, problem, edit)


def test_the_map_of_weights_is_the_region_that_the_docs_state():
    tenths = [-6, 0, 1, 4, 5, 9, 10, 11]
    found = map_weights(Mcc(5, 2), *[np.array(tenths) / 10] * 3, workers=1)
    below, above, bias = np.meshgrid(tenths, tenths, tenths, indexing="ij")
    region = (above < below) & (bias > 0) & (abs(below) + bias <= 10)
    assert (found.holds == region).all() and 0.05 < region.mean() < 0.5


def test_the_picture_of_a_map():
    from geonas.plots.weights import weights_figure

    found = map_weights(Mcc(3, 2), [0.95, 0.3, 0.5], [0.0, 0.4], workers=1)
    (ax,) = weights_figure([found]).axes
    assert ax.collections[0].get_array().tolist() == [[1, 1, 0], [0, 1, 0]]
    assert ax.lines[0].get_xydata().tolist() == [[0.5, 0.4]]


def test_an_edit_that_cannot_be_pickled_runs_in_this_process(monkeypatch):
    monkeypatch.setattr(sharing, "_START_SECONDS", 0)
    lock = threading.Lock()
    assert prove(Mcc(2, 2), edit=lambda network: lock.locked(), max_count=1, workers=2).proved


def test_tasks_come_back_in_order_and_an_error_in_its_turn():
    def task(index):
        threading.Event().wait(0.3 * (index == 0))
        if index == 2:
            raise InputError("the third")
        return index

    results = sharing.in_order([partial(task, k) for k in range(5)], workers=2, seconds=100)
    assert [next(results), next(results)] == [0, 1]
    with pytest.raises(InputError, match="third"):
        next(results)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("-M 24 -r 100 --all", "limit of"),
        ("-M 900 -r 2 --all", "limit of"),
        ("-M 3 -r 2 --all --random 5", "--random"),
        ("-M 3 -r 2 --all --csv x.csv", "--csv"),
        ("-M 3 -r 2 --all --placement best", "paper placement"),
        ("-M 3 -r 2 --all --hidden 0.5,0.4", "three numbers"),
        ("-M 3 -r 2 --all --hidden 0.5,nan,0", "finite"),
        ("-M 3 -r 2 --hidden 0.5,0.4,0.1", "--all"),
        ("-M 3 --all", "-r"),
    ],
)
def test_bad_input(cli, options, named):
    outcome = cli(f"validate {options}")
    assert outcome.code == 2 and named in outcome.err
