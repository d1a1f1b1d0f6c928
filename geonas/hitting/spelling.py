"""How a benchmark writes its genotypes. Within geonas, their values always count from 0."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from geonas.base.errors import InputError, quote
from geonas.hitting.encoding import Genotype, GenotypeLike, parse_genotype, unquoted

_OPERATION = re.compile(r"[^\s|~+]+(?=~\d)")  # the "none" of |none~0|
_NAS_BENCH_201 = ("none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3")

# TransNAS-Bench-101 names a cell as in 64-41414-0_01_110: the channels and the macro skeleton,
# which all its cells share, and then for each node a digit for each edge that enters it.
_TRANSNAS = re.compile(r"(?P<prefix>[0-9]+-[0-9]+-)(?P<edges>[0-9](_[0-9]{2,})+)")

Template: TypeAlias = tuple[str, ...]
"""The fixed text of a genotype: that before its positions, between them and after them."""


class Numbers(NamedTuple):
    """Digits, or numbers with separators, of which `first` stands for the value 0."""

    template: Template
    first: int

    def parse(self, text: str) -> Genotype:
        """A genotype's values. Any separators are taken, and not only the table's."""
        values = tuple(number - self.first for number in parse_genotype(text))
        if min(values) < 0:
            raise InputError(f"genotype {quote(text)} must count from 1, as the table does")
        return values

    def spell(self, genotype: Iterable[int]) -> str:
        """A genotype as the table would write it."""
        return _fill(self.template, [str(value + self.first) for value in genotype])


class Operations(NamedTuple):
    """NAS-Bench-201's spelling, as in |none~0|+|none~0|skip_connect~1|. Value k is `names[k]`."""

    template: Template
    names: tuple[str, ...]

    def parse(self, text: str) -> Genotype:
        """A genotype's values."""
        bare = unquoted(text)
        found = _OPERATION.findall(bare)
        if tuple(_OPERATION.split(bare)) != self.template or not set(found) <= set(self.names):
            example = self.spell([0] * (len(self.template) - 1))
            raise InputError(
                f"genotype {quote(text)} must be written as {example}, with the operations "
                f"{', '.join(self.names)}"
            )
        return tuple(map(self.names.index, found))

    def spell(self, genotype: Iterable[int]) -> str:
        """A genotype as the table would write it."""
        names = dict(enumerate(self.names))
        return _fill(self.template, [names.get(value, str(value)) for value in genotype])


class TransNasCells(NamedTuple):
    """TransNAS-Bench-101's spelling of a cell: a fixed `prefix`, and a digit for each edge."""

    prefix: str
    edges: Template

    def parse(self, text: str) -> Genotype:
        """A genotype's values."""
        match = _TRANSNAS.fullmatch(unquoted(text))
        if (
            match is None
            or match["prefix"] != self.prefix
            or tuple(re.split(r"\d", match["edges"])) != self.edges
        ):
            example = self.spell([0] * (len(self.edges) - 1))
            raise InputError(
                f"genotype {quote(text)} must be written as {example}, with a digit for each edge "
                f"after {self.prefix}. A table holds one search space"
            )
        return parse_genotype(match["edges"].replace("_", ""))

    def spell(self, genotype: Iterable[int]) -> str:
        """A genotype as the table would write it."""
        return self.prefix + _fill(self.edges, [str(value) for value in genotype])


Spelling: TypeAlias = Numbers | Operations | TransNasCells


def spelling_of(genotypes: Sequence[GenotypeLike]) -> Spelling:
    """The spelling of a table: that of its first genotype, with the values of all of them."""
    texts = [unquoted(genotype) for genotype in genotypes if isinstance(genotype, str)]
    if len(texts) < len(genotypes):
        return Numbers(template=(), first=0)
    if _OPERATION.search(texts[0]):
        return _operations_of(texts)
    if cell := _TRANSNAS.fullmatch(texts[0]):
        return TransNasCells(cell["prefix"], tuple(re.split(r"\d", cell["edges"])))
    has_separators = re.search(r"\d\D+\d", texts[0])
    number = re.compile(r"\d+" if has_separators else r"\d")
    has_zero = any(not found.strip("0") for text in texts for found in number.findall(text))
    return Numbers(tuple(number.split(texts[0])), first=0 if has_zero else 1)


def _operations_of(texts: list[str]) -> Operations:
    """NAS-Bench-201's operations keep their published order; others follow alphabetically."""
    found = {name for text in texts for name in _OPERATION.findall(text)}
    known = [name for name in _NAS_BENCH_201 if name in found]
    templates = Counter(tuple(_OPERATION.split(text)) for text in texts)
    ((commonest, _),) = templates.most_common(1)
    return Operations(commonest, (*known, *sorted(found.difference(known))))


def _fill(template: Template, words: list[str]) -> str:
    """The words in their template, or plainly joined where that would not show them apart."""
    has_long_word = max(map(len, words)) > 1
    run_together = has_long_word and "" in template[1:-1]
    if run_together or len(words) != len(template) - 1:
        return ("-" if has_long_word else "").join(words)
    return "".join(before + word for before, word in zip(template, (*words, ""), strict=True))
