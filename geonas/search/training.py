"""The built-in training steps. They use only what a user's `@geonas.training` has too.

What they draw, and in which order, is part of the result file's format.
"""

import math

from geonas.compiling.kernels import compilable, subroutine
from geonas.search.weights.block import OwnBlock
from geonas.search.weights.geometry import cut_corner, edge_of, is_void, lay_line, log_uniform
from geonas.streams.rng import Rng

UNDER_CARVING = (0.0, 0.25)
"""The `renewal` and the `reach` of `move_edge` where carving makes the new blocks.

Among many classes, a block that spreads over wrong ground loses nothing, and slows each evaluation.
"""

_MOMENTUM = 0.5  # the chance that a step builds on the last one that its neuron kept
# The chance that any other step is a fine one. Those help little before an accuracy of 0.999, but
# without them a run stalls near 0.99997.
_FINE = 0.1

# The octaves of log-uniform numbers.
_COARSE_STEPS = (1, 12)
_FINE_STEPS = (12, 28)
_STEP_FACTORS = (0, 3)  # times 4, so that a step is from half to four times the one before


@compilable
def any_wedge(block: OwnBlock, rng: Rng) -> None:
    """Under the placement inherited: move the block to a uniformly drawn wedge."""
    block.set_wedge(rng.randrange(block.wedges))


@subroutine
def move_edge(block: OwnBlock, rng: Rng, renewal: float = 0.08, reach: float = math.inf) -> None:
    """Under the placement free: move one neuron's edge, or if it has none let it cut off a corner.

    The block's memory has two floats for each neuron: how far its last step moved either end.

    Args:
        block: the one that was drawn.
        rng: the stream for weights.
        renewal: the chance that the block is made anew instead, which gives spare ones a use.
        reach: the longest step, as a share of the edge's length.
    """
    neurons = block.neurons
    if rng.random() >= renewal:
        memory = block.memory
        neuron = rng.randrange(neurons)
        edge = edge_of(block, neuron, neurons)
        if not is_void(edge):
            at_start, at_stop = _draw_shifts(memory[2 * neuron], memory[2 * neuron + 1], rng)
            length = edge.stop - edge.start
            shrinking = min(1.0, reach * length / max(abs(at_start), abs(at_stop)))
            at_start *= shrinking
            at_stop *= shrinking
            normal = length, at_start - at_stop
            lay_line(block, neuron, edge, normal, (at_start, edge.start))
            memory[2 * neuron] = at_start
            memory[2 * neuron + 1] = at_stop
            return
        if neurons > 1:
            edge = edge_of(block, (neuron + 1 + rng.randrange(neurons - 1)) % neurons, neurons)
            if not is_void(edge):
                cut_corner(block, neuron, edge, rng)
                memory[2 * neuron] = 0.0
                memory[2 * neuron + 1] = 0.0
                return
    block.renew(rng)


@compilable
def _draw_shifts(last_start: float, last_stop: float, rng: Rng) -> tuple[float, float]:
    """How far a step moves the start of an edge into its block, and how far its stop.

    It moves one end, the other, both alike or both oppositely, by a log-uniform distance. Or it
    scales the last step's distance instead, or the whole last step.
    """
    last_distance = max(abs(last_start), abs(last_stop))
    if last_distance > 0 and rng.random() < _MOMENTUM:
        factor = 4 * log_uniform(rng, _STEP_FACTORS)
        if rng.randrange(2):
            return factor * last_start, factor * last_stop
        distance = factor * last_distance
    else:
        distance = log_uniform(rng, _FINE_STEPS if rng.random() < _FINE else _COARSE_STEPS)
    shift = distance if rng.randrange(2) else -distance
    way = rng.randrange(4)
    if way == 0:
        return shift, 0.0
    if way == 1:
        return 0.0, shift
    return shift, shift if way == 2 else -shift
