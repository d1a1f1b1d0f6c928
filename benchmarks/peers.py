"""(1+1)-ENAS with one-bit local mutation on Lemma 3.2, as each tool's users would write it.

Every function makes some runs and returns their generations. None imports geonas. Scores are
integers, so that ties are exact here too.
"""

import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

M, R = 20, 10
CELLS, N = M - 1, 2 * R * M
OPTIMUM = 2 * R * CELLS * (N + 2)


def fitness(x: list[int]) -> int:
    triangles = segments = 0
    for k in range(0, len(x), 3):
        a, b, c = x[k], x[k + 1], x[k + 2]
        triangles += min(b + c, 2 * R)
        segments += min(b, R) + min(a, R + max(R - b, 0))
    return triangles * (N + 1) + segments - max(0, min(b - R, R - c))


def cell_fitness(a: NDArray, b: NDArray, c: NDArray, last: NDArray) -> NDArray:
    """One cell's share, on arrays."""
    segments = np.minimum(b, R) + np.minimum(a, R + np.maximum(R - b, 0))
    penalty = last * np.maximum(0, np.minimum(b - R, R - c))
    return np.minimum(b + c, 2 * R) * (N + 1) + segments - penalty


def mutate(x: list[int]) -> list[int]:
    cell, kind, operation = 3 * random.randrange(CELLS), random.randrange(3), random.randrange(3)
    if operation == 0:
        x[cell + kind] += 1
    elif x[cell + kind] > 0:
        x[cell + kind] -= 1
        if operation == 2:
            x[cell + (kind + 1 + random.randrange(2)) % 3] += 1
    return x


def initial() -> list[int]:
    return [random.randint(1, R) for _ in range(3 * CELLS)]


def with_deap(runs: int) -> list[int]:
    from deap import base, creator

    if not hasattr(creator, "Individual"):
        creator.create("Fitness", base.Fitness, weights=(1.0,))
        creator.create("Individual", list, fitness=creator.Fitness)
    toolbox = base.Toolbox()
    toolbox.register("clone", creator.Individual)  # shallow: the default deepcopy is far slower
    toolbox.register("mutate", lambda x: (mutate(x),))
    toolbox.register("evaluate", lambda x: (fitness(x),))
    times = []
    for _ in range(runs):
        parent, generations = creator.Individual(initial()), 0
        parent.fitness.values = toolbox.evaluate(parent)
        while parent.fitness.values[0] < OPTIMUM:
            (child,) = toolbox.mutate(toolbox.clone(parent))
            child.fitness.values = toolbox.evaluate(child)
            parent = child if child.fitness >= parent.fitness else parent
            generations += 1
        times.append(generations)
    return times


def with_ioh(runs: int) -> list[int]:
    import ioh

    problem = ioh.wrap_problem(
        lambda x: fitness(x.tolist()),
        "PeerMcc",
        ioh.ProblemClass.INTEGER,
        dimension=3 * CELLS,
        optimization_type=ioh.OptimizationType.MAX,
        ub=1000,
    )
    times = []
    for _ in range(runs):
        parent = initial()
        best = problem(parent)
        while best < OPTIMUM:
            child = mutate(parent[:])
            if (value := problem(child)) >= best:
                parent, best = child, value
        times.append(problem.state.evaluations - 1)
        problem.reset()
    return times


def with_pymoo(runs: int) -> list[int]:
    from pymoo.core.algorithm import Algorithm
    from pymoo.core.population import Population
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.optimize import minimize

    class Mcc(ElementwiseProblem):
        def _evaluate(self, x: NDArray, out: dict[str, int]) -> None:
            out["F"] = 1 + OPTIMUM - fitness(x.tolist())  # pymoo divides by its target

    class OnePlusOne(Algorithm):
        def _initialize_infill(self) -> Population:
            return Population.new(X=np.array([initial()]))

        def _infill(self) -> Population:
            return Population.new(X=np.array([mutate(self.pop[0].X.tolist())]))

        def _advance(self, infills: Population) -> None:
            if infills[0].F[0] <= self.pop[0].F[0]:
                self.pop = infills

    results = (minimize(Mcc(n_var=3 * CELLS), OnePlusOne(), ("fmin", 1)) for _ in range(runs))
    return [result.algorithm.evaluator.n_eval - 1 for result in results]


def with_numpy(runs: int) -> NDArray:
    """All runs at once. Only the mutated cell is rescored, and finished runs drop out."""
    rng, eye = np.random.default_rng(), np.eye(3, dtype=int)
    moves = np.vstack([eye, eye, -eye, -eye, np.roll(eye, 1, 1) - eye, np.roll(eye, 2, 1) - eye])
    x = rng.integers(1, R + 1, (runs * CELLS, 3))
    parts = cell_fitness(*x.T, np.arange(len(x)) % CELLS == CELLS - 1)
    score, times, generation = parts.reshape(runs, CELLS).sum(1), np.zeros(runs, int), 0
    active = np.flatnonzero(score < OPTIMUM)
    while len(active):
        generation += 1
        cell = rng.integers(CELLS, size=len(active))
        row = active * CELLS + cell
        child = x.take(row, 0) + moves.take(rng.integers(18, size=len(active)), 0)
        a, b, c = child.T
        gain = cell_fitness(a, b, c, cell == CELLS - 1) - parts[row]
        kept = np.flatnonzero((gain >= 0) & ((a | b | c) >= 0))
        x[row[kept]] = child[kept]
        parts[row[kept]] += gain[kept]
        score[active[kept]] += gain[kept]
        times[active] = generation
        active = active[score[active] < OPTIMUM]
    return times


def compile_c() -> Callable[[int], NDArray] | None:
    """The same search as a plain C loop, or None without a compiler."""
    import ctypes

    if not (compiler := shutil.which("cc")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "loop.so"), Path(__file__).with_name("loop.c")
        flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-DM={M}", f"-DR={R}"]
        subprocess.run([compiler, *flags, "-o", library, source], check=True)
        loop = ctypes.CDLL(library)

    def with_c(runs: int) -> NDArray:
        times = np.zeros(runs, np.int64)
        loop.search(runs, ctypes.c_void_p(times.ctypes.data))
        return times

    return with_c
