"""Networks in which a user has replaced a module."""

import pytest
import torch
from torch import nn

import geonas
from geonas import InputError, build_network, measure_polygons
from geonas.network.layers import HiddenLayer, OrNeuron, StepNeurons


def identity(classes):
    layer = nn.Linear(classes - 1, classes).double()
    with torch.no_grad():
        layer.weight.copy_(torch.eye(classes, classes - 1))
        layer.bias.zero_()[-1] = 0.1
    return layer


class Reversed(HiddenLayer):
    def forward(self, cells):
        return super().forward(cells).flip(-1)


@pytest.mark.parametrize("classes", [2, 3, 4, 5])
def test_a_linear_hidden_layer_is_run_and_not_misread(classes):
    network = build_network([(2, 2, 2)] * (classes - 1), 2)
    network.hidden = identity(classes)
    result = geonas.evaluate(network, samples=500, seed=0)
    assert result.polygons.accuracy == 1 and result.passed
    hard = geonas.SmoothNetwork(network).harden()
    assert isinstance(hard.hidden, nn.Linear) and measure_polygons(hard).accuracy == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Sequential(nn.Linear(2, 9), nn.Tanh(), nn.Linear(9, 3), nn.Dropout()).eval(),
        lambda: nn.ConstantPad1d((0, 1), 0.5),
        lambda: Reversed(3),
    ],
)
def test_polygons_equal_probes_under_any_hidden_module(example, make, tmp_path):
    torch.manual_seed(1)
    example.hidden = make().double()
    assert measure_polygons(example).score == geonas.measure_probes(example).score
    assert geonas.evaluate(example, samples=500, seed=0).consistent
    with pytest.raises(InputError, match="state_dict"):
        geonas.save_network(example, tmp_path / "network.json")


@pytest.mark.parametrize(
    ("hidden", "message"),
    [
        (nn.Sequential(identity(3), nn.Dropout()), r"varies.*eval\(\)"),
        (nn.Sequential(identity(3), nn.BatchNorm1d(3).double()), "varies"),
        (identity(3).float(), "in torch.float64 into 3 .* fails"),
        (nn.Identity(), "into 3 finite values"),
    ],
)
def test_a_hidden_module_that_gives_no_regions_is_refused(example, hidden, message):
    example.hidden = hidden
    with pytest.raises(InputError, match=message):
        measure_polygons(example)


class Never(OrNeuron):
    def forward(self, *groups):
        return 0 * super().forward(*groups)


class Inverted(StepNeurons):
    def forward(self, points):
        return 1 - super().forward(points)


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("softmax", nn.Softmin(-1)),
        ("softmax", nn.Softmax(0)),
        ("cells.1", nn.Identity()),
        ("cells.1.gate", Never()),
        ("cells.1.b", nn.Identity()),
        ("cells.1.c.neurons", StepNeurons(torch.zeros(1, 4), torch.zeros(1, 4))),
        ("cells.1.b.gate", OrNeuron()),
        ("cells.1.b.neurons", Inverted(torch.zeros(1, 2), torch.zeros(1, 2))),
    ],
)
def test_any_other_foreign_module_is_refused_by_name(example, name, module, tmp_path):
    example.set_submodule(name, module)
    shown = name.replace(".1", r"\[1\]")
    for read in (measure_polygons, lambda n: geonas.save_network(n, tmp_path / "network.json")):
        with pytest.raises(InputError, match=f"cannot read network.{shown}[,:]"):
            read(example)
