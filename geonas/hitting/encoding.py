"""The combination encoding of the hitting-time supplement, and its Mutations 1–4."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, TypeAlias

from geonas.base import limits
from geonas.base.checks import expect, whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import Vector, compilable
from geonas.search.mutation import BitWise
from geonas.search.outer_inner import table_of
from geonas.streams.splitmix import below, draw_count, other_than

Genotype: TypeAlias = tuple[int, ...]
GenotypeLike: TypeAlias = str | Iterable[int]


@compilable
class Operator(NamedTuple):
    """The kernel of one of Mutations 1–4 on an encoding.

    Attributes:
        bits: The encoding's binary positions.
        L: A gene's highest value.
        mutation: 1, 2, 3 or 4.
        q: How many positions change, unless that is drawn.
        picks: The thresholds by which Mutation 4 draws that number; empty for the others.
    """

    bits: int
    L: int
    mutation: int
    q: int
    picks: Vector


@dataclass(frozen=True)
class Encoding:
    """Genotypes of `bits` binary positions, followed by `genes` positions with values 0..L.

    Args:
        bits: The binary positions, n1.
        genes: The other positions, n2.
        L: A gene's highest value.

    >>> encoding = Encoding(bits=2, genes=2, L=2)
    >>> encoding.distance("0112", "0020")
    (1, 2)
    """

    bits: int
    genes: int
    L: int

    def __post_init__(self) -> None:
        for name, least in (("bits", 0), ("genes", 0), ("L", 1)):
            object.__setattr__(self, name, whole(name, getattr(self, name), least))
        limits.POSITIONS.check(whole("bits + genes", self.n, 1))
        limits.GENE_VALUES.check(self.L)

    @property
    def n(self) -> int:
        """The number of positions."""
        return self.bits + self.genes

    @property
    def neighbours(self) -> int:
        """Q, the number of genotypes one change away."""
        return self.bits + self.L * self.genes

    @property
    def sizes(self) -> tuple[int, ...]:
        """How many values each position has."""
        return (2,) * self.bits + (self.L + 1,) * self.genes

    def genotype(self, value: GenotypeLike) -> Genotype:
        """A genotype of this encoding, from numbers or from text such as "0120".

        Args:
            value: One number or digit for each position.

        Returns:
            Its n values.
        """
        values = parse_genotype(value)
        in_range = all(number < size for number, size in zip(values, self.sizes, strict=False))
        if len(values) != self.n or not in_range:
            raise InputError(
                f"genotype {quote(value)} must be {self.bits} bits and then {self.genes} genes "
                f"in 0..{self.L}"
            )
        return values

    def spell(self, genotype: Iterable[int]) -> str:
        """A genotype as text, leading zeros and all.

        Args:
            genotype: Its n values.

        Returns:
            One digit for each position, or numbers between dashes if L is 10 or more.
        """
        return ("" if self.L < 10 else "-").join(map(str, genotype))

    def distance(self, one: GenotypeLike, other: GenotypeLike) -> tuple[int, int]:
        """Count where two genotypes differ.

        Args:
            one: A genotype.
            other: Another.

        Returns:
            (d1, d2): the mismatches among the bits, and among the genes.
        """
        differs = [a != b for a, b in zip(self.genotype(one), self.genotype(other), strict=True)]
        return sum(differs[: self.bits]), sum(differs[self.bits :])

    def mutate(
        self, genotype: GenotypeLike, mutation: int, rng: Random, *, q: int | None = None
    ) -> Genotype:
        """Make an offspring.

        Args:
            genotype: The parent.
            mutation: 1, 2, 3 or 4.
            rng: The source of randomness.
            q: The positions that Mutation 3 changes.

        Returns:
            The offspring's n values.
        """
        values = list(self.genotype(genotype))
        state = [rng.getrandbits(64)]
        mutate_genotype(state, make_operator(self, mutation, q), values, list(range(self.n)))
        return tuple(values)


def unquoted(text: str) -> str:
    """A genotype without the ' or ="…" that keeps it text in a spreadsheet."""
    return text.strip().lstrip("=").strip("'\" ")


def parse_genotype(text: GenotypeLike) -> Genotype:
    """The values in a text, one digit a position or numbers with separators, or in a sequence."""
    if not isinstance(text, str):
        expect("a genotype", text, Iterable, '"0120" or (0, 1, 2, 0)')
        return tuple(whole("a genotype's value", number) for number in text)
    bare = unquoted(text).strip("'\"()[] ")
    if re.fullmatch(r"[0-9]+", bare):
        return tuple(map(int, bare))
    if not re.fullmatch(r"[0-9]{1,9}([\s,\-_]+[0-9]{1,9})+", bare):
        raise InputError(f"a genotype must be digits, such as 0120 or 0-1-12-0, not {quote(text)}")
    return tuple(map(int, re.findall(r"\d+", bare)))


def make_operator(encoding: Encoding, mutation: int, q: int | None) -> Operator:
    """The kernel of a mutation, if its number and its q go together."""
    expect("encoding", encoding, Encoding, "Encoding(21, 5, 2)")
    mutation = whole("mutation", mutation, 1)
    if mutation > 4:
        raise InputError(f"mutation must be 1, 2, 3 or 4, not {quote(mutation)}")
    if (mutation == 3) != (q is not None):
        raise InputError("q, the number of positions changed, goes with mutation 3 and no other")
    changed = 1 if q is None else whole("q", q, 1)
    if changed > encoding.n:
        raise InputError(f"q must be at most the {encoding.n} positions, not {quote(q)}")
    picks = table_of(BitWise(), encoding.n) if mutation == 4 else ()
    return Operator(encoding.bits, encoding.L, mutation, changed, picks)


@compilable
def _change(state: Vector, operator: Operator, genotype: Vector, position: int) -> None:
    """Give a position one of its other values, uniformly."""
    if position < operator.bits:
        genotype[position] = 1 - genotype[position]
    else:
        genotype[position] = other_than(state, genotype[position], operator.L + 1)


@compilable
def mutate_genotype(state: Vector, operator: Operator, genotype: Vector, order: Vector) -> None:
    """Mutate in place. `order` is any permutation of the positions, and gets shuffled."""
    n = len(genotype)
    bits = operator.bits
    if operator.mutation == 2:  # one of the Q neighbours: a gene has L of them, a bit one
        neighbour = below(state, bits + operator.L * (n - bits))
        position = neighbour if neighbour < bits else bits + (neighbour - bits) // operator.L
        _change(state, operator, genotype, position)
        return
    changes = draw_count(state, operator.picks) if len(operator.picks) else operator.q
    for i in range(changes):  # distinct positions, by the first steps of a Fisher–Yates shuffle
        j = i + below(state, n - i)
        order[i], order[j] = order[j], order[i]
        _change(state, operator, genotype, order[i])
