"""The random stream: SplitMix64, in integers only, so that a run is the same on every machine.

The functions here and in `operators` are *rules*: the plain loop calls them on lists, and Numba
compiles the very same code for arrays. They must stay within what both understand.
"""

import hashlib
import json
import random
from typing import Any, TypeAlias

Vector: TypeAlias = Any
"""Integers in a list (plain loop) or in an array (compiled loop)."""

_GAMMA = 0x9E3779B97F4A7C15


def wrap(value: int) -> int:
    """The low 64 bits."""
    return value & 0xFFFFFFFFFFFFFFFF


def scale(word: int, size: int) -> int:
    """Map a 64-bit word onto 0..size − 1, with a bias below size / 2⁶⁴."""
    return word * size >> 64


def mix(word: int) -> int:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    word = wrap((word ^ word >> 30) * 0xBF58476D1CE4E5B9)
    word = wrap((word ^ word >> 27) * 0x94D049BB133111EB)
    return word ^ word >> 31


def draw(state: Vector) -> int:
    """The next 64 random bits. `state` holds one word."""
    word = wrap(state[0] + _GAMMA)
    state[0] = word
    return mix(word)


def put_back(state: Vector, draws: int) -> None:
    """Undo the last draws."""
    state[0] = wrap(state[0] - wrap(draws) * _GAMMA)


def below(state: Vector, size: int) -> int:
    """A uniform integer in 0..size − 1."""
    return scale(draw(state), size)


def other_than(state: Vector, value: int, size: int) -> int:
    """A uniform integer in 0..size − 1 that is not `value`: a mate, or a gene's new value."""
    other = below(state, size - 1)
    return other + (other >= value)


def draw_count(state: Vector, thresholds: Vector) -> int:
    """A count from a law given as its cumulative probabilities times 2⁶²."""
    level = below(state, 1 << 62)
    count = 0
    while level >= thresholds[count]:
        count += 1
    return count


def run_state(key: int, run: int) -> int:
    """Where the stream of one run of a setting starts."""
    return mix(wrap(key + mix(wrap(wrap(run) * _GAMMA))))


def setting_key(seed: int, *setting: int | str) -> int:
    """64 bits that depend on the seed and the setting, and on nothing else."""
    digest = hashlib.blake2b(json.dumps([seed, *setting]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


class Stream(random.Random):
    """One run's stream as a `random.Random`, which is what a user's own operators receive."""

    def __init__(self, word: int = 0) -> None:
        self.state = [word]
        self.gauss_next = None

    def random(self) -> float:
        return (draw(self.state) >> 11) / 2**53

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, 64):
            bits = bits << 64 | draw(self.state)
        return bits >> -k % 64

    def getstate(self) -> tuple[Any, ...]:
        return self.state[0], self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.state[0], self.gauss_next = state
