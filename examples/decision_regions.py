"""See the decision regions of the paper's Figure 2(b), and follow one point through its network."""

from pathlib import Path

import geonas

network = geonas.load_network(Path(__file__).with_name("figure2b.json"))
print(network)

polygons = geonas.measure_polygons(network)
for label, region in polygons.regions.items():  # Shapely geometries
    print(f"class {label} gets an area of {geonas.disk_area(region):.6f}")
print(f"accuracy {polygons.accuracy:.6f}")

(point,) = geonas.classify(network, (0.5, 0.5))
print(point)

geonas.plots.save_figure(geonas.plots.view_figure(network), "regions.png")
geonas.plots.save_figure(geonas.plots.view_figure(network, "network", point=(0.5, 0.5)), "net.png")
