"""How a benchmark writes its genotypes: digits from 0 or from 1, or NAS-Bench-201's operations."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from geonas.base.errors import InputError, quote
from geonas.hitting.encoding import Genotype, GenotypeLike, parse_genotype

_OPERATION = re.compile(r"[^\s|~+]+(?=~\d)")
_NAS_BENCH_201 = ("none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3")


class Spelling(NamedTuple):
    """A way to write genotypes, whose values count from 0 within geonas."""

    between: tuple[str, ...]  # the text before, between and after the positions
    first: int  # the number that stands for the value 0
    operations: tuple[str, ...]  # or else each value's name

    @classmethod
    def of(cls, genotypes: Sequence[GenotypeLike]) -> Self:
        """The spelling of a table, judged by all its genotypes."""
        texts = [_bare(genotype) for genotype in genotypes if isinstance(genotype, str)]
        if len(texts) < len(genotypes):
            return cls((), 0, ())
        if _OPERATION.search(texts[0]):
            names = {name for text in texts for name in _OPERATION.findall(text)}
            known = [name for name in _NAS_BENCH_201 if name in names]
            operations = (*known, *sorted(names.difference(known)))
            usual = Counter(tuple(_OPERATION.split(text)) for text in texts).most_common(1)
            return cls(usual[0][0], 0, operations)
        number = r"\d+" if re.search(r"\d\D+\d", texts[0]) else r"\d"
        has_zero = any(int(found[:10]) == 0 for text in texts for found in re.findall(number, text))
        return cls(tuple(re.split(number, texts[0])), 0 if has_zero else 1, ())

    def parse(self, genotype: GenotypeLike) -> Genotype:
        """The values of a genotype. Text is in this spelling; numbers are the values already."""
        if not isinstance(genotype, str):
            return parse_genotype(genotype)
        if not self.operations:
            values = tuple(value - self.first for value in parse_genotype(genotype))
            if min(values) < 0:
                raise InputError(f"genotype {quote(genotype)} must count from 1, as the table does")
            return values
        text = _bare(genotype)
        names = _OPERATION.findall(text)
        if tuple(_OPERATION.split(text)) != self.between or set(names) - set(self.operations):
            raise InputError(
                f"genotype {quote(genotype)} must be written as "
                f"{self.spell([0] * (len(self.between) - 1))}, with the operations "
                f"{', '.join(self.operations)}"
            )
        return tuple(map(self.operations.index, names))

    def spell(self, genotype: Iterable[int]) -> str:
        """A genotype as the table would write it."""
        named = dict(enumerate(self.operations))
        words = [named.get(value, str(value + self.first)) for value in genotype]
        crowded = "" in self.between[1:-1] and max(map(len, words)) > 1
        if crowded or len(words) != len(self.between) - 1:
            return ("-" if max(map(len, words)) > 1 else "").join(words)
        return "".join(map(str.__add__, self.between, (*words, "")))


def _bare(text: str) -> str:
    """Without the ' or ="…" that keeps it text in a spreadsheet."""
    return text.strip().lstrip("=").strip("'\" ")
