"""Making a counterexample small."""

from collections.abc import Callable
from typing import Any

import numpy as np

from geonas.problem.architecture import Architecture, unchecked


def shrink(architecture: Architecture, fails: Callable[[Architecture], bool]) -> Architecture:
    """Take blocks from an architecture that `fails`, until it would not fail with any one fewer."""
    counts = np.array(architecture)

    def try_lowering(index: Any, value: int) -> bool:
        """Set `counts[index]` to `value`, if that is a change after which it still fails."""
        lowered = counts.copy()
        lowered[index] = value
        if (lowered == counts).all() or not fails(unchecked(lowered.tolist())):
            return False
        counts[:] = lowered
        return True

    def lower_any_count() -> bool:
        for cell, kind in np.argwhere(counts).tolist():
            count = int(counts[cell, kind])
            if any(try_lowering((cell, kind), less) for less in sorted({0, count // 2, count - 1})):
                return True
        return False

    width = len(counts)
    while width > 0:  # empty many cells at a time, then fewer
        for first in range(0, len(counts), width):
            try_lowering(slice(first, first + width), 0)
        width //= 2
    while lower_any_count():
        pass
    return unchecked(counts.tolist())
