"""What reads a network's weights refuses a hook that changes its output, and no other."""

import pytest
import torch
from torch.nn.modules.module import register_module_forward_hook

import geonas
from geonas import FreeBlock, InputError, Network, measure_polygons
from geonas.network.layers import Cell

READERS = {
    "polygons": lambda network, _: measure_polygons(network),
    "file": lambda network, folder: geonas.save_network(network, folder / "n.json"),
    "smooth": lambda network, _: geonas.SmoothNetwork(network),
}
MODULES = ["", "softmax", "hidden", "cells.0", "cells.1.gate", "cells.0.a", "cells.1.b.gate"]
MODULES += ["cells.1.c.neurons"]
HOOKS = {
    "returns": lambda module: module.register_forward_hook(lambda _, x, y: 0 * y),
    "in place": lambda module: module.register_forward_hook(lambda _, x, y: [y.zero_(), None][1]),
    "before": lambda module: module.register_forward_pre_hook(lambda _, x: tuple(0 * v for v in x)),
}


@pytest.fixture
def perfect():
    return geonas.build_network("2,2,2;2,2,2", r=2)


@pytest.mark.parametrize("reader", READERS)
def test_every_reader_refuses_a_silenced_cell(perfect, tmp_path, reader):
    with HOOKS["returns"](perfect.cells[0]):
        assert geonas.measure_probes(perfect).accuracy == pytest.approx(2 / 3)
        with pytest.raises(InputError, match=r"network\.cells\.0, as a forward hook"):
            READERS[reader](perfect, tmp_path)
    assert not list(tmp_path.iterdir())
    READERS[reader](perfect, tmp_path)


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize("name", MODULES)
def test_any_change_in_any_module_is_refused_by_name(perfect, name, hook):
    HOOKS[hook](perfect.get_submodule(name))
    with pytest.raises(InputError, match=f"{f'network.{name}'.rstrip('.')}, as a forward hook"):
        measure_polygons(perfect)


def test_a_global_hook_is_refused(perfect):
    def silence(module, given, output):
        return 0 * output if isinstance(module, Cell) else None

    with register_module_forward_hook(silence), pytest.raises(InputError, match="forward hook"):
        measure_polygons(perfect)


@pytest.mark.parametrize("name", ["", "cells.0"])
def test_a_change_within_one_tiny_block_is_refused(name):
    tiny = FreeBlock([0, 2.1, -2.1], [-1e-7] * 3)
    network = Network([[tiny]], geonas.example_problem("triangle"))

    def change(module, given, output):
        near = given[0].norm(dim=1) < 1e-5
        changed = output.clone()
        changed[near] = 0
        return changed

    network.get_submodule(name).register_forward_hook(change)
    with pytest.raises(InputError, match="forward hook"):
        measure_polygons(network)


def test_evaluate_never_agrees_with_a_hook_that_its_samples_missed():
    network = Network([[geonas.Block("A", 0.1)]], r=200)
    HOOKS["returns"](network.cells[0])
    with pytest.raises(InputError, match="forward hook"):
        geonas.evaluate(network, samples=100, stratified=False, seed=0)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16])
def test_hooks_that_only_watch_change_nothing(example, tmp_path, dtype):
    example.to(dtype)
    accuracy = measure_polygons(example).accuracy
    geonas.save_network(example, tmp_path / "before.json")
    seen = []
    for module in example.modules():
        module.register_forward_pre_hook(lambda _, given: seen.append(len(given)))
        module.register_forward_hook(lambda _, given, output: output.detach())
    geonas.save_network(example, tmp_path / "after.json")
    assert (tmp_path / "after.json").read_text() == (tmp_path / "before.json").read_text()
    assert measure_polygons(example).accuracy == accuracy
    assert geonas.evaluate(example, samples=100, seed=0).consistent
    assert seen
