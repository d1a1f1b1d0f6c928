"""Inheritance, and the calls that change single blocks, against a model that keeps plain lists."""

import random
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geonas
from geonas import Algorithm, Mate, Mcc, Offspring, Search
from geonas.streams.rng import Rng

PROBLEM = Mcc(4, 2)
CELLS = 3
GROUPS = 3 * CELLS


def worth(cell, kind, weights):
    return (int(weights[0]) * (cell + 1) + kind) % 5 - 2


class StrictScorer:
    """Holds its caller to the contract, and forgets its score after an unscored change."""

    asked = 0

    def clear(self):
        self.blocks = {}
        self.total = 0

    def add(self, slot, cell, kind, weights, scored):
        assert slot not in self.blocks
        self.blocks[slot] = (cell, kind, (weights[0],))
        self.total = self.total + worth(cell, kind, weights) if scored else None

    def remove(self, slot, cell, kind, weights, scored):
        assert self.blocks.pop(slot) == (cell, kind, (weights[0],))
        self.total = self.total - worth(cell, kind, weights) if scored else None

    def move(self, slot, cell, kind, old, new, scored):
        self.remove(slot, cell, kind, old, scored)
        self.add(slot, cell, kind, new, scored)

    def assume(self, score, true_score):
        assert score == sum(worth(*block) for block in self.blocks.values())
        self.total = score

    def scores(self):
        self.asked += 1
        return self.total, self.total


@geonas.training
def counting(block, rng):
    block.memory[0] += 1
    block.set_wedge(rng.randrange(block.wedges))


class Model:
    """Inheritance as the manual defines it.

    An individual is a list of blocks for each group, and a block its wedge and its first memory.
    """

    def __init__(self, run):
        self.rng = Rng(run.x.network.rng.state[:])
        self.train_steps = run.developer.train_steps

    def resize(self, groups, genes, cells=range(CELLS)):
        for cell in cells:
            own = [(groups[g], genes[g]) for g in range(3 * cell, 3 * cell + 3)]
            for blocks, count in own:
                while len(blocks) > count:
                    remove(blocks, self.rng.randrange(len(blocks)))
            for blocks, count in own:
                while len(blocks) < count:
                    blocks.append([self.rng.randrange(PROBLEM.n), 0])
        return groups

    def train(self, groups):
        blocks = [block for group in groups for block in group]
        for _ in range(self.train_steps if blocks else 0):
            block = blocks[self.rng.randrange(len(blocks))]
            old, before = block[:], score_of(groups)
            block[:] = self.rng.randrange(PROBLEM.n), block[1] + 1
            if score_of(groups) < before:
                block[:] = old
        return groups


def remove(blocks, position):
    blocks[position] = blocks[-1]
    blocks.pop()


