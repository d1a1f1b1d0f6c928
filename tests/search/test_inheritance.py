"""The kernel of inheriting individuals, against a model that keeps plain lists."""

import random
from copy import deepcopy
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geonas.compiling.kernels import compilable, plain
from geonas.search.individuals import NO_MATE, Lineage, OutOfRoom
from geonas.search.inheritance.individuals import carry_over, new_individuals
from geonas.search.offspring import CHANGED
from geonas.streams.rng import Rng

CELLS = 3
GROUPS = 3 * CELLS


@compilable
class Dice(NamedTuple):
    sides: int

    def create(self, kind, weights, rng):
        weights[0] = rng.randrange(self.sides)
        weights[1] = rng.random() + kind

    def modify(self, old_kind, old, kind, weights, rng):
        weights[0] = rng.randrange(self.sides)
        weights[1] = old[1] + 10 * old_kind + 100 * kind

    def perturb(self, kind, weights, rng):
        weights[0] = rng.randrange(self.sides)


def worth(cell, kind, weights):
    return (int(weights[0]) * (cell + 1) + kind) % 5 - 2


class StrictScorer:
    """Holds its caller to the contract, and forgets its score after an unscored change."""

    tie = 0
    is_incremental = True

    def __init__(self, slots):
        self.slots = slots
        self.asked = 0

    def clear(self):
        self.blocks = {}
        self.total = 0

    def add(self, slot, cell, kind, weights, scored):
        assert 0 <= slot < self.slots and slot not in self.blocks
        if len(self.blocks) > self.slots // 3:  # as a scorer does whose scratch is full
            raise OutOfRoom
        self.blocks[slot] = (cell, kind, tuple(weights))
        self.total = self.total + worth(cell, kind, weights) if scored else None

    def remove(self, slot, cell, kind, weights, scored):
        assert self.blocks.pop(slot) == (cell, kind, tuple(weights))
        self.total = self.total - worth(cell, kind, weights) if scored else None

    def move(self, slot, cell, kind, old, new, scored):
        self.remove(slot, cell, kind, old, scored)
        self.add(slot, cell, kind, new, scored)

    def assume(self, score):
        assert score == sum(worth(*block) for block in self.blocks.values())
        self.total = score

    def score(self):
        self.asked += 1
        return self.total


class Model:
    """Inheritance as the manual defines it. An individual is a list of blocks for each group."""

    def __init__(self, word, train_steps):
        self.rng = Rng([word])
        self.train_steps = train_steps

    def resize(self, groups, genes):
        for first in range(0, GROUPS, 3):
            cell = list(zip(groups[first : first + 3], genes[first : first + 3], strict=True))
            lost = None
            for kind, (blocks, count) in enumerate(cell):
                while len(blocks) > count:
                    position = self.rng.randrange(len(blocks))
                    lost = (kind, blocks[position])
                    blocks[position] = blocks[-1]
                    blocks.pop()
            for kind, (blocks, count) in enumerate(cell):
                while len(blocks) < count:
                    blocks.append([0, 0])
                    if lost is None:
                        Dice(7).create(kind, blocks[-1], self.rng)
                    else:
                        Dice(7).modify(*lost, kind, blocks[-1], self.rng)
                    lost = None
        return groups

    def train(self, groups):
        blocks = [block for group in groups for block in group]
        for _ in range(self.train_steps if blocks else 0):
            block = blocks[self.rng.randrange(len(blocks))]
            old, before = block[0], score_of(groups)
            block[0] = self.rng.randrange(7)
            if score_of(groups) < before:
                block[0] = old
        return groups


