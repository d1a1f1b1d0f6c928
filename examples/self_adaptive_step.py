"""A training step that adapts its own size, as in an evolution strategy, against fixed sizes.

Each block remembers the logarithm of its step size. A step first mutates that, and then uses it.
If the step is undone, so is the change of size: only sizes that work are inherited.
"""

import math

import geonas
from geonas import Algorithm


@geonas.training
def gaussian(block, rng, sigma=0.05):
    k = rng.randrange(block.neurons)
    angle, bias = block.get(k)
    block.set(k, angle + rng.gauss(0.0, sigma), bias + rng.gauss(0.0, sigma))


@geonas.training
def self_adaptive(block, rng, tau=1.0):
    k = rng.randrange(block.neurons)
    block.memory[k] = min(1.0, max(-12.0, block.memory[k] + rng.gauss(0.0, tau)))
    sigma = 0.1 * math.exp(block.memory[k])
    angle, bias = block.get(k)
    block.set(k, angle + rng.gauss(0.0, sigma), bias + rng.gauss(0.0, sigma))


if __name__ == "__main__":
    steps = [gaussian(sigma=0.1), gaussian(sigma=0.01), self_adaptive, None]
    algorithms = [Algorithm(training=step, target=1, max_generations=3000) for step in steps]
    result = geonas.sweep(geonas.example_problem("star"), algorithms, runs=20, seed=1)
    print(result)
