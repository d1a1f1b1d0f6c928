"""A geometric neural-network simulator for evolutionary architecture search on Mcc.

The names in `__all__` are the supported interface. Each is imported when it is first used, so
that torch, Numba and matplotlib cost nothing until they are needed.
"""

from typing import TYPE_CHECKING

from geonas.base.lazy import lazy_names
from geonas.base.version import __version__ as __version__

if TYPE_CHECKING:
    from geonas import plots
    from geonas.base.errors import InputError
    from geonas.experiments.reports import report
    from geonas.experiments.sweeps import sweep
    from geonas.explorer.server import explore
    from geonas.fitting.best import best_placement
    from geonas.fitting.build import build_network
    from geonas.fitting.trained import train_placement
    from geonas.hitting.encoding import Encoding
    from geonas.hitting.laws import transitions
    from geonas.hitting.table import FitnessTable, read_table
    from geonas.hitting.times import hitting_time
    from geonas.measure.outlines import disk_area
    from geonas.measure.points import classify
    from geonas.measure.polygons import measure_polygons
    from geonas.measure.probes import measure_probes
    from geonas.measure.samples import measure_samples
    from geonas.network.classifier import Network
    from geonas.network.file import load_network, save_network
    from geonas.network.placement import Block
    from geonas.problem.architecture import Architecture
    from geonas.problem.formula import lemma
    from geonas.problem.mcc import Mcc, Score
    from geonas.problem.points import read_points
    from geonas.search.algorithm import Algorithm
    from geonas.search.asktell import Search
    from geonas.search.evaluators import NetworkEvaluator
    from geonas.search.evolve import evolve
    from geonas.search.objective import Objective
    from geonas.theory.evaluation import evaluate
    from geonas.theory.runtime import exact_runtime, theorem_bounds
    from geonas.theory.validation import validate
    from geonas.workflows.demo import demo
    from geonas.workflows.reproduction import reproduce
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "base.errors": "InputError",
            "experiments.reports": "report",
            "experiments.sweeps": "sweep",
            "explorer.server": "explore",
            "fitting.best": "best_placement",
            "fitting.build": "build_network",
            "fitting.trained": "train_placement",
            "measure.outlines": "disk_area",
            "measure.points": "classify",
            "measure.polygons": "measure_polygons",
            "measure.probes": "measure_probes",
            "measure.samples": "measure_samples",
            "network.classifier": "Network",
            "network.file": "load_network save_network",
            "network.placement": "Block",
            "plots": "plots",
            "problem.architecture": "Architecture",
            "problem.formula": "lemma",
            "problem.mcc": "Mcc Score",
            "problem.points": "read_points",
            "search.algorithm": "Algorithm",
            "search.asktell": "Search",
            "hitting.encoding": "Encoding",
            "search.evaluators": "NetworkEvaluator",
            "search.evolve": "evolve",
            "search.objective": "Objective",
            "hitting.table": "FitnessTable read_table",
            "theory.evaluation": "evaluate",
            "hitting.times": "hitting_time",
            "hitting.laws": "transitions",
            "theory.runtime": "exact_runtime theorem_bounds",
            "theory.validation": "validate",
            "workflows.demo": "demo",
            "workflows.reproduction": "reproduce",
        },
    )

__all__ = [
    "Algorithm",
    "Architecture",
    "Block",
    "Encoding",
    "FitnessTable",
    "InputError",
    "Mcc",
    "Network",
    "NetworkEvaluator",
    "Objective",
    "Score",
    "Search",
    "best_placement",
    "build_network",
    "classify",
    "demo",
    "disk_area",
    "evaluate",
    "evolve",
    "exact_runtime",
    "explore",
    "hitting_time",
    "lemma",
    "load_network",
    "measure_polygons",
    "measure_probes",
    "measure_samples",
    "plots",
    "read_points",
    "read_table",
    "report",
    "reproduce",
    "save_network",
    "sweep",
    "theorem_bounds",
    "train_placement",
    "transitions",
    "validate",
]


def __dir__() -> list[str]:
    return __all__
