"""The error that ends a decomposition."""

from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture

SPLIT_FACE = "a block covers part of a face, which one probe cannot judge"


class NotDecomposable(InputError):
    """The networks cannot be taken apart cell by cell. The message says why.

    Attributes:
        architecture: that of the network which showed it, if one did.
    """

    def __init__(self, message: str, architecture: Architecture | None = None) -> None:
        super().__init__(message)
        self.architecture = architecture
