"""Lemma 3.2: the closed-form fitness of an architecture."""

from dataclasses import dataclass

from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import need_formula, problem_for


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
    """Lemma 3.2 for one architecture: I and J of each cell, ε, and what they add up to.

    Attributes:
        I: the triangles that each cell gets right, by Eq. (2): [M − 1].
        J: the segments, by Eq. (3): [M − 1].
        epsilon: the segments of class M that the last cell spoils, by Eq. (5).
        triangles: ΣI + 2r.
        segments: ΣJ + 2r − ε.
        accuracy: the share of the disk that those faces cover.
    """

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


def lemma(architecture: ArchitectureLike, r: int | Problem) -> Lemma:
    """The fitness that Lemma 3.2 gives an architecture on Mcc(M, r).

    Args:
        architecture: the counts (nA, nB, nC) of each of the M − 1 cells.
        r: that of Mcc(M, r), or a `Problem` with its labels. Any other is refused.

    Returns:
        The lemma's terms, score and accuracy.

    >>> result = lemma("{(0,3,0),(1,3,0)}", r=2)
    >>> result.I, result.J, result.epsilon, result.score, round(result.accuracy, 6)
    ((3, 3), (2, 3), 1, Score(triangles=10, segments=8), 0.825822)
    """
    cells = Architecture(architecture)
    instead = "Measure the network, as `evaluate` does"
    problem = need_formula(problem_for(cells.classes, r), "the formula", instead)
    i, j, epsilons = zip(*(cell_terms(*cell, problem.r) for cell in cells), strict=True)
    score = Score(sum(i) + 2 * problem.r, sum(j) + 2 * problem.r - epsilons[-1])  # Eq. (6)
    return Lemma(i, j, epsilons[-1], *score, problem.accuracy(score))
