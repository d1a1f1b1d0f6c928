"""The network under torch's own tools."""

import copy
import io
import math
import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import geonas
from geonas import Block, InputError, Network, build_network
from geonas.base.notes import Note
from geonas.measure.probes import probe_points
from geonas.network.layers import to_numpy

POINTS = torch.from_numpy(np.random.default_rng(0).uniform(-1, 1, (500, 2)))
BATCH = ({0: torch.export.Dim("batch")},)


@pytest.fixture
def network():
    """Every type of block, and an empty cell."""
    return build_network("2,1,2;0,0,0", 2)


def run_exported(network, tmp_path):
    return torch.export.export(network, (POINTS[:3].clone(),), dynamic_shapes=BATCH).module()


def run_onnx(network, tmp_path):
    path = tmp_path / "network.onnx"
    torch.onnx.export(
        network.eval(), (POINTS[:3],), path, dynamic_shapes=BATCH, dynamo=True, verbose=False
    )
    return onnx_function(path)


def onnx_function(path):
    lacking_in_1_23 = {"MatMul", "Cos"}  # onnxruntime cannot run them, once fused, in float64
    assert not lacking_in_1_23 & {node.op_type for node in onnx.load(path).graph.node}
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return lambda points: torch.from_numpy(session.run(None, {"points": points.numpy()})[0])


def run_legacy_onnx(network, tmp_path):
    path, names = tmp_path / "network.onnx", {"input_names": ["points"], "dynamo": False}
    torch.onnx.export(network, (POINTS[:3],), path, dynamic_axes={"points": {0: "n"}}, **names)
    return onnx_function(path)


def run_compiled(network, tmp_path):
    return torch.compile(network, fullgraph=True, dynamic=True, backend="eager")