def blocks_of(groups):
    return tuple((g // 3, g % 3, tuple(b)) for g, blocks in enumerate(groups) for b in blocks)


def score_of(groups):
    return sum(worth(*block) for block in blocks_of(groups))


def new_run(seed, train_steps):
    options = {"training": counting, "train_steps": train_steps, "population": 2}
    search = Search(PROBLEM, Algorithm(placement="inherited", **options), seed=seed)
    search.scoring(StrictScorer())
    return search.batch.run


def create(run, model, genes):
    run.x.genes[:] = genes
    groups = model.resize([[] for _ in genes], genes)
    assert run.developer.create(run.x)[0] == score_of(groups)
    return groups


def mutate(run, model, groups, chance):
    """Make the same random changes to the candidate and to the model of it. Returns that."""
    x = Offspring([], run.x)
    parent = deepcopy(groups)
    genes = [len(blocks) for blocks in groups]
    for _ in range(chance.randrange(5)):
        cell = chance.randrange(CELLS)
        first = 3 * cell
        action = chance.choice(["count", "count", "add", "remove", "change"])
        if action == "count":
            genes[first : first + 3] = [chance.randrange(4) for _ in range(3)]
            x.set(cell, *genes[first : first + 3])
            continue
        places = [(g, k) for g in range(first, first + 3) for k in range(genes[g])]
        if action != "add" and not places:
            continue
        model.resize(groups, genes, [cell])
        if action == "add":
            group = first + chance.randrange(3)
            genes[group] += 1
            model.resize(groups, genes, [cell])
            assert x.add(cell, group % 3 + 1).wedge == groups[group][-1][0]
            continue
        index = chance.randrange(len(places))
        group, position = places[index]
        if action == "remove":
            genes[group] -= 1
            remove(groups[group], position)
            x.remove(cell, index)
        else:
            block = x.block(cell, index)
            assert (block.cell, block.neurons) == (cell, group % 3 + 1)
            wedge, memory = groups[group][position] = [chance.randrange(8), chance.randrange(9)]
            block.set_wedge(wedge)
            block.memory[0] = memory
    model.resize(groups, genes)
    return parent, groups


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([0, 1, 5]))
def test_a_population_follows_the_model(seed, train_steps):
    chance = random.Random(seed)
    run = new_run(seed, train_steps)
    x, model = run.x, Model(run)
    rows = {}
    for row in run.population.rows:
        rows[row] = create(run, model, [chance.randrange(3) for _ in range(GROUPS)])
        x.save(row)
    for _ in range(25):
        row, parent, mate = chance.sample(list(rows), 3)
        if chance.randrange(5) == 0:
            x.individuals.copy(parent, row)
            rows[row] = rows[parent]
            continue
        x.become(parent)
        run.developer.inherit(x)
        child = deepcopy(rows[parent])
        if chance.randrange(2):
            x.meet(mate)
            for cell in chance.sample(range(CELLS), chance.randrange(CELLS + 1)):
                theirs = child[3 * cell : 3 * cell + 3] = deepcopy(rows[mate][3 * cell :][:3])
                Offspring([], x).take(cell, Mate(x))
                seen = [Mate(x).block(cell, k) for k in range(Mate(x).blocks(cell))]
                assert [[b.wedge, b.memory[0]] for b in seen] == [b for g in theirs for b in g]
            x.begin_log()
        _, child = mutate(run, model, child, chance)
        score = score_of(rows[parent])
        x.must_gain = chance.randrange(3) == 0
        if x.must_gain and score_of(child) <= score:
            child = deepcopy(rows[parent])
        rows[row] = model.train(child)
        assert run.developer.develop(x, score, score)[0] == score_of(rows[row])
        x.save(row)
    assert {row: x.individuals.read(row, 2).blocks for row in rows} == {
        row: blocks_of(groups) for row, groups in rows.items()
    }


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([0, 1, 5]))
def test_development_in_place_follows_the_model(seed, train_steps):
    chance = random.Random(seed)
    run = new_run(seed, train_steps)
    x, model = run.x, Model(run)
    groups = create(run, model, [1] * GROUPS)
    for _ in range(25):
        x.begin_log()
        parent, child = mutate(run, model, groups, chance)
        groups = model.train(child)
        assert run.developer.develop_in_place(x, score_of(parent)) == score_of(groups)
        if chance.randrange(2):
            run.developer.undo(x)
            groups = parent
        run.developer.keep(x)
        if chance.randrange(5) == 0:
            x.save(1)
            assert x.individuals.read(1, 2).blocks == blocks_of(groups)
    x.save(1)
    assert x.individuals.read(1, 2).blocks == blocks_of(groups)


@pytest.mark.parametrize(("count", "evaluations"), [(0, 1), (2, 1 + 6)])
def test_an_offspring_and_each_step_with_a_block_are_scored_once(count, evaluations):
    run = new_run(1, train_steps=6)
    score = score_of(create(run, Model(run), [1] * GROUPS))
    assert run.developer.scorer.asked == 1
    run.x.begin_log()
    for cell in range(CELLS):
        run.x.write(cell, count, count, count)
    run.developer.develop(run.x, score, score)
    assert run.developer.scorer.asked == 1 + evaluations
