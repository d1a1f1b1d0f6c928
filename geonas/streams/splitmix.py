"""The random stream: SplitMix64, in integers only, so that a run is the same on every machine.

What a part draws, and in which order, is part of the result file's format: see docs/formats.md.
"""

import hashlib
import json
import random
from collections.abc import Iterable
from decimal import MIN_EMIN, Decimal, localcontext
from typing import Any, NoReturn

from geonas.base.errors import InputError
from geonas.compiling.kernels import Vector, compilable, scale, wrap

_GAMMA = 0x9E3779B97F4A7C15  # the step between two states: 2⁶⁴ over the golden ratio
_CERTAIN = 2**62  # a probability of 1 in a table of thresholds, which must fit an int64


@compilable
def mix(word: int) -> int:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    word = wrap((word ^ (word >> 30)) * 0xBF58476D1CE4E5B9)
    word = wrap((word ^ (word >> 27)) * 0x94D049BB133111EB)
    return word ^ (word >> 31)


@compilable
def draw(state: Vector) -> int:
    """The next 64 random bits. `state` holds one word."""
    word = wrap(state[0] + _GAMMA)
    state[0] = word
    return mix(word)


@compilable
def put_back(state: Vector, draws: int) -> None:
    """Undo the last draws."""
    state[0] = wrap(state[0] - wrap(draws) * _GAMMA)


@compilable
def below(state: Vector, size: int) -> int:
    """A uniform integer in 0..size − 1."""
    return scale(draw(state), size)


@compilable
def uniform(state: Vector) -> float:
    """A uniform float in [0, 1), from as many of the 64 bits as a float holds."""
    return (draw(state) >> 11) / 2**53


@compilable
def other_than(state: Vector, value: int, size: int) -> int:
    """A uniform integer in 0..size − 1 that is not `value`: a mate, or a gene's new value."""
    other = below(state, size - 1)
    return other + (other >= value)


@compilable
def draw_count(state: Vector, thresholds: Vector) -> int:
    """A count from a law given as its cumulative probabilities times 2⁶²."""
    level = below(state, _CERTAIN)
    count = 0
    while level >= thresholds[count]:
        count += 1
    return count


def thresholds(chances: Iterable[Decimal | float]) -> tuple[int, ...]:
    """The table for `draw_count`, from the chances of 0, 1, 2 and so on.

    It ends where less than 2⁻⁶³ is left, and is empty if the count is always 1: nothing is drawn.
    """
    table = []
    total = Decimal(0)
    with localcontext(prec=50, Emin=MIN_EMIN):  # float functions differ between machines
        for chance in chances:
            total += Decimal(chance)
            table.append(round(total * _CERTAIN))
            if table[-1] >= _CERTAIN:
                break
    is_always_one = len(table) == 2 and table[0] == 0
    return () if is_always_one else (*table[:-1], _CERTAIN)


@compilable
def run_state(key: int, run: int) -> int:
    """Where the stream of one run of a setting starts."""
    return mix(wrap(key + mix(wrap(wrap(run) * _GAMMA))))


def setting_key(seed: int, *setting: int | str) -> int:
    """64 bits that depend on the seed and the setting, and on nothing else."""
    digest = hashlib.blake2b(json.dumps([seed, *setting]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


class Stream(random.Random):
    """One run's stream as a `random.Random`, which is what a user's plain functions receive."""

    def __init__(self, word: int = 0) -> None:
        self.state = [word]
        self.gauss_next = None

    def seed(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "rng.seed() would cut the run loose from its seed. Give the seed to evolve, Search or "
            "sweep; for a generator of your own, use random.Random(rng.getrandbits(64))"
        )

    def random(self) -> float:
        return uniform(self.state)

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, 64):
            bits = (bits << 64) | draw(self.state)
        surplus = -k % 64
        return bits >> surplus

    def getstate(self) -> tuple[Any, ...]:
        return self.state[0], self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.state[0], self.gauss_next = state
