"""Lemma 3.2: the closed-form fitness of an architecture."""

from dataclasses import dataclass

from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Score
from geonas.problem.mcc import Mcc


def cell_terms(a: int, b: int, c: int, r: int) -> tuple[int, int, int]:
    """I and J of a cell with these counts, and its ε were it the last cell."""
    i = min(b + c, 2 * r)  # Eq. (2)
    j = min(b, r) + min(a, r + max(r - b, 0))  # Eq. (3)
    epsilon = max(0, min(b - r, r - c))  # Eq. (5)
    return i, j, epsilon


def cell_score(a: int, b: int, c: int, r: int, last: bool) -> tuple[int, int]:
    """The triangles and segments that one cell adds to Eq. (6)."""
    i, j, epsilon = cell_terms(a, b, c, r)
    return i, j - epsilon * last


@dataclass(frozen=True)
class Lemma:
    """Lemma 3.2 for one architecture: I and J of each cell, ε, and what they add up to."""

    I: tuple[int, ...]
    J: tuple[int, ...]
    epsilon: int
    triangles: int
    segments: int
    accuracy: float

    @property
    def score(self) -> Score:
        """The exact pair. Compare this, never the accuracy."""
        return Score(self.triangles, self.segments)


def lemma(architecture: ArchitectureLike, r: int) -> Lemma:
    """The fitness that Lemma 3.2 gives an architecture on Mcc(M, r).

    >>> result = lemma("{(0,3,0),(1,3,0)}", r=2)
    >>> result.I, result.J, result.epsilon, result.score, round(result.accuracy, 6)
    ((3, 3), (2, 3), 1, Score(triangles=10, segments=8), 0.825822)
    """
    cells = Architecture(architecture)
    problem = Mcc(cells.classes, r)
    i, j, epsilons = zip(*(cell_terms(*cell, problem.r) for cell in cells), strict=True)
    score = Score(sum(i) + 2 * problem.r, sum(j) + 2 * problem.r - epsilons[-1])  # Eq. (6)
    return Lemma(i, j, epsilons[-1], *score, problem.accuracy(score))
