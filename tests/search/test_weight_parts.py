"""A user's parts that work on blocks, and searches that start from a network."""

import math
from dataclasses import replace

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, evolve, example_problem, measure_polygons
from geonas.search import training

HOUSE = example_problem("house")


def assert_same_run(first, second):
    assert first == second
    assert first.evolved.individual == second.evolved.individual


@geonas.training
def step(block, rng, sigma=0.05, fault=0):
    k = rng.randrange(block.neurons)
    block.memory[k] += rng.gauss(0.0, 0.3)
    size = sigma * math.exp(block.memory[k])
    angle, bias = block.get(k)
    block.set(k, angle + rng.gauss(0.0, size), bias + rng.gauss(0.0, size))
    if fault and rng.random() < 0.01:
        block.set(3 if fault == 1 else 0, math.nan if fault == 2 else 0.0, math.inf * (fault - 2))


@geonas.mutation
def split(x, rng, fault=0):
    """Copies a block and moves the copy, or deletes one."""
    cell = rng.randrange(x.cells)
    if x.blocks(cell) == 0:
        x.add(cell, 3)
        return
    index = rng.randrange(x.blocks(cell))
    old = x.block(cell, index)
    if rng.random() < 0.5:
        new = x.add(cell, old.neurons)
        for k in range(old.neurons):
            angle, bias = old.get(k)
            new.set(k, angle, bias + rng.gauss(0.0, 0.1))
        x.must_gain()
    else:
        x.remove(cell, index)
        if fault and x.generation > 5:
            (old if fault == 1 else x.block(cell, 99)).set(0, 0.0, 0.0)


@geonas.crossover
def borrow(x, mate, rng):
    cell = rng.randrange(mate.cells)
    if mate.blocks(cell):
        theirs = mate.block(cell, rng.randrange(mate.blocks(cell)))
        own = x.add(cell, theirs.neurons)
        for k in range(theirs.neurons):
            angle, bias = theirs.get(k)
            own.set(k, angle, bias)
            own.memory[k] = theirs.memory[k]


@geonas.selection
def fit_then_small(pool, rng):
    for child in range(pool.parents):
        parent = pool.offspring + child
        is_worse = pool.better(parent, child)
        is_bloated = not pool.better(child, parent) and pool.size(child) > pool.size(parent)
        pool.keep(parent if is_worse or is_bloated else child)


ALL_OWN = Algorithm(
    training=step,
    mutation=split,
    crossover=borrow,
    selection=fit_then_small,
    population=2,
    max_generations=30,
)


def test_parts_on_blocks_run_draw_for_draw_and_by_their_parameters(tmp_path):
    algorithms = [replace(ALL_OWN, training=step(sigma)) for sigma in (0.05, 0.2)]
    result = geonas.sweep(HOUSE, algorithms, tmp_path / "r", runs=2, seed=1, workers=1)
    for algorithm, runs in zip(algorithms, result.runs, strict=True):
        plain = evolve(HOUSE, algorithm, seed=1, run=1, loop="plain")
        assert plain.accuracy == runs.records["accuracy"][1] > plain.history[0].accuracy
    assert_same_run(plain, evolve(HOUSE, algorithm, seed=1, run=1, loop="compiled"))
    assert plain.network.architecture == plain.architecture
    assert "step(sigma=0.2, fault=0)" in geonas.report(tmp_path / "r").settings[1].label
    axes = geonas.plots.plot_scaling(geonas.report(tmp_path / "r"), along="sigma")
    assert "sigma" in (axes[0] if isinstance(axes, list | tuple) else axes).get_xlabel()


@pytest.mark.parametrize("loop", ["plain", "compiled"])
@pytest.mark.parametrize(
    ("part", "named"),
    [
        ({"training": step(fault=1)}, "training step.*no neuron 3"),
        ({"training": step(fault=2)}, "training step.*finite, not nan"),
        ({"training": step(fault=3)}, "training step.*finite, not inf"),
        ({"mutation": split(fault=1)}, "mutation split.*has been removed"),
        ({"mutation": split(fault=2)}, "mutation split.*no block 99"),
    ],
)
def test_a_fault_names_the_function(part, named, loop, monkeypatch):
    monkeypatch.setattr("geonas.search.runners._rehearse", lambda *_: None)
    with pytest.raises(InputError, match=named):
        evolve(HOUSE, replace(ALL_OWN, **part), seed=1, loop=loop)


