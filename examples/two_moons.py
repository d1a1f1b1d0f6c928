"""Make a problem of labelled points: two noisy half circles, with 30% of the points held out."""

import numpy as np

import geonas

rng = np.random.RandomState(1)  # NumPy never changes this generator's stream
angle = np.linspace(0, np.pi, 200)
upper = np.column_stack([np.cos(angle), np.sin(angle)])
lower = (1, 0.5) - upper
xy = np.concatenate([upper, lower]) + rng.normal(0, 0.2, (400, 2))
labels = ["upper"] * len(upper) + ["lower"] * len(lower)

problem = geonas.Points(xy.round(3), labels, name="moons").split(0.3, seed=1)
geonas.save_problem(problem, "moons.json")
print(problem)
