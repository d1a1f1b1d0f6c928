"""What the page may ask for, and how much."""

from typing import Annotated

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field

from geonas.placements.base import PLACEMENTS

MOST_CLASSES = 24
MOST_R = 10
MOST_COUNT = 60  # of one type in one cell, unless the blocks come with their weights
MOST_BLOCKS = 3 * MOST_COUNT * MOST_CLASSES
MOST_POPULATION = 100
MOST_TRAIN_STEPS = 1000
MOST_WEDGES = 2 * MOST_R * MOST_CLASSES
MOST_CORNERS = 500  # of a polygon that is drawn by clicking
MOST_POINTS = 20_000
MOST_NAME = 100
MOST_NUMBER = 1e6  # in size: of a coordinate, an angle or a bias
MOST_SEED = 2**53 - 1  # the page counts in float64
MOST_FILE_BYTES = 3_000_000
MOST_BYTES = 2**22  # of a request: Base64 makes a file a third longer

BY_HAND = "custom"
"""In place of a placement, for a network whose state gives its angles or weights."""


def _known_placement(name: str) -> str:
    return name if name == BY_HAND else PLACEMENTS.parse(name).name


Number = Annotated[float, Field(allow_inf_nan=False, ge=-MOST_NUMBER, le=MOST_NUMBER)]
R = Annotated[int, Field(ge=2, le=MOST_R)]
Classes = Annotated[int, Field(ge=2, le=MOST_CLASSES)]
Labels = Annotated[tuple[int, ...], Field(max_length=MOST_WEDGES)]
Angles = Annotated[tuple[Number | None, ...], Field(max_length=MOST_BLOCKS)]
Weights = Annotated[tuple[Number, ...], Field(max_length=2 * 3 * MOST_BLOCKS)]
Name = Annotated[str, Field(max_length=MOST_NAME)]


class Request(BaseModel):
    """A request that has no fields but its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Labelling(Request):
    """A problem of the user's own: the class of each wedge's triangle and segment."""

    triangles: Labels
    segments: Labels
    name: Name = ""


class OnProblem(Request):
    """A request that names a problem, by exactly one of these fields.

    Attributes:
        r: that of Mcc.
        problem: a labelling of wedges.
        shapes: the text of a GeoJSON or WKT file.
        points: the text of a problem file of labelled points.
    """

    r: R | None = None
    problem: Labelling | None = None
    shapes: str | None = None
    points: str | None = None


class State(OnProblem):
    """One network on one problem. Blocks go cell by cell, with A first.

    Attributes:
        architecture: the counts of blocks.
        placement: what places the blocks, if neither `angles` nor `weights` does.
        angles: each block's μ. One that is None takes a free seat of the paper placement.
        weights: in place of `angles`, the angle and then the bias of each neuron of each block.
    """

    architecture: Annotated[str, Field(max_length=2000)]
    placement: Annotated[Name, AfterValidator(_known_placement)] = PLACEMENTS.default
    angles: Angles | None = None
    weights: Weights | None = None


class Point(Request):
    """Classify a point."""

    state: State
    x: Number
    y: Number


class Run(OnProblem):
    """Run a search. What is not about the problem or the seed is a field of `Algorithm`."""

    classes: Classes
    seed: Annotated[int, Field(ge=0, le=MOST_SEED)]
    placement: Name | None = None
    outer: Name | None = None
    inner: Name | None = None
    crossover: Name | None = None
    selection: Name | None = None
    parent_selection: Name | None = None
    population: Annotated[int, Field(le=MOST_POPULATION)] | None = None
    parents: Annotated[int, Field(le=MOST_POPULATION)] | None = None
    validation: int | None = None
    resample: Name | None = None
    size: Name | None = None
    train_steps: Annotated[int, Field(le=MOST_TRAIN_STEPS)] | None = None
    target: Number | None = None
    max_blocks: int | None = None
    block_cost: Number | None = None
    init_max: Annotated[int, Field(le=MOST_COUNT)] | None = None
    max_generations: int | None = None


class Stroke(Request):
    """Give a polygon to a class of a problem of shapes.

    Attributes:
        shapes: as in a `State`, or None to begin on an empty disk.
        corners: the polygon's points (x, y), in order.
        label: the class, or None for a new one.
    """

    shapes: str | None = None
    corners: Annotated[
        tuple[tuple[Number, Number], ...], Field(min_length=3, max_length=MOST_CORNERS)
    ]
    label: Annotated[int, Field(ge=1)] | None = None


class CornerMove(Request):
    """Move a `corner` of the `shapes` to another point."""

    shapes: str
    corner: tuple[Number, Number]
    to: tuple[Number, Number]


class Upload(Request):
    """A network, a problem or an architecture.

    Attributes:
        name: the file's, which is only ever shown.
        data: its bytes.
        columns: those of x, y and the label in a table, from 1.
        mend: whether to mend shapes however much that changes them.
    """

    name: Annotated[str, Field(max_length=255)] = ""
    data: Base64Bytes
    columns: tuple[int, int, int] | None = None
    mend: bool = False
