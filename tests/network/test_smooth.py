import math

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from geonas import Block, InputError, Mcc, Network, build_network, measure_polygons
from geonas.fitting.grid import STEPS, Grid
from geonas.network.smooth import SmoothNetwork

BLOCKS = st.builds(Block, st.sampled_from("ABC"), st.floats(0, 7))
CELLS = st.lists(st.lists(BLOCKS, max_size=5), min_size=1, max_size=3)
POINTS = torch.from_numpy(np.random.default_rng(0).uniform(-1, 1, (300, 2)))


@given(CELLS)
@example([[Block("A", 0.0)], [], [Block("A", 0.0)] * 2])  # cells 1 and 3 tie
def test_cold_it_is_the_network_and_it_hardens_back_to_it(cells):
    network = Network(cells, 2)
    smooth = SmoothNetwork(network, temperature=1e-9)
    chances = network(POINTS)
    chosen = chances.gather(1, smooth(POINTS).argmax(1, keepdim=True))[:, 0]
    assert torch.allclose(chosen, chances.amax(1))  # it may break a tie either way
    assert all(map(torch.equal, smooth.harden().parameters(), network.parameters()))


def test_one_block_by_hand():
    temperature, theta = 0.5, math.pi / 4
    margin = (0.95 * math.cos(0.1) - math.cos(theta / 2)) / (1 - math.cos(theta / 2))
    c = 1 / (1 + math.exp(-margin / temperature))
    smooth = SmoothNetwork(Network([[Block("A", 0.1)]], 2), temperature)
    expected = [c / temperature, (0.5 * c + 0.1) / temperature]
    assert smooth.logits([0.95, 0]).tolist() == pytest.approx(expected, rel=1e-5)


def test_the_gradients_are_those_of_finite_differences(example):
    smooth = SmoothNetwork(example)
    inputs = smooth.angles.detach().clone().requires_grad_(), POINTS[:5].clone().requires_grad_()
    assert torch.autograd.gradcheck(
        lambda angles, points: torch.func.functional_call(smooth, {"angles": angles}, points),
        inputs,
    )


def test_the_polar_grid_gives_the_same_logits(example):
    smooth, grid = SmoothNetwork(example, 0.05), Grid(example.problem)
    unit = torch.stack([grid.angles.cos(), grid.angles.sin()], -1)
    near = grid.window(grid.seat(smooth.angles.detach()), STEPS)
    everywhere = smooth.logits(grid.radii[:, None] * unit[:, None])
    torch.testing.assert_close(
        smooth.logits_on_rays(grid.angles, grid.radii, near), everywhere, atol=1e-2, rtol=0
    )


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_adam_turns_a_block_onto_its_sector(dtype):
    problem = Mcc(3, 2)
    start = Network([[Block("B", problem.bisector(4) + 0.6 * problem.theta)], []], 2)
    smooth = SmoothNetwork(start, 0.1).to(dtype)
    points = POINTS[POINTS.norm(dim=1) < 1]
    labels = torch.from_numpy(problem.labels_at(points)) - 1
    optimiser = torch.optim.Adam(smooth.parameters(), 0.02)
    for _ in range(20):
        optimiser.zero_grad()
        (-smooth(points).gather(1, labels[:, None]).mean()).backward()
        optimiser.step()
    hard = smooth.harden()
    assert hard.blocks[0][0].angle == pytest.approx(problem.bisector(4), abs=0.15 * problem.theta)
    assert measure_polygons(hard).accuracy > measure_polygons(start).accuracy + 0.03
    assert torch.equal(hard.hidden.weight, start.hidden.weight)


def test_an_edited_hidden_layer_is_carried_there_and_back(example):
    example.hidden.bias[0] = 2
    smooth = SmoothNetwork(example)
    example.hidden.bias[0] = 0
    assert (smooth(POINTS).argmax(1) == 0).all() and (smooth.harden().predict(POINTS) == 1).all()


def test_bad_arguments_are_named(example):
    for temperature in (0, -1, math.nan, "hot"):
        with pytest.raises(InputError, match="temperature"):
            SmoothNetwork(example, temperature)
    with pytest.raises(InputError, match="network must"):
        SmoothNetwork("0,3,0")
    edited = build_network("1,1,1", 2)
    edited.cells[0].a.neurons.bias += 0.01
    with pytest.raises(InputError, match="edited"):
        SmoothNetwork(edited)
