"""What shapes and labelled points have in common."""

from typing import NoReturn

from geonas.problem.disk import Problem, no_faces


class FacelessProblem(Problem):
    """A problem that has no wedges, so that all that is about faces raises an `InputError`."""

    _class_names: tuple[str, ...]

    @property
    def class_names(self) -> tuple[str, ...]:
        """The name of each class, or an empty text for one that has none: [M]."""
        return self._class_names

    @property
    def has_faces(self) -> bool:
        """False, as the disk is not cut into wedges."""
        return False

    @property
    def has_formula(self) -> bool:
        """False, as Lemma 3.2 counts faces."""
        return False

    @property
    def n(self) -> NoReturn:
        """Refused, as there are no wedges. Every other property of faces reads this one."""
        raise no_faces(self, "this", "Use Mcc, or a labelling of wedges")

    @property
    def face_labels(self) -> NoReturn:
        """Refused, as there are no faces."""
        raise no_faces(self, "face_labels", "Use Mcc, or a labelling of wedges")
