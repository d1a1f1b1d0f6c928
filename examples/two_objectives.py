"""pymoo's NSGA-II on accuracy against size, beside the exact front. Needs the `moo` extra."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling
from pymoo.optimize import minimize

import geonas

problem = geonas.Mcc(classes=3, r=2)
objective = geonas.Objective(problem, size="neurons")


class AccuracyAgainstSize(ElementwiseProblem):
    def __init__(self):
        low, high = objective.bounds
        super().__init__(n_var=objective.dimension, n_obj=2, xl=low, xu=high, vtype=int)

    def _evaluate(self, x, out, *args, **kwargs):
        accuracy, size = objective.both(x)
        out["F"] = [-accuracy, size]  # pymoo minimises


nsga = NSGA2(
    pop_size=64,
    sampling=IntegerRandomSampling(),
    crossover=UniformCrossover(),
    mutation=PM(eta=3, vtype=float, repair=RoundingRepair()),
)
result = minimize(AccuracyAgainstSize(), nsga, ("n_gen", 30), seed=1)
found = {objective.both(x) for x in np.atleast_2d(result.X)}
front = {(point.accuracy, point.size) for point in geonas.pareto_front(problem, "neurons").points}
print(f"NSGA-II found {len(found & front)} of the {len(front)} points of the exact front")