def blocks_of(groups):
    return tuple((g // 3, g % 3, tuple(b)) for g, blocks in enumerate(groups) for b in blocks)


def score_of(groups):
    return sum(worth(*block) for block in blocks_of(groups))


def kernel(room, train_steps, rows=4):
    placement = SimpleNamespace(
        weights_per_block=2, weight_type=np.float64, block_law=lambda _: Dice(7)
    )
    problem = SimpleNamespace(classes=CELLS + 1)
    sizes = {"rows": rows, "room": room, "train_steps": train_steps, "perfect": 10**6}
    return plain(new_individuals(placement, problem, StrictScorer, **sizes))[0]


class Growing:
    """Calls a kernel as the plain loop does, with more room whenever it is full."""

    def __init__(self, train_steps):
        self.kernel = kernel(1, train_steps)

    def __getattr__(self, name):
        def call(*arguments):
            while True:
                try:
                    return getattr(self.kernel, name)(*arguments)
                except OutOfRoom:
                    larger = kernel(2 * self.kernel.store.room, self.kernel.train_steps)
                    carry_over(self.kernel, larger)
                    self.kernel = larger

        return call


def mutated(groups, chance, from_mate=None):
    """An offspring with new counts in some cells, which are logged in a random order."""
    genes = [len(blocks) for blocks in groups]
    cells = chance.sample(range(CELLS), chance.randrange(CELLS + 1))
    undo = []
    for cell in cells:
        undo += [cell, *genes[3 * cell : 3 * cell + 3]]
        for group in range(3 * cell, 3 * cell + 3):
            genes[group] = max(0, genes[group] + chance.randint(-3, 3))
    return SimpleNamespace(
        genes=genes, undo=undo, status={CHANGED: len(cells)}, from_mate=from_mate
    )


@settings(max_examples=30)
@given(st.integers(0, 2**64 - 1), st.sampled_from([0, 1, 5]))
def test_a_population_follows_the_model(word, train_steps):
    chance = random.Random(word)
    individuals, model = Growing(train_steps), Model(word, train_steps)
    individuals.restart(word)
    rows = []
    for row in range(4):
        genes = [chance.randrange(3) for _ in range(GROUPS)]
        rows.append(model.resize([[] for _ in genes], genes))
        assert individuals.create(row, genes) == score_of(rows[row])
    for _ in range(25):
        row, parent, mate = chance.sample(range(4), 3)
        action = chance.choice(["copy", "read", "mutate", "cross", "cross"])
        if action == "copy":
            individuals.copy(parent, row)
            rows[row] = rows[parent]
        elif action == "read":
            assert individuals.true_score(row, None) == max(0, score_of(rows[row]))
        else:
            from_mate = [chance.randrange(2) for _ in range(CELLS)]
            if action == "mutate":
                mate = NO_MATE
            taken = [mate != NO_MATE and from_mate[g // 3] for g in range(GROUPS)]
            child = deepcopy([rows[mate if taken[g] else parent][g] for g in range(GROUPS)])
            x = mutated(child, chance, from_mate)
            rows[row] = model.train(model.resize(child, x.genes))
            lineage = Lineage(parent, mate, score_of(rows[parent]))
            assert individuals.develop(row, x, lineage) == score_of(rows[row])
        shown = chance.randrange(12)  # seldom, as looking at a row brings it up to date
        if shown < 4:
            assert individuals.weighted_blocks(shown) == blocks_of(rows[shown])
    assert [individuals.weighted_blocks(row) for row in range(4)] == list(map(blocks_of, rows))


@settings(max_examples=30)
@given(st.integers(0, 2**64 - 1), st.sampled_from([0, 1, 5]))
def test_development_in_place_follows_the_model(word, train_steps):
    chance = random.Random(word)
    individuals, model = kernel(1 + 3 * 25, train_steps), Model(word, train_steps)
    individuals.restart(word)
    parent = model.resize([[] for _ in range(GROUPS)], [1] * GROUPS)
    individuals.create(2, [1] * GROUPS)
    for _ in range(25):
        x = mutated(parent, chance)
        child = model.train(model.resize(deepcopy(parent), x.genes))
        assert individuals.develop_in_place(2, x, score_of(parent)) == score_of(child)
        if chance.randrange(2):
            individuals.keep(2)
            parent = child
        else:
            individuals.undo(2, x, score_of(parent))
        if chance.randrange(5) == 0:
            individuals.copy(2, 0)
            assert individuals.weighted_blocks(0) == blocks_of(parent)
    assert individuals.weighted_blocks(2) == blocks_of(parent)


@pytest.mark.parametrize(("count", "evaluations"), [(0, 1), (2, 1 + 6)])
def test_an_offspring_and_each_step_with_a_block_are_scored_once(count, evaluations):
    individuals = kernel(room=8, train_steps=6)
    individuals.restart(1)
    score = individuals.create(0, [1] * GROUPS)
    assert individuals.network.scorer.asked == 1
    individuals.develop(1, SimpleNamespace(genes=[count] * GROUPS), Lineage(0, NO_MATE, score))
    assert individuals.network.scorer.asked == 1 + evaluations
