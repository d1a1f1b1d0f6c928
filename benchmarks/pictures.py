"""The exact front against importing torch, and large pictures: `python benchmarks/pictures.py`.

Each command runs in a fresh process. Linux only. It takes about two minutes.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time

FRONT = "-m geonas front -M 24 -r 10 --size neurons --json"
PLOT = "-m geonas plot 1,1,1 -r 50000 -o out.png --view"


def start(line: str, folder: str) -> subprocess.Popen:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, *line.split()], cwd=folder, **quiet)


def cost(line: str, folder: str) -> tuple[float, float, float]:
    """Seconds, seconds of CPU, and the peak in MB."""
    began = time.perf_counter()
    _, status, usage = os.wait4(start(line, folder).pid, 0)
    assert status == 0, line
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def answer_to_ctrl_c(line: str, folder: str, after: float) -> float:
    with start(line, folder) as process:
        time.sleep(after)
        began = time.perf_counter()
        process.send_signal(signal.SIGINT)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for line in ("-c __import__('torch')", FRONT):
            best = min(cost(line, scratch) for _ in range(3))
            print("{}: {:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(line, *best))
        for view in ("regions", "regions --rim", "network", "faces"):
            spent = cost(f"{PLOT} {view}", scratch)
            print("{} {}: {:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(PLOT, view, *spent))
            if view in ("regions", "faces"):
                moments = [spent[0] * tenth / 10 for tenth in range(3, 9)]
                waits = [answer_to_ctrl_c(f"{PLOT} {view}", scratch, t) for t in moments]
                print(f"  Ctrl-C at {len(waits)} moments: at most {max(waits):.2f} s")
