"""How many blocks a problem has use for, under the paper placement."""

from functools import lru_cache

import numpy as np

from geonas.base.arrays import Ints
from geonas.network.placement import class_wedges
from geonas.problem.disk import Problem


@lru_cache(maxsize=32)
def plainest_optimum(problem: Problem) -> Ints:
    """[cells, 3]: an A for each lone segment, a B for each sector, a C for each lone triangle."""
    shapes, cells = ("segments", "sectors", "triangles"), range(1, problem.classes)
    return np.array(
        [[len(class_wedges(problem, cell, faces)) for faces in shapes] for cell in cells]
    )


def filling_counts(problem: Problem) -> Ints:
    """[cells]: a count from which on further blocks of any type only double up."""
    segments, sectors, triangles = plainest_optimum(problem).T
    return np.asarray(sectors + np.maximum(segments, triangles) + 1)
