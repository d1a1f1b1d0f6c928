"""Run ENAS on the real network, and see that the formula gives the very same run."""

import geonas

problem = geonas.Mcc(classes=6, r=3)
real = geonas.evolve(problem, geonas.Algorithm(outer="bit-wise", evaluator="network"), seed=1)
formula = geonas.evolve(problem, geonas.Algorithm(outer="bit-wise", evaluator="formula"), seed=1)
print(f"{real.start} became {real.architecture} in {real.generations} generations")
print("the same run under the formula:", real == formula)

result = geonas.evaluate(geonas.build_network(real.architecture, problem.r), seed=1)
print("accuracy by polygons:", result.polygons.accuracy)
