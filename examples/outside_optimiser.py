"""DEAP's simple genetic algorithm on Mcc, scored by the real network. Needs `pip install deap`."""

import random

from deap import algorithms, base, creator, tools

import geonas

objective = geonas.Objective(geonas.Mcc(classes=8, r=4), evaluator="network")
low, high = objective.bounds

creator.create("Accuracy", base.Fitness, weights=(1.0,))
creator.create("Counts", list, fitness=creator.Accuracy)
toolbox = base.Toolbox()
toolbox.register("evaluate", lambda counts: (objective(counts),))
toolbox.register("mate", tools.cxTwoPoint)
toolbox.register("mutate", tools.mutUniformInt, low=low, up=high, indpb=0.1)
toolbox.register("select", tools.selTournament, tournsize=3)

random.seed(1)
population = [
    creator.Counts(random.randint(1, 4) for _ in range(objective.dimension)) for _ in range(30)
]
best = tools.HallOfFame(1)
algorithms.eaSimple(population, toolbox, 0.6, 0.4, ngen=60, halloffame=best, verbose=False)
print(objective.architecture(best[0]))
print(f"accuracy {best[0].fitness.values[0]} after {objective.evaluations} evaluations")
