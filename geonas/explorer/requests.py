"""What the page may ask for, and how much."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_CLASSES, MOST_R, MOST_COUNT = 24, 10, 60
MOST_BYTES = 2**18

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e6, le=1e6)]
R = Annotated[int, Field(ge=2, le=MOST_R)]


class Request(BaseModel):
    """A request that has no fields but its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class State(Request):
    """One network. `angles` gives each block's μ, cell by cell with A first, and spares a fit."""

    r: R
    architecture: Annotated[str, Field(max_length=2000)]
    placement: Literal["paper", "best", "trained", "custom"] = "paper"
    angles: (
        Annotated[tuple[Number, ...], Field(max_length=3 * MOST_COUNT * MOST_CLASSES)] | None
    ) = None


class Move(Request):
    """Turn a block towards the point (x, y), or else by some `steps`."""

    block: Annotated[int, Field(ge=0)]
    x: Number | None = None
    y: Number | None = None
    steps: Annotated[int, Field(ge=-1000, le=1000)] = 0
    snap: bool = True


class View(Request):
    """Draw and measure a network, perhaps after moving a block."""

    state: State
    move: Move | None = None


class Point(Request):
    """Classify a point."""

    state: State
    x: Number
    y: Number


class Run(Request):
    """Run (1+1)-ENAS on the real network."""

    classes: Annotated[int, Field(ge=2, le=MOST_CLASSES)]
    r: R
    outer: Literal["one-bit", "bit-wise"] = "one-bit"
    inner: Literal["local", "global"] = "local"
    seed: Annotated[int, Field(ge=0, lt=2**53)]