@pytest.mark.parametrize(
    ("problem", "placement", "built_in"),
    [
        (HOUSE, "free", geonas.training(training.move_edge)(renewal=0.0, reach=0.25)),
        (Mcc(3, 2), "inherited", geonas.training(training.any_wedge)),
    ],
)
def test_the_built_in_steps_are_such_parts(problem, placement, built_in):
    algorithm = Algorithm(placement=placement, train_steps=3, max_generations=30)
    as_own = replace(algorithm, training=built_in)
    assert_same_run(*(evolve(problem, a, seed=1, loop="plain") for a in (algorithm, as_own)))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"training": step}, "training trains inherited weights"),
        ({"training": step, "placement": "inherited"}, "Set train_steps"),
        ({"training": step, "placement": "inherited", "train_steps": 1}, "Use set_wedge"),
        ({"training": lambda block, rng: None}, "@geonas.training"),
        ({"training": split}, "cannot be the mutation"),
        ({"mutation": split}, "split.*only the placements inherited and free"),
    ],
)
def test_a_part_that_does_not_fit_its_placement_is_named(options, named):
    with pytest.raises(InputError, match=named):
        evolve(Mcc(3, 2), Algorithm(**options), seed=1)


def test_a_step_that_draws_from_another_generator_is_caught():
    import random

    unseeded = geonas.training(lambda block, rng: block.set(0, random.random(), random.random()))
    with pytest.raises(InputError, match="Draw only from rng"):
        evolve(HOUSE, Algorithm(training=unseeded, max_generations=9), seed=1, loop="plain")


@pytest.mark.parametrize(
    ("problem", "placement"), [(HOUSE, "free"), (Mcc(3, 2), "free"), (Mcc(3, 2), "inherited")]
)
def test_a_search_goes_on_from_a_network(problem, placement):
    first = evolve(problem, Algorithm(placement=placement, max_generations=25), seed=1)
    for population in (1, 3):
        algorithm = Algorithm(population=population, max_generations=10)
        plain, compiled = (
            evolve(problem, algorithm, seed=2, start=first.network, loop=loop)
            for loop in ("plain", "compiled" if population == 1 else "plain")
        )
        assert_same_run(plain, compiled)
        assert plain.network.placement == placement and plain.start == first.architecture
        assert plain.history[0].accuracy == pytest.approx(first.accuracy, abs=1e-13)
        assert measure_polygons(plain.network).accuracy > first.accuracy - 1e-13


def test_the_command_starts_from_a_network_file(cli):
    first = cli("search --problem house --max-generations 5 --save n.json --seed 1 --json").json
    again = cli("search --problem house --max-generations 0 --start n.json --json").json
    assert again["accuracy"] == pytest.approx(first["accuracy"], abs=1e-13)
    assert "has 3 cells" in cli("search --problem star --start n.json").err


def test_a_start_never_loses_its_weights_unsaid(cli):
    paper = geonas.build_network("1,2,1;0,3,0", 2)
    assert evolve(Mcc(3, 2), seed=1, start=paper) == evolve(Mcc(3, 2), seed=1, start="1,2,1;0,3,0")
    moved = geonas.Network([[geonas.Block("B", 0.3)], []], 2)
    for placement in ("inherited", "best"):
        with pytest.raises(InputError, match="Use the placement free"):
            evolve(Mcc(3, 2), Algorithm(placement=placement), start=moved)
    geonas.save_network(moved, "moved.json")
    assert "would lose" in cli("search -M 3 -r 2 --placement paper --start moved.json").err
    paper.hidden.bias[0] = 0.3
    with pytest.raises(InputError, match="hidden layer"):
        evolve(Mcc(3, 2), start=paper)


@pytest.mark.parametrize(("problem", "placement"), [(HOUSE, "free"), (Mcc(3, 2), "inherited")])
def test_each_member_of_an_archive_has_its_network(problem, placement):
    algorithm = Algorithm(selection="gsemo", placement=placement, max_generations=100)
    plain, compiled = (evolve(problem, algorithm, seed=1, loop=x) for x in ("plain", "compiled"))
    assert plain == compiled and len(plain.archive) > 1
    for member in compiled.archive:
        assert member.network.architecture.blocks == member.size
        assert measure_polygons(member.network).accuracy == pytest.approx(
            member.accuracy, abs=1e-12
        )
    accuracies = [member.accuracy for member in plain.archive]
    assert accuracies == sorted(set(accuracies))
