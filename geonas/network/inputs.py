"""Points on their way into a module, whether it runs eagerly or is being captured as a graph."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from geonas.base.errors import InputError
from geonas.base.workers import Progress

_is_tracing: Callable[[], bool] = torch.jit.is_tracing  # type: ignore[attr-defined]


def is_captured() -> bool:
    """Whether Python cannot branch on tensors' values: under export, compile, trace or vmap."""
    return (
        torch.compiler.is_compiling()
        or _is_tracing()
        or torch._C._are_functorch_transforms_active()
    )


def as_points(points: ArrayLike | Tensor, like: Tensor) -> Tensor:
    """Checked points, [..., 2], on the device and in the precision of a module's weights."""
    try:
        given = points if isinstance(points, Tensor) else torch.from_numpy(np.array(points, float))
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(f"points must be pairs of numbers (x, y): {error}") from error
    if not _is_tracing() and given.shape[-1:] != (2,):
        raise InputError(f"points must have the shape [..., 2], not {list(given.shape)}")
    given = given.to(like.device, like.dtype)
    readable = not is_captured() and not given.is_meta and given.numel()
    if readable and not math.isfinite(given.detach().abs().amax()):
        raise InputError(f"points must be finite in {like.dtype}, but one is NaN or infinite")
    return given


def in_chunks(
    work: Callable[[Tensor], Tensor], points: Tensor, step: int, progress: Progress | None = None
) -> Tensor:
    """`work` on `step` points at a time, its results joined along their first axis.

    They go straight into one tensor: kept apart, they would pin the heap between the large passing
    ones, and memory would grow by gigabytes.
    """
    count = points.shape[0]
    joined = work(points if count <= step else points[:step])
    if count > step:
        first, joined = joined, joined.new_empty(count, *joined.shape[1:])
        joined[:step] = first
        del first
    for start in range(step, count, step):
        if progress is not None:
            progress(start, count)
        joined[start : start + step] = work(points[start : start + step])
    if progress is not None:
        progress(count, count)
    return joined
