"""What the page may ask for, and how much."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

MOST_CLASSES, MOST_R, MOST_COUNT, MOST_POPULATION = 24, 10, 60, 100
MOST_WEDGES = 2 * MOST_R * MOST_CLASSES
MOST_NAME = 100
MOST_SEED = 2**53 - 1  # the page counts in float64
MOST_BYTES = 2**18
MOST_FILE_BYTES = 190_000  # which Base64 makes a third longer

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e6, le=1e6)]
R = Annotated[int, Field(ge=2, le=MOST_R)]
Classes = Annotated[int, Field(ge=2, le=MOST_CLASSES)]
Labels = Annotated[tuple[int, ...], Field(max_length=MOST_WEDGES)]
Angles = Annotated[tuple[Number | None, ...], Field(max_length=3 * MOST_COUNT * MOST_CLASSES)]
Name = Annotated[str, Field(max_length=MOST_NAME)]


class Request(BaseModel):
    """A request that has no fields but its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Labelling(Request):
    """A problem of the user's own: the class of each wedge's triangle and segment."""

    triangles: Labels
    segments: Labels
    name: Name = ""


class State(Request):
    """One network, for Mcc with this `r` or else for a `problem`.

    `angles` gives each block's μ, cell by cell with A first, and spares a fit. A block whose angle
    is None takes a free seat of the paper placement.
    """

    r: R | None = None
    problem: Labelling | None = None
    architecture: Annotated[str, Field(max_length=2000)]
    placement: Literal["paper", "best", "trained", "custom"] = "paper"
    angles: Angles | None = None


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
    """Run a search. What is not about the problem or the seed is a field of `Algorithm`."""

    classes: Classes
    r: R | None = None
    problem: Labelling | None = None
    seed: Annotated[int, Field(ge=0, le=MOST_SEED)]
    placement: Name = "paper"
    outer: Name | None = None
    inner: Name | None = None
    crossover: Name | None = None
    selection: Name | None = None
    population: Annotated[int, Field(le=MOST_POPULATION)] | None = None
    parents: Annotated[int, Field(le=MOST_POPULATION)] | None = None
    validation: int | None = None
    resample: Name | None = None


class Upload(Request):
    """The bytes of a network, a problem or an architecture. `name` is only ever shown."""

    name: Annotated[str, Field(max_length=255)] = ""
    data: Base64Bytes
