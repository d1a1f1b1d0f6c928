"""Make a problem of shapes from labelled points: each place takes its nearest point's class."""

import numpy as np
import shapely

import geonas

along = np.sqrt(np.linspace(0.01, 1, 40))  # so that the points are about evenly spaced
angle = 2.5 * np.pi * along
arm = 0.9 * along[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
points = np.concatenate([arm, -arm]).round(4)
labels = np.repeat([1, 2], len(arm))

square = shapely.box(-1, -1, 1, 1)
voronoi = shapely.voronoi_polygons(shapely.multipoints(points), extend_to=square, ordered=True)
cells = shapely.get_parts(voronoi)
regions = [
    shapely.intersection(shapely.union_all(cells[labels == label]), square, grid_size=1e-6)
    for label in (1, 2)
]
problem = geonas.Shapes(regions, name="spirals")

geonas.save_problem(problem, "spirals.geojson")
table = np.column_stack([points, labels])
np.savetxt("spirals.csv", table, fmt="%g", delimiter=",", header="x,y,label", comments="")
print(
    f"{problem} labels {(problem.labels_at(points) == labels).sum()} of {len(points)} points right"
)
