"""The benchmark Mcc(M, r) (Definition 3.1), and the checks that tell it from other problems."""

from dataclasses import dataclass
from functools import cached_property

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import expect, whole
from geonas.base.errors import InputError
from geonas.problem.disk import Problem, mcc_labels, no_faces

_RELABELLING = {"n", "face_labels", "name", "has_formula"}
_GEOMETRY = {name for name in vars(Problem) if not name.startswith("_")} - _RELABELLING


@dataclass(frozen=True)
class Mcc(Problem):
    """The paper's problem: n = 2rM wedges whose classes take turns. It alone has Lemma 3.2.

    Args:
        classes: M, at least 2.
        r: how many sectors, lone triangles and lone segments each class has; at least 2.

    >>> Mcc(classes=3, r=2).face_labels.reshape(2, 12)
    array([[1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3],
           [1, 2, 3, 1, 2, 3, 2, 3, 1, 2, 3, 1]])
    """

    classes: int
    r: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", whole("classes (M)", self.classes, 2))
        object.__setattr__(self, "r", whole("r", self.r, 2))
        limits.CLASSES.check(self.classes)
        limits.WEDGES.check(self.n)

    def __str__(self) -> str:
        return f"Mcc(M = {self.classes}, r = {self.r})"

    @property
    def n(self) -> int:
        """The number of wedges."""
        return 2 * self.r * self.classes

    @cached_property
    def face_labels(self) -> Ints:
        """The class of each face, from 1: [2n]."""
        labels = mcc_labels(self.classes, self.n)
        labels.flags.writeable = False
        return labels

    @property
    def has_formula(self) -> bool:
        """Whether Lemma 3.2 applies, which only a subclass with other labels can deny."""
        return type(self).face_labels is Mcc.face_labels or super().has_formula


def check_problem(problem: Problem) -> Problem:
    """A problem as geonas holds it: an `Mcc` if it has those labels, or else of its own kind.

    A subclass is honoured through its labels, which are all that tables, files and workers carry.
    One that changes anything else is refused.
    """
    expect("problem", problem, Problem, "Mcc(3, 2)")
    if not problem.has_areas:
        return _check_points(problem)
    if not problem.has_faces:
        return _check_shapes(problem)
    kind = type(problem)
    for name in sorted(_GEOMETRY if kind not in (Mcc, Problem) else ()):
        if getattr(kind, name) is not getattr(Problem, name):
            raise InputError(
                f"problem: {kind.__name__} overrides {name}, which geonas cannot honour. A "
                "subclass may change face_labels only"
            )
    if kind is not Mcc and problem.has_formula:
        return Mcc(problem.classes, problem.r)
    if kind in (Mcc, Problem):
        return problem
    labels = list(problem.face_labels)
    name = problem.name or kind.__name__
    return Problem(labels[: problem.n], labels[problem.n :], problem.classes, name=name)


def _check_points(problem: Problem) -> Problem:
    from geonas.problem.points import Points

    if type(problem) is not Points:
        raise InputError(
            f"problem: geonas cannot honour {type(problem).__name__}. Give its points to Points"
        )
    return problem


def _check_shapes(problem: Problem) -> Problem:
    """Plain `Shapes`. A subclass may give its own regions to the constructor, and no more."""
    from geonas.problem.shapes import Shapes

    kind = type(problem)
    if kind is Shapes:
        return problem
    for name in sorted(_GEOMETRY | {"n", "face_labels", "has_formula"}):
        if getattr(kind, name) is not getattr(Shapes, name):
            raise InputError(
                f"problem: {kind.__name__} is neither a labelling of wedges nor plain Shapes, "
                "so geonas cannot honour it. Give its regions to Shapes"
            )
    return Shapes(
        problem.regions,
        name=problem.name or kind.__name__,
        class_names=problem.class_names,
        classes=problem.classes,
        transform=problem.transform,
    )


def problem_for(classes: int, r: int | Problem) -> Problem:
    """The problem that an argument `r` stands for, beside an architecture with so many classes."""
    if not isinstance(r, Problem):
        return Mcc(classes, r)
    if r.classes != classes:
        raise InputError(f"the architecture has {classes - 1} cells, but {r} needs {r.classes - 1}")
    return check_problem(r)


def need_formula(problem: Problem, what: str, instead: str) -> Mcc:
    """Refuse `what` on a problem that Lemma 3.2 does not describe, and suggest `instead`."""
    clean = check_problem(problem)
    if not isinstance(clean, Mcc):
        raise InputError(
            f"{what} needs Lemma 3.2, which holds for Mcc and not for {clean}. {instead}"
        )
    return clean


def need_faces(problem: Problem, what: str, instead: str) -> Problem:
    """Refuse `what` on a problem of shapes or points, and suggest `instead`."""
    clean = check_problem(problem)
    if not clean.has_faces:
        raise no_faces(clean, what, instead)
    return clean
