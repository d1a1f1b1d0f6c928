"""Every size limit, in one place. docs/limits.md lists them for users."""

from typing import NamedTuple

from geonas.base.errors import InputError, quote


class Limit(NamedTuple):
    """The most of something that geonas takes on."""

    what: str
    most: int

    def check(self, value: int, advice: str = "") -> int:
        """Return `value`, or refuse it by the limit's name."""
        if value > self.most:
            shown = f"{value:,}" if value < 10**30 else quote(value)
            message = f"{self.what}: {shown} is over the limit of {self.most:,}"
            raise InputError(f"{message}. {advice}" if advice else message)
        return value


CLASSES = Limit("classes M", 1_000_000)
WEDGES = Limit("wedges n = 2rM", 2_000_000_000)  # so that a packed score fits 63 bits
COUNT = Limit("blocks of one type in a cell", 1_000_000_000)

NETWORK_CLASSES = Limit("classes M of a real network", 5_000)
NETWORK_WEDGES = Limit("wedges n = 2rM of a real network", 200_000)
BLOCKS = Limit("blocks in a network", 500_000)
VERTICES = Limit("vertices in a problem of shapes", 50_000)
POINTS = Limit("labelled points in a problem, with those held out", 250_000)
FACELESS_CLASSES = Limit("classes M of shapes or of labelled points", 500)
PIECES = Limit("pieces into which the blocks cut the disk", 5_000_000)
SAMPLES = Limit("samples", 1_000_000_000)
TRAINED_WEDGES = Limit("wedges n = 2rM of a trained placement", 5_000)
TRAINED_BLOCKS = Limit("blocks in a trained placement", 20_000)
WEDGE_KINDS = Limit("distinct pairs of labels (triangle, segment) in a best placement", 10_000)
PLOT_CLASSES = Limit("classes M in a picture", 500)
DIAGRAM_BLOCKS = Limit("blocks in a network diagram", 3_000)
LANDSCAPE_R = Limit("r in a landscape", 100)

ENUMERATION = Limit("architectures to validate", 5_000_000)
PROOF_CLASSES = Limit("classes M in a proof", 500)  # so that Python prints the count of networks
PROOF_WORK = Limit("cells × choices of a cell's counts × wedges in a proof", 2_000_000_000)
PROOF_CHOICES = Limit("choices of a cell's counts in a proof", 1_000_000)
PROOF_AUDITS = Limit("networks × cells in a proof's audit", 2_000_000)
WEIGHT_POINTS = Limit("points in a map of hidden weights", 5_000_000)
FRONT_R = Limit("r of an exact front", 100)
FRONT_CELLS = Limit("sizes × cells of an exact front", 5_000_000)

POPULATION = Limit("population", 1_000)
POPULATION_CELLS = Limit("cells in a population", 10_000_000)
OPERATIONS = Limit("K of global:K", 10_000)
HEAVY_TAIL = Limit("values of a heavy tail, (M − 1)/2 or 2r", 20_000)
VALIDATION = Limit("points of a validation set", 10**12)
FORWARD_POINTS = Limit("points × classes of a validation set under forward", 50_000_000)
POINT_CLASSES = Limit("training points × classes in a search", 25_000_000)
TRAIN_STEPS = Limit("train_steps", 1_000_000)
BLOCK_CAP = Limit("max_blocks", 10**15)
INHERITED_WEIGHTS = Limit("room for weights in a population that inherits them", 200_000_000)
WEDGE_CLASSES = Limit("wedges × classes with inherited blocks on bisectors", 10_000_000)
GENERATIONS = Limit("max_generations", 10**15)
HISTORY = Limit("wedges n, or else max_generations, of one search with its history", 10_000_000)
RUNS = Limit("runs", 100_000_000)
SETTINGS = Limit("settings in a grid", 100_000)
WORKERS = Limit("workers", 1_024)

RUNTIME_CLASSES = Limit("classes M of an exact runtime", 1_000_000_000)
RUNTIME_LOCAL = Limit("r or init_max of an exact runtime with local mutation", 60)
RUNTIME_GLOBAL = Limit("r or init_max of an exact runtime with any other mutation", 20)
RUNTIME_OPERATIONS = Limit("mean operations in a mutation of an exact runtime", 25)
RUNTIME_IDLE = Limit("mutations for each that has an operation, in an exact runtime", 20)
POSITIONS = Limit("positions n in a genotype", 2_000)
GENE_VALUES = Limit("L", 1_000_000)
DISTANCE_PAIRS = Limit("pairs (d1, d2) in the bound of mutations 3 and 4", 100_000)
HITTING_RUNS = Limit("runs of a hitting time", 10_000_000)

FILE_BYTES = Limit("bytes in an input file", 64 * 2**20)
POINT_BYTES = Limit("bytes in an input file of points", 128 * 2**20)
NESTING = Limit("levels of brackets in an input", 32)
TRACED = Limit("points × classes to classify", 10_000_000)