def run_traced(network, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("error", torch.jit.TracerWarning)
        return torch.jit.trace(network, POINTS[:3])


def run_mapped(network, tmp_path):
    return torch.vmap(network)


@pytest.mark.filterwarnings("error:There is a performance drop", "ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "capture", [run_exported, run_onnx, run_legacy_onnx, run_compiled, run_traced, run_mapped]
)
def test_a_captured_network_gives_the_same_output_for_any_batch(network, capture, tmp_path):
    captured = capture(network, tmp_path)
    for points in (POINTS, POINTS[:7], torch.tensor(probe_points(network.problem))):
        torch.testing.assert_close(captured(points), network(points), atol=1e-15, rtol=0)
    broken = torch.tensor([[math.nan, 0], [0.5, 0.1], [0, math.inf]], dtype=torch.float64)
    assert captured(broken).isnan().tolist() == [[True] * 3, [False] * 3, [True] * 3]


def test_predict_can_be_captured(network):
    points = torch.cat([POINTS, POINTS[:1] * math.nan])
    assert torch.vmap(network.predict)(points).tolist() == [*network.predict(POINTS).tolist(), 0]


@pytest.mark.filterwarnings("error:There is a performance drop")
def test_vmap_runs_an_ensemble(example):
    members = [example, build_network(example.architecture, 2)]
    weights = torch.func.stack_module_state(members)
    together = torch.vmap(lambda *own: torch.func.functional_call(example, own, POINTS))(*weights)
    assert torch.equal(together, torch.stack([member(POINTS) for member in members]))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_low_precision_is_right_far_from_any_boundary(dtype):
    sector = [Block("B", math.pi / 12)]
    cases = [build_network("2,2,2;2,2,2", 2), Network([sector, sector], 2), Network([[], []], 2)]
    for network in (*cases, Network([sector, [], sector], 2)):
        points = probe_points(network.problem)[: network.problem.n]
        expected = network.predict(points)
        assert torch.equal(network.to(dtype).predict(points), expected)


def test_assigned_blocks_are_used(example):
    donor = build_network("2,2,2;2,2,2", 2)
    paper = build_network("2,0,2;2,2,2", 2)
    paper.cells[0].b = donor.cells[0].b
    result = geonas.evaluate(paper, samples=1, seed=0)
    assert (result.architecture, result.placement) == (donor.architecture, "custom")
    assert result.polygons.accuracy == result.network.accuracy == result.samples.accuracy == 1
    paper.cells[0].b.neurons = example.cells[0].b.neurons
    assert paper.architecture[0] == (2, 3, 2)
    assert [b.angle for b in paper.blocks[0][2:5]] == pytest.approx(
        [b.angle for b in example.blocks[0]]
    )
    with pytest.raises(InputError, match="B blocks, not A"):
        paper.cells[0].b = donor.cells[0].a


def test_any_module_can_stand_in_for_a_part(example):
    class Silent(torch.nn.Module):
        def forward(self, points):
            return points[:, 0] * 0

    example.cells[0] = Silent()
    example.hidden = torch.nn.ConstantPad1d((0, 1), 0.5)
    fires = example.cell_outputs(POINTS)[:, 1].long()
    assert fires.any() and torch.equal(example.predict(POINTS), 3 - fires)


def test_hooks_fire_on_every_module(network):
    seen = set()
    called = [module for module in network.modules() if module is not network.cells]
    for module in called:
        module.register_forward_hook(lambda module, *_: seen.add(module))
    network.predict(POINTS)
    assert seen == set(called)


def test_the_state_dict_has_its_keys():
    neurons = [f"cells.0.{kind}.neurons.{name}" for kind in "abc" for name in ("angle", "bias")]
    keys = list(build_network("1,0,0", 2).state_dict())
    assert keys == [*neurons, "hidden.weight", "hidden.bias"]


@pytest.mark.parametrize("assign", [False, True])
def test_loaded_blocks_are_no_longer_called_paper(assign):
    best, default = (build_network("0,0,0;0,3,2", 2, name) for name in ("best", "paper"))
    default.load_state_dict(copy.deepcopy(default).float().state_dict())
    assert default.placement == "paper"
    default.load_state_dict(best.state_dict(), assign=assign)
    result = geonas.evaluate(default, samples=1, seed=0)
    assert result.agree and (result.placement, result.network.score) == ("custom", (8, 7))


def test_copies_keep_their_placement(network):
    file = io.BytesIO()
    torch.save(network, file)
    file.seek(0)
    for twin in (copy.deepcopy(network), torch.load(file, weights_only=False)):
        assert twin.float().placement == "paper"


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("text", ["0,3,0;1,3,0", "2,2,2;2,2,2", "1,4,1;3,0,5"])
def test_evaluate_agrees_at_the_networks_precision(text, dtype):
    result = geonas.evaluate(build_network(text, 2).to(dtype), samples=2000, seed=0)
    assert result.agree and result.placement == "paper" and result.versus_formula == "equal"
    if dtype == torch.float32:
        assert result.network.score == result.formula.score and result.tolerance < 1e-5


def test_float32_still_sees_one_wrong_segment():
    network = build_network([(10, 10, 10)] * 3, 10).float()
    network.cells[0].a.register_forward_hook(lambda module, points, fired: fired[:, 1:])
    result = geonas.evaluate(network, samples=1, seed=0)
    assert result.network.score == (80, 79) and not result.agree


def test_float32_withholds_probes_where_a_segment_is_a_few_roundings_deep():
    result = geonas.evaluate(build_network("9,9,9", 2000).float(), samples=1, seed=0)
    assert result.network is None and result.agree


def test_weights_are_moved_before_they_are_widened():
    class NoFloat64(torch.Tensor):
        """As on Apple's GPUs."""

        def cpu(self):
            return self.as_subclass(torch.Tensor)

        def double(self):
            raise TypeError("no float64 on this device")

    values = to_numpy(torch.tensor([0.5]).as_subclass(NoFloat64))
    assert (values.dtype, values.tolist()) == (np.float64, [0.5])


def test_a_gradient_through_steps_is_not_silently_zero(example):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        example.predict(POINTS.clone().requires_grad_())
    with pytest.warns(Note, match="SmoothNetwork"):
        example.requires_grad_()(POINTS)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert geonas.evaluate(example, samples=1, seed=0).agree
