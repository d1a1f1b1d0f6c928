"""Time and memory on a grid of squares, each a class, with four triangles for each square.

The triangles' corners are off by 1% of a square's side, as those of an evolved network are.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import geonas

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import grid_network

GRIDS = [(10, 6), (16, 15), (23, 21)]


def draw(network: geonas.Network, folder: Path) -> None:
    geonas.plots.save_figure(geonas.plots.view_figure(network), folder / "regions.png")


JOBS = {
    "polygons": lambda network, _: geonas.measure_polygons(network).accuracy,
    "save": lambda network, folder: geonas.save_network(network, folder / "network.json"),
    "evaluate": lambda network, _: geonas.evaluate(network, seed=1).agree or sys.exit("disagree"),
    "picture": draw,
}

with tempfile.TemporaryDirectory() as scratch:
    for columns, rows in GRIDS:
        network = grid_network(columns, rows, jitter=0.01)
        print(f"{columns * rows} squares:", end=" ")
        for name, job in JOBS.items():
            start = time.process_time()
            job(network, Path(scratch))
            print(f"{name} {time.process_time() - start:.1f} s,", end=" ", flush=True)
        print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
