"""The row that `validate` keeps of each network."""

from typing import NamedTuple

import numpy as np

NO_COUNT = -1
"""The probes' triangles and segments of a network that probes cannot judge."""


class Row(NamedTuple):
    """One network's measurements, as a row of `Validation.rows` and of its CSV file.

    Attributes:
        blocks: how many blocks its architecture has.
        formula: the accuracy by Lemma 3.2.
        probes: the accuracy by probes, or NaN off the bisectors.
        polygons: the accuracy by polygons.
        samples: the accuracy by samples.
        formula_triangles: the right triangles by Lemma 3.2.
        formula_segments: the right segments by Lemma 3.2.
        probes_triangles: the right triangles by probes, or `NO_COUNT`.
        probes_segments: the right segments by probes, or `NO_COUNT`.
        versus_formula: "below", "equal" or "above".
        passed: as `Evaluation.passed`.
    """

    blocks: int
    formula: float
    probes: float
    polygons: float
    samples: float
    formula_triangles: int
    formula_segments: int
    probes_triangles: int
    probes_segments: int
    versus_formula: str
    passed: bool


ROW_TYPE = np.dtype(
    [
        ("blocks", np.int64),
        ("formula", np.float64),
        ("probes", np.float64),
        ("polygons", np.float64),
        ("samples", np.float64),
        ("formula_triangles", np.int32),
        ("formula_segments", np.int32),
        ("probes_triangles", np.int32),
        ("probes_segments", np.int32),
        ("versus_formula", "U5"),
        ("passed", np.bool_),
    ]
)
"""A `Row` within an array, of which there may be millions."""
