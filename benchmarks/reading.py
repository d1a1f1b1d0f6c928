"""How long a million points take to read, and how much memory: python benchmarks/reading.py"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

READERS = {
    "read_point_table": "from geonas.problem.point_tables import read_point_table as read",
    "read_points": "from geonas import read_points as read",
    "numpy.loadtxt": "import numpy; read = lambda f: numpy.loadtxt(f, delimiter=',', skiprows=1)",
}
TIMED = """
import re, sys, time
{}
start = time.process_time()
read(sys.argv[1])
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
print(f"{{time.process_time() - start:.2f}} s of CPU, {{peak:.0f}} MB")
"""

with tempfile.TemporaryDirectory() as folder:
    points, path = np.random.default_rng(0).uniform(-1, 1, (10**6, 2)), Path(folder, "points.csv")
    for header, columns in (("x,y", points), ("x1,x2,y", np.c_[points, points[:, 0] > 0])):
        np.savetxt(path, columns, "%.17g", ",", header=header, comments="")
        for name, source in READERS.items():
            print(f"{header:8}{name:18}", end="", flush=True)
            subprocess.run([sys.executable, "-c", TIMED.format(source), path], check=True)
