"""The scorers of the placement inherited, against the torch network that they stand for."""

import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from geonas import Mcc, Problem, measure_probes
from geonas.base.errors import CheckFailed
from geonas.compiling.kernels import plain
from geonas.network import layers
from geonas.placements.base import WeightedBlock
from geonas.placements.inherited import Inherited
from geonas.search.evaluators.edits import edited_network
from geonas.search.evaluators.measured import MeasuringScorer
from geonas.search.evaluators.wedges.passes import ForwardScorer
from geonas.search.evaluators.wedges.scorer import wedge_scorer
from geonas.search.evaluators.wedges.tables import edited_tables, standard_tables, tabulate
from geonas.search.scores import pack


def random_problem(chance):
    classes, n = chance.choice([2, 3, 4, 7, 17, 20]), chance.randint(8, 11)
    labels = [[chance.randint(max(1, classes - 7), classes) for _ in range(n)] for _ in range(2)]
    return Problem(*labels, classes)


def follow(scorer, problem, edit, chance, steps=25):
    """Change blocks on three wedges at random, and compare each score with the real one."""
    blocks = {}
    last_cells = range(problem.classes - 1)[-6:]
    scorer.clear()
    for slot in range(2):  # what `clear` must take away
        scorer.add(slot, last_cells[-1], 1, (0,), True)
    scorer.clear()
    for new_slot in range(steps):
        action = chance.choice(["add", "add", "add", "remove", "move"]) if blocks else "add"
        wedge = (chance.randrange(3),)
        if action == "add":
            block = WeightedBlock(chance.choice(last_cells), chance.randrange(3), wedge)
            blocks[new_slot] = block
            scorer.add(new_slot, *block, True)
        elif action == "remove":
            slot = chance.choice(list(blocks))
            scorer.remove(slot, *blocks.pop(slot), True)
        else:
            slot = chance.choice(list(blocks))
            scorer.move(slot, *blocks[slot], wedge, True)
            blocks[slot] = blocks[slot]._replace(weights=wedge)
        network = edited_network(problem, Inherited(), edit, list(blocks.values()))
        assert scorer.scores()[0] == pack(problem, measure_probes(network).score)


@settings(max_examples=8)
@given(st.integers(0, 2**32), st.booleans())
def test_tables_follow_any_hidden_weights_and_their_ties(seed, edited):
    chance = random.Random(seed)
    problem = random_problem(chance)
    tenths = torch.randint(
        -3, 4, (problem.classes, 4), generator=torch.Generator().manual_seed(seed)
    )

    def edit(network):  # sums such as 0.1 + 0.2 tie with 0.3, though not to the last bit
        if edited:
            network.hidden.weight[:] = tenths[:, :3].double() / 10
            network.hidden.bias[:] = tenths[:, 3].double() / 10

    tables = tabulate(problem, edited_network(problem, Inherited(), edit, []))
    follow(plain(wedge_scorer(problem, tables)), problem, edit, chance)


@pytest.mark.parametrize("seed", range(2))
def test_the_torch_scorers_follow_their_blocks(seed):
    chance = random.Random(seed)
    problem = random_problem(chance)

    def measure(network):
        return measure_probes(network).score

    follow(ForwardScorer(problem), problem, None, chance)
    follow(MeasuringScorer(problem, Inherited(), None, measure), problem, None, chance, steps=10)


def test_values_that_tie_only_in_a_chain_have_no_tables():
    def edit(network):
        network.hidden.weight[:] = 0
        network.hidden.bias[:] = torch.tensor([0, 1e-14, 2e-14], dtype=torch.float64)

    assert tabulate(Mcc(3, 2), edited_network(Mcc(3, 2), Inherited(), edit, [])) is None


def test_tables_are_audited_when_they_are_made(monkeypatch):
    monkeypatch.setattr(layers.OrNeuron, "forward", lambda _, *groups: 0 * groups[0].sum(1))
    with pytest.raises(CheckFailed, match="forward pass"):
        standard_tables.__wrapped__(Mcc(3, 2))


def test_only_an_edit_of_the_hidden_weights_is_tabulated():
    problem = Mcc(2, 2)

    def hidden(network):
        network.hidden.weight[0, 1] = 0.05

    def by_size(network):
        network.hidden.weight[0, 1] = 0.05 * network.architecture.blocks

    def block(network):
        network.cells[0].a.neurons.bias[:1] = 2

    def hook(network):
        network.cells[0].gate.register_forward_hook(lambda _, __, fired: fired)

    assert edited_tables(problem, hidden) is not None
    assert [edited_tables(problem, edit) for edit in (by_size, block, hook)] == [None] * 3
