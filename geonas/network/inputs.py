"""Points on their way into a module, whether it runs eagerly or is being captured as a graph."""

import math

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from geonas.base.errors import InputError


def is_captured(points: object) -> bool:
    """Whether Python cannot branch on these points: under export, compile, trace or vmap."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return True
    return isinstance(points, Tensor) and torch.func.debug_unwrap(points) is not points


def as_points(points: ArrayLike | Tensor, like: Tensor) -> Tensor:
    """Checked points, [..., 2], on the device and in the precision of a module's weights."""
    try:
        given = points if isinstance(points, Tensor) else torch.from_numpy(np.array(points, float))
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(f"points must be pairs of numbers (x, y): {error}") from error
    if not torch.jit.is_tracing() and given.shape[-1:] != (2,):  # type: ignore[attr-defined, no-untyped-call]
        raise InputError(f"points must have the shape [..., 2], not {list(given.shape)}")
    given = given.to(like.device, like.dtype)
    readable = not is_captured(given) and not given.is_meta and given.numel()
    if readable and not math.isfinite(given.detach().abs().amax()):
        raise InputError(f"points must be finite in {like.dtype}, but one is NaN or infinite")
    return given
