"""The heaviest `evaluate` and `classify` within the limits: `python benchmarks/networks.py`.

Each job is a fresh process, so its time and peak memory include importing torch. Name some words of
the jobs' titles to run only those. Linux only. It takes about six minutes.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

GEONAS = ["-m", "geonas"]
NET = ["0,3,0;1,3,0", "-r", "2"]
CLASSIFY = [*GEONAS, "classify", *NET, "--points", "points.csv"]
PREDICT = (
    "import geonas; from geonas.problem.point_tables import read_point_table as read; "
    "geonas.build_network('0,3,0;1,3,0', 2).predict(read('points.csv').points)"
)
CELLS = [*GEONAS, "evaluate", "cells.txt", "-r", "2"]
JOBS = {
    "evaluate, the example": [*GEONAS, "evaluate", *NET],
    "evaluate 20000,0,0 -r 2": [*GEONAS, "evaluate", "20000,0,0", "-r", "2"],
    "evaluate, 20,000 free angles (refused)": [*GEONAS, "evaluate", "--network", "free.json"],
    "a million points: reading and predict": ["-c", PREDICT],
    "a million points: classify": CLASSIFY,
    "a million points: classify --json": [*CLASSIFY, "--json"],
    "a million points: classify --summary": [*CLASSIFY, "--summary"],
    "evaluate, 4,999 cells": CELLS,
}


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    blocks = [{"type": "A", "angle": angle} for angle in rng.uniform(0, 6.28, 20_000).tolist()]
    network = {"format": 1, "classes": 2, "r": 2, "cells": [blocks]}
    (folder / "free.json").write_text(json.dumps(network))
    (folder / "cells.txt").write_text("1,1,1\n" * 4999)
    points = rng.uniform(-1, 1, (10**6, 2))
    np.savetxt(folder / "points.csv", points, "%.17g", ",", header="x,y", comments="")


def start(arguments: list[str], folder: str) -> subprocess.Popen:
    quiet = subprocess.DEVNULL
    return subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)


def wanted(title: str) -> bool:
    return len(sys.argv) == 1 or any(word in title for word in sys.argv[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        print("| Job | Exit | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|---|")
        for title in filter(wanted, JOBS):
            began, process = time.perf_counter(), start(JOBS[title], folder)
            _, status, used = os.wait4(process.pid, 0)
            times = f"{time.perf_counter() - began:.1f} | {used.ru_utime + used.ru_stime:.1f}"
            code = os.waitstatus_to_exitcode(status)
            print(f"| {title} | {code} | {times} | {used.ru_maxrss / 1024:.0f} |", flush=True)
        for delay in (3, 6, 12) if wanted("Ctrl-C") else ():
            process = start(CELLS, folder)
            time.sleep(delay)
            began = time.perf_counter()
            process.send_signal(signal.SIGINT)
            code, seconds = process.wait(), time.perf_counter() - began
            print(f"Ctrl-C at {delay} s, 4,999 cells: exit {code} in {seconds:.2f} s")
